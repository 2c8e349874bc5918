#include "dwarf/die.h"

#include "base/limits.h"
#include "base/text.h"

bool pg_die_follow(Dwarf_Die *die, unsigned name, Dwarf_Die *ret)
{
	Dwarf_Attribute attribute;
	return dwarf_formref_die(dwarf_attr_integrate(die, name, &attribute), ret) != NULL;
}

uint64_t pg_die_number(Dwarf_Die *die, unsigned name, uint64_t absent)
{
	Dwarf_Attribute attribute;
	Dwarf_Word number;

	if (dwarf_formudata(dwarf_attr_integrate(die, name, &attribute), &number) != 0)
		return absent;
	return number;
}

bool pg_die_flag(Dwarf_Die *die, unsigned name)
{
	Dwarf_Attribute attribute;
	bool flag;

	return dwarf_formflag(dwarf_attr_integrate(die, name, &attribute), &flag) == 0 && flag;
}

Dwarf_Die pg_die_origin(Dwarf_Die *die)
{
	Dwarf_Die origin = *die;

	for (unsigned depth = 0; depth < PG_MAX_TYPE_DEPTH; depth++) {
		Dwarf_Attribute attribute;
		Dwarf_Die next;

		if (!dwarf_formref_die(dwarf_attr(&origin, DW_AT_abstract_origin, &attribute),
				       &next))
			break;
		origin = next;
	}
	return origin;
}

// Returns the last child that begins at or before the DIE at `offset`, which is that DIE or holds
// it.
static Dwarf_Die child_towards(Dwarf_Die *parent, Dwarf_Off offset)
{
	Dwarf_Die last = {0};

	pg_for_each_child (child, parent) {
		if (dwarf_dieoffset(&child) > offset)
			break;
		last = child;
	}
	return last;
}

bool pg_next_enclosing_scope(Dwarf_Die *function, Dwarf_Die *scope)
{
	Dwarf_Die declaration = pg_die_origin(function), specified;

	if (pg_die_follow(&declaration, DW_AT_specification, &specified))
		declaration = specified;
	if (!scope->addr && !dwarf_diecu(&declaration, scope, NULL, NULL))
		return false;
	*scope = child_towards(scope, dwarf_dieoffset(&declaration));
	return scope->addr && scope->addr != declaration.addr;
}

bool pg_die_is_named(Dwarf_Die *die, const char *name)
{
	const char *own = dwarf_diename(die);
	return own && pg_equal(own, name);
}

bool pg_call_site_callee(Dwarf_Die *site, Dwarf_Die *ret)
{
	Dwarf_Attribute attribute;

	return (dwarf_attr(site, DW_AT_call_origin, &attribute) ||
		dwarf_attr(site, DW_AT_abstract_origin, &attribute)) &&
	       dwarf_formref_die(&attribute, ret);
}

pg_ranges pg_die_ranges(struct pg_arena *arena, Dwarf_Die *die)
{
	pg_ranges ranges = {0};
	Dwarf_Addr base;
	Dwarf_Addr start;
	Dwarf_Addr end;

	for (ptrdiff_t at = 0; (at = dwarf_ranges(die, at, &base, &start, &end)) > 0;)
		pg_push(arena, &ranges, (struct pg_range){start, end});
	return ranges;
}

enum pg_coverage pg_die_coverage(Dwarf_Die *die, uint64_t address)
{
	enum pg_coverage coverage = PG_OUTSIDE;
	Dwarf_Addr base;
	Dwarf_Addr start;
	Dwarf_Addr end;

	for (ptrdiff_t at = 0; (at = dwarf_ranges(die, at, &base, &start, &end)) > 0;) {
		if (start <= address && address < end)
			return PG_INSIDE;
		if (address == end)
			coverage = PG_AT_EDGE;
	}
	return coverage;
}
