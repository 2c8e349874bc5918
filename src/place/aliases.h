// Tells a deliberate alias of a function from another function that was folded into it. Both have
// its address, but the debug info has a definition only for a name that the source gave a body.
#ifndef PG_PLACE_ALIASES_H
#define PG_PLACE_ALIASES_H

#include "context/context.h"
#include "dwarf/instance.h"

// Whether the symbol's name is that of another function, which was folded into `instance`. If not,
// it is the instance's own name or a deliberate alias.
bool pg_is_folded_into(struct pg_context *context, const struct pg_symbol *symbol,
		       const struct pg_instance *instance);

#endif
