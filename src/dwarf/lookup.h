// Finds types, enumerators and global variables by name.
#ifndef PG_DWARF_LOOKUP_H
#define PG_DWARF_LOOKUP_H

#include "dwarf/instance.h"
#include "spec/spec.h"
#include "types/signature.h"

// Returns the definition in `near` or its unit, or else one in another unit. `near` may be NULL.
struct pg_found_type pg_find_type(struct pg_debug *debug, const struct pg_instance *near,
				  const struct pg_type_name *name);

// Searches as pg_find_type() does.
struct pg_found_enumerator pg_look_up_enumerator(struct pg_debug *debug,
						 const struct pg_instance *near, const char *name);

struct pg_found_global {
	// The variable's name is NULL if nothing was found.
	struct pg_variable variable;
	// How many other variables the name may mean, such as the statics of other units.
	size_t rivals;
	// The debug info only declares it, as when assembly or the linker defines it.
	bool is_declaration;
	// The unit of `near` does not even declare it.
	bool is_foreign;
};

// Looks the name up as C or C++ would in the unit of `near`, which may be NULL. Failing that, it
// takes any unit's global, or else a static.
struct pg_found_global pg_find_global(struct pg_debug *debug, const struct pg_instance *near,
				      const char *name);

// Returns the globals and file-level statics that the instance's unit defines.
pg_variables pg_unit_globals(struct pg_arena *arena, const struct pg_instance *instance);

#endif
