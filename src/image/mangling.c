#include "image/mangling.h"

#include <setjmp.h>

#include "image/symbol_names.h"

// This comes last, since it replaces macros of ours.
#include "image/demanglers.h"

enum {
	// A short name can stand for gigabytes, by referring back to its own parts.
	LONGEST_NAME = 16384
};

struct output {
	struct pg_text text;
	jmp_buf too_long;
};

static void append(const char *bytes, size_t length, void *data)
{
	struct output *output = data;

	if (output->text.length + length > LONGEST_NAME)
		longjmp(output->too_long, 1);
	pg_text_add(&output->text, bytes, length);
}

typedef int demangler(const char *name, int options, demangle_callbackref callback, void *data);

static const char *run(struct pg_arena *arena, demangler *demangle, const char *name, int options)
{
	struct output output = {.text.arena = arena};

	if (setjmp(output.too_long))
		return NULL;
	return demangle(name, options, append, &output) ? pg_text_string(&output.text) : NULL;
}

bool pg_demangle(struct pg_arena *arena, const char *name, struct pg_demangled *ret)
{
	if (!pg_may_be_mangled(name) || pg_starts_with(name, "_ZT") || pg_starts_with(name, "_ZG"))
		return false;
	// Rust's older names are valid in C++ too.
	const char *path = run(arena, rust_demangle_callback, name, 0);
	if (path) {
		*ret = (struct pg_demangled){path, "", true};
		return true;
	}
	name = pg_symbol_stem(arena, name);
	path = run(arena, cplus_demangle_v3_callback, name, 0);
	if (!path)
		return false;

	const char *whole =
		run(arena, cplus_demangle_v3_callback, name, DMGL_PARAMS | DMGL_RET_DROP);
	*ret = (struct pg_demangled){
		path, whole && pg_starts_with(whole, path) ? whole + strlen(path) : "", false};
	return true;
}

const char *pg_readable_name(struct pg_arena *arena, const char *name)
{
	struct pg_demangled demangled;

	return pg_demangle(arena, name, &demangled)
		       ? pg_format(arena, "%s%s", demangled.path, demangled.parameters)
		       : name;
}
