// A glob alone is tried on every name of the image, which takes a walk of all its debug info. With
// a file, the search goes the other way: the line tables show which units have code from that file,
// and only those are read.
#include "place/matches.h"

#include <fnmatch.h>

#include "base/path.h"
#include "base/text.h"
#include "dwarf/index.h"
#include "dwarf/lines.h"
#include "image/mangling.h"
#include "image/symbol_names.h"
#include "place/function.h"
#include "place/namesakes.h"
#include "place/syscall_routes.h"

struct matcher {
	struct pg_context *context;
	const char *glob;
	pg_matches found;
};

static bool offer_name(struct matcher *matcher, const char *name, const char *file)
{
	if (!*name || fnmatch(matcher->glob, name, 0) != 0)
		return false;
	pg_push(matcher->context->arena, &matcher->found, (struct pg_match){name, file});
	return true;
}

static void offer_symbol(struct matcher *matcher, const struct pg_symbol *symbol, const char *file)
{
	struct pg_context *context = matcher->context;
	struct pg_demangled demangled;

	if (!symbol->is_function)
		return;
	if (pg_equal(matcher->glob, symbol->name))
		offer_name(matcher, symbol->name, file);
	if (context->target->program && !pg_may_be_mangled(matcher->glob) &&
	    pg_demangle(context->arena, symbol->name, &demangled)) {
		offer_name(matcher, demangled.path, file);
		return;
	}
	const char *stem =
		symbol->is_go ? symbol->name : pg_symbol_stem(context->arena, symbol->name);
	if (!offer_name(matcher, stem, file) && pg_syscall_wrapper_named(context->arch, stem))
		offer_name(matcher, strstr(stem, "sys_"), file);
}

// A function that is always inlined has no symbol to give its scopes.
static void offer_paths(struct matcher *matcher, const char *name)
{
	struct pg_context *context = matcher->context;
	pg_instances instances = pg_instances_named(context->debug, context->arena, name);

	pg_for_each (instance, &instances) {
		if (!(*instance)->has_code && !(*instance)->parent)
			offer_name(matcher, pg_instance_path(context->arena, *instance), NULL);
	}
}

static void offer_all(struct matcher *matcher)
{
	struct pg_context *context = matcher->context;
	struct pg_symbol_run symbols = pg_symbols_all(context->image);
	pg_strings described = context->debug ? pg_function_names(context->debug) : (pg_strings){0};

	pg_for_each (symbol, &symbols)
		offer_symbol(matcher, symbol, NULL);
	pg_for_each (name, &described) {
		if (strstr(matcher->glob, "::"))
			offer_paths(matcher, *name);
		else
			offer_name(matcher, *name, NULL);
	}
}

static struct pg_error *definitions_in(struct pg_context *context, const char *file,
				       pg_definition_spans *ret)
{
	struct pg_arena *arena = context->arena;
	const char *path = pg_path_join(arena, "", file);

	PG_TRY(pg_context_require_debug(context, "choosing a function by its file"));
	if (pg_ends_with(file, "/"))
		path = pg_path_join(arena, path, "*");
	*ret = pg_functions_in_files(context->debug, arena, path, &context->file_match.is_whole);
	pg_for_each (span, ret)
		pg_index_note_file(context->debug, span->file);
	context->file_match.is_found = ret->count > 0;
	if (ret->count)
		return NULL;

	struct pg_error *error =
		pg_fail(arena, PG_WHY_NO_FUNCTION, "no function of %s is defined in '%s'",
			context->image->path, file);
	if (!pg_path_is_glob(path) && !strchr(path, '.'))
		pg_error_note(error, "the files of a folder are '%s/*'", path);
	else if (pg_image_is_vmlinux(context->image))
		pg_error_note(error, "for code in a module, give --module");
	return error;
}

// Returns the symbols of the function's out-of-line code, with its aliases and its .cold parts.
static pg_symbols symbols_of(struct pg_context *context, const struct pg_definition_span *span)
{
	pg_instances instances = pg_out_of_line_instances(context->arena, span->instance);
	pg_symbols found = {0};

	pg_for_each (instance, &instances) {
		if (!pg_symbol_of_instance(context, *instance))
			continue;
		pg_ranges ranges = pg_instance_ranges(context->arena, *instance);
		pg_for_each (range, &ranges) {
			struct pg_symbol_run run =
				pg_symbols_covering(context->image, range->start);

			pg_for_each (symbol, &run) {
				if (symbol->is_function)
					pg_push(context->arena, &found, symbol);
			}
		}
	}
	return found;
}

struct pg_error *pg_symbols_from_file(struct pg_context *context, const char *file, pg_symbols *ret)
{
	pg_definition_spans spans;

	PG_TRY(definitions_in(context, file, &spans));
	*ret = (pg_symbols){0};
	pg_for_each (span, &spans) {
		pg_symbols symbols = symbols_of(context, span);

		pg_for_each (symbol, &symbols)
			pg_push(context->arena, ret, *symbol);
	}
	return NULL;
}

static struct pg_error *offer_from_file(struct matcher *matcher, const char *file)
{
	pg_definition_spans spans;

	PG_TRY(definitions_in(matcher->context, file, &spans));
	pg_for_each (span, &spans) {
		pg_symbols symbols = symbols_of(matcher->context, span);

		offer_name(matcher, span->instance->name, span->file);
		pg_for_each (symbol, &symbols)
			offer_symbol(matcher, *symbol, span->file);
	}
	return NULL;
}

static int compare_matches(const void *a, const void *b)
{
	const struct pg_match *left = a;
	const struct pg_match *right = b;
	int order = strcmp(left->name, right->name);

	return order || !left->file ? order : strcmp(left->file, right->file);
}

struct pg_error *pg_matches_of(struct pg_context *context, const struct pg_point *point,
			       pg_matches *ret)
{
	struct matcher matcher = {.context = context, .glob = point->function};

	*ret = (pg_matches){0};
	if (!point->function_is_glob && !point->file_is_glob)
		pg_push(context->arena, &matcher.found,
			(struct pg_match){point->function, point->file});
	else if (point->file)
		PG_TRY(pg_error_at(offer_from_file(&matcher, point->file), point->file_span));
	else
		offer_all(&matcher);
	pg_sort(&matcher.found, compare_matches);
	pg_for_each (match, &matcher.found) {
		if (match == matcher.found.items || compare_matches(match - 1, match) != 0)
			pg_push(context->arena, ret, *match);
	}
	return NULL;
}
