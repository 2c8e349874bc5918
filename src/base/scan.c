// Calling memmem() once for each pattern is too slow for a kernel's debug info. So the data is
// taken in blocks of 128 bytes, and vector comparisons rule out nearly all of them:
//
// 1. Does the block contain any pattern's telling pair of bytes?
// 2. If so, is the pair at the pattern's other end there too, at the right distance?
// 3. Only then does memmem() search the block.
//
// For the pattern 34 12 05 00 with the telling pair 34 12, step 1 looks for 34 12, and step 2 for
// 05 00 two bytes later.
#include "base/scan.h"

#include <string.h>

#include "base/macros.h"
#include "base/parallel.h"

typedef uint16_t pairs __attribute__((vector_size(32)));
typedef uint64_t words __attribute__((vector_size(32)));

enum {
	VECTORS_PER_BLOCK = 4,
	BLOCK_SIZE = VECTORS_PER_BLOCK * sizeof(pairs),
	BLOCK_REACH = BLOCK_SIZE + PG_MAX_PATTERN_SIZE - 1,
	// The scan prefetches this far ahead, because the processor's own prefetching stops at each
	// page boundary.
	PREFETCH_DISTANCE = 2048,
	PARTS_PER_TASK = 32,
	STREAMS = 4,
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

// Each lane of `places` stands for a position at which the pattern might start: `data`, `data` + 2
// and so on. This clears the lanes at which the pattern's pair at `offset` is missing.
__attribute__((always_inline)) static inline void
keep_matches(pairs *places, const uint8_t *data, const struct pg_pattern *pattern, size_t offset)
{
	uint16_t wanted;
	pairs found;

	memcpy(&wanted, pattern->bytes + offset, sizeof(wanted));
	memcpy(&found, data + offset, sizeof(found));
	*places &= (pairs)(found == wanted);
}

// Whether the block has some pattern's telling pair and, if `checks_both_ends`, the pair at its
// other end as well. Each vector is loaded twice, for the even and for the odd positions.
__attribute__((always_inline)) static inline bool
may_hold_any(const struct pg_patterns *patterns, const uint8_t *block, bool checks_both_ends)
{
	pairs hits = {0};

	for (size_t i = 0; i < patterns->count; i++) {
		const struct pg_pattern *pattern = &patterns->items[i];
		size_t other_end = pattern->telling_pair ? 0 : pattern->size - sizeof(uint16_t);

#pragma GCC unroll 8
		for (size_t v = 0; v < (size_t)2 * VECTORS_PER_BLOCK; v++) {
			const uint8_t *data = block + v / 2 * sizeof(pairs) + v % 2;
			pairs places = ~(pairs){0};

			keep_matches(&places, data, pattern, pattern->telling_pair);
			if (checks_both_ends)
				keep_matches(&places, data, pattern, other_end);
			hits |= places;
		}
	}
	words any = (words)hits;
	return any[0] | any[1] | any[2] | any[3];
}

// Stretches of equal size that are scanned in step, since the processor fetches several distant
// streams of bytes faster than one. The last block of each may be read to its full reach.
struct streams {
	const uint8_t *start;
	size_t count, size;
};

// Divides all but the last few blocks of `bytes`.
static struct streams streams_of(struct pg_bytes bytes, size_t count)
{
	size_t blocks = bytes.size < BLOCK_REACH ? 0 : (bytes.size - BLOCK_REACH) / BLOCK_SIZE + 1;

	return (struct streams){bytes.data, count, blocks / count * BLOCK_SIZE};
}

// The telling pair alone rules out most blocks. The second test helps when even that pair is
// common, as 00 01 is.
__attribute__((always_inline)) static inline size_t
scan_blocks(const struct pg_patterns *patterns, const struct streams *streams, size_t at)
{
	const size_t ahead = PREFETCH_DISTANCE / streams->count;

	for (; at < streams->size; at += BLOCK_SIZE) {
		for (size_t i = 0; i < streams->count; i++) {
			const uint8_t *block = streams->start + i * streams->size + at;

			__builtin_prefetch(block + ahead);
			__builtin_prefetch(block + ahead + BLOCK_SIZE / 2);
			if (may_hold_any(patterns, block, false) &&
			    may_hold_any(patterns, block, true))
				return at;
		}
	}
	return streams->size;
}

#ifdef __x86_64__
__attribute__((target("avx2"))) static size_t
scan_with_avx2(const struct pg_patterns *patterns, const struct streams *streams, size_t at)
{
	return scan_blocks(patterns, streams, at);
}
#endif

// Returns the first offset from `at` on where a pattern may begin in the block of some stream, or
// else their size.
static size_t next_candidate(const struct pg_patterns *patterns, const struct streams *streams,
			     size_t at)
{
#ifdef __x86_64__
	if (__builtin_cpu_supports("avx2"))
		return scan_with_avx2(patterns, streams, at);
#endif
	return scan_blocks(patterns, streams, at);
}

size_t pg_bytes_find(struct pg_bytes bytes, size_t offset, const void *needle, size_t size)
{
	struct pg_patterns start;
	size_t zeros = 0;

	// Zeros are the commonest bytes of a kernel, so the scan looks for what follows them.
	while (zeros + PG_MAX_PATTERN_SIZE < size && !((const uint8_t *)needle)[zeros])
		zeros++;
	start.count = 1;
	start.items[0] = (struct pg_pattern){.size = (uint8_t)PG_MIN(size, PG_MAX_PATTERN_SIZE)};
	memcpy(start.items[0].bytes, (const uint8_t *)needle + zeros, start.items[0].size);

	for (size_t at = offset; at < bytes.size; at += BLOCK_SIZE) {
		struct streams rest = streams_of(pg_bytes_from(bytes, at + zeros), 1);

		if (size >= sizeof(uint16_t))
			at += next_candidate(&start, &rest, 0);
		const uint8_t *found = memmem(
			bytes.data + at, PG_MIN(bytes.size - at, BLOCK_REACH + size), needle, size);

		if (found)
			return (size_t)(found - bytes.data);
	}
	return bytes.size;
}

struct scan {
	const struct pg_patterns *patterns;
	const struct pg_bytes *parts;
	size_t count;
	bool *found;
};

static struct pg_bytes all_bytes(const struct scan *scan)
{
	const struct pg_bytes *first = scan->parts, *last = &scan->parts[scan->count - 1];

	return (struct pg_bytes){first->data, (size_t)(last->data - first->data) + last->size};
}

// Marks the parts that have a pattern among these bytes.
static void mark_parts(const struct scan *scan, struct pg_bytes bytes)
{
	for (size_t i = 0; i < scan->count; i++) {
		const struct pg_bytes *part = &scan->parts[i];
		const uint8_t *start = PG_MAX(bytes.data, part->data);
		const uint8_t *end = PG_MIN(bytes.data + bytes.size, part->data + part->size);

		if (start < end && !scan->found[i])
			scan->found[i] = holds_any(scan->patterns, start, (size_t)(end - start));
	}
}

static void scan_in_streams(const struct scan *scan, size_t count)
{
	const struct streams streams = streams_of(all_bytes(scan), count);

	for (size_t at = 0; (at = next_candidate(scan->patterns, &streams, at)) < streams.size;
	     at += BLOCK_SIZE) {
		for (size_t i = 0; i < count; i++)
			mark_parts(scan, (struct pg_bytes){streams.start + i * streams.size + at,
							   BLOCK_REACH});
	}
	mark_parts(scan, pg_bytes_from(all_bytes(scan), count * streams.size));
}

static void scan_some_parts(void *data, size_t task, size_t worker, struct pg_arena *scratch)
{
	const struct scan *all = data;
	size_t first = task * PARTS_PER_TASK;
	const struct scan scan = {all->patterns, all->parts + first,
				  PG_MIN(all->count - first, PARTS_PER_TASK), all->found + first};

	(void)worker;
	(void)scratch;
	scan_in_streams(&scan, STREAMS);
}

void pg_scan_parts(const struct pg_patterns *patterns, const struct pg_bytes *parts, size_t count,
		   bool *found)
{
	struct scan scan = {patterns, parts, count, found};

	if (patterns->count > PG_MAX_PATTERNS)
		memset(found, true, count);
	else if (patterns->count > 0 && count > 0)
		pg_run_tasks(scan_some_parts, &scan, (count + PARTS_PER_TASK - 1) / PARTS_PER_TASK,
			     pg_workers_for_pass(all_bytes(&scan).size));
}

bool pg_scan(const struct pg_patterns *patterns, struct pg_bytes part)
{
	bool found = patterns->count > PG_MAX_PATTERNS;

	// A single part is small, and more streams would leave most of it to memmem().
	if (!found && patterns->count > 0 && part.size > 0)
		scan_in_streams(&(struct scan){patterns, &part, 1, &found}, 1);
	return found;
}
