#include "dwarf/unit.h"

#include <stdlib.h>

#include "base/text.h"
#include "dwarf/die.h"
#include "elf/debug_sections.h"

static const char *string_of(Dwarf_Die *die, unsigned name)
{
	Dwarf_Attribute attribute;
	return dwarf_formstring(dwarf_attr(die, name, &attribute));
}

static void attach_split_half(struct pg_unit *unit, const Dwarf_Die *half)
{
	struct pg_debug *debug = unit->debug;

	if (!half->addr) {
		const char *name = string_of(&unit->skeleton, DW_AT_dwo_name);
		if (!name)
			name = string_of(&unit->skeleton, DW_AT_GNU_dwo_name);
		pg_debug_note_damage(debug,
				     "%s, which holds part of it, is missing or of another build",
				     name ? name : "a .dwo file");
		return;
	}
	unit->is_split = true;
	unit->root = *half;
	*pg_map_slot_number(debug->arena, &debug->units_by_handle, (uintptr_t)half->cu) = unit;
	dwarf_new_oom_handler(dwarf_cu_getdwarf(half->cu), pg_out_of_memory);
}

Dwarf_CU *pg_unit_handle(struct pg_unit *unit)
{
	Dwarf_Die root;

	if (!unit->cu && dwarf_offdie(unit->debug->dwarf, unit->offset + unit->header_size, &root))
		unit->cu = root.cu;
	if (!unit->cu)
		pg_debug_note_damage(unit->debug, "%s", dwarf_errmsg(-1));
	return unit->cu;
}

static bool is_cxx(int language)
{
	// Older versions of dwarf.h have no names for C++17 and C++20.
	static const int languages[] = {DW_LANG_C_plus_plus,
					DW_LANG_C_plus_plus_03,
					DW_LANG_C_plus_plus_11,
					DW_LANG_C_plus_plus_14,
					0x2a,
					0x2b};

	for (size_t i = 0; i < ARRAY_SIZE(languages); i++) {
		if (language == languages[i])
			return true;
	}
	return false;
}

void pg_unit_prepare(struct pg_unit *unit)
{
	uint8_t type = DW_UT_compile;
	Dwarf_Die half;

	if (unit->is_prepared)
		return;
	unit->is_prepared = true;
	dwarf_cu_info(pg_unit_handle(unit), &unit->version, &type, &unit->skeleton, &half, NULL,
		      &unit->address_size, &unit->offset_size);
	unit->root = unit->skeleton;
	if (type == DW_UT_skeleton)
		attach_split_half(unit, &half);

	unit->is_cxx = is_cxx(dwarf_srclang(&unit->root));
	// rustc names clang as its producer too, and shares its code generator.
	const char *producer = string_of(&unit->root, DW_AT_producer);
	const char *version = producer ? strstr(producer, "clang version ") : NULL;
	unit->is_clang = producer && strstr(producer, "clang");
	unit->hides_changes = version && strtoul(version + strlen("clang version "), NULL, 10) < 15;
}

struct pg_unit *pg_unit_of(struct pg_debug *debug, Dwarf_Die *die)
{
	struct pg_unit *unit = pg_map_get_number(&debug->units_by_handle, (uintptr_t)die->cu);
	if (unit)
		return unit;

	size_t index = pg_lower_bound_by(&debug->units, offset, dwarf_dieoffset(die));
	if (index > 0 && pg_unit_handle(&debug->units.items[index - 1]) == die->cu) {
		unit = &debug->units.items[index - 1];
	} else {
		unit = pg_new(debug->arena, struct pg_unit);
		*unit = (struct pg_unit){.cu = die->cu, .debug = debug};
	}
	*pg_map_slot_number(debug->arena, &debug->units_by_handle, (uintptr_t)die->cu) = unit;
	pg_unit_prepare(unit);
	return unit;
}

bool pg_unit_offset(struct pg_unit *unit, unsigned name, uint64_t *ret)
{
	pg_unit_prepare(unit);
	*ret = pg_die_number(&unit->skeleton, name, UINT64_MAX);
	return *ret != UINT64_MAX;
}

bool pg_unit_address(struct pg_unit *unit, uint64_t index, uint64_t *ret)
{
	struct pg_debug *debug = unit->debug;
	uint64_t base;

	if (!pg_unit_offset(unit, DW_AT_addr_base, &base) &&
	    !pg_unit_offset(unit, DW_AT_GNU_addr_base, &base))
		return false;
	struct pg_reader reader =
		pg_reader_at(pg_elf_section_bytes(debug->elf, ".debug_addr"),
			     base + index * unit->address_size, debug->big_endian);
	*ret = pg_read_unsigned(&reader, unit->address_size);
	return !reader.overrun;
}

struct pg_bytes pg_read_table(struct pg_reader *section, unsigned *ret_offset_size)
{
	uint64_t length = pg_read_unsigned(section, 4);

	*ret_offset_size = length == UINT32_MAX ? 8 : 4;
	return pg_read_bytes(section, length == UINT32_MAX ? pg_read_unsigned(section, 8) : length);
}

struct unit_range {
	uint64_t start, end;
	struct pg_unit *unit;
};

struct pg_unit_ranges {
	PG_VEC(struct unit_range) sorted;
};

static int compare_unit_ranges(const void *a, const void *b)
{
	const struct unit_range *left = a;
	const struct unit_range *right = b;

	if (left->start != right->start)
		return PG_COMPARE(left->start, right->start);
	return PG_COMPARE(left->unit->offset, right->unit->offset);
}

static const struct pg_unit_ranges *all_unit_ranges(struct pg_debug *debug)
{
	if (debug->unit_ranges)
		return debug->unit_ranges;

	struct pg_unit_ranges *all = pg_new(debug->arena, struct pg_unit_ranges);
	pg_for_each (unit, &debug->units) {
		pg_unit_prepare(unit);
		pg_ranges ranges = pg_die_ranges(debug->arena, &unit->skeleton);
		pg_for_each (range, &ranges) {
			if (range->start < range->end)
				pg_push(debug->arena, &all->sorted,
					(struct unit_range){range->start, range->end, unit});
		}
	}
	pg_sort(&all->sorted, compare_unit_ranges);
	debug->unit_ranges = all;
	return all;
}

struct pg_unit *pg_unit_at(struct pg_debug *debug, uint64_t address)
{
	Dwarf_Die root;

	if (dwarf_addrdie(debug->dwarf, address, &root))
		return pg_unit_of(debug, &root);

	// clang writes no .debug_aranges.
	const struct pg_unit_ranges *all = all_unit_ranges(debug);
	size_t index = pg_lower_bound_by(&all->sorted, start, address + 1);
	if (index == 0 || address >= all->sorted.items[index - 1].end)
		return NULL;
	return all->sorted.items[index - 1].unit;
}

void pg_debug_note_damage(struct pg_debug *debug, const char *format, ...)
{
	va_list arguments;

	if (debug->damage)
		return;
	pg_suspect_memory();
	va_start(arguments, format);
	debug->damage = pg_vformat(debug->arena, format, arguments);
	va_end(arguments);
}

void pg_debug_note_limit(struct pg_debug *debug, const char *format, ...)
{
	va_list arguments;

	if (debug->exceeded_limit)
		return;
	va_start(arguments, format);
	debug->exceeded_limit = pg_vformat(debug->arena, format, arguments);
	va_end(arguments);
}
