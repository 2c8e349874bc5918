#include "point/point.h"

#include "base/text.h"
#include "dwarf/index.h"
#include "image/symbol_names.h"
#include "place/entries.h"
#include "place/line_candidates.h"
#include "place/matches.h"
#include "point/oops.h"
#include "point/sdt.h"
#include "point/tracepoint.h"

static struct pg_error *add_offset_candidates(struct pg_context *context,
					      const struct pg_point *point,
					      const struct pg_function *function,
					      pg_candidates *candidates)
{
	uint64_t offset = point->number;

	if (function->bodies.count == 0)
		return pg_error_note(
			pg_fail(context->arena, PG_WHY_INLINED,
				"'%s' is always inlined, so it has no symbol to count from",
				function->name),
			"name a source line, as in %s:2", function->name);
	if (function->bodies.count > 1 && offset > 0)
		return pg_error_note(
			pg_fail(context->arena, PG_WHY_AMBIGUOUS,
				"%zu symbols hold code of '%s', and an offset fits only one",
				function->bodies.count, function->name),
			"choose one as FUNCTION@FILE, by its whole symbol name (see --funcs), or "
			"by address");
	pg_for_each (body, &function->bodies) {
		if (offset > 0 && body->symbol->size && offset >= body->symbol->size)
			return pg_fail(context->arena, PG_WHY_NOT_TEXT,
				       "'%s' is only %llu bytes long", body->symbol->name,
				       (unsigned long long)body->symbol->size);
		pg_push(context->arena, candidates,
			pg_candidate_at_offset(context, function, *body,
					       body->symbol->address + offset));
	}
	return NULL;
}

static struct pg_error *add_address_candidate(struct pg_context *context,
					      const struct pg_point *point,
					      pg_candidates *candidates)
{
	uint64_t address = point->number;

	if (pg_image_is_module(context->image))
		return pg_error_note(pg_fail(context->arena, PG_WHY_NOT_TEXT,
					     "a module has no addresses until it is loaded"),
				     "write FUNCTION+OFFSET");
	struct pg_candidate candidate = {
		.pc = {address, PG_LAST_VIEW},
		.function = pg_format(context->arena, "abs_%llx", (unsigned long long)address),
		.symbol = pg_symbol_around(context, address),
		.instance = context->debug ? pg_instance_at(context->debug, address) : NULL,
		.kind = PG_CANDIDATE_ADDRESS,
	};
	if (!candidate.symbol)
		return pg_error_note(
			pg_fail(context->arena, PG_WHY_NOT_TEXT, "0x%llx is not in the code of %s",
				(unsigned long long)address, context->image->path),
			context->target->program ? "give the address as objdump shows it"
						 : "give the address as the file has it, without "
						   "the shift of KASLR");
	// The debug info may begin the function after its padding.
	if (!candidate.instance && !pg_symbol_is_cold(candidate.symbol)) {
		struct pg_function function =
			pg_function_find(context, candidate.symbol->name, NULL);
		pg_for_each (body, &function.bodies) {
			if (body->symbol->address == candidate.symbol->address)
				candidate.instance = body->instance;
		}
	}
	candidate.outermost = candidate.instance ? pg_instance_outermost(candidate.instance) : NULL;
	if (candidate.instance != candidate.outermost)
		candidate.instance_kind = PG_INSTANCE_INLINED;
	else if (pg_symbol_is_clone(candidate.symbol))
		candidate.instance_kind = PG_INSTANCE_CLONE;
	pg_push(context->arena, candidates, candidate);
	return NULL;
}

static struct pg_error *add_candidates_of_name(struct pg_context *context,
					       const struct pg_point *point, const char *name,
					       pg_candidates *candidates)
{
	bool is_entry = point->kind == PG_POINT_ENTRY ||
			(point->kind == PG_POINT_LINE && point->number == 0);

	if (is_entry || point->kind == PG_POINT_RETURN)
		return pg_add_entry_candidates(context, point, name, candidates);
	if (point->kind != PG_POINT_OFFSET)
		return pg_add_function_line_candidates(context, point, name, candidates);

	struct pg_function function = pg_function_find(context, name, point->file);
	if (!pg_function_has_code(&function))
		return NULL;
	return pg_error_at(add_offset_candidates(context, point, &function, candidates),
			   point->span);
}

static int compare_candidates(const void *a, const void *b)
{
	const struct pg_candidate *left = a;
	const struct pg_candidate *right = b;
	int order = strcmp(left->function, right->function);

	if (order == 0)
		order = PG_COMPARE(left->relative_line, right->relative_line);
	if (order == 0)
		order = PG_COMPARE(left->instance_kind != PG_INSTANCE_OUT_OF_LINE,
				   right->instance_kind != PG_INSTANCE_OUT_OF_LINE);
	if (order == 0 && left->syscall && right->syscall)
		order = PG_COMPARE(left->syscall->rank, right->syscall->rank);
	if (order == 0)
		order = PG_COMPARE(left->pc.address, right->pc.address);
	if (order == 0)
		order = PG_COMPARE(left->pc.view, right->pc.view);
	if (order == 0 && left->instance && right->instance)
		order = PG_COMPARE((uintptr_t)left->instance->handle.id,
				   (uintptr_t)right->instance->handle.id);
	return order;
}

// Replaces the context's warnings from `first` on with one for each reason.
static void fold_warnings(struct pg_context *context, size_t first)
{
	pg_strings messages[PG_REASON_COUNT] = {0};
	pg_errors *warnings = &context->warnings;
	size_t kept = first;

	for (size_t i = first; i < warnings->count; i++) {
		struct pg_error *warning = warnings->items[i];

		if (!messages[warning->reason].count)
			warnings->items[kept++] = warning;
		pg_push(context->arena, &messages[warning->reason], warning->message);
	}
	warnings->count = kept;
	for (size_t i = first; i < kept; i++) {
		struct pg_error *warning = warnings->items[i];
		pg_strings alike = messages[warning->reason];

		if (alike.count > 1)
			pg_error_context(warning,
					 "%zu warnings about the matches are like this one",
					 alike.count)
				->details = alike;
	}
}

// A glob may match several aliases of one function. Each inlined copy or clone is then kept under
// one name, which is the function's own if that matches.
static void drop_other_names(struct pg_arena *arena, pg_candidates *candidates)
{
	struct pg_map names = {0};
	size_t kept = 0;

	pg_for_each (candidate, candidates) {
		if (!candidate->instance || candidate->instance_kind == PG_INSTANCE_OUT_OF_LINE)
			continue;
		void **slot = pg_map_slot_number(arena, &names, (uintptr_t)candidate->instance);

		if (!*slot || pg_equal(candidate->function, candidate->instance->name))
			*slot = (void *)candidate->function;
	}
	pg_for_each (candidate, candidates) {
		const char *name = pg_map_get_number(&names, (uintptr_t)candidate->instance);

		if (!name || pg_equal(candidate->function, name))
			candidates->items[kept++] = *candidate;
	}
	candidates->count = kept;
}

static struct pg_error *add_function_candidates(struct pg_context *context,
						const struct pg_point *point,
						pg_candidates *candidates)
{
	pg_matches matches;
	pg_errors failures = {0};
	size_t first_warning = context->warnings.count;

	PG_TRY(pg_matches_of(context, point, &matches));
	pg_for_each (match, &matches) {
		struct pg_point one = *point;

		one.file = match->file;
		struct pg_error *error =
			add_candidates_of_name(context, &one, match->name, candidates);
		if (error)
			pg_push(context->arena, &failures, error);
	}
	if (failures.count && (!point->function_is_glob || candidates->count == 0))
		return failures.items[0];
	if (candidates->count == 0)
		return pg_function_not_found(context, point);
	if (point->function_is_glob) {
		drop_other_names(context->arena, candidates);
		fold_warnings(context, first_warning);
	}
	if (failures.count) {
		struct pg_error *warning =
			pg_fail(context->arena, failures.items[0]->reason,
				"%zu of the matches %s left out; for one, %s", failures.count,
				failures.count == 1 ? "is" : "are", failures.items[0]->message);
		pg_for_each (failure, &failures)
			pg_push(context->arena, &warning->details, (*failure)->message);
		pg_context_warn(context, warning);
	}
	return NULL;
}

static struct pg_error *add_tracepoint_candidates(struct pg_context *context,
						  const struct pg_point *point,
						  pg_candidates *candidates)
{
	size_t first_warning = context->warnings.count;

	PG_TRY(pg_add_tracepoint_candidates(context, point, candidates));
	if (point->function_is_glob)
		fold_warnings(context, first_warning);
	return NULL;
}

// For the kinds of point that mean something else in a program than in the kernel.
static struct pg_error *add_program_candidates(struct pg_context *context,
					       const struct pg_point *point,
					       pg_candidates *candidates)
{
	if (point->kind == PG_POINT_SDT)
		return pg_add_sdt_candidates(context, point, candidates);
	return pg_error_at(
		pg_error_note(pg_fail(context->arena, PG_WHY_NO_FUNCTION,
				      "this is a point in the kernel, and %s is a program",
				      context->image->path),
			      "--exec applies to the specs after it, so put the kernel's first"),
		point->span);
}

struct pg_error *pg_candidates_of(struct pg_context *context, const struct pg_point *point,
				  pg_candidates *ret)
{
	pg_candidates candidates = {0};

	if (context->target->program && (point->kind == PG_POINT_OOPS || point->tracepoint))
		PG_TRY(add_program_candidates(context, point, &candidates));
	else if (point->kind == PG_POINT_ADDRESS)
		PG_TRY(pg_error_at(add_address_candidate(context, point, &candidates),
				   point->span));
	else if (point->kind == PG_POINT_OOPS)
		PG_TRY(pg_add_oops_candidates(context, point, &candidates));
	else if (point->kind == PG_POINT_TRACEPOINT)
		PG_TRY(add_tracepoint_candidates(context, point, &candidates));
	else if (point->function)
		PG_TRY(add_function_candidates(context, point, &candidates));
	else
		PG_TRY(pg_add_file_line_candidates(context, point, &candidates));
	pg_sort(&candidates, compare_candidates);
	*ret = candidates;
	return NULL;
}
