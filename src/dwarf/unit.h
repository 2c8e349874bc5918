// Compilation units, and the state of the debug info that the files of this folder share.
#ifndef PG_DWARF_UNIT_H
#define PG_DWARF_UNIT_H

#include <dwarf.h>
#include <elfutils/libdw.h>

#include "base/map.h"
#include "code/code.h"
#include "types/type.h"

struct pg_unit {
	// The offset of the unit's header in .debug_info.
	uint64_t offset;
	size_t header_size;
	// This is set by pg_unit_handle().
	Dwarf_CU *cu;
	struct pg_debug *debug;

	// These are set by pg_unit_prepare(). `root` is the parent of the unit's DIEs. `skeleton`
	// is the same DIE, or the one that stays in the image when the rest is in a .dwo file.
	bool is_prepared, is_split, is_clang, is_cxx;
	// Before version 15, clang does not mark a function whose parameters or result it dropped.
	bool hides_changes;
	Dwarf_Die root, skeleton;
	Dwarf_Half version;
	uint8_t address_size, offset_size;
	// .debug_loclists or .debug_loc, whichever the unit's lists are in.
	struct pg_bytes location_lists;

	// Set by pg_index_unit().
	bool is_indexed, is_too_deep;
	const struct pg_instance *first_instance;

	// Each of these is read on first use.
	struct pg_line_table *lines;
	struct pg_outline *outline;
	// How the assembler has numbered the views of location lists and of inlined entries.
	enum pg_view_numbering {
		PG_VIEWS_UNKNOWN,
		PG_VIEWS_BY_ADDRESS,
		PG_VIEWS_BY_FUNCTION,
	} view_numbering;
};

typedef PG_VEC(struct pg_unit *) pg_units;

struct pg_debug {
	// This comes first, so that a type leads back here.
	struct pg_type_source type_source;
	struct pg_arena *arena;
	struct pg_code *code;
	const struct pg_arch *arch;
	bool big_endian;
	Elf *elf;
	Dwarf *dwarf;
	struct pg_bytes info, strings;
	// The units of .debug_info, by offset.
	PG_VEC(struct pg_unit) units;
	// Maps libdw's handles to units, including those that `units` lacks, such as type units.
	struct pg_map units_by_handle;
	// The first problem that pg_debug_note_damage() was told of, or NULL.
	const char *damage;
	// The first limit that the current request has run into, or NULL.
	const char *exceeded_limit;

	// A scan of this file's bytes could miss a name, or the caller wants the plain walk.
	bool cannot_prefilter;
	size_t expected_lookups;
	// The caches of index.c, type.c, lookup.c, prefilter.c, frame_rules.c and unit.c, in that
	// order.
	struct pg_index *index;
	struct pg_map types, definitions, units_by_name;
	struct pg_frame_table *frames;
	struct pg_unit_ranges *unit_ranges;
	// The names in `strings`, gathered when the first suggestion needs them.
	struct pg_dictionary *names;
};

// Returns libdw's handle of the unit. If libdw cannot read that far, it notes the damage and
// returns NULL.
Dwarf_CU *pg_unit_handle(struct pg_unit *unit);
// Reads the unit's header and root DIE, unless that is done.
void pg_unit_prepare(struct pg_unit *unit);
// Returns the prepared unit that holds the DIE, which may not be the unit that referred to it.
struct pg_unit *pg_unit_of(struct pg_debug *debug, Dwarf_Die *die);
// Returns the unit whose code holds `address`, or NULL.
struct pg_unit *pg_unit_at(struct pg_debug *debug, uint64_t address);
// Reads entry `index` of the unit's part of .debug_addr.
bool pg_unit_address(struct pg_unit *unit, uint64_t index, uint64_t *ret);
// Reads an attribute of the skeleton that is an offset into some section.
bool pg_unit_offset(struct pg_unit *unit, unsigned name, uint64_t *ret);
// Reads a table of a DWARF section, and returns what follows its length. The form of the length
// says whether the table's offsets have 4 or 8 bytes.
struct pg_bytes pg_read_table(struct pg_reader *section, unsigned *ret_offset_size);
// Records why answers may be incomplete, for pg_debug_damage(). Only the first note is kept.
PG_PRINTF(2, 3) void pg_debug_note_damage(struct pg_debug *debug, const char *format, ...);

// The same for a limit of probegen's own, which is held against the current request alone.
PG_PRINTF(2, 3) void pg_debug_note_limit(struct pg_debug *debug, const char *format, ...);

#endif
