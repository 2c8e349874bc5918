#include "dwarf/prefilter.h"

#include "base/text.h"
#include "dwarf/line_table.h"
#include "dwarf/scan.h"

// The part of some section that belongs to each unit, and whether it had a hit.
struct sieve {
	struct pg_debug *debug;
	struct pg_arena *arena;
	struct pg_bytes *parts;
	bool *found;
};

static struct sieve new_sieve(struct pg_debug *debug, struct pg_arena *arena)
{
	struct sieve sieve = {
		.debug = debug,
		.arena = arena,
		.parts = pg_new_array(arena, struct pg_bytes, debug->units.count),
		.found = pg_new_array(arena, bool, debug->units.count),
	};
	memset(sieve.found, debug->cannot_prefilter, debug->units.count);
	return sieve;
}

static void sift(struct sieve *sieve, const struct pg_patterns *patterns)
{
	size_t count = sieve->debug->units.count;

	if (patterns->count > PG_MAX_PATTERNS)
		memset(sieve->found, true, count);
	else if (patterns->count > 0)
		pg_scan_parts(patterns, sieve->parts, count, sieve->found);
}

static pg_units units_found(const struct sieve *sieve)
{
	pg_units units = {0};

	for (size_t i = 0; i < sieve->debug->units.count; i++) {
		if (sieve->found[i])
			pg_push(sieve->arena, &units, &sieve->debug->units.items[i]);
	}
	return units;
}

static void use_entries(struct sieve *sieve)
{
	const struct pg_debug *debug = sieve->debug;
	size_t end = debug->info.size;

	for (size_t i = debug->units.count; i-- > 0;) {
		size_t start = (size_t)PG_MIN(debug->units.items[i].offset, end);
		sieve->parts[i] = (struct pg_bytes){debug->info.data + start, end - start};
		end = start;
	}
}

// DWARF 5 may name a string by its index in a table of offsets, one table to a unit.
static void use_string_offsets(struct sieve *sieve, struct pg_bytes section)
{
	struct pg_debug *debug = sieve->debug;

	for (size_t i = 0; i < debug->units.count; i++) {
		struct pg_unit *unit = &debug->units.items[i];
		// The table's version and padding stand between its length and its base.
		const uint64_t rest_of_header = 4;
		uint64_t base;

		sieve->parts[i] = (struct pg_bytes){0};
		if (!pg_unit_offset(unit, DW_AT_str_offsets_base, &base))
			continue;
		struct pg_reader reader = pg_reader_at(
			section, base - rest_of_header - unit->offset_size, debug->big_endian);
		sieve->parts[i] =
			pg_read_bytes(&reader, pg_read_unsigned(&reader, unit->offset_size));
		sieve->found[i] |= reader.overrun;
	}
}

// An eight-byte offset holds these four bytes too. Its low half varies most.
static void add_offset(const struct pg_debug *debug, struct pg_patterns *patterns, uint64_t offset)
{
	struct pg_pattern pattern = {.size = sizeof(uint32_t),
				     .telling_pair = debug->big_endian ? 2 : 0};

	pg_store(pattern.bytes, pattern.size, debug->big_endian, offset);
	pg_patterns_add(patterns, pattern);
}

// The linker stores a string that is the tail of another only once, so any match may be the one.
static void add_string_offsets(const struct pg_debug *debug, struct pg_patterns *patterns,
			       struct pg_bytes strings, const char *text, bool may_be_tail)
{
	size_t size = strlen(text) + 1;

	for (size_t at = 0; at < strings.size && patterns->count <= PG_MAX_PATTERNS; at += size) {
		const uint8_t *match = memmem(strings.data + at, strings.size - at, text, size);
		if (!match)
			break;
		at = (size_t)(match - strings.data);
		add_offset(debug, patterns, at);
		for (size_t start = at; may_be_tail && start > 0 && strings.data[start - 1];
		     start--)
			add_offset(debug, patterns, start - 1);
	}
}

static void sift_by_name(struct sieve *sieve, const char *name)
{
	struct pg_debug *debug = sieve->debug;
	struct pg_bytes offsets = pg_elf_section_bytes(debug->elf, ".debug_str_offsets");
	struct pg_patterns patterns = {0};
	size_t size = strlen(name) + 1;

	add_string_offsets(debug, &patterns, debug->strings, name, false);
	if (offsets.size) {
		use_string_offsets(sieve, offsets);
		sift(sieve, &patterns);
	}
	// A name no longer than an offset is stored in the entry; so is any name that the string
	// section lacks.
	if (size > 1 && (size <= sizeof(uint64_t) || patterns.count == 0)) {
		struct pg_pattern start = {.size = (uint8_t)PG_MIN(size, PG_MAX_PATTERN_SIZE)};

		memcpy(start.bytes, name, start.size);
		pg_patterns_add(&patterns, start);
	}
	use_entries(sieve);
	sift(sieve, &patterns);
}

pg_units pg_units_naming(struct pg_debug *debug, const char *name)
{
	pg_units *units = pg_map_get(&debug->units_by_name, name);
	if (units)
		return *units;

	struct sieve sieve = new_sieve(debug, debug->arena);
	if (!debug->cannot_prefilter)
		sift_by_name(&sieve, name);
	units = pg_new(debug->arena, pg_units);
	*units = units_found(&sieve);
	*pg_map_slot(debug->arena, &debug->units_by_name, pg_strdup(debug->arena, name)) = units;
	return *units;
}

bool pg_has_cross_unit_origins(struct pg_debug *debug)
{
	static const struct pg_patterns declarations = {
		.items = {{{DW_AT_abstract_origin, DW_FORM_ref_addr}, 2, 0},
			  {{DW_AT_specification, DW_FORM_ref_addr}, 2, 0}},
		.count = 2,
	};

	return pg_scan(&declarations, pg_elf_section_bytes(debug->elf, ".debug_abbrev"));
}

pg_units pg_units_referring(struct pg_debug *debug, struct pg_arena *arena, pg_addresses offsets)
{
	struct sieve sieve = new_sieve(debug, arena);
	struct pg_patterns patterns = {0};

	pg_for_each (offset, &offsets)
		add_offset(debug, &patterns, *offset);
	use_entries(&sieve);
	sift(&sieve, &patterns);
	return units_found(&sieve);
}

pg_units pg_units_with_file(struct pg_debug *debug, struct pg_arena *arena, const char *path)
{
	const char *slash = strrchr(path, '/');
	const char *name = slash ? slash + 1 : path;
	struct sieve sieve = new_sieve(debug, arena);
	struct pg_patterns patterns = {0};

	// The table may hold the name with some of its folders before it.
	add_string_offsets(debug, &patterns, pg_elf_section_bytes(debug->elf, ".debug_line_str"),
			   name, true);
	for (size_t i = 0; i < debug->units.count; i++) {
		struct pg_bytes header = pg_line_table_header(&debug->units.items[i]);

		sieve.parts[i] = header;
		sieve.found[i] |=
			header.size && memmem(header.data, header.size, name, strlen(name) + 1);
	}
	sift(&sieve, &patterns);
	return units_found(&sieve);
}
