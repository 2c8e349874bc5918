// A probe on a function should fire once for each call that the source makes, whatever the compiler
// did with it. So each out-of-line body, each clone and each inlined instance gets a candidate.
//
// The hard case is gcc's partial inlining, which splits a function into a "head" and a "part":
//
//   void f(struct s *p)
//   {
//           if (!p)        the head, which is inlined into callers
//                   return;
//           slow(p);       the part, which becomes f.part.0
//   }
//
// Probing both would fire twice, and probing only the part would miss the early return. So the
// heads are probed. Where gcc has dropped a head, because it knows that p is not NULL, the call of
// the part stands in for it. If no call has a head, the part's own entry does.
#include "place/entries.h"

#include "base/text.h"
#include "code/flow.h"
#include "code/instructions.h"
#include "image/symbol_names.h"
#include "place/inlined_start.h"
#include "place/syscall.h"

// Whether the inlined instance is a part that gcc has inlined back into its head. gcc then says
// that the call was made on the line of the function's own name, which tells it from recursion.
static bool continues_a_call(const struct pg_instance *instance)
{
	if (!pg_equal(instance->parent->name, instance->name) ||
	    !pg_instances_share_origin(instance->parent, instance))
		return false;
	unsigned line = pg_instance_called_at(instance).line;
	return !pg_instance_is_from_clang(instance) &&
	       (line == 0 || line == pg_instance_declared_at(instance).line);
}

static void add_inlined_start(struct pg_context *context, const struct pg_function *function,
			      const struct pg_instance *instance, pg_candidates *candidates)
{
	struct pg_candidate candidate = {.function = function->name,
					 .instance_kind = PG_INSTANCE_INLINED,
					 .outermost = pg_instance_outermost(instance),
					 .instance = instance,
					 .kind = PG_CANDIDATE_ENTRY};

	candidate.symbol = pg_symbol_of_instance(context, candidate.outermost);
	if (candidate.symbol && !continues_a_call(instance) &&
	    pg_inlined_start(context, instance, &candidate.pc))
		pg_push(context->arena, candidates, candidate);
}

// Whether the call of a part comes from a head of the same function, which has a probe of its own.
static bool follows_head(const struct pg_context *context, const struct pg_call_site *call,
			 const struct pg_instance *part)
{
	const struct pg_instance *caller = call->caller;

	while (caller->parent && continues_a_call(caller))
		caller = caller->parent;
	if (!pg_instances_share_origin(caller, part) ||
	    (caller->parent && context->resolver->no_inlines))
		return false;
	// Where the part calls itself, the head of that inner call has been optimized away.
	return caller->has_code && caller != part;
}

// The call has not run yet, so the stack pointer and whatever the call or its delay slot writes
// cannot be used.
void pg_add_call_instruction(struct pg_context *context, const struct pg_function *function,
			     struct pg_body part, const struct pg_call_site *call,
			     pg_candidates *candidates)
{
	const struct pg_arch *arch = context->arch;
	struct pg_instruction instruction;
	struct pg_instruction delayed;

	if (!pg_flow_call_before(context->code, call->return_address, &instruction) ||
	    instruction.is_conditional) {
		pg_context_warn(
			context,
			pg_fail(context->arena, PG_WHY_PARTIAL_FUNCTION,
				"a call of '%s' from '%s' goes straight to %s, and will not fire",
				function->name, call->caller->name, part.symbol->name));
		return;
	}
	struct pg_candidate candidate = {
		.pc = {instruction.address, PG_LAST_VIEW},
		.function = function->name,
		.instance_kind = PG_INSTANCE_INLINED,
		.outermost = pg_instance_outermost(call->caller),
		.instance = part.instance,
		.kind = PG_CANDIDATE_CALL,
		.call = {part, instruction.may_write & ~pg_argument_registers(arch->convention)},
	};
	candidate.symbol = pg_symbol_of_instance(context, candidate.outermost);
	candidate.call.garbled_registers |= UINT64_C(1) << arch->stack_pointer;
	if (instruction.has_delay_slot &&
	    pg_code_instruction_at(context->code, instruction.address + instruction.length,
				   &delayed))
		candidate.call.garbled_registers |= delayed.may_write;
	if (candidate.symbol)
		pg_push(context->arena, candidates, candidate);
}

// Adds candidates for the calls of a part that no head precedes.
static void add_part_starts(struct pg_context *context, const struct pg_function *function,
			    struct pg_body part, bool has_heads, pg_candidates *candidates)
{
	pg_call_sites calls = part.instance && has_heads
				      ? pg_calls_of(context->arena, part.instance)
				      : (pg_call_sites){0};
	pg_call_sites headless = {0};

	pg_for_each (call, &calls) {
		if (!follows_head(context, call, part.instance))
			pg_push(context->arena, &headless, *call);
	}
	if (!has_heads || (calls.count > 0 && headless.count == calls.count)) {
		pg_push(context->arena, candidates, pg_candidate_at_entry(context, function, part));
		if (!has_heads)
			pg_context_warn(context,
					pg_fail(context->arena, PG_WHY_PARTIAL_FUNCTION,
						"%s is only part of '%s': a call that returns "
						"early may not fire",
						part.symbol->name, function->name));
		return;
	}
	pg_for_each (call, &headless)
		pg_add_call_instruction(context, function, part, call, candidates);
}

// Statics of one name in different files are different functions. Without debug info, that cannot
// be told.
static bool may_be_head_of(const struct pg_instance *head, const struct pg_instance *part)
{
	return !head || !part || pg_instances_share_origin(head, part);
}

static bool has_whole_body(const struct pg_function *function, struct pg_body part)
{
	pg_for_each (body, &function->bodies) {
		if (!pg_symbol_is_part(body->symbol) &&
		    may_be_head_of(body->instance, part.instance))
			return true;
	}
	return false;
}

void pg_add_call_starts(struct pg_context *context, const struct pg_function *function,
			pg_candidates *candidates)
{
	pg_instances inlined = context->resolver->no_inlines && !function->needs_every_copy
				       ? (pg_instances){0}
				       : function->inlined;

	pg_for_each (instance, &inlined)
		add_inlined_start(context, function, *instance, candidates);
	pg_for_each (body, &function->bodies) {
		if (!pg_symbol_is_part(body->symbol)) {
			struct pg_candidate candidate =
				pg_candidate_at_entry(context, function, *body);

			if (pg_symbol_is_cold(body->symbol))
				candidate.kind = PG_CANDIDATE_COLD_PART;
			pg_push(context->arena, candidates, candidate);
			continue;
		}
		bool has_heads = has_whole_body(function, *body);
		pg_for_each (instance, &inlined)
			has_heads = has_heads || may_be_head_of(*instance, body->instance);
		add_part_starts(context, function, *body, has_heads, candidates);
	}
}

static void warn_of_inlined_returns(struct pg_context *context, const struct pg_function *function)
{
	pg_candidates inlined = {0};

	pg_for_each (instance, &function->inlined)
		add_inlined_start(context, function, *instance, &inlined);
	if (inlined.count == 0)
		return;
	struct pg_error *warning =
		pg_fail(context->arena, PG_WHY_INLINED,
			"'%s' is inlined at %zu place%s, where no return probe can fire",
			function->name, inlined.count, pg_plural(inlined.count));
	pg_for_each (candidate, &inlined)
		pg_push(context->arena, &warning->details,
			pg_candidate_place(context, candidate, candidate->pc.address).label);
	pg_context_warn(context, warning);
}

static struct pg_error *add_returns(struct pg_context *context, const struct pg_function *function,
				    pg_candidates *candidates)
{
	size_t before = candidates->count;

	if (function->bodies.count == 0)
		return pg_error_note(pg_fail(context->arena, PG_WHY_INLINED,
					     "'%s' is always inlined, so it has no return to probe",
					     function->name),
				     "probe the line of its return statement; --line %s lists them",
				     function->name);
	pg_for_each (body, &function->bodies) {
		if (pg_symbol_is_cold(body->symbol))
			return pg_fail(
				context->arena, PG_WHY_NOT_ENTRY,
				"%s is jumped into and not called, so it has no return to probe",
				body->symbol->name);
		if (pg_symbol_is_part(body->symbol)) {
			// The whole function goes on into its part, and both would fire.
			if (has_whole_body(function, *body))
				continue;
			pg_context_warn(context,
					pg_fail(context->arena, PG_WHY_PARTIAL_FUNCTION,
						"%s is only part of '%s': a call that returns "
						"early will not fire",
						body->symbol->name, function->name));
		}
		pg_push(context->arena, candidates,
			pg_candidate_at_entry(context, function, *body));
	}
	if (candidates->count > before && !pg_symbol_is_part(candidates->items[before].symbol))
		warn_of_inlined_returns(context, function);
	return NULL;
}

static struct pg_error *add_plain_candidates(struct pg_context *context,
					     const struct pg_point *point, const char *name,
					     pg_candidates *candidates)
{
	struct pg_function function = pg_function_find(context, name, point->file);

	if (!pg_function_has_code(&function))
		return function.obstacle;
	pg_for_each (caveat, &function.caveats)
		pg_context_warn(context, *caveat);
	if (point->kind == PG_POINT_RETURN)
		return add_returns(context, &function, candidates);
	if (function.bodies.count == 0 && context->resolver->no_inlines)
		return pg_error_note(
			pg_fail(context->arena, PG_WHY_INLINED, "'%s' is always inlined", name),
			"leave out --no-inlines");
	pg_add_call_starts(context, &function, candidates);
	return NULL;
}

struct pg_error *pg_add_entry_candidates(struct pg_context *context, const struct pg_point *point,
					 const char *name, pg_candidates *candidates)
{
	size_t first = candidates->count;

	if (context->target->program ||
	    !pg_add_syscall_candidates(context, point, name, candidates))
		PG_TRY(pg_error_at(add_plain_candidates(context, point, name, candidates),
				   point->function_span));
	for (size_t i = first; i < candidates->count && point->kind == PG_POINT_RETURN; i++)
		candidates->items[i].kind = PG_CANDIDATE_RETURN;
	return NULL;
}
