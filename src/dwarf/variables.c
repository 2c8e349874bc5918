// Which variables a copy of a function has.
#include "base/limits.h"
#include "base/text.h"
#include "dwarf/die.h"
#include "dwarf/scope.h"

// gcc lists a copy's variables in any order and omits some, so the origin's list is the one to
// follow, and this finds the copy's own entry for each.
static Dwarf_Die concrete_entry(Dwarf_Die *scope, Dwarf_Die *abstract)
{
	int tag = dwarf_tag(abstract);

	pg_for_each_child (child, scope) {
		if (dwarf_tag(&child) == tag && pg_die_origin(&child).addr == abstract->addr)
			return child;
	}
	return *abstract;
}

static struct pg_variable describe(struct pg_debug *debug, Dwarf_Die *die)
{
	const char *name = dwarf_diename(die);

	return (struct pg_variable){
		.name = name ? name : "",
		.type = pg_type_of(debug, pg_die_keep(die)),
		.is_parameter = dwarf_tag(die) == DW_TAG_formal_parameter,
		.die = pg_die_keep(die),
	};
}

struct pg_signature pg_copy_signature(struct pg_arena *arena, const struct pg_copy *copy)
{
	struct pg_debug *debug = copy->unit->debug;
	Dwarf_Die die = pg_die_open(copy->die);
	Dwarf_Die origin = pg_die_origin(&die);
	struct pg_signature signature = {.result = pg_type_of(debug, copy->die)};

	pg_for_each_child (child, &origin) {
		int tag = dwarf_tag(&child);

		if (tag == DW_TAG_unspecified_parameters) {
			signature.is_variadic = true;
		} else if (tag == DW_TAG_formal_parameter) {
			Dwarf_Die own = origin.addr == die.addr ? child : concrete_entry(&die, &child);
			pg_push(arena, &signature.parameters, describe(debug, &own));
		}
	}
	return signature;
}

struct visibility {
	struct pg_debug *debug;
	struct pg_arena *arena;
	uint64_t address;
	pg_variables variables;
};

static void add_local(struct visibility *visible, Dwarf_Die *die)
{
	struct pg_variable local = describe(visible->debug, die);
	pg_variables *variables = &visible->variables;
	size_t kept = 0;

	// An extern declaration only names a global, and __func__ is no variable of the user's.
	if (!*local.name || pg_die_flag(die, DW_AT_declaration) || pg_die_flag(die, DW_AT_artificial))
		return;
	for (size_t i = 0; i < variables->count; i++) {
		if (!pg_equal(variables->items[i].name, local.name))
			variables->items[kept++] = variables->items[i];
	}
	variables->count = kept;
	pg_push(visible->arena, variables, local);
}

static void add_locals_of(struct visibility *visible, Dwarf_Die *block)
{
	Dwarf_Die origin = pg_die_origin(block);
	bool is_abstract = origin.addr != block->addr;

	pg_for_each_child (child, &origin) {
		if (dwarf_tag(&child) == DW_TAG_variable) {
			Dwarf_Die own = is_abstract ? concrete_entry(block, &child) : child;
			add_local(visible, &own);
		}
	}
	if (!is_abstract)
		return;
	// Blocks that were merged into this one left their variables here.
	pg_for_each_child (child, block) {
		bool is_listed = false;

		if (dwarf_tag(&child) != DW_TAG_variable)
			continue;
		pg_for_each (variable, &visible->variables)
			is_listed |= variable->die.address == child.addr;
		if (!is_listed)
			add_local(visible, &child);
	}
}

static void add_block(struct visibility *visible, Dwarf_Die *block, unsigned depth)
{
	add_locals_of(visible, block);
	if (depth == PG_MAX_SCOPE_DEPTH)
		return;
	pg_for_each_child (child, block) {
		if (dwarf_tag(&child) != DW_TAG_lexical_block)
			continue;
		// Old gcc wraps the locals of an inlined copy in a block with no addresses.
		bool is_wrapper = depth == 0 && !dwarf_hasattr(&child, DW_AT_low_pc) &&
				  !dwarf_hasattr(&child, DW_AT_ranges) &&
				  !dwarf_hasattr(&child, DW_AT_abstract_origin) &&
				  dwarf_hasattr(block, DW_AT_abstract_origin);
		if (is_wrapper || pg_die_coverage(&child, visible->address) == PG_INSIDE)
			add_block(visible, &child, depth + 1);
	}
}

pg_variables pg_visible_variables(struct pg_arena *arena, const struct pg_copy *copy,
				  uint64_t address)
{
	struct visibility visible = {.debug = copy->unit->debug, .arena = arena, .address = address};
	struct pg_signature signature = pg_copy_signature(arena, copy);
	Dwarf_Die die = pg_die_open(copy->die);

	pg_for_each (parameter, &signature.parameters) {
		if (*parameter->name)
			pg_push(arena, &visible.variables, *parameter);
	}
	add_block(&visible, &die, 0);
	return visible.variables;
}
