#include "place/line_candidates.h"

#include <fnmatch.h>
#include <limits.h>

#include "base/text.h"
#include "image/symbol_names.h"
#include "place/entries.h"
#include "place/function_lines.h"
#include "place/line_starts.h"
#include "place/source.h"

// The line that the user's numbers count from: that of the function's name in FUNC:N, and 0 in
// FILE:LINE.
static unsigned base_of(const struct pg_point *point, const struct pg_function_lines *lines)
{
	return point->function ? lines->declared.line : 0;
}

static struct pg_error *no_code_on_line(struct pg_context *context, const struct pg_point *point,
					const char *subject,
					const pg_function_lines_list *all_lines)
{
	uint64_t before = UINT64_MAX;
	uint64_t after = UINT64_MAX;

	pg_for_each (lines, all_lines) {
		pg_for_each (statement, &lines->statements) {
			uint64_t line = statement->line - base_of(point, lines);

			if (line < point->number && (before == UINT64_MAX || line > before))
				before = line;
			if (line > point->number && line < after)
				after = line;
		}
	}

	struct pg_error *error =
		pg_fail(context->arena, PG_WHY_NO_LINE, "no statement begins on line %llu of %s",
			(unsigned long long)point->number, subject);
	if (before != UINT64_MAX && after != UINT64_MAX)
		pg_error_note(error, "the nearest lines that have one are %llu and %llu",
			      (unsigned long long)before, (unsigned long long)after);
	else if (before != after)
		pg_error_note(error, "the nearest line that has one is %llu",
			      (unsigned long long)PG_MIN(before, after));
	return pg_error_at(error, point->suffix_span);
}

static const char *without_blanks(struct pg_arena *arena, const char *text)
{
	char *packed = pg_strdup(arena, text);
	size_t length = 0;

	for (; *text; text++) {
		if (!pg_is_blank(*text))
			packed[length++] = *text;
	}
	packed[length] = '\0';
	return packed;
}

static struct pg_error *add_matching_lines(struct pg_context *context, const struct pg_point *point,
					   const char *subject,
					   const pg_function_lines_list *all_lines,
					   pg_candidates *candidates)
{
	const char *pattern = without_blanks(context->arena, point->pattern);
	struct pg_source source = {0};
	size_t before = candidates->count;

	pg_for_each (lines, all_lines) {
		struct pg_map seen = {0};

		PG_TRY(pg_source_read(context, lines->declared.file, &source));
		PG_TRY(pg_source_verify(context, lines, &source));
		pg_for_each (statement, &lines->statements) {
			void **slot = pg_map_slot_number(context->arena, &seen, statement->line);
			const char *text = pg_source_text(&source, statement->line);

			if (!*slot && text &&
			    fnmatch(pattern, without_blanks(context->arena, text), 0) == 0)
				pg_add_line_starts(context, lines, statement->line, candidates);
			*slot = statement;
		}
	}
	if (candidates->count > before)
		return NULL;
	return pg_error_note(
		pg_fail(context->arena, PG_WHY_NO_LINE, "no statement of %s matches '%s'", subject,
			point->pattern),
		pg_starts_with(pattern, "*") && pg_ends_with(pattern, "*")
			? "only lines that have code can match, and --line numbers those"
			: "a pattern must match a whole line, so it often needs a * at each end");
}

// The line of the function's name counts only if it has all of the code. gcc puts a statement there
// in an inlined instance but not in the function itself, so it would fire for only some calls.
static void add_every_line(struct pg_context *context, const struct pg_function_lines *lines,
			   pg_candidates *candidates)
{
	struct pg_map seen = {0};
	size_t before = candidates->count;

	pg_for_each (statement, &lines->statements) {
		void **slot = pg_map_slot_number(context->arena, &seen, statement->line);
		size_t first = candidates->count;

		if (!*slot && statement->line > lines->declared.line)
			pg_add_line_starts(context, lines, statement->line, candidates);
		*slot = statement;
		for (size_t i = first; i < candidates->count; i++)
			candidates->items[i].relative_line = statement->line - lines->declared.line;
	}
	if (candidates->count == before)
		pg_add_line_starts(context, lines, lines->declared.line, candidates);
}

struct pg_error *pg_add_function_line_candidates(struct pg_context *context,
						 const struct pg_point *point, const char *name,
						 pg_candidates *candidates)
{
	const char *subject = pg_format(context->arena, "'%s'", name);
	size_t before = candidates->count;

	PG_TRY(pg_error_at(pg_context_require_debug(context, "a source line"), point->span));
	pg_function_lines_list all_lines = pg_lines_of_function(context, name, point->file);
	if (all_lines.count == 0)
		return pg_no_lines_of(context, point, name);
	if (point->kind == PG_POINT_PATTERN)
		return pg_error_at(
			add_matching_lines(context, point, subject, &all_lines, candidates),
			point->suffix_span);
	pg_for_each (lines, &all_lines) {
		if (point->kind == PG_POINT_EVERY_LINE)
			add_every_line(context, lines, candidates);
		else if (point->number < UINT_MAX)
			pg_add_line_starts(context, lines, lines->declared.line + point->number,
					   candidates);
	}
	// A system call's source, or an alias's, goes by another name.
	for (size_t i = before; i < candidates->count; i++)
		candidates->items[i].function =
			candidates->items[i].symbol->is_go || strchr(name, '(')
				? name
				: pg_symbol_stem(context->arena, name);
	if (candidates->count > before)
		return NULL;
	return point->kind == PG_POINT_EVERY_LINE
		       ? pg_no_lines_of(context, point, name)
		       : no_code_on_line(context, point, subject, &all_lines);
}

// Overloads have one name in one file.
static void keep_declared_on(struct pg_function *function, uint64_t line)
{
	size_t bodies = 0, inlined = 0;

	pg_for_each (body, &function->bodies) {
		if (!body->instance || pg_instance_declared_at(body->instance).line == line)
			function->bodies.items[bodies++] = *body;
	}
	pg_for_each (instance, &function->inlined) {
		if (pg_instance_declared_at(*instance).line == line)
			function->inlined.items[inlined++] = *instance;
	}
	function->bodies.count = bodies;
	function->inlined.count = inlined;
}

// FILE:LINE with the line of a function's name means that function's entry. Returns whether any
// candidate was added.
static bool add_entries_named_on(struct pg_context *context,
				 const pg_function_lines_list *all_lines, uint64_t line,
				 pg_candidates *candidates)
{
	struct pg_map seen = {0};

	pg_for_each (lines, all_lines) {
		void **slot = pg_map_slot(context->arena, &seen, lines->instance->name);

		if (lines->declared.line != line || *slot)
			continue;
		*slot = lines;
		struct pg_function function =
			pg_function_find(context, lines->instance->name, lines->declared.file);
		if (context->target->program)
			keep_declared_on(&function, line);
		pg_add_call_starts(context, &function, candidates);
	}
	return candidates->count > 0;
}

// A macro such as SYSCALL_DEFINE defines several functions on one line, and they all claim the
// statements below it. Of those that are inlined into each other, only the innermost is kept.
static pg_function_lines_list without_wrappers(struct pg_context *context,
					       pg_function_lines_list all_lines)
{
	pg_function_lines_list kept = {0};

	// The functions of one line and unit are next to each other in the list.
	for (size_t first = 0, end = 0; first < all_lines.count; first = end) {
		const struct pg_function_lines *items = all_lines.items;

		while (end < all_lines.count &&
		       items[end].declared.line == items[first].declared.line &&
		       items[end].instance->unit == items[first].instance->unit)
			end++;
		for (size_t i = first; i < end; i++) {
			bool wraps = false;

			for (size_t j = first; j < end && !wraps; j++)
				wraps = pg_instance_holds(items[i].instance, items[j].instance);
			if (!wraps)
				pg_push(context->arena, &kept, items[i]);
		}
	}
	return kept;
}

struct pg_error *pg_add_file_line_candidates(struct pg_context *context,
					     const struct pg_point *point,
					     pg_candidates *candidates)
{
	bool is_pattern = point->kind == PG_POINT_PATTERN;
	pg_function_lines_list all_lines;
	const char *path;

	PG_TRY(pg_lines_of_file(context, point, is_pattern ? 0 : point->number,
				is_pattern ? UINT64_MAX : point->number, &all_lines, &path));
	all_lines = without_wrappers(context, all_lines);
	if (is_pattern)
		return pg_error_at(
			add_matching_lines(context, point, point->file, &all_lines, candidates),
			point->suffix_span);
	if (!add_entries_named_on(context, &all_lines, point->number, candidates)) {
		pg_for_each (lines, &all_lines)
			pg_add_line_starts(context, lines, point->number, candidates);
	}
	if (candidates->count > 0)
		return NULL;
	PG_TRY(pg_lines_of_file(context, point, 0, UINT64_MAX, &all_lines, &path));
	return no_code_on_line(context, point, point->file, &all_lines);
}
