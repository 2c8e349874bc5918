// Small conveniences over libdw's debugging information entries (DIEs).
#ifndef PG_DWARF_DIE_H
#define PG_DWARF_DIE_H

#include <dwarf.h>
#include <elfutils/libdw.h>

#include "base/range.h"
#include "types/type.h"

// `child` is a Dwarf_Die that the loop declares.
#define pg_for_each_child(child, parent) \
	for (Dwarf_Die child = pg_first_child(parent); (child).addr; pg_next_sibling(&(child)))

static inline Dwarf_Die pg_first_child(Dwarf_Die *parent)
{
	Dwarf_Die child;
	return dwarf_child(parent, &child) == 0 ? child : (Dwarf_Die){0};
}

static inline void pg_next_sibling(Dwarf_Die *die)
{
	if (dwarf_siblingof(die, die) != 0)
		die->addr = NULL;
}

static inline struct pg_handle pg_die_handle(const Dwarf_Die *die)
{
	return (struct pg_handle){die->addr, die->cu};
}

static inline Dwarf_Die pg_die_open(struct pg_handle handle)
{
	return (Dwarf_Die){.addr = handle.id, .cu = handle.unit};
}

// These three read the attribute `name`, also from the DIE's abstract origin or declaration.
bool pg_die_follow(Dwarf_Die *die, unsigned name, Dwarf_Die *ret);
uint64_t pg_die_number(Dwarf_Die *die, unsigned name, uint64_t absent);
bool pg_die_flag(Dwarf_Die *die, unsigned name);

// Returns the end of the DIE's chain of abstract origins, which may be the DIE itself.
Dwarf_Die pg_die_origin(Dwarf_Die *die);
// Steps through the namespaces and classes around a function's declaration, from the outermost.
// `scope` must be zeroed before the first call.
bool pg_next_enclosing_scope(Dwarf_Die *function, Dwarf_Die *scope);
bool pg_die_is_named(Dwarf_Die *die, const char *name);

// Finds the function that a call site calls. Returns false for a call through a pointer.
bool pg_call_site_callee(Dwarf_Die *site, Dwarf_Die *ret);

// Returns the address ranges of the DIE's code, empty ones included.
pg_ranges pg_die_ranges(struct pg_arena *arena, Dwarf_Die *die);

enum pg_coverage {
	PG_OUTSIDE,
	// The address is the end of a range, which may be empty. A statement without code of its
	// own lies there.
	PG_AT_EDGE,
	PG_INSIDE,
};
enum pg_coverage pg_die_coverage(Dwarf_Die *die, uint64_t address);

#endif
