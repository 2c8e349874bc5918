#include "dwarf/lookup.h"

#include <stdio.h>

#include "base/limits.h"
#include "base/text.h"
#include "dwarf/die.h"
#include "dwarf/instance.h"
#include "dwarf/prefilter.h"
#include "dwarf/type.h"

enum {
	// Further copies of a type are compared only by their size and line. A kernel has thousands
	// of task_struct, whose members would take 200 MB.
	MOST_COMPARED_COPIES = 32
};

// How good an answer a DIE is, from worst to best. A static variable and the definition of a type
// are PRIVATE to their unit, so other units may have rivals.
enum standing {
	MISSING,
	DECLARED,
	PRIVATE,
	PUBLIC
};

// The best DIE so far, and how many others of its standing differ from it.
struct match {
	Dwarf_Die die;
	enum standing standing;
	size_t rivals, compared;
};

struct query {
	int tag;
	const char *name;
	bool includes_locals;
};

static enum standing standing_of(Dwarf_Die *die)
{
	if (dwarf_tag(die) != DW_TAG_variable)
		return dwarf_hasattr(die, DW_AT_declaration) ? MISSING : PRIVATE;
	bool is_external = pg_die_flag(die, DW_AT_external);
	if (!is_external)
		return PRIVATE;
	return dwarf_hasattr(die, DW_AT_location) ? PUBLIC : DECLARED;
}

static bool has_tag(Dwarf_Die *die, int tag)
{
	int own = dwarf_tag(die);
	return own == tag || (tag == DW_TAG_typedef && own == DW_TAG_base_type);
}

// clang describes a member's nameless enum inside the struct, although in C its enumerators are
// those of the whole file.
static bool may_hold_enumerators(const struct pg_unit *unit, Dwarf_Die *die)
{
	int tag = dwarf_tag(die);

	return tag == DW_TAG_enumeration_type ||
	       (unit->is_clang && !unit->is_cxx &&
		(tag == DW_TAG_structure_type || tag == DW_TAG_union_type));
}

static void search_children(const struct pg_unit *unit, Dwarf_Die *root, const struct query *query,
			    unsigned depth, struct match *best)
{
	pg_for_each_child (child, root) {
		Dwarf_Die imported;

		if (has_tag(&child, query->tag) && pg_die_is_named(&child, query->name)) {
			if (standing_of(&child) > best->standing)
				*best = (struct match){.die = child,
						       .standing = standing_of(&child)};
		} else if (query->tag == DW_TAG_enumerator && depth < PG_MAX_TYPE_DEPTH &&
			   may_hold_enumerators(unit, &child)) {
			search_children(unit, &child, query, depth + 1, best);
		} else if (depth == 0 && dwarf_tag(&child) == DW_TAG_imported_unit &&
			   pg_die_follow(&child, DW_AT_import, &imported)) {
			search_children(unit, &imported, query, depth + 1, best);
		}
		if (best->standing > DECLARED)
			return;
	}
}

static struct match search_unit(struct pg_unit *unit, const struct query *query)
{
	struct match best = {0};

	pg_unit_prepare(unit);
	search_children(unit, &unit->root, query, 0, &best);
	return best;
}

// Each unit that includes a header repeats its types, but has statics of its own.
static bool are_rivals(Dwarf_Die *a, Dwarf_Die *b)
{
	return dwarf_tag(a) == DW_TAG_variable ||
	       pg_die_number(a, DW_AT_const_value, 0) != pg_die_number(b, DW_AT_const_value, 0) ||
	       pg_die_number(a, DW_AT_byte_size, 0) != pg_die_number(b, DW_AT_byte_size, 0) ||
	       pg_die_number(a, DW_AT_decl_line, 0) != pg_die_number(b, DW_AT_decl_line, 0);
}

// Two files may use the same line by chance, and macros may vary a header's type.
static bool differ_inside(struct pg_debug *debug, Dwarf_Die *a, Dwarf_Die *b)
{
	return dwarf_tag(a) != DW_TAG_enumerator &&
	       !pg_types_look_alike(debug->arena, pg_type_from(debug, pg_die_handle(a)),
				    pg_type_from(debug, pg_die_handle(b)));
}

static void weigh(struct pg_debug *debug, struct match found, struct match *best)
{
	if (found.standing > best->standing)
		*best = found;
	else if (found.standing == PRIVATE)
		best->rivals += are_rivals(&best->die, &found.die) ||
				(best->compared++ < MOST_COMPARED_COPIES &&
				 differ_inside(debug, &best->die, &found.die));
}

static struct match search_everywhere(struct pg_debug *debug, const struct query *query)
{
	pg_units units = pg_units_naming(debug, query->name);
	struct match best = {0};

	pg_for_each (unit, &units) {
		weigh(debug, search_unit(*unit, query), &best);
		if (best.standing == PUBLIC)
			break;
	}
	return best;
}

// Searches `unit`, or all units if that is NULL, and remembers the answer.
static struct match search(struct pg_debug *debug, struct pg_unit *unit, const struct query *query)
{
	char key[256];
	bool has_key = (size_t)snprintf(key, sizeof(key), "%p %d %s", (void *)unit, query->tag,
					query->name) < sizeof(key);
	const struct match *known = has_key ? pg_map_get(&debug->definitions, key) : NULL;

	if (known)
		return *known;
	struct match found = unit ? search_unit(unit, query) : search_everywhere(debug, query);
	if (has_key) {
		void *kept = pg_memdup(debug->arena, &found, sizeof(found));
		*pg_map_slot(debug->arena, &debug->definitions, pg_strdup(debug->arena, key)) =
			kept;
	}
	return found;
}

static void search_blocks(const struct pg_unit *unit, Dwarf_Die *block, const struct query *query,
			  unsigned depth, struct match *best)
{
	struct match own = {0};

	search_children(unit, block, query, 0, &own);
	weigh(unit->debug, own, best);
	pg_for_each_child (child, block) {
		if (dwarf_tag(&child) == DW_TAG_lexical_block && depth < PG_MAX_SCOPE_DEPTH)
			search_blocks(unit, &child, query, depth + 1, best);
	}
}

// clang 14 puts an inlined function's types into a nameless function, which nothing ties to it.
static void search_nameless_functions(struct pg_unit *unit, const struct query *query,
				      struct match *best)
{
	pg_for_each_child (child, &unit->root) {
		if (dwarf_tag(&child) == DW_TAG_subprogram && !dwarf_diename(&child))
			search_blocks(unit, &child, query, 0, best);
	}
}

// DWARF does not say which lines a block has. So a definition in any block of the function counts,
// as does one in its namespace or class. None hides another: they are rivals.
static struct match search_definition(struct pg_debug *debug, const struct pg_instance *near,
				      const struct query *query)
{
	struct match found = near ? search(debug, near->unit, query) : (struct match){0};

	if (!near || !query->includes_locals)
		return found.standing == MISSING ? search(debug, NULL, query) : found;
	Dwarf_Die die = pg_die_open(near->handle), origin = pg_die_origin(&die), scope = {0};

	search_blocks(near->unit, &origin, query, 0, &found);
	while (near->unit->is_cxx && pg_next_enclosing_scope(&die, &scope))
		search_blocks(near->unit, &scope, query, 0, &found);
	if (found.standing == MISSING)
		found = search(debug, NULL, query);
	if (near->unit->is_clang && origin.addr != die.addr)
		search_nameless_functions(near->unit, query, &found);
	return found;
}

struct pg_found_type pg_find_type(struct pg_debug *debug, const struct pg_instance *near,
				  const struct pg_type_name *name)
{
	static const int tags[] = {
		[PG_TAG_NONE] = DW_TAG_typedef,
		[PG_TAG_STRUCT] = DW_TAG_structure_type,
		[PG_TAG_UNION] = DW_TAG_union_type,
		[PG_TAG_ENUM] = DW_TAG_enumeration_type,
	};
	struct query query = {tags[name->tag], name->name, !name->is_at_file_scope};
	struct match found = search_definition(debug, near, &query);

	if (found.standing == MISSING)
		return (struct pg_found_type){0};
	return (struct pg_found_type){pg_type_from(debug, pg_die_handle(&found.die)), found.rivals};
}

struct pg_found_enumerator pg_look_up_enumerator(struct pg_debug *debug,
						 const struct pg_instance *near, const char *name)
{
	struct query query = {DW_TAG_enumerator, name, true};
	struct match found = search_definition(debug, near, &query);

	if (found.standing == MISSING)
		return (struct pg_found_enumerator){0};
	return (struct pg_found_enumerator){
		true, (int64_t)pg_die_number(&found.die, DW_AT_const_value, 0), found.rivals};
}

static struct pg_variable describe_global(struct pg_debug *debug, Dwarf_Die *die)
{
	return (struct pg_variable){.name = dwarf_diename(die),
				    .type = pg_type_of(debug, pg_die_handle(die)),
				    .handle = pg_die_handle(die)};
}

static bool is_nameless_namespace(Dwarf_Die *die)
{
	return dwarf_tag(die) == DW_TAG_namespace && !dwarf_diename(die);
}

// Sets `*ret` if the scope, or a nameless namespace in it, declares a variable or a static member.
static void find_declaration(Dwarf_Die *scope, const char *name, unsigned depth, Dwarf_Die *ret)
{
	pg_for_each_child (child, scope) {
		int tag = dwarf_tag(&child);

		if (is_nameless_namespace(&child) && depth < PG_MAX_SCOPE_DEPTH)
			find_declaration(&child, name, depth + 1, ret);
		else if ((tag == DW_TAG_variable ||
			  (tag == DW_TAG_member && dwarf_hasattr(&child, DW_AT_declaration))) &&
			 pg_die_is_named(&child, name))
			*ret = child;
	}
}

// Returns the variable of the innermost namespace or class around a function of C++ that has one.
static Dwarf_Die scoped_declaration(const struct pg_instance *near, const char *name)
{
	Dwarf_Die die = pg_die_open(near->handle), scope = {0}, found = {0};

	pg_for_each_child (child, &near->unit->root) {
		if (is_nameless_namespace(&child))
			find_declaration(&child, name, 0, &found);
	}
	while (pg_next_enclosing_scope(&die, &scope))
		find_declaration(&scope, name, 0, &found);
	return found;
}

// Replaces the declaration by its definition, if that is a child of `scope`.
static void find_definition(Dwarf_Die *scope, Dwarf_Die *declaration)
{
	Dwarf_Die specified;

	pg_for_each_child (child, scope) {
		if (pg_die_follow(&child, DW_AT_specification, &specified) &&
		    specified.addr == declaration->addr)
			*declaration = child;
	}
}

// gcc puts a definition at the top level, and clang in its namespace. One in another unit is not
// searched for.
static struct pg_found_global scoped_global(const struct pg_instance *near, Dwarf_Die variable)
{
	Dwarf_Die die = pg_die_open(near->handle), scope = {0};

	find_definition(&near->unit->root, &variable);
	while (pg_next_enclosing_scope(&die, &scope))
		find_definition(&scope, &variable);
	if (dwarf_hasattr(&variable, DW_AT_declaration) &&
	    !dwarf_hasattr(&variable, DW_AT_const_value))
		return (struct pg_found_global){0};
	return (struct pg_found_global){.variable = describe_global(near->unit->debug, &variable)};
}

// Whether this defines a variable of some namespace or class.
static bool is_scoped(Dwarf_Die *die)
{
	return dwarf_hasattr(die, DW_AT_specification) &&
	       dwarf_hasattr_integrate(die, DW_AT_linkage_name);
}

struct pg_found_global pg_find_global(struct pg_debug *debug, const struct pg_instance *near,
				      const char *name)
{
	Dwarf_Die scoped =
		near && near->unit->is_cxx ? scoped_declaration(near, name) : (Dwarf_Die){0};

	if (scoped.addr)
		return scoped_global(near, scoped);
	struct query query = {DW_TAG_variable, name, false};
	struct match found = near ? search(debug, near->unit, &query) : (struct match){0};
	bool is_foreign = found.standing == MISSING;

	// Without a symbol it has no storage, and the search of all units can be spared.
	if (is_foreign && !pg_symbol_named(debug->code->image, name))
		return (struct pg_found_global){0};
	// A declaration with a size says all that its definition would.
	if (is_foreign || (found.standing == DECLARED &&
			   pg_type_of(debug, pg_die_handle(&found.die))->size == 0)) {
		struct match elsewhere = search(debug, NULL, &query);

		if (is_foreign || elsewhere.standing == PUBLIC)
			found = elsewhere;
	}
	if (found.standing == MISSING)
		return (struct pg_found_global){0};
	// A variable of an unrelated namespace serves only if no plain one has its name.
	found.rivals += is_scoped(&found.die) && pg_symbol_named(debug->code->image, name);
	return (struct pg_found_global){describe_global(debug, &found.die), found.rivals,
					found.standing == DECLARED, is_foreign};
}

pg_variables pg_unit_globals(struct pg_arena *arena, const struct pg_instance *instance)
{
	pg_variables globals = {0};

	pg_for_each_child (child, &instance->unit->root) {
		if (dwarf_tag(&child) == DW_TAG_variable && dwarf_hasattr(&child, DW_AT_location) &&
		    dwarf_diename(&child))
			pg_push(arena, &globals, describe_global(instance->unit->debug, &child));
	}
	return globals;
}
