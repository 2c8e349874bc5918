// Finds the functions of the source that share one body, so that a probe cannot tell them apart.
#ifndef PG_PLACE_FOLDING_H
#define PG_PLACE_FOLDING_H

#include "base/map.h"
#include "place/candidate.h"

// What has been learnt of the units so far, in the context's arena. A zeroed struct knows nothing.
struct pg_foldings {
	struct pg_map by_unit;
};

// Returns why folding makes a probe for the candidate fire for other functions too, or miss calls
// of its own. Returns NULL if it does not, or if there is no debug info to tell.
const struct pg_error *pg_folding_doubt(struct pg_context *context, struct pg_foldings *foldings,
					const struct pg_candidate *candidate);

#endif
