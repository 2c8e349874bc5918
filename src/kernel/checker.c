// The lines that --check reads can come from anywhere, so the verdict must be the kernel's own and
// no stricter. A line goes through the kernel's steps: it is parsed, its place is looked up and
// judged, its arguments are checked, and it joins the events of the lines before it.
//
// What the kernel refuses is an error. What it accepts but does not do as written is a warning, and
// so is what cannot be judged from the files given:
//
//   p vfs_read $retval     error: $retval exists only in a return probe
//   p vfs_read @runqueues  warning: the fetch does not read this CPU's copy
//   p ext4:ext4_sync_fs    warning, unless the module was given
#include "kernel/checker.h"

#include "base/text.h"
#include "kernel/btf_arguments.h"
#include "kernel/builtin_events.h"
#include "kernel/data.h"
#include "kernel/harm.h"
#include "kernel/refused_instruction.h"
#include "kernel/settings.h"
#include "kernel/site.h"
#include "program/places.h"
#include "tracefs/events.h"
#include "tracefs/fetch_check.h"

struct pg_checker {
	struct pg_arena *arena;
	// The vmlinux, if there is one, comes first.
	PG_VEC(struct pg_target *) targets;
	PG_VEC(struct pg_target *) programs;
	struct pg_events events;
};

// The state of checking one line.
struct line {
	struct pg_checker *checker;
	struct pg_arena *arena;
	pg_errors *warnings;
	const struct pg_dialect *dialect;
	// NULL if only modules were given.
	struct pg_target *vmlinux;
	struct pg_command command;
	// The image that holds the place. NULL if it is none of those given.
	struct pg_target *probed_target;
	enum pg_fetch_context context;
	uint64_t slot;
	// For each argument after BTF has expanded them, the index of the one in the text that it
	// came from. Empty if BTF was not used.
	pg_addresses origins;
};

struct pg_checker *pg_checker_create(struct pg_arena *arena)
{
	struct pg_checker *checker = pg_new(arena, struct pg_checker);
	checker->arena = checker->events.arena = arena;
	return checker;
}

void pg_checker_add_target(struct pg_checker *checker, struct pg_target *target)
{
	if (target->program) {
		pg_push(checker->arena, &checker->programs, target);
		return;
	}
	pg_for_each (known, &checker->targets) {
		if (*known == target)
			return;
	}
	pg_push(checker->arena, &checker->targets, target);
	if (pg_image_is_vmlinux(target->image)) {
		checker->targets.items[checker->targets.count - 1] = checker->targets.items[0];
		checker->targets.items[0] = target;
	}
}

void pg_checker_clear_targets(struct pg_checker *checker)
{
	checker->targets.count = checker->programs.count = 0;
}

static struct pg_span word_span(const struct line *line, size_t word)
{
	return line->command.spans.items[word];
}

static struct pg_span argument_span(const struct line *line, size_t index)
{
	size_t written = line->origins.count ? (size_t)line->origins.items[index] : index;
	return word_span(line, PG_COMMAND_FIRST_ARGUMENT_WORD + written);
}

// `warning` may be NULL.
static void warn(struct line *line, struct pg_span span, struct pg_error *warning)
{
	if (warning)
		pg_push(line->arena, line->warnings, pg_error_at(warning, span));
}

static void warn_of_place(struct line *line, struct pg_error *warning)
{
	warn(line, word_span(line, PG_COMMAND_PLACE_WORD), warning);
}

// Looks `name` up in `module`, or in every image if that is NULL. Returns false if the name was not
// found but could be in an image that was not given.
static bool find_name(struct line *line, const char *module, const char *name,
		      struct pg_name_match *match)
{
	bool was_searched = !module && line->vmlinux;
	pg_for_each (target, &line->checker->targets) {
		const char *own_name = (*target)->image->module_name;
		if (module && !(own_name && pg_equal(own_name, module)))
			continue;
		pg_kallsyms_find(*target, line->arena, name, match);
		was_searched |= module != NULL;
	}
	return was_searched || match->count;
}

static struct pg_error *unknown_name(struct line *line, const char *module, const char *name)
{
	if (module)
		return pg_fail(line->arena, PG_WHY_NO_SYMBOL,
			       "the module %s has no symbol '%s' in kallsyms", module, name);
	pg_for_each (target, &line->checker->targets)
		if (pg_symbol_named((*target)->image, name))
			return pg_unknown_symbol(*target, line->arena, name);
	return pg_unknown_symbol(line->vmlinux, line->arena, name);
}

static struct pg_error *check_site(struct line *line, struct pg_target *target,
				   struct pg_site_request request)
{
	struct pg_site site;
	struct pg_extent function;
	struct pg_error *error = pg_site_accept(target, line->arena, request, &site, &function);
	line->probed_target = target;
	if (error && error->reason == PG_WHY_NOT_BOUNDARY && !pg_is_init(target, request.address) &&
	    pg_takes_misaligned(target, request.address)) {
		warn_of_place(line, pg_error_context(error, "the kernel accepts this probe, but "
							    "enabling it corrupts the code"));
		line->context = PG_AT_OTHER;
		return NULL;
	}
	if (error)
		return pg_error_context(error, "cannot probe %s",
					line->command.words.items[PG_COMMAND_PLACE_WORD]);
	const struct pg_slots *slots = &line->checker->events.slots;
	line->slot = site.slot;
	PG_TRY(pg_site_require_slots(target, line->arena, slots->used,
				     pg_slot_is_needed(slots, site.slot), false));
	warn_of_place(line, pg_site_straying(line->arena, &site));
	warn_of_place(line, pg_site_bypass(line->arena, &function, site.address));
	struct pg_error *harm = pg_site_harm(target, line->arena, &site);
	warn_of_place(line, harm ? harm : pg_site_risk(target, line->arena, &site));
	warn_of_place(line, pg_site_caveat(target, line->arena, &site));
	if (!site.is_entry)
		line->context = PG_AT_OTHER;
	return NULL;
}

static struct pg_error *check_address(struct line *line, const struct pg_definition *definition)
{
	struct pg_target *vmlinux = line->vmlinux;
	uint64_t address = definition->symbol_offset.offset;
	// The kernel works out entries and returns only for places with a symbol.
	line->context = PG_AT_OTHER;
	if (!address || address != pg_low_bits(address, line->dialect->arch->word_size * 8U))
		return pg_fail(line->arena, PG_WHY_NOT_TEXT, "this kernel has no such address");
	if (!vmlinux) {
		warn_of_place(line, pg_fail(line->arena, PG_WHY_UNCHECKED,
					    "the place was not checked: give --vmlinux"));
		return NULL;
	}
	// Since Linux 5.18, _kprobe_addr() gives ENOENT for an unknown address, and so the kernel
	// takes it for one in a module that is yet to be loaded.
	if (line->dialect->version >= PG_LINUX(5, 18) && !pg_kallsyms_spans(vmlinux, address)) {
		warn_of_place(line, pg_fail(line->arena, PG_WHY_NOT_TEXT,
					    "the address is not in this kernel's code; if no code "
					    "is there, the probe is accepted but never fires"));
		return NULL;
	}
	PG_TRY(check_site(line, vmlinux,
			  (struct pg_site_request){.address = address,
						   .is_return = pg_fires_at_return(definition)}));
	struct pg_site site;
	if (pg_target_has(vmlinux, PG_SETTING_RANDOMIZED) &&
	    !pg_site_at(vmlinux, line->arena, address, NULL, false, &site))
		warn_of_place(
			line,
			pg_error_note(pg_fail(line->arena, PG_WHY_UNCHECKED,
					      "this kernel moves at each boot, so the address "
					      "holds only if it is booted with nokaslr"),
				      "write %s",
				      pg_symbol_offset_render(line->arena, &site.symbol_offset)));
	return NULL;
}

static struct pg_error *check_duplicates(struct line *line, const struct pg_symbol_offset *place,
					 const struct pg_name_match *match)
{
	const char *rival = place->module ? NULL : pg_target_rival(match->target, place->symbol);

	if (match->count == 1 && rival &&
	    pg_target_has(match->target, PG_SETTING_REFUSES_DUPLICATES))
		warn_of_place(line, pg_fail(line->arena, PG_WHY_DUPLICATE_SYMBOL,
					    "the module %s has a symbol '%s' too, and while it is "
					    "loaded the kernel refuses the name",
					    rival, place->symbol));
	if (match->count == 1)
		return NULL;
	// Linux 6.11 added validate_probe_symbol(), which counts within a module too.
	bool is_refused = pg_target_has(match->target, PG_SETTING_REFUSES_DUPLICATES) &&
			  (!place->module || line->dialect->version >= PG_LINUX(6, 11));
	struct pg_error *error = pg_fail(
		line->arena, PG_WHY_DUPLICATE_SYMBOL,
		"the kernel has %zu symbols named '%s', and %s", match->count, place->symbol,
		is_refused ? "refuses the name" : "silently probes the first");
	pg_error_note(error, "--definition spells each of them by an offset from a unique symbol");
	if (is_refused)
		return error;
	warn_of_place(line, error);
	return NULL;
}

static struct pg_error *check_symbol(struct line *line, const struct pg_definition *definition)
{
	const struct pg_symbol_offset *place = &definition->symbol_offset;
	struct pg_name_match match = {0};
	line->context = pg_fires_at_return(definition) ? PG_AT_RETURN : PG_AT_ENTRY;
	if (place->module && pg_is_digit(*place->module))
		PG_TRY(pg_dialect_require(line->arena, line->dialect, PG_FEATURE_DIGIT_MODULES));
	if (!find_name(line, place->module, place->symbol, &match)) {
		warn_of_place(line, pg_fail(line->arena, PG_WHY_UNCHECKED,
					    "the place was not checked: give %s%s",
					    place->module ? "--module for " : "--vmlinux",
					    place->module ? place->module : ""));
		return NULL;
	}
	if (!match.count)
		return unknown_name(line, place->module, place->symbol);
	PG_TRY(check_duplicates(line, place, &match));
	if (match.is_descriptor && pg_target_has(match.target, PG_SETTING_REFUSES_NOTRACE))
		return pg_fail(
			line->arena, PG_WHY_NOTRACE,
			"the kernel looks for an ftrace site in the descriptor '%s'; write .%s",
			place->symbol, place->symbol);

	struct pg_image *image = match.target->image;
	uint64_t address = match.symbol->address + place->offset;
	if (pg_image_is_module(image) && pg_image_section_at(image, address) !=
						 pg_image_section_at(image, match.symbol->address))
		return pg_fail(line->arena, PG_WHY_NOT_TEXT,
			       "the offset leads out of the section that holds %s", place->symbol);
	return check_site(
		line, match.target,
		(struct pg_site_request){address, !place->offset, pg_fires_at_return(definition)});
}

// The kernel takes any offset in a file that exists, so all that is wrong with one is a warning.
static struct pg_error *judge_offset(struct line *line, const struct pg_definition *definition)
{
	const struct pg_symbol_offset *place = &definition->symbol_offset;
	struct pg_target *target = line->probed_target;
	struct pg_site site;
	uint64_t address;

	if (!pg_equal(place->path, target->program->target_path))
		return pg_error_note(pg_fail(line->arena, PG_WHY_UNCHECKED,
					     "the place was not checked: give --exec for %s",
					     place->path),
				     "--target-path says where the target has a file");
	if (!pg_program_address_of(target->program, place->offset, &address))
		return pg_fail(line->arena, PG_WHY_NOT_TEXT,
			       "no process maps that offset, so the probe never fires");
	PG_TRY(pg_error_context(pg_site_at(target, line->arena, address, NULL,
					   pg_fires_at_return(definition), &site),
				"the kernel accepts this probe, but it would not work"));
	if (site.address != address)
		return pg_fail(line->arena, PG_WHY_BYPASSED,
			       "local calls enter the function at +%u, and would miss the probe",
			       (unsigned)(site.address - address));
	if (place->semaphore && place->semaphore != site.symbol_offset.semaphore)
		return pg_fail(line->arena, PG_WHY_HARMFUL,
			       "no SDT probe here has that semaphore, so the kernel may change "
			       "other data");
	if (place->semaphore != site.symbol_offset.semaphore)
		return pg_fail(line->arena, PG_WHY_CONDITIONAL,
			       "the SDT probe here may never fire without its semaphore: write %s",
			       pg_symbol_offset_render(line->arena, &site.symbol_offset));
	return pg_site_risk(target, line->arena, &site);
}

static struct pg_error *check_place(struct line *line, const struct pg_definition *definition)
{
	if (!definition->symbol_offset.path)
		return definition->symbol_offset.symbol ? check_symbol(line, definition)
							: check_address(line, definition);
	line->context = pg_fires_at_return(definition) ? PG_AT_RETURN : PG_AT_OTHER;
	warn_of_place(line, judge_offset(line, definition));
	return NULL;
}

static struct pg_error *check_fetch(struct line *line, const struct pg_fetch *fetch,
				    struct pg_span span)
{
	PG_TRY(pg_fetch_refusal(line->arena, line->dialect, fetch, line->context));
	warn(line, span, pg_fetch_hazard(line->arena, line->dialect, fetch));
	if (pg_fetch_needs_btf(fetch))
		warn(line, span,
		     pg_fail(line->arena, PG_WHY_UNCHECKED,
			     "parameters and members are checked only against a vmlinux's own "
			     "BTF"));
	if (fetch->source != PG_FETCH_SYMBOL)
		return NULL;

	struct pg_name_match match = {0};
	bool was_searched = find_name(line, NULL, fetch->name, &match);
	if (match.count)
		warn(line, span, pg_symbol_fetch_hazard(line->arena, fetch, &match));
	else if (was_searched && line->probed_target)
		return unknown_name(line, NULL, fetch->name);
	else
		warn(line, span,
		     pg_fail(line->arena, PG_WHY_UNCHECKED, "'%s' is in none of the files given",
			     fetch->name));
	return NULL;
}

static struct pg_error *apply_btf(struct line *line, struct pg_definition *definition)
{
	bool is_used = false;
	pg_for_each (argument, &definition->arguments)
		is_used |= pg_argument_uses_btf(argument);
	// If a module's function is named without its module, the kernel uses the module's own BTF,
	// which is not read here.
	if (!is_used || !line->dialect->features[PG_FEATURE_BTF_ARGUMENTS] || !line->vmlinux ||
	    (line->probed_target != line->vmlinux && !definition->symbol_offset.module) ||
	    !pg_own_btf(&line->vmlinux->btf))
		return NULL;
	struct pg_error *error =
		pg_btf_resolve_arguments(line->vmlinux, line->arena, definition, &line->origins);
	return error ? pg_error_at(error, argument_span(line, line->origins.count - 1)) : NULL;
}

static struct pg_error *check_arguments(struct line *line, struct pg_definition *definition)
{
	// In Linux 6.9 and 6.10, trace_probe_init() counts the arguments that are dropped, and
	// leaves them uninitialized. 6.11.11 refuses the line.
	if (definition->arguments.count > PG_MAX_ARGUMENTS &&
	    line->dialect->version < PG_LINUX(6, 9)) {
		warn(line, argument_span(line, PG_MAX_ARGUMENTS),
		     pg_fail(line->arena, PG_WHY_LIMIT,
			     "the kernel silently drops all arguments after the first %d",
			     PG_MAX_ARGUMENTS));
		definition->arguments.count = PG_MAX_ARGUMENTS;
	}
	PG_TRY(apply_btf(line, definition));
	for (size_t i = 0; i < definition->arguments.count; i++) {
		struct pg_span span = argument_span(line, i);
		PG_TRY(pg_error_at(check_fetch(line, &definition->arguments.items[i].fetch, span),
				   span));
	}
	size_t faulty;
	struct pg_error *error =
		pg_arguments_check(line->arena, line->dialect, definition, &faulty);
	if (error)
		return pg_error_at(error, argument_span(line, faulty));

	size_t length = pg_definition_printed_length(line->dialect, definition);
	if (length > PG_MAX_PRINTED_EVENT)
		warn(line, (struct pg_span){0},
		     pg_fail(line->arena, PG_WHY_LONG_EVENT,
			     "a hit can print %zu characters, and one over %d stalls trace_pipe",
			     length, PG_MAX_PRINTED_EVENT));
	return NULL;
}

static struct pg_error *check_definition(struct line *line)
{
	struct pg_definition *definition = &line->command.definition;
	PG_TRY(pg_error_at(check_place(line, definition), word_span(line, PG_COMMAND_PLACE_WORD)));
	PG_TRY(check_arguments(line, definition));
	pg_for_each (target, &line->checker->targets)
		PG_TRY(pg_builtin_event_clash(*target, line->arena, definition));
	return pg_events_define(&line->checker->events, line->arena, line->dialect, definition,
				line->slot, line->warnings);
}

// Returns the program by whose dialect the line is read, or NULL if it is read as the kernel's.
static struct pg_target *program_of_line(struct pg_checker *checker, struct pg_arena *arena,
					 const char *text)
{
	const char *path = checker->programs.count ? pg_command_path(arena, text) : NULL;

	pg_for_each (program, &checker->programs) {
		if (path && pg_equal(path, (*program)->program->target_path))
			return *program;
	}
	return checker->programs.count && (path || !checker->targets.count)
		       ? checker->programs.items[0]
		       : NULL;
}

struct pg_error *pg_checker_line(struct pg_checker *checker, struct pg_arena *arena,
				 const char *text, pg_errors *warnings)
{
	struct pg_target *program = program_of_line(checker, arena, text);

	if (!program && !checker->targets.count)
		return pg_fail(arena, PG_WHY_USAGE,
			       "lines are checked against a vmlinux or module");
	struct pg_target *first = program ? program : checker->targets.items[0];
	struct line line = {.checker = checker,
			    .arena = arena,
			    .warnings = warnings,
			    .dialect = &first->dialect,
			    .vmlinux = pg_image_is_vmlinux(first->image) ? first : NULL,
			    .probed_target = program};
	PG_TRY(pg_command_parse(arena, line.dialect, text, &line.command));
	if (line.command.kind == PG_COMMAND_NOTHING)
		return NULL;
	struct pg_error *error =
		line.command.kind == PG_COMMAND_DEFINE
			? check_definition(&line)
			: pg_events_remove(&checker->events, arena, line.dialect, &line.command);
	return pg_error_at(error, word_span(&line, PG_COMMAND_NAME_WORD));
}
