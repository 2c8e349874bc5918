// Hash maps in an arena, from strings or numbers to pointers. Zero is an empty one.
#ifndef PG_BASE_MAP_H
#define PG_BASE_MAP_H

#include <stdint.h>

#include "base/arena.h"

struct pg_map {
	struct pg_map_entry *entries;
	size_t count, capacity;
};

// The value, or NULL.
void *pg_map_get(const struct pg_map *map, const char *key);
void *pg_map_get_number(const struct pg_map *map, uint64_t key);

// Where the key's value is kept, NULL at first; good until the next addition. The key is not
// copied.
void **pg_map_slot(struct pg_arena *arena, struct pg_map *map, const char *key);
void **pg_map_slot_number(struct pg_arena *arena, struct pg_map *map, uint64_t key);

uint64_t pg_hash(const char *bytes, size_t length);

#endif
