// Tells quickly which parts of hundreds of megabytes contain any of a few short byte patterns, at
// any alignment.
#ifndef PG_BASE_SCAN_H
#define PG_BASE_SCAN_H

#include "base/bytes.h"

enum {
	PG_MAX_PATTERN_SIZE = 4,
	PG_MAX_PATTERNS = 96
};

struct pg_pattern {
	uint8_t bytes[PG_MAX_PATTERN_SIZE];
	// The size is from 2 to PG_MAX_PATTERN_SIZE.
	uint8_t size;
	// The offset in `bytes` of the two adjacent bytes that are least likely to occur by chance.
	uint8_t telling_pair;
};

struct pg_patterns {
	struct pg_pattern items[PG_MAX_PATTERNS];
	// The count may exceed PG_MAX_PATTERNS. Such a set is too large to scan for, and is taken
	// to match everything.
	size_t count;
};

void pg_patterns_add(struct pg_patterns *patterns, struct pg_pattern pattern);

// Returns the offset of the first copy of `needle` from `offset` on, or else `bytes.size`.
size_t pg_bytes_find(struct pg_bytes bytes, size_t offset, const void *needle, size_t size);

// Whether `part` contains one of the patterns.
bool pg_scan(const struct pg_patterns *patterns, struct pg_bytes part);
// Sets found[i] for each parts[i] that contains one of the patterns, and clears none. Each part
// must begin where the last one ends. Large inputs are shared among threads, which end before this
// returns.
void pg_scan_parts(const struct pg_patterns *patterns, const struct pg_bytes *parts, size_t count,
		   bool *found);

#endif
