#include "proof/usage.h"

#include "base/text.h"
#include "btf/type.h"
#include "code/direct_calls.h"
#include "code/flow_graph.h"
#include "code/result_use.h"
#include "context/types.h"
#include "dwarf/index.h"
#include "image/symbol_names.h"

// These bound the search among the callees and the callers of one function.
enum {
	DEEPEST = 4,
	MOST_VISITS = 64,
	// After this many searches near a function, one of all the code is cheaper.
	MOST_NEARBY_SEARCHES = 64,
};

// What has been worked out for one binary. None of it depends on the order of the questions.
struct pg_usage {
	struct pg_map by_address;
	pg_direct_calls calls;
	unsigned nearby_searches;
	enum pg_compiler compiler;
	bool has_calls, has_compiler;
};

static struct pg_usage *usage_of(struct pg_context *context)
{
	if (!context->binary->usage)
		context->binary->usage = pg_new(context->image->arena, struct pg_usage);
	return context->binary->usage;
}

const struct pg_argument_use *pg_own_use(struct pg_context *context,
					 const struct pg_symbol *function)
{
	struct pg_arena *arena = context->image->arena;
	struct pg_usage *usage = usage_of(context);
	struct pg_argument_use *known = pg_map_get_number(&usage->by_address, function->address);

	if (!known) {
		struct pg_argument_use use = pg_argument_use_of(context->code, arena, function);

		known = pg_memdup(arena, &use, sizeof(use));
		*pg_map_slot_number(arena, &usage->by_address, function->address) = known;
	}
	return known;
}

// The registers that a callee may have parameters in. A variadic function saves all of them, and so
// may assembly, which shows nothing.
static uint64_t declared_registers(const struct pg_context *context, struct pg_btf *btf,
				   const char *name)
{
	const struct pg_convention *convention = context->arch->convention;
	const char *stem = pg_symbol_stem(context->arena, name);
	struct pg_btf_function found =
		btf ? pg_btf_find_function(btf, stem) : (struct pg_btf_function){0};
	uint64_t registers = 0;

	if (!found.signature || found.rivals ||
	    (found.signature->is_variadic && convention->variadics_use_stack))
		return 0;
	for (size_t i = 0;
	     i < PG_MIN(found.signature->parameters.count, convention->argument_count); i++)
		registers |= PG_REGISTER(convention->arguments[i]);
	return registers;
}

struct search {
	struct pg_context *context;
	unsigned visits;
};

static uint64_t registers_in_use(struct search *search, const struct pg_symbol *function,
				 uint64_t wanted, unsigned depth)
{
	struct pg_context *context = search->context;
	const struct pg_argument_use *use = pg_own_use(context, function);
	uint64_t used = use->read & wanted;

	pg_for_each (handover, &use->handovers) {
		uint64_t open = handover->registers & wanted & ~used;

		// A module's compiler cannot see the kernel's code, so it passes all that is
		// declared. But that says nothing where the callee may take its arguments on the
		// stack.
		if (open && handover->import && !context->arch->convention->system_calls_use_stack)
			used |= open & declared_registers(context,
							  pg_btf_of_kernel(&context->target->btf),
							  handover->import);
		if (!open || !handover->callee)
			continue;
		open &= declared_registers(context, pg_context_btf(context),
					   handover->callee->name);
		if (open && depth < DEEPEST && ++search->visits <= MOST_VISITS)
			used |= registers_in_use(search, handover->callee, open, depth + 1);
	}
	return used;
}

uint64_t pg_registers_in_use(struct pg_context *context, const struct pg_symbol *function,
			     uint64_t wanted)
{
	return registers_in_use(&(struct search){.context = context}, function, wanted, 0);
}

static const pg_direct_calls *all_calls(struct pg_context *context)
{
	struct pg_usage *usage = usage_of(context);

	if (!usage->has_calls)
		usage->calls = pg_direct_calls_of(context->code, context->image->arena);
	usage->has_calls = true;
	return &usage->calls;
}

static bool shows_calls(struct pg_context *context, const struct pg_symbol *function)
{
	const struct pg_instruction_set *set = pg_instruction_set_of(context->arch, function);

	return set && !set->hides_call_targets && pg_own_use(context, function)->is_known;
}

bool pg_may_be_called_directly(struct pg_context *context, const struct pg_symbol *function)
{
	struct pg_usage *usage = usage_of(context);

	if (!shows_calls(context, function))
		return true;
	if (!usage->has_calls && ++usage->nearby_searches <= MOST_NEARBY_SEARCHES &&
	    pg_is_called_nearby(context->code, context->arena, function))
		return true;
	return pg_direct_calls_to(all_calls(context), function).count > 0;
}

// clang 14 claims to list all calls, but leaves some out in Thumb code, so the code is asked too.
bool pg_may_be_silently_altered(struct pg_context *context, const struct pg_symbol *function,
				const struct pg_instance *instance)
{
	return !function->is_global && pg_instance_hides_changes(instance) &&
	       (pg_instance_may_be_called_by_name(context->arena, instance) ||
		pg_may_be_called_directly(context, function));
}

enum pg_setup pg_register_setup(struct pg_context *context, const struct pg_symbol *function,
				unsigned number)
{
	if (!shows_calls(context, function))
		return PG_SET_UP_BY_NONE;

	pg_direct_calls calls = pg_direct_calls_to(all_calls(context), function);
	size_t count = 0;
	for (size_t i = 0; i < PG_MIN(calls.count, MOST_VISITS); i++)
		count += pg_call_sets_up(context->code, &calls.items[i], number);
	if (count == 0)
		return PG_SET_UP_BY_NONE;
	return count == calls.count ? PG_SET_UP_BY_ALL : PG_SET_UP_BY_SOME;
}

bool pg_is_static(struct pg_context *context, const struct pg_symbol *function)
{
	const struct pg_symbol *surely_global = pg_symbol_named(context->image, "wake_up_process");

	return !function->is_global && (!surely_global || surely_global->is_global);
}

static uint32_t group_of(struct pg_context *context, const struct pg_symbol *symbol)
{
	const char *stem = pg_symbol_stem(context->arena, symbol->name);

	return pg_btf_find_function(pg_context_btf(context), stem).group;
}

// Whether one of the nearest few functions on one side of `center` is another of the group of the
// `doubted` one.
static bool has_fellow(struct pg_context *context, const struct pg_symbol *doubted,
		       const struct pg_symbol *center, bool is_before)
{
	enum {
		SPAN = 1 << 14,
		NEIGHBOURS = 4
	};
	uint64_t at = center->address;
	struct pg_symbol_run run =
		is_before ? pg_symbols_between(context->image, at - PG_MIN(at, SPAN), at)
			  : pg_symbols_between(context->image, at,
					       at + PG_MIN(UINT64_MAX - at, center->size + SPAN));

	for (size_t i = 0, seen = 0; i < run.count && seen < NEIGHBOURS; i++) {
		const struct pg_symbol *other = &run.items[is_before ? run.count - 1 - i : i];
		bool is_own = strncmp(other->name, doubted->name, strlen(doubted->name)) == 0 &&
			      pg_symbol_stem_length(other->name) == strlen(doubted->name);
		uint32_t own = other->is_code && !is_own ? group_of(context, other) : 0;

		if (own == group_of(context, doubted))
			return true;
		seen += own != 0;
	}
	return false;
}

static bool lies_among_fellows(struct pg_context *context, const struct pg_symbol *doubted,
			       const struct pg_symbol *center)
{
	return has_fellow(context, doubted, center, true) ||
	       has_fellow(context, doubted, center, false);
}

bool pg_is_from_described_file(struct pg_context *context, const struct pg_symbol *function)
{
	if (!group_of(context, function) || lies_among_fellows(context, function, function))
		return true;
	// Code that is rarely run lies apart from the rest of its file.
	pg_direct_calls calls = pg_direct_calls_to(all_calls(context), function);
	pg_for_each (call, &calls) {
		const struct pg_symbol *caller =
			pg_symbols_best(pg_symbols_covering(context->image, call->end - 1));

		if (caller && lies_among_fellows(context, function, caller))
			return true;
	}
	return false;
}

static bool result_is_in_use(struct search *search, const struct pg_symbol *function,
			     unsigned depth)
{
	struct pg_context *context = search->context;
	pg_direct_calls calls = pg_direct_calls_to(all_calls(context), function);

	pg_for_each (call, &calls) {
		if (++search->visits > MOST_VISITS)
			break;
		enum pg_result_use use = pg_flow_result_use(context->code, call->end);
		const struct pg_symbol *caller =
			pg_symbols_best(pg_symbols_covering(context->image, call->end - 1));

		if (use == PG_RESULT_READ)
			return true;
		if (use != PG_RESULT_PASSED_ON || !caller || caller->address == function->address)
			continue;
		// The caller returns the result as its own, which counts if that one is kept.
		struct pg_btf_function outer =
			pg_btf_find_function(pg_context_btf(context), caller->name);
		if (outer.signature && !outer.rivals &&
		    outer.signature->result->kind != PG_TYPE_VOID &&
		    (caller->is_global || !pg_may_be_called_directly(context, caller) ||
		     (depth < DEEPEST && result_is_in_use(search, caller, depth + 1))))
			return true;
	}
	return false;
}

bool pg_result_is_in_use(struct pg_context *context, const struct pg_symbol *function)
{
	return result_is_in_use(&(struct search){.context = context}, function, 0);
}

static bool is_from_clang(struct pg_context *context)
{
	static const struct pg_type_name gcc_spelling = {.name = "long unsigned int"};
	struct pg_bytes comment = pg_image_is_module(context->image)
					  ? pg_image_stored_section(context->image, ".comment")
					  : (struct pg_bytes){0};
	const char *banner = pg_target_root(context->target)->image->banner;

	if (comment.size)
		return memmem(comment.data, comment.size, "clang", strlen("clang")) != NULL;
	if (banner && (strstr(banner, "clang") || strstr(banner, "gcc")))
		return strstr(banner, "clang") != NULL;
	return !pg_btf_find_type(pg_context_btf(context), &gcc_spelling).type;
}

// In one unit, statics of one name must be told apart, and LLVM numbers them: show.123. A few such
// names arise in other ways too, but only ThinLTO makes those like show.llvm.123.
static bool shows_full_lto(struct pg_image *image)
{
	struct pg_symbol_run symbols = pg_symbols_all(image);
	bool has_numbered = false;

	pg_for_each (symbol, &symbols) {
		const char *suffix = symbol->name + pg_symbol_stem_length(symbol->name);

		if (pg_starts_with(suffix, ".llvm."))
			return false;
		has_numbered |= symbol->is_function && *suffix && pg_is_digit(suffix[1]);
	}
	return has_numbered;
}

enum pg_compiler pg_compiler_of(struct pg_context *context)
{
	struct pg_usage *usage = usage_of(context);

	if (!usage->has_compiler && is_from_clang(context))
		usage->compiler = shows_full_lto(pg_target_root(context->target)->image)
					  ? PG_CLANG_WITH_FULL_LTO
					  : PG_CLANG;
	usage->has_compiler = true;
	return usage->compiler;
}
