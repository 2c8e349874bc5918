#include "dwarf/debug.h"

#include <elfutils/libdwelf.h>

#include "base/pages.h"
#include "dwarf/type.h"
#include "dwarf/unit.h"
#include "elf/debug_sections.h"

static void end_dwarf(void *dwarf)
{
	dwarf_end(dwarf);
}

static struct pg_error *begin_dwarf(struct pg_image *image, Elf *elf, Dwarf **ret)
{
	Dwarf *dwarf = dwarf_begin_elf(elf, DWARF_C_READ, NULL);
	if (!dwarf) {
		pg_suspect_memory();
		return pg_fail(image->arena, PG_WHY_BAD_FILE,
			       "cannot read the debug info of %s: %s", image->debug_path,
			       dwarf_errmsg(-1));
	}
	pg_arena_defer(image->arena, end_dwarf, dwarf);
	// libdw's own handler exits.
	dwarf_new_oom_handler(dwarf, pg_out_of_memory);
	*ret = dwarf;
	return NULL;
}

// dwz moves what several files share into a common file. Left to itself, libdw would look for that
// among the host's own debug files.
static struct pg_error *attach_common_file(struct pg_debug *debug)
{
	struct pg_image *image = debug->code->image;
	const char *name;
	const void *build_id;
	ssize_t length = dwelf_dwarf_gnu_debugaltlink(debug->dwarf, &name, &build_id);
	Elf *elf;
	Dwarf *common = NULL;

	if (length <= 0)
		return NULL;
	PG_TRY(pg_image_supplementary_elf(image, name, (struct pg_bytes){build_id, (size_t)length},
					  &elf));
	PG_TRY(begin_dwarf(image, elf, &common));
	dwarf_setalt(debug->dwarf, common);
	debug->cannot_prefilter = true;
	return NULL;
}

static void drop_entries(void *debug)
{
	pg_drop_pages(((struct pg_debug *)debug)->info);
}

// libdw is slow to take in a unit, and a run needs few. So it is asked only if the header has no
// type, as before DWARF 5.
static uint8_t type_of(struct pg_unit *unit, Dwarf_Half version, uint8_t offset_size)
{
	const size_t length_size = offset_size == 8 ? 12 : 4;
	struct pg_reader header = pg_reader_at(unit->debug->info,
					       unit->offset + length_size + sizeof(version), false);
	uint8_t type = DW_UT_compile;

	if (version == 5)
		return (uint8_t)pg_read_unsigned(&header, sizeof(type));
	dwarf_cu_info(pg_unit_handle(unit), NULL, &type, NULL, NULL, NULL, NULL, NULL);
	return type;
}

static void add_unit(struct pg_debug *debug, struct pg_unit *unit, uint8_t type)
{
	if (type == DW_UT_type)
		return;
	// A scan of .debug_info would miss names in a .dwo file, and DIEs that several units
	// import.
	if (type != DW_UT_compile)
		debug->cannot_prefilter = true;
	pg_push(debug->arena, &debug->units, *unit);
}

static void list_units(void *data)
{
	struct pg_debug *debug = data;
	int status = 0;

	for (Dwarf_Off offset = 0, next = 0; status == 0 && !debug->damage; offset = next) {
		struct pg_unit unit = {.offset = offset, .debug = debug};
		Dwarf_Half version;
		uint8_t offset_size;

		status = dwarf_next_unit(debug->dwarf, offset, &next, &unit.header_size, &version,
					 NULL, NULL, &offset_size, NULL, NULL);
		if (status < 0)
			pg_debug_note_damage(debug, "%s", dwarf_errmsg(-1));
		else if (status == 0 && next > offset + unit.header_size)
			add_unit(debug, &unit, type_of(&unit, version, offset_size));
	}
}

struct pg_error *pg_debug_open(struct pg_code *code, bool walks_everything, struct pg_debug **ret)
{
	struct pg_image *image = code->image;
	struct pg_debug *debug = pg_new(image->arena, struct pg_debug);

	debug->type_source.ops = &pg_dwarf_type_ops;
	debug->arena = image->arena;
	debug->code = code;
	debug->arch = image->arch;
	debug->big_endian = image->big_endian;
	debug->cannot_prefilter = walks_everything;
	PG_TRY(pg_image_debug_elf(image, &debug->elf));
	PG_TRY(begin_dwarf(image, debug->elf, &debug->dwarf));
	PG_TRY(attach_common_file(debug));
	debug->info = pg_elf_section_bytes(debug->elf, ".debug_info");
	debug->strings = pg_elf_section_bytes(debug->elf, ".debug_str");
	// libdw trusts the last string to end inside its section.
	if (debug->strings.size && debug->strings.data[debug->strings.size - 1] != '\0')
		pg_debug_note_damage(debug, "its last string has no end");
	else
		pg_map_pages_during(debug->info, (struct pg_bytes){0}, list_units, debug);
	pg_arena_defer(debug->arena, drop_entries, debug);
	PG_TRY(pg_debug_damage(debug, image->arena));
	*ret = debug;
	return NULL;
}

struct pg_error *pg_debug_damage(const struct pg_debug *debug, struct pg_arena *arena)
{
	const char *problem = debug->damage ? debug->damage : debug->exceeded_limit;

	if (!problem)
		return NULL;
	return pg_fail(arena, PG_WHY_BAD_FILE, "cannot read the debug info of %s: %s",
		       debug->code->image->debug_path, problem);
}

void pg_debug_offer_names(struct pg_debug *debug, struct pg_suggestion *suggestion)
{
	if (!debug->names) {
		struct pg_dictionary *names = pg_new(debug->arena, struct pg_dictionary);

		for (size_t at = 0, length; at < debug->strings.size; at += length + 1) {
			const char *name = (const char *)debug->strings.data + at;

			length = strlen(name);
			pg_dictionary_add(debug->arena, names, name, length);
		}
		debug->names = names;
	}
	pg_dictionary_offer(debug->names, suggestion);
}

struct pg_bytes pg_debug_strings(const struct pg_debug *debug)
{
	return debug->strings;
}

void pg_debug_expect_lookup(struct pg_debug *debug)
{
	debug->expected_lookups++;
}

void pg_debug_begin_request(struct pg_debug *debug)
{
	debug->exceeded_limit = NULL;
}
