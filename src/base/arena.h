// All of the library's memory lives in arenas and dies with them. Allocation does not return on
// failure: it unwinds to the innermost pg_guard(), so no caller checks for NULL.
#ifndef PG_BASE_ARENA_H
#define PG_BASE_ARENA_H

#include <stdbool.h>
#include <stddef.h>

// Zero is an empty arena. It must outlive the pg_guard() around its use, or unwinding leaks it.
struct pg_arena {
	struct pg_arena_block *blocks;
	struct pg_arena_cleanup *cleanups;
	char *next, *end;
	size_t block_size;
};

// Zeroed memory for `count` items of `size` bytes.
__attribute__((returns_nonnull, malloc)) void *pg_alloc(struct pg_arena *arena, size_t count,
							size_t size);
#define pg_new(arena, type) ((type *)pg_alloc(arena, 1, sizeof(type)))
#define pg_new_array(arena, type, count) ((type *)pg_alloc(arena, count, sizeof(type)))
__attribute__((returns_nonnull)) void *pg_memdup(struct pg_arena *arena, const void *data,
						 size_t size);

// Runs `cleanup(resource)` when the arena is emptied, newest first; at once if memory has run out.
void pg_arena_defer(struct pg_arena *arena, void (*cleanup)(void *), void *resource);

// Frees everything and leaves the arena empty and usable.
void pg_arena_clear(struct pg_arena *arena);

// Runs `work(context)`. False if it was abandoned for lack of memory.
bool pg_guard(void (*work)(void *), void *context);
__attribute__((noreturn)) void pg_out_of_memory(void);
// After a call into another library has failed: unwinds if errno says that memory ran out.
void pg_suspect_memory(void);

#endif
