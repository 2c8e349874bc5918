#include "place/function.h"

#include "base/path.h"
#include "base/text.h"
#include "code/flow.h"
#include "dwarf/index.h"
#include "dwarf/variables.h"
#include "image/mangling.h"
#include "image/symbol_names.h"
#include "kernel/tracepoints.h"
#include "place/aliases.h"
#include "place/namesakes.h"
#include "place/syscall_source.h"
#include "program/indirect.h"
#include "proof/prototype.h"
#include "spec/qualified_name.h"

const struct pg_signature *pg_body_signature(struct pg_context *context, struct pg_body body)
{
	const struct pg_prototype *prototype = pg_prototype_of(context, body.symbol);

	return prototype ? prototype->signature : pg_signature_of(context->arena, body.instance);
}

const struct pg_symbol *pg_symbol_around(struct pg_context *context, uint64_t address)
{
	const struct pg_symbol *best =
		pg_symbols_best(pg_symbols_covering(context->image, address));

	return best && best->is_code ? best : NULL;
}

// Whether the instance's entry is within the symbol. It need not be at the symbol's address, as the
// debug info may begin a function after its padding.
static bool begins_in(const struct pg_instance *instance, const struct pg_symbol *symbol)
{
	struct pg_pc entry;

	return pg_instance_entry(instance, &entry) && entry.address >= symbol->address &&
	       entry.address - symbol->address < PG_MAX(symbol->size, 1);
}

const struct pg_symbol *pg_symbol_of_instance(struct pg_context *context,
					      const struct pg_instance *outermost)
{
	struct pg_pc entry;
	const struct pg_symbol *symbol = pg_instance_entry(outermost, &entry)
						 ? pg_symbol_around(context, entry.address)
						 : NULL;

	return symbol && begins_in(outermost, symbol) ? symbol : NULL;
}

// Whether the instance is declared in `file` or compiled as part of it. The second tells apart the
// instances from a file that several units include. A NULL `file` matches anything.
static bool is_from_file(const struct pg_instance *instance, const char *file)
{
	if (!file || !instance)
		return !file;
	const char *declared = pg_instance_declared_at(instance).file;
	const char *compiled = pg_instance_unit_name(instance);
	return (declared && pg_path_ends_with(declared, file)) ||
	       (compiled && pg_path_ends_with(compiled, file));
}

// The instance that describes the symbol's code: one of the function's own, or else that of
// whichever function the symbol is an alias of.
static const struct pg_instance *instance_of_symbol(struct pg_context *context,
						    const pg_instances *out_of_line,
						    const struct pg_symbol *symbol)
{
	pg_for_each (instance, out_of_line) {
		if (begins_in(*instance, symbol))
			return *instance;
	}
	if (!context->debug)
		return NULL;
	const struct pg_instance *alias = pg_instance_at(context->debug, symbol->address);
	if (!alias)
		alias = pg_instance_at(context->debug,
				       pg_flow_entry_end(context->code, symbol->address));
	return alias && begins_in(pg_instance_outermost(alias), symbol)
		       ? pg_instance_outermost(alias)
		       : NULL;
}

// With Clang's jump-table CFI, indirect calls go through a stub that branches to the body, so a
// probe on both would fire twice. The stub is NAME.cfi_jt, or else NAME beside the body NAME.cfi.
static bool is_cfi_stub(struct pg_context *context, const struct pg_symbol *symbol)
{
	return pg_ends_with(symbol->name, ".cfi_jt") ||
	       pg_symbol_named(context->image, pg_format(context->arena, "%s.cfi", symbol->name));
}

static void add_body(struct pg_context *context, struct pg_function *function, struct pg_body body)
{
	pg_for_each (known, &function->bodies) {
		if (known->symbol->address == body.symbol->address)
			return;
	}
	pg_push(context->arena, &function->bodies, body);
}

static int compare_bodies(const void *a, const void *b)
{
	return PG_COMPARE(((const struct pg_body *)a)->symbol->address,
			  ((const struct pg_body *)b)->symbol->address);
}

const char *pg_label_name(struct pg_context *context, const struct pg_symbol *symbol)
{
	return context->target->program && !pg_symbol_is_clone(symbol)
		       ? pg_readable_name(context->arena, symbol->name)
		       : symbol->name;
}

// If `version` is one that some of the symbols have, this keeps only those and returns true.
static bool keep_version(struct pg_context *context, const char *version,
			 struct pg_namesakes *namesakes)
{
	pg_symbols kept = {0};

	pg_for_each (symbol, &namesakes->symbols) {
		if (pg_symbol_has_version(context->image, *symbol, version))
			pg_push(context->arena, &kept, *symbol);
	}
	if (kept.count)
		*namesakes = (struct pg_namesakes){.stem = namesakes->stem, .symbols = kept};
	return kept.count > 0;
}

static void add_choices(struct pg_context *context, struct pg_function *function,
			const struct pg_symbol *resolver)
{
	struct pg_arena *arena = context->arena;
	struct pg_choices choices = pg_choices_of(context->target->program, arena, resolver);
	const struct pg_symbol *sharer =
		pg_sharer_of(context->target->program, arena, resolver, choices.bodies);

	if (choices.has_nameless || !choices.bodies.count)
		function->obstacle = pg_error_note(
			pg_fail(arena, PG_WHY_BYPASSED,
				"'%s' is an indirect function, whose symbol only chooses a body, "
				"and %s",
				function->name,
				choices.has_nameless ? "the bodies have no symbols"
						     : "its code does not show which"),
			choices.has_nameless
				? "supply the debug file, beside the program or under --symfs"
				: "probe each body by its own name, as --funcs '*%s*' may list "
				  "them",
			function->name);
	if (choices.has_unknown)
		pg_push(arena, &function->caveats,
			pg_fail(arena, PG_WHY_BYPASSED,
				"'%s' is an indirect function that may also choose other code, "
				"such as the vDSO's, which will not fire",
				function->name));
	if (sharer)
		pg_push(arena, &function->caveats,
			pg_fail(arena, PG_WHY_FOLDED,
				"'%s' shares a body with '%s', so the probe may fire for both",
				function->name, sharer->name));
	pg_for_each (symbol, &choices.bodies)
		add_body(context, function,
			 (struct pg_body){*symbol, instance_of_symbol(context, &(pg_instances){0},
								      *symbol)});
}

// Replaces each resolver among the bodies by the bodies that it chooses from.
static void resolve_indirect(struct pg_context *context, struct pg_function *function,
			     pg_symbols symbols)
{
	pg_for_each (symbol, &symbols) {
		for (size_t i = 0; (*symbol)->is_indirect && i < function->bodies.count; i++) {
			if (function->bodies.items[i].symbol->address != (*symbol)->address)
				continue;
			function->bodies.items[i] =
				function->bodies.items[--function->bodies.count];
			add_choices(context, function, *symbol);
			break;
		}
	}
	if (function->obstacle)
		function->bodies.count = function->inlined.count = 0;
}

static bool is_among(const struct pg_instance *instance, const pg_instances *instances)
{
	pg_for_each (each, instances) {
		if (*each == instance)
			return true;
	}
	return false;
}

// Each unit describes a header's function anew.
static bool is_same_function(const struct pg_instance *a, const struct pg_instance *b)
{
	if (pg_instances_share_origin(a, b))
		return true;
	struct pg_source_line left = pg_instance_declared_at(a), right = pg_instance_declared_at(b);

	return a->unit != b->unit && left.line == right.line && left.file && right.file &&
	       pg_equal(left.file, right.file);
}

// The debug info has a function's inlined copies and clones under one name, whichever of its
// aliases the source called. If the body was found by an alias, this adds them.
static void follow_alias(struct pg_context *context, struct pg_body body,
			 struct pg_function *function, pg_instances *out_of_line)
{
	// A label such as __softirqentry_text_start only happens to share the address.
	if (!body.instance || !body.symbol->is_function || body.symbol->is_indirect ||
	    is_among(body.instance, out_of_line) ||
	    pg_is_folded_into(context, body.symbol, body.instance))
		return;
	pg_instances all = pg_instances_named(context->debug, context->arena, body.instance->name);

	pg_for_each (instance, &all) {
		if ((*instance)->has_code && is_same_function(*instance, body.instance))
			pg_push(context->arena,
				(*instance)->parent ? &function->inlined : out_of_line, *instance);
	}
}

struct pg_function pg_function_find(struct pg_context *context, const char *name, const char *file)
{
	struct pg_arena *arena = context->arena;
	file = file ? pg_path_join(arena, "", file) : NULL;
	struct pg_namesakes namesakes = pg_namesakes_of(context, name, file);
	bool is_one_symbol = namesakes.is_one_symbol;
	struct pg_function function = {.name = namesakes.stem, .is_one_symbol = is_one_symbol};
	pg_instances out_of_line = {0};

	if (file && context->target->program && keep_version(context, file, &namesakes))
		file = NULL;
	if (namesakes.doubtful_count)
		pg_push(arena, &function.caveats,
			pg_error_note(pg_fail(arena, PG_WHY_INLINED,
					      "%zu inlined place%s may be of '%s' or of another "
					      "overload, and will not fire",
					      namesakes.doubtful_count,
					      pg_plural(namesakes.doubtful_count), name),
				      "leave out the parameters"));
	pg_for_each (item, &namesakes.instances) {
		const struct pg_instance *instance = *item;

		if (instance->has_code && !instance->parent)
			pg_push(arena, &out_of_line, instance);
		else if (!is_one_symbol && is_from_file(instance, file))
			pg_push(arena,
				instance->has_code ? &function.inlined : &function.definitions,
				instance);
	}
	pg_for_each (item, &namesakes.symbols) {
		const struct pg_symbol *symbol = *item;

		if (!symbol->is_code ||
		    (is_one_symbol || symbol->is_go
			     ? !pg_equal(symbol->name, name)
			     : pg_symbol_is_cold(symbol) || is_cfi_stub(context, symbol)))
			continue;
		struct pg_body body = {symbol, instance_of_symbol(context, &out_of_line, symbol)};
		if (!is_from_file(body.instance, file))
			continue;
		add_body(context, &function, body);
		if (!is_one_symbol)
			follow_alias(context, body, &function, &out_of_line);
	}
	// The symbol may go by another name, as with an asm label or Rust's mangling.
	pg_for_each (instance, &out_of_line) {
		struct pg_body body = {is_one_symbol ? NULL
						     : pg_symbol_of_instance(context, *instance),
				       *instance};

		if (body.symbol && !pg_symbol_is_cold(body.symbol) && is_from_file(*instance, file))
			add_body(context, &function, body);
	}
	if (!is_one_symbol)
		resolve_indirect(context, &function, namesakes.symbols);
	pg_sort(&function.bodies, compare_bodies);
	return function;
}

struct pg_suggestion pg_suggest_function(struct pg_context *context,
					 struct pg_suggestion suggestion)
{
	pg_symbols_offer(context->image, true, &suggestion);
	if (!context->debug || (suggestion.best && suggestion.distance == 1))
		return suggestion;

	// A function that is always inlined has no symbol, but its name is among these.
	struct pg_suggestion any_name = suggestion;
	pg_debug_offer_names(context->debug, &any_name);
	if (!any_name.best || (suggestion.best && any_name.distance == suggestion.distance))
		return suggestion;
	struct pg_function meant = pg_function_find(context, any_name.best, NULL);
	return pg_function_has_code(&meant) ? any_name : suggestion;
}

static struct pg_error *not_in_file(struct pg_context *context, const struct pg_point *point,
				    const struct pg_function *anywhere)
{
	const struct pg_instance *instance = anywhere->bodies.count
						     ? anywhere->bodies.items[0].instance
						     : anywhere->inlined.items[0];
	const char *file = instance ? pg_instance_declared_at(instance).file : NULL;
	struct pg_error *error =
		pg_context_require_debug(context, "choosing a function by its file");

	if (context->target->program)
		error = pg_fail(context->arena, PG_WHY_NO_FUNCTION,
				"no function '%s' in a file or version '%s'%s", point->function,
				point->file, error ? "; a file needs debug info" : "");
	if (!error)
		error = pg_fail(context->arena, PG_WHY_NO_FUNCTION,
				"no function '%s' in a file '%s'", point->function, point->file);
	if (file)
		pg_error_note(error, "there is one in %s", file);
	return pg_error_at(error, point->file_span);
}

// Notes the functions that have the last part of a qualified name. Returns false if there are none.
static bool note_namesakes(struct pg_context *context, const char *name, struct pg_error *error)
{
	enum {
		MOST_NOTES = 6
	};
	struct pg_qualified_name written = pg_qualified_name_of(context->arena, name);
	struct pg_function others =
		pg_function_find(context, written.parts.items[written.parts.count - 1].name, NULL);

	for (size_t i = 0; i < PG_MIN(others.bodies.count, (size_t)MOST_NOTES); i++)
		pg_error_note(
			error, "there is '%s'",
			pg_readable_name(context->arena, others.bodies.items[i].symbol->name));
	if (!others.bodies.count && others.inlined.count)
		pg_error_note(error, "there is '%s', which is always inlined",
			      pg_instance_path(context->arena, others.inlined.items[0]));
	return pg_function_has_code(&others);
}

struct pg_error *pg_function_not_found(struct pg_context *context, const struct pg_point *point)
{
	const char *name = point->function;
	struct pg_error *error =
		pg_error_at(pg_fail(context->arena, PG_WHY_NO_FUNCTION,
				    point->function_is_glob ? "no function matches '%s' in %s"
							    : "no function '%s' in %s",
				    name, context->image->path),
			    point->function_span);

	if (point->function_is_glob)
		return point->file ? pg_error_note(error, "only those defined in '%s' count",
						   point->file)
				   : error;
	struct pg_function anywhere = pg_function_find(context, name, NULL);
	if (anywhere.obstacle)
		return pg_error_at(anywhere.obstacle, point->function_span);
	if (point->file && pg_function_has_code(&anywhere))
		return not_in_file(context, point, &anywhere);
	if (context->target->program && note_namesakes(context, name, error))
		return error;
	const char *tracepoint = pg_tracepoint_spelling(context->target, context->arena, name);
	if (tracepoint)
		return pg_error_note(error, "the tracepoint is '%s'", tracepoint);
	if (anywhere.definitions.count)
		return pg_error_note(error,
				     "the source defines it, but the compiler left no code of it");
	if (pg_symbol_named(context->image, name))
		return pg_error_note(error, "'%s' is data; name it as an argument of some function",
				     name);

	const char *call = pg_format(context->arena, "sys_%s", name);
	if (pg_symbol_named(context->image, call) ||
	    !pg_equal(pg_syscall_source_name(context, call), call))
		return pg_error_note(error, "the system call is '%s'", call);
	if (strlen(name) == context->arch->word_size * 2 && !name[strspn(name, "0123456789abcdef")])
		return pg_error_note(error, "an address begins with 0x");
	if (context->is_one_of_several)
		return error;

	struct pg_suggestion suggestion =
		pg_suggest_function(context, (struct pg_suggestion){.typed = name});
	if (suggestion.best)
		return pg_error_suggest(error, &suggestion);
	if (context->target->program)
		return pg_error_note(
			error, context->debug ? "--funcs lists the functions; for one in a "
						"library, give that with --exec"
					      : "--funcs lists the functions; the others need a "
						"debug file, beside the program or under --symfs");
	if (!context->debug)
		pg_error_note(
			error,
			"an inlined function is found only with debug info (CONFIG_DEBUG_INFO, "
			"or your distribution's debug package)");
	return pg_error_note(
		error, pg_image_is_module(context->image)
			       ? "--funcs lists the module's functions"
			       : "--funcs lists the functions; for one in a module, give --module");
}
