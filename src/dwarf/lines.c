#include "dwarf/lines.h"

#include <limits.h>

#include "base/path.h"
#include "dwarf/die.h"
#include "dwarf/index.h"
#include "dwarf/line_table.h"
#include "dwarf/prefilter.h"

// DWARF does not say where a function's source ends, so the next one's name has to.
struct pg_outline {
	// By file, then line.
	pg_definition_spans spans;
};

static int compare_spans(const void *a, const void *b)
{
	const struct pg_definition_span *left = a;
	const struct pg_definition_span *right = b;
	int order = strcmp(left->file, right->file);

	if (order == 0)
		order = PG_COMPARE(left->first_line, right->first_line);
	if (order == 0)
		order = PG_COMPARE((uintptr_t)left->copy->die.address,
				   (uintptr_t)right->copy->die.address);
	return order;
}

static void add_span(struct pg_outline *outline, struct pg_map *seen, const struct pg_copy *copy)
{
	struct pg_arena *arena = copy->unit->debug->arena;
	Dwarf_Die die = pg_die_open(copy->die);
	void **slot = pg_map_slot_number(arena, seen, (uintptr_t)pg_die_origin(&die).addr);

	if (*slot)
		return;
	*slot = outline;
	struct pg_source_line name = pg_copy_declared_at(copy);
	if (name.file && name.line)
		pg_push(arena, &outline->spans,
			(struct pg_definition_span){copy, name.file, name.line, UINT_MAX});
}

static const struct pg_outline *outline_of(struct pg_unit *unit)
{
	if (unit->outline)
		return unit->outline;

	struct pg_outline *outline = pg_new(unit->debug->arena, struct pg_outline);
	struct pg_map seen = {0};
	pg_index_unit(unit);
	for (const struct pg_copy *host = unit->first_copy; host; host = host->next_sibling) {
		for (const struct pg_copy *copy = host; copy;
		     copy = pg_copy_next_within(host, copy))
			add_span(outline, &seen, copy);
	}
	pg_sort(&outline->spans, compare_spans);
	for (size_t i = outline->spans.count; i-- > 1;) {
		struct pg_definition_span *span = &outline->spans.items[i - 1];
		const struct pg_definition_span *next = span + 1;

		// A macro can define several functions on one line.
		if (pg_equal(span->file, next->file))
			span->last_line = span->first_line == next->first_line
						  ? next->last_line
						  : next->first_line - 1;
	}
	unit->outline = outline;
	return outline;
}

static bool has_file(struct pg_unit *unit, const char *path)
{
	for (size_t number = 0; number < pg_unit_file_count(unit); number++) {
		const char *file = pg_unit_file(unit, number);
		if (file && pg_path_ends_with(file, path))
			return true;
	}
	return false;
}

pg_definition_spans pg_functions_in_file(struct pg_debug *debug, struct pg_arena *arena,
					 const char *path)
{
	pg_units units = pg_units_with_file(debug, arena, path);
	pg_definition_spans found = {0};

	pg_for_each (unit, &units) {
		if (!has_file(*unit, path))
			continue;
		pg_for_each (span, &outline_of(*unit)->spans) {
			if (pg_path_ends_with(span->file, path))
				pg_push(arena, &found, *span);
		}
	}
	return found;
}

static void add_twins(struct pg_arena *arena, const struct pg_copy *host,
		      const struct pg_copy *model, pg_copies *twins)
{
	for (const struct pg_copy *copy = host; copy; copy = pg_copy_next_within(host, copy)) {
		if (copy->has_code && pg_equal(copy->name, model->name) &&
		    pg_copies_are_twins(copy, model))
			pg_push(arena, twins, copy);
	}
}

pg_copies pg_twins_in_unit(struct pg_arena *arena, const struct pg_copy *copy)
{
	pg_copies twins = {0};

	for (const struct pg_copy *host = copy->unit->first_copy; host; host = host->next_sibling)
		add_twins(arena, host, copy, &twins);
	return twins;
}

// Higher where the statement is more surely the copy's; 0 where nothing ties it there.
static unsigned claim_on(const struct pg_copy *copy, struct pg_moment statement)
{
	Dwarf_Die die = pg_die_open(copy->die);
	enum pg_coverage coverage = pg_die_coverage(&die, statement.address);
	struct pg_moment entry;

	if (!pg_copy_entry(copy, &entry) || entry.address != statement.address)
		return coverage;
	// Of the calls that begin at this address, it belongs to the last one begun.
	return entry.view > statement.view ? 0 : PG_INSIDE + 1 + (unsigned)entry.view;
}

static void assign_copy(struct pg_statement *statement, pg_copies twins)
{
	unsigned strongest = 0;

	statement->copy = twins.items[0];
	for (size_t i = 0; twins.count > 1 && i < twins.count; i++) {
		unsigned claim = claim_on(twins.items[i], statement->moment);

		// A later twin with an equal claim is nested deeper.
		if (claim > 0 && claim >= strongest) {
			strongest = claim;
			statement->copy = twins.items[i];
		}
	}
	statement->copy_is_unsure = twins.count > 1 && strongest == 0;
}

static const struct pg_definition_span *span_of(const struct pg_copy *copy)
{
	pg_for_each (span, &outline_of(copy->unit)->spans) {
		if (pg_equal(span->copy->name, copy->name) && pg_copies_are_twins(span->copy, copy))
			return span;
	}
	return NULL;
}

static bool is_in_span(struct pg_unit *unit, const struct pg_row *row,
		       const struct pg_definition_span *span)
{
	if (row->line < span->first_line || row->line > span->last_line)
		return false;
	const char *file = pg_unit_file(unit, row->file);
	return file && pg_equal(file, span->file);
}

pg_statements pg_statements_of(struct pg_arena *arena, const struct pg_copy *copy)
{
	const struct pg_definition_span *span = span_of(copy);
	const struct pg_copy *host = pg_copy_host(copy);
	const pg_rows *rows = pg_unit_rows(host->unit);
	pg_ranges ranges = pg_copy_ranges(arena, host);
	pg_statements statements = {0};
	pg_copies twins = {0};

	add_twins(arena, host, copy, &twins);
	if (!span || twins.count == 0)
		return statements;
	pg_sort(&ranges, pg_compare_addresses);
	pg_for_each (range, &ranges) {
		for (size_t i = pg_lower_bound(rows, range->start);
		     i < rows->count && rows->items[i].address < range->end; i++) {
			const struct pg_row *row = &rows->items[i];
			struct pg_statement statement = {.moment = {row->address, row->view},
							 .line = row->line,
							 .host = host};

			if (!row->is_statement || !is_in_span(host->unit, row, span))
				continue;
			assign_copy(&statement, twins);
			pg_push(arena, &statements, statement);
		}
	}
	return statements;
}

unsigned pg_last_line_in(const struct pg_copy *copy, pg_ranges ranges)
{
	const struct pg_definition_span *span = span_of(copy);
	const pg_rows *rows = pg_unit_rows(copy->unit);
	unsigned last = 0;

	pg_for_each (range, &ranges) {
		for (size_t i = pg_lower_bound(rows, range->start);
		     span && i + 1 < rows->count && rows->items[i].address < range->end; i++) {
			const struct pg_row *row = &rows->items[i];

			// Only the last row at an address describes the instruction there.
			if (row[1].address > row->address && is_in_span(copy->unit, row, span))
				last = PG_MAX(last, row->line);
		}
	}
	return last;
}

static struct pg_source_line line_in(struct pg_unit *unit, uint64_t address)
{
	const pg_rows *rows = pg_unit_rows(unit);
	size_t count = pg_lower_bound(rows, address + 1);

	if (count == 0 || rows->items[count - 1].ends_sequence)
		return (struct pg_source_line){0};
	const struct pg_row *row = &rows->items[count - 1];
	return (struct pg_source_line){pg_unit_file(unit, row->file), row->line};
}

struct pg_source_line pg_line_at(const struct pg_copy *copy, uint64_t address)
{
	return line_in(copy->unit, address);
}

struct pg_source_line pg_line_of_code(struct pg_debug *debug, uint64_t address)
{
	struct pg_unit *unit = pg_unit_at(debug, address);

	return unit ? line_in(unit, address) : (struct pg_source_line){0};
}

const char *pg_build_folder_of_code(struct pg_debug *debug, uint64_t address)
{
	struct pg_unit *unit = pg_unit_at(debug, address);

	return unit ? pg_unit_build_folder(unit) : "";
}

uint64_t pg_prologue_end(const struct pg_copy *host)
{
	const pg_rows *rows = pg_unit_rows(host->unit);
	Dwarf_Die die = pg_die_open(host->die);
	struct pg_moment entry = {0};
	const struct pg_row *opening = NULL;
	uint64_t second_address = 0;

	pg_copy_entry(host, &entry);
	for (size_t i = pg_lower_bound(rows, entry.address); i < rows->count; i++) {
		const struct pg_row *row = &rows->items[i];

		if (row->ends_sequence)
			continue;
		if (pg_die_coverage(&die, row->address) != PG_INSIDE)
			break;
		if (row->ends_prologue)
			return row->address;
		if (!opening)
			opening = row;
		if (host->unit->is_clang || row->address == entry.address)
			continue;
		// gcc marks no end, and keeps to the line of the opening brace until there.
		if (row->line != opening->line || row->file != opening->file)
			return row->address;
		if (!second_address)
			second_address = row->address;
	}
	return second_address ? second_address : entry.address;
}

const char *pg_copy_build_folder(const struct pg_copy *copy)
{
	return pg_unit_build_folder(copy->unit);
}
