// An oops names an instruction, and whoever pastes it wants to see the kernel just before the same
// thing happens again. A probe on that very address often would not show it:
//
//   call  kfree       a backtrace names the address after a call, which a crash never reaches,
//   test  %eax,%eax   so the probe goes on the call
//   jne   1f
//   ...
//   1: ud2            a trap takes no probe
//
// For a refused instruction, choose_site.c looks for one that runs exactly as often. Where there is
// none, as for this trap, the probes go on the branches that lead to it.
#include "point/oops.h"

#include <inttypes.h>

#include "base/path.h"
#include "base/text.h"
#include "code/flow.h"
#include "code/frame_map.h"
#include "code/instructions.h"
#include "code/paths.h"
#include "dwarf/index.h"
#include "dwarf/lines.h"
#include "image/symbol_names.h"
#include "kernel/kallsyms.h"
#include "kernel/tables.h"
#include "place/choose_site.h"

static struct pg_error *check_module(struct pg_context *context, const struct pg_oops *oops)
{
	const struct pg_image *image = context->image;

	if (!oops->module)
		return NULL;
	if (!image->module_name || !pg_equal(image->module_name, oops->module))
		return pg_error_note(
			pg_fail(context->arena, PG_WHY_NO_FUNCTION,
				"the line is from the module '%s', which was not given",
				oops->module),
			"give its .ko file, or a folder that holds it, with --module");
	// The kernel prints 20 bytes, however long the ID is.
	if (oops->build_id && image->build_id &&
	    strncmp(oops->build_id, image->build_id,
		    PG_MIN(strlen(oops->build_id), strlen(image->build_id))) != 0)
		return pg_fail(context->arena, PG_WHY_WRONG_BUILD,
			       "the line is from the build %s of '%s', but %s is the build %s",
			       oops->build_id, oops->module, image->path, image->build_id);
	return NULL;
}

// The path within the build folder is the one that a WARN prints.
static const char *spell_line(struct pg_context *context, struct pg_source_line where,
			      uint64_t address)
{
	return pg_format(context->arena, "%s:%u",
			 pg_path_within(context->arena,
					pg_build_folder_of_code(context->debug, address),
					where.file),
			 where.line);
}

// Returns "FILE:LINE", and the calls by which that line was inlined. NULL if it is not known.
static const char *describe_source(struct pg_context *context, uint64_t address)
{
	struct pg_source_line where = context->debug ? pg_line_of_code(context->debug, address)
						     : (struct pg_source_line){0};
	struct pg_text text = {.arena = context->arena};

	if (!where.file)
		return NULL;
	pg_text_format(&text, "%s", spell_line(context, where, address));
	for (const struct pg_instance *instance = pg_instance_at(context->debug, address);
	     instance && instance->parent; instance = instance->parent) {
		where = pg_instance_called_at(instance);
		if (where.file)
			pg_text_format(&text, ", in %s() inlined at %s", instance->name,
				       spell_line(context, where, address));
	}
	return pg_text_string(&text);
}

static const char *spell_point(struct pg_context *context, const struct pg_point *point)
{
	return pg_format(context->arena, "%s+0x%" PRIx64, point->function, point->number);
}

static struct pg_error *wrong_size(struct pg_context *context, const struct pg_point *point,
				   const pg_symbols *named)
{
	const struct pg_symbol *first = named->items[0];
	uint64_t size = pg_kallsyms_size(context->target, first).least;
	struct pg_error *error =
		pg_fail(context->arena, PG_WHY_WRONG_BUILD,
			"the line is from another build: '%s' has 0x%" PRIx64
			" bytes there, and 0x%" PRIx64 " in %s",
			point->function, point->oops.size, size, context->image->path);
	const char *source = named->count == 1 && point->number < size
				     ? describe_source(context, first->address + point->number)
				     : NULL;

	if (named->count > 1)
		pg_error_note(error, "no other of the %zu symbols of that name has the size",
			      named->count);
	if (source)
		pg_error_note(error, "in this build the offset is at %s, which may be other code",
			      source);
	return pg_error_at(
		pg_error_note(error, "give the file of the kernel that printed the line"),
		point->suffix_span);
}

static struct pg_error *no_symbol(struct pg_context *context, const struct pg_point *point)
{
	const char *stem = pg_symbol_stem(context->arena, point->function);
	struct pg_function function = pg_function_find(context, stem, point->file);

	if (!pg_function_has_code(&function))
		return pg_function_not_found(context, point);
	return pg_error_at(pg_fail(context->arena, PG_WHY_WRONG_BUILD,
				   "the line is from another build: %s has code of '%s', but no "
				   "symbol '%s'",
				   context->image->path, stem, point->function),
			   point->function_span);
}

// Thumb code sets the low bit of a return address. Old kernels also left it set in a module's
// symbols, which makes the offset of an instruction one too low.
static uint64_t address_in(const struct pg_context *context, const struct pg_point *point,
			   const struct pg_symbol *symbol)
{
	uint64_t bit = symbol->is_compact ? point->number & context->arch->mode_bits : 0;

	return symbol->address + point->number +
	       (point->oops.role == PG_OOPS_INSTRUCTION ? bit : -bit);
}

static bool is_from_file(struct pg_context *context, const struct pg_symbol *symbol,
			 const char *file)
{
	struct pg_function function = pg_function_find(context, symbol->name, file);

	pg_for_each (body, &function.bodies) {
		if (body->symbol->address == symbol->address)
			return true;
	}
	return false;
}

// Of several symbols that fit, keeps those at an address like the one that the line gives.
static pg_symbols narrow_by_address(struct pg_context *context, const struct pg_point *point,
				    pg_symbols fitting)
{
	pg_symbols kept = {0};

	if (!point->oops.address_ending || pg_image_is_module(context->image))
		return fitting;
	pg_for_each (symbol, &fitting) {
		if (pg_ends_with(pg_format(context->arena, "%08" PRIx64,
					   (*symbol)->address + point->number),
				 point->oops.address_ending))
			pg_push(context->arena, &kept, *symbol);
	}
	return kept.count ? kept : fitting;
}

static struct pg_error *too_many_symbols(struct pg_context *context, const struct pg_point *point,
					 const pg_symbols *fitting)
{
	enum {
		MOST_NAMED = 5
	};
	struct pg_error *error =
		pg_fail(context->arena, PG_WHY_AMBIGUOUS, "%zu symbols '%s' have that size",
			fitting->count, point->function);

	for (size_t i = 0; context->debug && i < PG_MIN(fitting->count, MOST_NAMED); i++) {
		const struct pg_instance *instance = pg_instance_at(
			context->debug, address_in(context, point, fitting->items[i]));
		const char *file = instance ? pg_instance_unit_name(instance) : NULL;

		if (file)
			pg_error_note(error, "one is in %s", file);
	}
	return pg_error_note(error, "choose one as %s@FILE+0x%" PRIx64 "/0x%" PRIx64,
			     point->function, point->number, point->oops.size);
}

static struct pg_error *find_symbol(struct pg_context *context, const struct pg_point *point,
				    const struct pg_symbol **ret)
{
	pg_symbols printed =
		pg_kallsyms_printed_as(context->target, context->arena, point->function);
	pg_symbols named = {0}, fitting = {0};

	pg_for_each (symbol, &printed) {
		struct pg_symbol_size size = pg_kallsyms_size(context->target, *symbol);

		if (point->file && !is_from_file(context, *symbol, point->file))
			continue;
		pg_push(context->arena, &named, *symbol);
		if (point->oops.size >= size.least && point->oops.size <= size.most)
			pg_push(context->arena, &fitting, *symbol);
	}
	if (named.count == 0)
		return no_symbol(context, point);
	if (fitting.count == 0)
		return wrong_size(context, point, &named);
	fitting = narrow_by_address(context, point, fitting);
	if (fitting.count > 1)
		return too_many_symbols(context, point, &fitting);
	*ret = fitting.items[0];
	return NULL;
}

static struct pg_candidate candidate_at(struct pg_context *context, const struct pg_symbol *symbol,
					uint64_t address)
{
	struct pg_function function = pg_function_find(context, symbol->name, NULL);
	struct pg_body own = {symbol, NULL};

	pg_for_each (body, &function.bodies) {
		if (body->symbol->address == symbol->address)
			own.instance = body->instance;
	}
	struct pg_candidate candidate = pg_candidate_at_offset(context, &function, own, address);

	// A branch may lead from a function into its .cold part.
	if (address - symbol->address >= pg_kallsyms_size(context->target, symbol).least)
		candidate.symbol = pg_symbol_around(context, address);
	candidate.is_from_oops = true;
	return candidate;
}

static const char *label_of(struct pg_context *context, const struct pg_symbol *symbol,
			    uint64_t address)
{
	return pg_candidate_place(context, &(struct pg_candidate){.symbol = symbol}, address).label;
}

// x86 patches a paravirtual call into a shorter one, which returns into the middle of the original.
static bool find_call(struct pg_context *context, uint64_t return_address,
		      struct pg_instruction *ret)
{
	if (pg_flow_call_before(context->code, return_address, ret))
		return ret->flow == PG_FLOW_CALL;
	pg_addresses starts = pg_flow_boundaries(context->code, context->arena, return_address - 1);
	size_t index = pg_lower_bound(&starts, return_address);

	return index && pg_code_instruction_at(context->code, starts.items[index - 1], ret) &&
	       ret->flow == PG_FLOW_CALL && !ret->has_target &&
	       return_address < ret->address + ret->length;
}

// Returns the address of the instruction that was running when the kernel printed the line.
static uint64_t running_instruction(struct pg_context *context, const struct pg_point *point,
				    const struct pg_symbol *symbol)
{
	uint64_t address = address_in(context, point, symbol);
	enum pg_oops_role role = point->oops.role;
	struct pg_instruction call;

	if (role == PG_OOPS_NEXT_INSTRUCTION) {
		pg_addresses starts =
			pg_flow_boundaries(context->code, context->arena, address - 1);
		size_t index = pg_lower_bound(&starts, address);

		return index && pg_table_has(context->target, PG_TABLE_BUGS,
					     starts.items[index - 1])
			       ? starts.items[index - 1]
			       : address;
	}
	if (role == PG_OOPS_INSTRUCTION || address == symbol->address ||
	    pg_table_has(context->target, PG_TABLE_BUGS, address) ||
	    !find_call(context, address, &call))
		return address;
	if (role == PG_OOPS_FRAME || address != symbol->address + point->number ||
	    (symbol->size && !pg_symbol_holds(symbol, address))) {
		pg_context_warn(
			context,
			pg_error_note(pg_fail(context->arena, PG_WHY_MOVED,
					      "%s is where a call returns to, so it stands for "
					      "that call, at %s",
					      spell_point(context, point),
					      label_of(context, symbol, call.address)),
				      "for the instruction after the call, write only %s+%" PRIu64,
				      point->function, address - symbol->address));
		return call.address;
	}
	pg_context_note(context,
			"%s follows a call; if it is from a backtrace, paste the whole line or "
			"write '? ' before it, to probe the call",
			spell_point(context, point));
	return address;
}

// Adds a candidate on each instruction that leads to `own`. Adds nothing unless all of them are
// known and take a probe, since a path that is missed may be the one that matters.
static bool add_ways_in(struct pg_context *context, const struct pg_candidate *own,
			const struct pg_error *refusal, pg_candidates *candidates)
{
	struct pg_paths *paths = pg_paths_around(context->code, own->pc.address);
	uint32_t step = paths ? pg_step_at(paths, own->pc.address) : PG_NONE;
	pg_addresses sources = {0};
	pg_candidates found = {0};
	struct pg_site_choice choice;
	bool is_exact = true;

	if (step == PG_NONE || step == 0 || paths->steps.items[step].has_unknown_entry)
		return false;
	// This finds the calls and traps that only seem to lead here.
	pg_frame_map_of(paths);
	pg_for_each_edge_in (edge, paths, step) {
		const struct pg_flow_node *transfer = pg_step_transfer(paths, edge->from);

		if (edge->kind == PG_EDGE_CUT ||
		    (edge->from && pg_step_is_filler(paths, edge->from) &&
		     paths->steps.items[edge->from].first_in == PG_NONE))
			continue;
		pg_for_each_edge_out (other, paths, edge->from)
			is_exact &= other->to == step;
		is_exact &= !transfer || transfer->instruction.flow == PG_FLOW_JUMP;
		pg_push(context->arena, &sources,
			transfer ? transfer->instruction.address
				 : pg_step_instruction(paths, edge->from)->address);
	}
	pg_for_each (address, &sources) {
		pg_push(context->arena, &found, candidate_at(context, own->symbol, *address));
		found.items[found.count - 1].is_way_in = true;
		if (pg_choose_site(context, &found.items[found.count - 1], false, &choice))
			return false;
	}
	if (found.count == 0)
		return false;
	pg_for_each (candidate, &found)
		pg_push(context->arena, candidates, *candidate);
	pg_context_warn(
		context,
		pg_fail(context->arena, is_exact ? PG_WHY_MOVED : PG_WHY_CONDITIONAL,
			"the probe at %s moved to the %s to it%s: %s",
			label_of(context, own->symbol, own->pc.address),
			found.count == 1 ? "instruction that leads" : "instructions that lead",
			is_exact ? "" : ", and also fires when the code then goes another way",
			refusal->message));
	return true;
}

// The last resort for a call that takes no probe.
static bool add_return_address(struct pg_context *context, const struct pg_candidate *call,
			       uint64_t address, pg_candidates *candidates)
{
	struct pg_site_choice choice;

	if (address == call->pc.address || !pg_symbol_holds(call->symbol, address) ||
	    pg_flow_is_jumped_to(context->code, address))
		return false;
	struct pg_candidate after = candidate_at(context, call->symbol, address);
	if (pg_choose_site(context, &after, false, &choice))
		return false;
	pg_push(context->arena, candidates, after);
	pg_context_warn(context,
			pg_fail(context->arena, PG_WHY_CONDITIONAL,
				"that call takes no probe, so the probe stays after it, and "
				"fires only if it returns"));
	return true;
}

static void warn_of_conditional_trap(struct pg_context *context, const struct pg_candidate *own)
{
	struct pg_instruction instruction;

	if (pg_code_instruction_at(context->code, own->pc.address, &instruction) &&
	    instruction.flow == PG_FLOW_TRAP && instruction.is_conditional)
		pg_context_warn(context,
				pg_fail(context->arena, PG_WHY_CONDITIONAL,
					"the trap at %s tests its own condition, so the probe also "
					"fires when all is well",
					label_of(context, own->symbol, own->pc.address)));
}

// Most architectures print the return address of a call that ends a function as the start of the
// next one. But kernels print pointers to functions in the same way, so the probe stays.
static void warn_of_call_before(struct pg_context *context, const struct pg_point *point,
				uint64_t address)
{
	const struct pg_symbol *before = pg_symbol_around(context, address - 1);
	struct pg_instruction call;

	if (!before || !pg_flow_call_before(context->code, address, &call) ||
	    call.flow != PG_FLOW_CALL)
		return;
	pg_context_warn(context,
			pg_error_note(pg_fail(context->arena, PG_WHY_AMBIGUOUS,
					      "in a backtrace, %s may stand for the call that ends "
					      "%s, which lies just before it",
					      spell_point(context, point), before->name),
				      "for that call, write %s+0x%" PRIx64 "/0x%" PRIx64,
				      before->name, address - before->address,
				      pg_kallsyms_size(context->target, before).least));
}

struct pg_error *pg_add_oops_candidates(struct pg_context *context, const struct pg_point *point,
					pg_candidates *candidates)
{
	const struct pg_symbol *symbol = NULL;
	struct pg_site_choice choice;

	PG_TRY(pg_error_at(check_module(context, &point->oops), point->oops.module_span));
	struct pg_error *error = find_symbol(context, point, &symbol);
	if (!symbol)
		return pg_error_at(error, point->function_span);
	uint64_t size = pg_kallsyms_size(context->target, symbol).least;
	// A call that ends a function returns to the first byte after it.
	uint64_t address = address_in(context, point, symbol) - symbol->address <= size
				   ? running_instruction(context, point, symbol)
				   : symbol->address + size;
	const struct pg_symbol *next = pg_symbol_around(context, address);
	// x86 prints a pointer to a function, which its unwinder finds on the stack, in this way.
	if (point->number == size && next && next != symbol && next->address == address)
		return pg_error_at(
			pg_error_note(pg_fail(context->arena, PG_WHY_AMBIGUOUS,
					      "no call ends '%s', so the line is no frame, but "
					      "perhaps a pointer to the next function",
					      symbol->name),
				      "that function is '%s'", next->name),
			point->suffix_span);
	if (address - symbol->address >= size)
		return pg_error_at(pg_fail(context->arena, PG_WHY_NOT_TEXT,
					   "'%s' is only 0x%" PRIx64 " bytes long", symbol->name,
					   size),
				   point->suffix_span);

	if (address == symbol->address && point->oops.role == PG_OOPS_FRAME)
		warn_of_call_before(context, point, address);
	const char *source = describe_source(context, address);
	if (source)
		pg_context_note(context, "%s is at %s", spell_point(context, point), source);

	struct pg_candidate own = candidate_at(context, symbol, address);
	const struct pg_error *refusal = pg_choose_site(context, &own, false, &choice);
	warn_of_conditional_trap(context, &own);
	if (!refusal || !pg_refusal_is_local(refusal->reason) ||
	    (!add_ways_in(context, &own, refusal, candidates) &&
	     !add_return_address(context, &own, address_in(context, point, symbol), candidates)))
		pg_push(context->arena, candidates, own);
	return NULL;
}
