#include "dwarf/instance.h"

#include <stdlib.h>

#include "base/limits.h"
#include "base/text.h"
#include "dwarf/die.h"
#include "dwarf/line_table.h"
#include "dwarf/location_list.h"

const struct pg_instance *pg_instance_outermost(const struct pg_instance *instance)
{
	while (instance->parent)
		instance = instance->parent;
	return instance;
}

const struct pg_instance *pg_instance_next_within(const struct pg_instance *root,
						  const struct pg_instance *instance)
{
	if (instance->first_child)
		return instance->first_child;
	while (instance != root && !instance->next_sibling)
		instance = instance->parent;
	return instance == root ? NULL : instance->next_sibling;
}

const struct pg_instance *pg_instance_first_of_unit(const struct pg_instance *instance)
{
	return instance->unit->first_instance;
}

bool pg_instance_holds(const struct pg_instance *outer, const struct pg_instance *inner)
{
	while (inner->parent && inner->parent != outer)
		inner = inner->parent;
	return inner->parent != NULL;
}

bool pg_instances_share_origin(const struct pg_instance *a, const struct pg_instance *b)
{
	Dwarf_Die left = pg_die_open(a->handle);
	Dwarf_Die right = pg_die_open(b->handle);

	return pg_die_origin(&left).addr == pg_die_origin(&right).addr;
}

// Finds the start of the first range that is not empty, or else of the first range. gcc lists a
// function's .cold part after its entry, wherever that is linked.
static bool first_address(Dwarf_Die *die, uint64_t *ret)
{
	Dwarf_Addr base;
	Dwarf_Addr start;
	Dwarf_Addr end;
	bool found = false;

	for (ptrdiff_t at = 0; (at = dwarf_ranges(die, at, &base, &start, &end)) > 0;) {
		if (!found || start < end)
			*ret = start;
		found = true;
		if (start < end)
			break;
	}
	return found;
}

bool pg_instance_entry(const struct pg_instance *instance, struct pg_pc *ret)
{
	Dwarf_Die die = pg_die_open(instance->handle);
	Dwarf_Attribute attribute;
	Dwarf_Addr address = 0;
	Dwarf_Word view = 0;

	if (dwarf_formaddr(dwarf_attr(&die, DW_AT_entry_pc, &attribute), &address) != 0) {
		Dwarf_Word distance = 0;

		if (dwarf_lowpc(&die, &address) != 0 && !first_address(&die, &address))
			return false;
		if (dwarf_formudata(dwarf_attr(&die, DW_AT_entry_pc, &attribute), &distance) == 0)
			address += distance;
	}
	dwarf_formudata(dwarf_attr(&die, DW_AT_GNU_entry_view, &attribute), &view);
	*ret = (struct pg_pc){address & ~(uint64_t)instance->unit->debug->arch->mode_bits, view};
	*ret = pg_stated_pc(instance->unit, ret->address, *ret);
	return true;
}

bool pg_instance_has_entry_mark(const struct pg_instance *instance)
{
	Dwarf_Die die = pg_die_open(instance->handle);

	return dwarf_hasattr(&die, DW_AT_GNU_entry_view);
}

pg_ranges pg_instance_ranges(struct pg_arena *arena, const struct pg_instance *instance)
{
	Dwarf_Die die = pg_die_open(instance->handle);
	return pg_die_ranges(arena, &die);
}

// A unit lists one range for each of its sections.
bool pg_instance_has_own_section(struct pg_arena *arena, const struct pg_instance *instance)
{
	pg_ranges own = pg_instance_ranges(arena, instance);
	pg_ranges sections = pg_die_ranges(arena, &instance->unit->skeleton);

	pg_for_each (section, &sections) {
		if (own.count && section->start == own.items->start &&
		    section->end == own.items->end)
			return true;
	}
	return false;
}

bool pg_instance_is_declared_inline(const struct pg_instance *instance)
{
	Dwarf_Die die = pg_die_open(instance->handle);
	return pg_die_number(&die, DW_AT_inline, DW_INL_not_inlined) >= DW_INL_declared_not_inlined;
}

bool pg_instance_never_returns(const struct pg_instance *instance)
{
	Dwarf_Die die = pg_die_open(instance->handle);
	return pg_die_flag(&die, DW_AT_noreturn);
}

static struct pg_source_line source_line(const struct pg_instance *instance,
					 unsigned file_attribute, unsigned line_attribute)
{
	Dwarf_Die die = pg_die_open(instance->handle);
	struct pg_source_line where = {.line = (unsigned)pg_die_number(&die, line_attribute, 0)};
	Dwarf_Attribute attribute;
	Dwarf_Word file;
	Dwarf_Die root;

	// The file's number is an index into the table of the unit that holds the attribute, which
	// after LTO may be another than the instance's.
	if (dwarf_formudata(dwarf_attr_integrate(&die, file_attribute, &attribute), &file) == 0 &&
	    dwarf_cu_die(attribute.cu, &root, NULL, NULL, NULL, NULL, NULL, NULL))
		where.file = pg_unit_file(pg_unit_of(instance->unit->debug, &root), file);
	return where;
}

struct pg_source_line pg_instance_declared_at(const struct pg_instance *instance)
{
	struct pg_source_line where = source_line(instance, DW_AT_decl_file, DW_AT_decl_line);
	struct pg_pc entry;

	// Go 1.19 gives a function no line, but its first instruction has that of its name.
	if (where.line || instance->parent || dwarf_srclang(&instance->unit->root) != DW_LANG_Go ||
	    !pg_instance_entry(instance, &entry))
		return where;
	const pg_rows *rows = pg_unit_rows(instance->unit);
	size_t index = pg_lower_bound_by(rows, address, entry.address);

	// The function before it may end at the same address.
	while (index + 1 < rows->count && rows->items[index + 1].address == entry.address)
		index++;
	if (index < rows->count && rows->items[index].address == entry.address)
		where.line = rows->items[index].line;
	return where;
}

struct pg_source_line pg_instance_called_at(const struct pg_instance *instance)
{
	return source_line(instance, DW_AT_call_file, DW_AT_call_line);
}

const char *pg_instance_unit_name(const struct pg_instance *instance)
{
	return dwarf_diename(&instance->unit->root);
}

const char *pg_instance_linkage_name(const struct pg_instance *instance)
{
	Dwarf_Die die = pg_die_open(instance->handle);
	Dwarf_Attribute attribute;
	const char *name =
		dwarf_formstring(dwarf_attr_integrate(&die, DW_AT_linkage_name, &attribute));

	return name ? name
		    : dwarf_formstring(
			      dwarf_attr_integrate(&die, DW_AT_MIPS_linkage_name, &attribute));
}

const char *pg_instance_scoped_name(struct pg_arena *arena, const struct pg_instance *instance)
{
	Dwarf_Die die = pg_die_open(instance->handle);
	struct pg_text text = {.arena = arena};

	for (Dwarf_Die scope = {0}; pg_next_enclosing_scope(&die, &scope);) {
		if (dwarf_diename(&scope))
			pg_text_format(&text, "%s::", dwarf_diename(&scope));
	}
	pg_text_format(&text, "%s", instance->name);
	return pg_text_string(&text);
}

bool pg_instance_is_from_clang(const struct pg_instance *instance)
{
	return instance->unit->is_clang;
}

// Returns how gcc names itself, as in "GNU C11 12.2.0 -O2", or "" for another compiler.
static const char *gcc_producer(const struct pg_instance *instance)
{
	Dwarf_Attribute attribute;
	const char *producer =
		dwarf_formstring(dwarf_attr(&instance->unit->root, DW_AT_producer, &attribute));

	return producer && pg_starts_with(producer, "GNU ") ? producer : "";
}

static bool is_option(const char *word, const char *option)
{
	return strcspn(word, " ") == strlen(option) && pg_starts_with(word, option);
}

enum pg_tracking pg_instance_tracking(const struct pg_instance *instance)
{
	const char *option = strstr(gcc_producer(instance), " -");
	bool optimizes = !option, tracks = true, tracks_assignments = true;

	for (; option; option = strstr(option, " -")) {
		option++;
		if (option[1] == 'O')
			optimizes = option[2] != '0';
		tracks &= !is_option(option, "-fno-var-tracking");
		tracks_assignments &= !is_option(option, "-fno-var-tracking-assignments");
	}
	if (!optimizes || !tracks)
		return PG_TRACKS_NOTHING;
	return tracks_assignments ? PG_TRACKS_VALUES : PG_TRACKS_REGISTERS;
}

unsigned pg_instance_gcc_version(const struct pg_instance *instance)
{
	const char *producer = gcc_producer(instance);
	const char *language_end = *producer ? strchr(producer + strlen("GNU "), ' ') : NULL;

	return language_end ? (unsigned)strtoul(language_end, NULL, 10) : 0;
}

bool pg_instance_is_assembly(const struct pg_instance *instance)
{
	return dwarf_srclang(&instance->unit->root) == DW_LANG_Mips_Assembler;
}

bool pg_instance_has_altered_signature(const struct pg_instance *instance)
{
	Dwarf_Die die = pg_die_open(instance->handle);

	// Rust has no fixed convention at all, and Go has its own.
	return pg_die_number(&die, DW_AT_calling_convention, DW_CC_normal) != DW_CC_normal ||
	       dwarf_srclang(&instance->unit->root) == DW_LANG_Rust ||
	       dwarf_srclang(&instance->unit->root) == DW_LANG_Go;
}

bool pg_instance_hides_changes(const struct pg_instance *instance)
{
	return instance->unit->hides_changes;
}

bool pg_instance_is_cxx(const struct pg_instance *instance)
{
	return instance->unit->is_cxx;
}

struct call_search {
	struct pg_arena *arena;
	const struct pg_instance *callee;
	pg_call_sites calls;
};

static void consider_call(struct call_search *search, const struct pg_instance *caller,
			  Dwarf_Die *site)
{
	Dwarf_Attribute attribute;
	Dwarf_Addr address;
	Dwarf_Die callee;

	if (!pg_call_site_callee(site, &callee) || callee.addr != search->callee->handle.id)
		return;
	if (dwarf_formaddr(dwarf_attr(site, DW_AT_call_return_pc, &attribute), &address) != 0 &&
	    dwarf_lowpc(site, &address) != 0)
		return;
	pg_push(search->arena, &search->calls,
		(struct pg_call_site){address, caller,
				      dwarf_hasattr(site, DW_AT_call_tail_call) ||
					      dwarf_hasattr(site, DW_AT_GNU_tail_call)});
}

static void find_calls(struct call_search *search, const struct pg_instance *caller,
		       Dwarf_Die *scope, unsigned depth)
{
	pg_for_each_child (child, scope) {
		int tag = dwarf_tag(&child);

		if (tag == DW_TAG_call_site || tag == DW_TAG_GNU_call_site)
			consider_call(search, caller, &child);
		else if (tag == DW_TAG_lexical_block && depth < PG_MAX_SCOPE_DEPTH)
			find_calls(search, caller, &child, depth + 1);
	}
}

pg_call_sites pg_calls_of(struct pg_arena *arena, const struct pg_instance *callee)
{
	struct call_search search = {.arena = arena, .callee = callee};

	for (const struct pg_instance *outermost = callee->unit->first_instance; outermost;
	     outermost = outermost->next_sibling) {
		for (const struct pg_instance *instance = outermost;
		     instance && outermost->has_code;
		     instance = pg_instance_next_within(outermost, instance)) {
			Dwarf_Die die = pg_die_open(instance->handle);
			find_calls(&search, instance, &die, 0);
		}
	}
	return search.calls;
}
