// What compilers say of a variable that is not true at every address for which they say it.
#ifndef PG_DWARF_VET_H
#define PG_DWARF_VET_H

#include "dwarf/scope.h"

// `location` if it can be believed in the scope, else an absent one. `single` is the expression
// that it came from if that is given for the whole function, and otherwise empty.
const struct pg_location *pg_vet_location(const struct pg_scope *scope,
					  const struct pg_variable *variable,
					  struct pg_location *location, struct pg_bytes single);

#endif
