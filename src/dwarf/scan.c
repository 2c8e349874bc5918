#include "dwarf/scan.h"

#include <pthread.h>
#include <stdatomic.h>
#include <string.h>

#include "base/macros.h"

typedef uint16_t pairs __attribute__((vector_size(32)));
typedef uint64_t words __attribute__((vector_size(32)));

enum {
	VECTORS_PER_BLOCK = 4,
	BLOCK_SIZE = VECTORS_PER_BLOCK * sizeof(pairs),
	// The processor's own prefetching stops at each page.
	PREFETCH_DISTANCE = 2048,
	// Below this a thread costs more than it saves.
	THREADED_SIZE = 8 << 20,
	// The scan is bound by memory, which a few threads saturate.
	HELPER_THREADS = 3,
	// The default of 8 MiB each would count against a limit on the process's memory.
	HELPER_STACK_SIZE = 256 << 10,
	PARTS_PER_CLAIM = 16,
};

void pg_patterns_add(struct pg_patterns *patterns, struct pg_pattern pattern)
{
	if (patterns->count < PG_MAX_PATTERNS)
		patterns->items[patterns->count] = pattern;
	patterns->count++;
}

static bool holds_any(const struct pg_patterns *patterns, const uint8_t *data, size_t size)
{
	for (size_t i = 0; i < patterns->count; i++) {
		if (size > 0 &&
		    memmem(data, size, patterns->items[i].bytes, patterns->items[i].size))
			return true;
	}
	return false;
}

// Compares the telling pair of each pattern with a whole block at once, and looks closely only at
// the rare block that has one.
__attribute__((always_inline)) static inline bool scan_blocks(const struct pg_patterns *patterns,
							      struct pg_bytes part)
{
	const size_t reach = BLOCK_SIZE + PG_MAX_PATTERN_SIZE - 1;

	for (; part.size >= reach; part.data += BLOCK_SIZE, part.size -= BLOCK_SIZE) {
		pairs hits = {0};

		__builtin_prefetch(part.data + PREFETCH_DISTANCE);
		__builtin_prefetch(part.data + PREFETCH_DISTANCE + BLOCK_SIZE / 2);
		for (size_t i = 0; i < patterns->count; i++) {
			const struct pg_pattern *pattern = &patterns->items[i];
			const uint8_t *block = part.data + pattern->telling_pair;
			uint16_t wanted;

			memcpy(&wanted, pattern->bytes + pattern->telling_pair, sizeof(wanted));
#pragma GCC unroll 4
			for (size_t v = 0; v < VECTORS_PER_BLOCK; v++) {
				pairs even;
				pairs odd;

				memcpy(&even, block + v * sizeof(pairs), sizeof(pairs));
				memcpy(&odd, block + v * sizeof(pairs) + 1, sizeof(pairs));
				hits |= (pairs)((even == wanted) | (odd == wanted));
			}
		}
		words any = (words)hits;
		if ((any[0] | any[1] | any[2] | any[3]) && holds_any(patterns, part.data, reach))
			return true;
	}
	return holds_any(patterns, part.data, part.size);
}

#ifdef __x86_64__
__attribute__((target("avx2"))) static bool scan_with_avx2(const struct pg_patterns *patterns,
							   struct pg_bytes part)
{
	return scan_blocks(patterns, part);
}
#endif

bool pg_scan(const struct pg_patterns *patterns, struct pg_bytes part)
{
	if (patterns->count == 0 || patterns->count > PG_MAX_PATTERNS)
		return patterns->count > 0;
#ifdef __x86_64__
	if (__builtin_cpu_supports("avx2"))
		return scan_with_avx2(patterns, part);
#endif
	return scan_blocks(patterns, part);
}

struct scan {
	const struct pg_patterns *patterns;
	const struct pg_bytes *parts;
	size_t count;
	bool *found;
	atomic_size_t next;
};

static void *claim_and_scan(void *context)
{
	struct scan *scan = context;
	size_t first;

	while ((first = atomic_fetch_add(&scan->next, PARTS_PER_CLAIM)) < scan->count) {
		for (size_t i = first; i < PG_MIN(first + PARTS_PER_CLAIM, scan->count); i++) {
			if (!scan->found[i])
				scan->found[i] = pg_scan(scan->patterns, scan->parts[i]);
		}
	}
	return NULL;
}

void pg_scan_parts(const struct pg_patterns *patterns, const struct pg_bytes *parts, size_t count,
		   bool *found)
{
	struct scan scan = {.patterns = patterns, .parts = parts, .count = count};
	pthread_t helpers[HELPER_THREADS];
	pthread_attr_t attributes;
	size_t started = 0;
	size_t total = 0;

	scan.found = found;
	for (size_t i = 0; i < count; i++)
		total += parts[i].size;
	pthread_attr_init(&attributes);
	pthread_attr_setstacksize(&attributes, HELPER_STACK_SIZE);
	// A thread that cannot be started only leaves more to the others.
	while (total >= THREADED_SIZE && started < HELPER_THREADS &&
	       pthread_create(&helpers[started], &attributes, claim_and_scan, &scan) == 0)
		started++;
	pthread_attr_destroy(&attributes);
	claim_and_scan(&scan);
	while (started > 0)
		pthread_join(helpers[--started], NULL);
}
