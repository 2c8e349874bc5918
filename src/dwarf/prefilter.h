// Which units may mention something, judged from raw bytes so that the others are never parsed.
// Each answer may hold too many units but never too few, in the order of the file.
#ifndef PG_DWARF_PREFILTER_H
#define PG_DWARF_PREFILTER_H

#include "dwarf/unit.h"

// Units with an entry of that name.
pg_units pg_units_naming(struct pg_debug *debug, const char *name);

// Whether some entry takes its name from an entry in another unit, as after LTO.
bool pg_has_cross_unit_origins(struct pg_debug *debug);
// Units that refer from outside to an entry at one of these offsets.
pg_units pg_units_referring(struct pg_debug *debug, struct pg_arena *arena, pg_addresses offsets);

// Units whose line table lists a file whose path ends like `path`.
pg_units pg_units_with_file(struct pg_debug *debug, struct pg_arena *arena, const char *path);

#endif
