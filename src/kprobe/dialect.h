// What one kernel's kprobe_events can parse.
#ifndef PG_KPROBE_DIALECT_H
#define PG_KPROBE_DIALECT_H

#include "base/error.h"
#include "regtables/arch.h"

enum pg_feature {
	PG_FEATURE_HEX_TYPES,
	PG_FEATURE_COMM,
	PG_FEATURE_RETURN_OFFSET,
	PG_FEATURE_ARGUMENT_WORDS,
	PG_FEATURE_SYMBOL_TYPE,
	PG_FEATURE_ARRAYS,
	PG_FEATURE_USER_MEMORY,
	PG_FEATURE_IMMEDIATES,
	// Several lines may share an event.
	PG_FEATURE_APPEND,
	PG_FEATURE_COUNT,
};

struct pg_dialect {
	const struct pg_arch *arch;
	bool features[PG_FEATURE_COUNT];
};

// NULL if the dialect has the feature; else an error that names the first version that does.
struct pg_error *pg_dialect_require(struct pg_arena *arena, const struct pg_dialect *dialect,
				    enum pg_feature feature);

#endif
