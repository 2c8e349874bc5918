// Holds the fast searches to the answers of the plain ones.
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>

#include <cmocka.h>

#include "base/pages.h"
#include "base/scan.h"
#include "base/suggest.h"
#include "unit/test_arena.h"

static size_t draw(size_t bound)
{
	static uint64_t state = 1;

	state = state * 6364136223846793005U + 1442695040888963407U;
	return (size_t)(state >> 33) % bound;
}

static char *drawn_text(size_t length, const char *letters, size_t letter_count)
{
	char *text = pg_new_array(&arena, char, length + 1);

	for (size_t i = 0; i < length; i++)
		text[i] = letters[draw(letter_count)];
	return text;
}

static void bytes_are_found_where_memmem_finds_them(void **state)
{
	static const char letters[] = {0, 0, 'a', 'b', 'c'};
	size_t found_count = 0, missed_count = 0;

	(void)state;
	for (int round = 0; round < 20000; round++) {
		size_t size = draw(700), needle_size = 1 + draw(8), offset = draw(size + 1);
		const char *text = drawn_text(size, letters, sizeof(letters));
		const char *needle = drawn_text(needle_size, letters, sizeof(letters));
		const char *found = memmem(text + offset, size - offset, needle, needle_size);

		assert_int_equal(pg_bytes_find((struct pg_bytes){(const uint8_t *)text, size},
					       offset, needle, needle_size),
				 found ? (size_t)(found - text) : size);
		*(found ? &found_count : &missed_count) += 1;
	}
	assert_true(found_count > 1000 && missed_count > 1000);
}

static struct pg_pattern drawn_pattern(const char *letters)
{
	struct pg_pattern pattern = {.size = PG_MAX_PATTERN_SIZE, .telling_pair = 2 * draw(2)};

	memcpy(pattern.bytes, drawn_text(pattern.size, letters, strlen(letters)), pattern.size);
	return pattern;
}

static bool memmem_finds(const struct pg_pattern *pattern, struct pg_bytes part)
{
	return memmem(part.data, part.size, pattern->bytes, pattern->size) != NULL;
}

static void parts_are_marked_if_memmem_finds_a_pattern(void **state)
{
	enum {
		MOST_PARTS = 70,
		LARGEST_PART = 400
	};
	static const char letters[] = "abcde";
	size_t counts_by_answer[2] = {0};

	(void)state;
	for (int round = 0; round < 1000; round++) {
		const struct pg_patterns patterns = {
			{drawn_pattern(letters), drawn_pattern(letters)}, 2};
		const char *text =
			drawn_text((size_t)MOST_PARTS * LARGEST_PART, letters, strlen(letters));
		size_t count = draw(MOST_PARTS);
		struct pg_bytes parts[MOST_PARTS];
		bool found[MOST_PARTS] = {0};

		for (size_t i = 0; i < count; text += parts[i++].size)
			parts[i] = (struct pg_bytes){(const uint8_t *)text, draw(LARGEST_PART)};
		pg_scan_parts(&patterns, parts, count, found);
		for (size_t i = 0; i < count; i++) {
			bool expected = memmem_finds(&patterns.items[0], parts[i]) ||
					memmem_finds(&patterns.items[1], parts[i]);

			assert_int_equal(found[i], expected);
			assert_int_equal(pg_scan(&patterns, parts[i]), expected);
			counts_by_answer[expected]++;
		}
	}
	assert_true(counts_by_answer[false] > 1000 && counts_by_answer[true] > 1000);
}

static void a_dictionary_suggests_what_its_names_would_one_by_one(void **state)
{
	static const char letters[] = "abcdefA_01";
	struct pg_dictionary *dictionary = pg_new(&arena, struct pg_dictionary);
	const char *names[2000];
	size_t counts_by_distance[4] = {0};

	(void)state;
	for (size_t i = 0; i < ARRAY_SIZE(names); i++) {
		names[i] = drawn_text(1 + draw(10), letters, strlen(letters));
		pg_dictionary_add(&arena, dictionary, names[i], strlen(names[i]));
	}
	for (int round = 0; round < 1000; round++) {
		struct pg_suggestion plain = {
			.typed = drawn_text(1 + draw(10), letters, strlen(letters))};
		struct pg_suggestion fast = plain;

		for (size_t i = 0; i < ARRAY_SIZE(names); i++)
			pg_suggestion_offer(&plain, names[i], strlen(names[i]));
		pg_dictionary_offer(dictionary, &fast);
		assert_string_equal(fast.best ? fast.best : "", plain.best ? plain.best : "");
		counts_by_distance[plain.distance]++;
	}
	for (size_t i = 0; i < ARRAY_SIZE(counts_by_distance); i++)
		assert_true(counts_by_distance[i] > 10);
}

enum {
	COPY_SIZE = 24 << 20
};

static void copy_first_half(void *halves)
{
	memcpy((uint8_t *)halves + COPY_SIZE, halves, COPY_SIZE);
}

static void mapping_pages_ahead_leaves_the_output_whole(void **state)
{
	uint8_t *halves = pg_new_array(&arena, uint8_t, (size_t)2 * COPY_SIZE);

	(void)state;
	for (size_t i = 0; i < COPY_SIZE; i++)
		halves[i] = (uint8_t)(1 + i % 251);
	pg_map_pages_during((struct pg_bytes){halves, COPY_SIZE},
			    (struct pg_bytes){halves + COPY_SIZE, COPY_SIZE}, copy_first_half,
			    halves);
	assert_null(memchr(halves, 0, (size_t)2 * COPY_SIZE));
	assert_int_equal(memcmp(halves, halves + COPY_SIZE, COPY_SIZE), 0);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(bytes_are_found_where_memmem_finds_them),
		cmocka_unit_test(parts_are_marked_if_memmem_finds_a_pattern),
		cmocka_unit_test(a_dictionary_suggests_what_its_names_would_one_by_one),
		cmocka_unit_test(mapping_pages_ahead_leaves_the_output_whole),
	};
	return cmocka_run_group_tests(tests, NULL, clear_arena);
}
