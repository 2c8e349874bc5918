// Finding a few four-byte patterns, at any alignment, in hundreds of megabytes.
#ifndef PG_DWARF_SCAN_H
#define PG_DWARF_SCAN_H

#include "base/bytes.h"

enum {
	PG_PATTERN_SIZE = 4,
	PG_MAX_PATTERNS = 96
};

struct pg_patterns {
	uint8_t items[PG_MAX_PATTERNS][PG_PATTERN_SIZE];
	// May pass PG_MAX_PATTERNS; such a set is too large to scan for.
	size_t count;
	// Which two neighbouring bytes of a pattern vary most: 0 for the first two, 2 for the last.
	size_t telling_pair;
};

void pg_patterns_add(struct pg_patterns *patterns, const void *bytes);

// Sets found[i] where parts[i] holds one of the patterns.
void pg_scan_parts(const struct pg_patterns *patterns, const struct pg_bytes *parts, size_t count,
		   bool *found);

#endif
