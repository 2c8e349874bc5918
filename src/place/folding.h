// Finds the functions of the source that share one body, so that a probe cannot tell them apart.
#ifndef PG_PLACE_FOLDING_H
#define PG_PLACE_FOLDING_H

#include "base/map.h"
#include "place/candidate.h"

// What has been learnt of the units so far, in the context's arena. A zeroed struct knows nothing.
struct pg_foldings {
	struct pg_map by_unit;
};

// Whether the symbol's name is that of another function, which was folded into `instance`. If not,
// it is the instance's own name or a deliberate alias.
bool pg_is_folded_into(struct pg_context *context, const struct pg_symbol *symbol,
		       const struct pg_instance *instance);

// Returns why folding makes a probe for the candidate fire for other functions too, or miss calls
// of its own. Returns NULL if it does not, or if there is no debug info to tell.
const struct pg_error *pg_folding_doubt(struct pg_context *context, struct pg_foldings *foldings,
					const struct pg_candidate *candidate);

#endif
