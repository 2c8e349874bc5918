// A place is spelled from its function's name if kallsyms has that name only once, as in
// "vfs_read+8". Otherwise it is spelled from an anchor that lies before it, as in "_stext+123456".
#include "kernel/site.h"

#include "base/text.h"
#include "code/flow.h"
#include "code/instructions.h"
#include "code/paths.h"
#include "kernel/harm.h"
#include "kernel/kallsyms.h"
#include "kernel/settings.h"
#include "kernel/tables.h"
#include "program/places.h"

// On ppc64 ELFv2 before Linux 4.12, kprobe_lookup_name() counted an offset from the local entry,
// so none is used.
static bool takes_offsets(struct pg_target *target, const struct pg_symbol *symbol)
{
	return !symbol->local_entry || target->dialect.version >= PG_LINUX(4, 12);
}

// On ppc64 ELFv1, kprobe_lookup_name() up to Linux 3.19 reads a function descriptor at any name
// that has no dot, even at a label such as _stext.
static bool is_taken_for_descriptor(struct pg_target *target, const struct pg_symbol *symbol)
{
	return target->image->arch->has_dot_symbols && target->dialect.version < PG_LINUX(4, 0) &&
	       !symbol->is_function && !symbol->has_dot_symbol;
}

static bool spell_from(struct pg_target *target, struct pg_arena *arena,
		       const struct pg_symbol *symbol, uint64_t address,
		       struct pg_symbol_offset *ret)
{
	uint64_t offset = address - symbol->address;
	if (address < symbol->address || offset > INT32_MAX ||
	    is_taken_for_descriptor(target, symbol) || (offset && !takes_offsets(target, symbol)))
		return false;
	// The kernel counts a name's symbols in its loaded modules too.
	if (pg_image_is_vmlinux(target->image) && pg_target_rival(target, symbol->name) &&
	    pg_target_has(target, PG_SETTING_REFUSES_DUPLICATES))
		return false;
	*ret = (struct pg_symbol_offset){.module = target->image->module_name,
					 .symbol = pg_kallsyms_unique_name(target, arena, symbol),
					 .offset = offset};
	return ret->symbol;
}

static bool spell_from_function(struct pg_target *target, struct pg_arena *arena,
				const struct pg_extent *function, const char *preferred_name,
				uint64_t address, struct pg_symbol_offset *ret)
{
	pg_for_each (symbol, &function->symbols)
		if (preferred_name && pg_equal(symbol->name, preferred_name) &&
		    spell_from(target, arena, symbol, address, ret))
			return true;
	// A label that shares a function's address would work too, but would confuse the reader.
	pg_for_each (symbol, &function->symbols)
		if (symbol->is_function == function->main->is_function &&
		    spell_from(target, arena, symbol, address, ret))
			return true;
	return false;
}

// Spells the address from _stext, or else from the nearest earlier symbol of its section that has a
// unique name. With `needs_offset`, the spelling is never SYMBOL+0.
static bool spell_from_anchor(struct pg_target *target, struct pg_arena *arena, uint64_t address,
			      bool needs_offset, struct pg_symbol_offset *ret)
{
	const struct pg_symbol *text_start = target->text_start;
	if (text_start && spell_from(target, arena, text_start, address, ret))
		return true;
	uint64_t lowest = pg_image_section_at(target->image, address)->address;
	for (uint64_t at = address;;) {
		struct pg_symbol_run symbols = pg_symbols_covering(target->image, at);
		pg_for_each (symbol, &symbols)
			if (!(needs_offset && symbol->address == address) &&
			    spell_from(target, arena, symbol, address, ret))
				return true;
		if (!symbols.count || symbols.items->address == lowest)
			return false;
		at = symbols.items->address - 1;
	}
}

static struct pg_error *site_in_program(struct pg_target *target, struct pg_arena *arena,
					uint64_t address, bool is_return, struct pg_site *ret)
{
	struct pg_program_place place;

	PG_TRY(pg_program_place_at(target->program, arena, address, is_return, &place));
	const struct pg_site site = {.symbol_offset = place.spelling,
				     .address = place.address,
				     .is_entry = place.is_entry,
				     .is_return = is_return};
	PG_TRY(pg_site_harm(target, arena, &site));
	*ret = site;
	return NULL;
}

// Neither kallsyms nor a running kernel's other lists tell where local calls enter a function.
static bool lacks_local_entries(const struct pg_image *image)
{
	return pg_image_is_running(image) && pg_has_local_entries(image->arch);
}

static bool only_padding_follows(struct pg_code *code, uint64_t address, uint64_t end)
{
	struct pg_instruction step;

	for (; address < end; address += step.length)
		if (!pg_code_instruction_at(code, address, &step) || !step.is_entry_padding)
			return false;
	return true;
}

// An indirect jump may go through a table to any label. But one that comes just after the frame is
// given up is a tail call or, as on s390, a return.
static bool may_jump_anywhere(const struct pg_code *code, const struct pg_paths *paths,
			      uint32_t step)
{
	return pg_step_jumps_indirectly(paths, step) &&
	       !(step > 0 && pg_registers_hold(pg_step_instruction(paths, step - 1)->may_write,
					       code->image->arch->stack_pointer));
}

static bool lies_past_all_paths(struct pg_code *code, struct pg_arena *arena, uint64_t address)
{
	const struct pg_paths *paths = pg_paths_around(code, address);
	uint32_t step = paths ? pg_step_at(paths, address) : PG_NONE;

	if (step == PG_NONE || step >= paths->body_count)
		return false;
	const bool *is_reached = pg_steps_linked(paths, arena, 0, PG_LATER);

	for (uint32_t i = 0; i < paths->steps.count; i++)
		if (is_reached[i] &&
		    (may_jump_anywhere(code, paths, i) || (i >= step && i < paths->body_count)))
			return false;
	return true;
}

// kallsyms has no sizes, so a function seems to go on up to the next symbol. What lies between may
// be a weak function that has lost its name, or padding in which the tracer keeps a pointer.
static struct pg_error *check_is_within(struct pg_target *target, struct pg_arena *arena,
					const struct pg_extent *function,
					const struct pg_site *site)
{
	// PowerPC takes a fixed number of bytes for the entry, which a short function may not have.
	bool is_at_start =
		site->is_entry &&
		(!target->image->has_code ||
		 site->address <= pg_flow_entry_end(target->code, function->main->address));

	if (!target->image->is_from_kallsyms || is_at_start ||
	    (!only_padding_follows(target->code, site->address, function->range.end) &&
	     !lies_past_all_paths(target->code, arena, site->address)))
		return NULL;
	return pg_fail(arena, PG_WHY_NOT_TEXT, "it lies after the last instruction of %s",
		       function->main->name);
}

struct pg_error *pg_site_at(struct pg_target *target, struct pg_arena *arena, uint64_t address,
			    const char *preferred_name, bool is_return, struct pg_site *ret)
{
	if (target->program)
		return site_in_program(target, arena, address, is_return, ret);

	struct pg_symbol_run covering = pg_symbols_covering(target->image, address);
	struct pg_site_request request = {
		address, covering.count && covering.items->address == address, is_return};
	struct pg_site site;
	struct pg_extent function;
	if (target->image->module_name && pg_is_digit(*target->image->module_name))
		PG_TRY(pg_dialect_require(arena, &target->dialect, PG_FEATURE_DIGIT_MODULES));
	PG_TRY(pg_site_accept(target, arena, request, &site, &function));
	PG_TRY(pg_site_bypass(arena, &function, site.address));
	PG_TRY(check_is_within(target, arena, &function, &site));
	PG_TRY(pg_site_harm(target, arena, &site));

	// The kernel moves a probe past a global entry only if it is spelled SYMBOL+0. So a
	// spelling from an anchor must give the address where the probe is to land.
	uint64_t anchored = pg_has_local_entries(target->image->arch) ? site.address : address;
	if ((site.may_stray || !spell_from_function(target, arena, &function, preferred_name,
						    address, &site.symbol_offset)) &&
	    (lacks_local_entries(target->image) ||
	     !spell_from_anchor(target, arena, anchored, site.may_stray, &site.symbol_offset))) {
		PG_TRY(pg_site_straying(arena, &site));
		return pg_fail(arena, PG_WHY_DUPLICATE_SYMBOL,
			       "the kernel cannot tell %s by its name, and no symbol before it can "
			       "stand in",
			       function.main->name);
	}
	if (is_return && site.symbol_offset.offset)
		PG_TRY(pg_error_context(
			pg_dialect_require(arena, &target->dialect, PG_FEATURE_RETURN_OFFSET),
			"the name %s is not unique", function.main->name));
	*ret = site;
	return NULL;
}

struct pg_error *pg_site_caveat(struct pg_target *target, struct pg_arena *arena,
				const struct pg_site *site)
{
	if (target->program)
		return NULL;
	if (pg_range_holds(target->init_text, site->address))
		return pg_fail(arena, PG_WHY_INIT_TEXT,
			       "it is in __init code, which may have run before the kernel arms "
			       "the probes of its boot");
	if (pg_is_init(target, site->address))
		return pg_error_note(
			pg_fail(arena, PG_WHY_INIT_TEXT,
				"it is in __init code, which is freed once the module has loaded"),
			"define and enable the probe before loading the module; with "
			"--before-load, globs match such code too");
	if (!target->image->has_code)
		return NULL;
	const pg_table_states *tables = pg_table_states_of(target);
	pg_for_each (table, tables)
		if (table->exists && !table->count)
			return pg_fail(arena, PG_WHY_UNCHECKED,
				       "the kernel's table '%s' %s, so the place was not checked "
				       "against it",
				       table->name,
				       table->is_missing ? "was not found"
							 : "has an unknown layout");
	return NULL;
}

struct pg_error *pg_site_require_slots(struct pg_target *target, struct pg_arena *arena,
				       size_t used, size_t wanted, bool may_have_inlines)
{
	size_t room = pg_target_rules(target)->stepping_slots;

	if (wanted == 0 || used + wanted <= room)
		return NULL;
	return pg_error_note(
		pg_fail(arena, PG_WHY_LIMIT,
			"this kernel has room for probes at %zu addresses other than ftrace sites; "
			"this needs %zu, and earlier lines have %zu",
			room, wanted, used),
		"%sinstall fewer at a time",
		may_have_inlines ? "leave out inlined copies with --no-inlines, or " : "");
}
