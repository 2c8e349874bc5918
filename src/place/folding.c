// Compilers and linkers keep one body for functions whose code is identical. That leaves one of two
// traces:
//
//   - Both symbols have one address. So have a function and its deliberate aliases, but the debug
//     info has a definition only for a name that the source gave a body.
//   - Where the addresses must differ, gcc makes one function a stub that jumps to the other, and
//     points the unit's own calls past the stub. A stub has a definition without code, which tells
//     it from a wrapper in the source.
//
// gcc may also inline the body into the stub. That copy has hits of its own, and nothing shows
// whether any call was pointed past it, so it gets no warning.
#include "place/folding.h"

#include "base/text.h"
#include "code/flow.h"
#include "code/forwarding.h"
#include "dwarf/index.h"
#include "dwarf/lines.h"
#include "image/symbol_names.h"
#include "place/aliases.h"
#include "place/syscall_source.h"

enum {
	MOST_NAMED = 6
};

struct stub {
	const struct pg_symbol *symbol, *body;
	const struct pg_instance *definition;
};

typedef PG_VEC(struct stub) stubs;

// The wrappers of one system call, such as __s390_sys_exit and __se_sys_exit, are one function of
// the source. This returns the call's name for each of them, and any other name as it is.
static const char *source_name(const char *name)
{
	const char *gap = pg_starts_with(name, "__") ? strchr(name + 2, '_') : NULL;

	return gap && pg_is_syscall_name(gap + 1) ? gap + 1 : name;
}

static void add_name(struct pg_context *context, pg_strings *names, const char *name)
{
	pg_for_each (known, names) {
		if (pg_equal(source_name(*known), source_name(name)))
			return;
	}
	pg_push(context->arena, names, name);
}

static void add_names_at_address(struct pg_context *context, struct pg_body body, pg_strings *names)
{
	struct pg_symbol_run symbols = pg_symbols_covering(context->image, body.symbol->address);

	pg_for_each (symbol, &symbols) {
		if (pg_is_folded_into(context, symbol, body.instance))
			add_name(context, names, pg_symbol_stem(context->arena, symbol->name));
	}
}

// Whether the stub is really a copy of a wrapper in the source, into which it was folded.
static bool copies_a_wrapper(struct pg_context *context, const struct stub *stub)
{
	for (const struct pg_instance *other = pg_instance_first_of_unit(stub->definition); other;
	     other = other->next_sibling) {
		const struct pg_symbol *symbol =
			other->has_code ? pg_symbol_of_instance(context, other) : NULL;

		if (symbol && symbol->size == stub->symbol->size &&
		    pg_forwards_to(context->code, symbol) == stub->body)
			return true;
	}
	return false;
}

// Returns what looks like a stub. is_real_stub() makes the slower checks, once one matters.
static stubs find_stubs(struct pg_context *context, const struct pg_instance *member)
{
	struct pg_map with_code = {0};
	stubs found = {0};

	for (const struct pg_instance *function = pg_instance_first_of_unit(member); function;
	     function = function->next_sibling) {
		if (function->has_code)
			*pg_map_slot(context->arena, &with_code, function->name) = context;
	}
	for (const struct pg_instance *function = pg_instance_first_of_unit(member); function;
	     function = function->next_sibling) {
		// The symbols of a header's inline functions are other units' copies, and looking
		// them all up would add 4% to a run.
		if (pg_map_get(&with_code, function->name) ||
		    pg_instance_is_declared_inline(function))
			continue;
		pg_symbols symbols =
			pg_symbols_with_stem(context->image, context->arena, function->name);

		pg_for_each (symbol, &symbols) {
			const struct pg_symbol *body =
				(*symbol)->is_function && pg_equal((*symbol)->name, function->name)
					? pg_forwards_to(context->code, *symbol)
					: NULL;

			if (body)
				pg_push(context->arena, &found,
					(struct stub){*symbol, body, function});
		}
	}
	return found;
}

static const stubs *stubs_of_unit(struct pg_context *context, struct pg_foldings *foldings,
				  const struct pg_instance *member)
{
	void **slot =
		pg_map_slot_number(context->arena, &foldings->by_unit, (uintptr_t)member->unit);

	if (!*slot) {
		stubs found = find_stubs(context, member);
		*slot = pg_memdup(context->arena, &found, sizeof(found));
	}
	return *slot;
}

static bool is_real_stub(struct pg_context *context, const struct stub *stub)
{
	return !pg_instance_at(context->debug, stub->symbol->address) &&
	       !copies_a_wrapper(context, stub);
}

static const struct pg_error *doubt_of_body(struct pg_context *context,
					    struct pg_foldings *foldings, struct pg_body body)
{
	pg_strings names = {0};

	add_name(context, &names, body.instance->name);
	add_names_at_address(context, body, &names);
	pg_for_each (stub, stubs_of_unit(context, foldings, body.instance)) {
		if (stub->body->address == body.symbol->address && is_real_stub(context, stub))
			add_name(context, &names, stub->definition->name);
	}
	if (names.count == 1)
		return NULL;

	struct pg_text list = {.arena = context->arena};
	pg_sort(&names, pg_compare_strings);
	for (size_t i = 0; i < PG_MIN(names.count, MOST_NAMED); i++)
		pg_text_format(&list, "%s'%s'",
			       i == 0		     ? ""
			       : i + 1 < names.count ? ", "
						     : " and ",
			       names.items[i]);
	if (names.count > MOST_NAMED)
		pg_text_format(&list, " and %zu more", names.count - MOST_NAMED);
	return pg_fail(context->arena, PG_WHY_FOLDED,
		       "%s were folded into one body, so the probe fires for %s",
		       pg_text_string(&list), names.count == 2 ? "both" : "all of them");
}

// Whether the unit calls the function by name. Only such calls can have been meant for a stub.
static bool is_called_in_unit(struct pg_context *context, const struct pg_instance *function)
{
	pg_instances instances = pg_instances_sharing_origin(context->arena, function);

	pg_for_each (instance, &instances) {
		if ((*instance)->parent || pg_calls_of(context->arena, *instance).count)
			return true;
	}
	return false;
}

static const struct pg_error *doubt_of_stub(struct pg_context *context,
					    struct pg_foldings *foldings,
					    const struct pg_symbol *symbol)
{
	const struct pg_symbol *target = pg_forwards_to(context->code, symbol);
	const struct pg_instance *inner =
		target ? pg_instance_at(context->debug,
					pg_flow_entry_end(context->code, target->address))
		       : NULL;

	if (!inner)
		return NULL;
	const struct pg_instance *body = pg_instance_outermost(inner);
	pg_for_each (stub, stubs_of_unit(context, foldings, body)) {
		if (stub->symbol->address == symbol->address && is_real_stub(context, stub) &&
		    is_called_in_unit(context, body))
			return pg_fail(context->arena, PG_WHY_FOLDED,
				       "'%s' was folded into '%s' and only jumps there, so a call "
				       "from its own file may not fire",
				       stub->definition->name, body->name);
	}
	return NULL;
}

const struct pg_error *pg_folding_doubt(struct pg_context *context, struct pg_foldings *foldings,
					const struct pg_candidate *candidate)
{
	struct pg_body body = {candidate->symbol, candidate->outermost};

	if (!context->debug || !body.symbol)
		return NULL;
	if (!body.instance)
		return doubt_of_stub(context, foldings, body.symbol);
	// A function that is inlined into a shared body was called by each of the sharers.
	if (pg_instance_is_assembly(body.instance) || candidate->kind == PG_CANDIDATE_CALL ||
	    (candidate->instance && !pg_instances_share_origin(candidate->instance, body.instance)))
		return NULL;
	return doubt_of_body(context, foldings, body);
}
