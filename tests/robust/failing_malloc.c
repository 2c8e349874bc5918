// Preloaded into the program, so that its libraries' allocations fail as well as its own.
// FAIL_AT=N fails the Nth allocation, and FAIL_FROM=N all from the Nth on. With neither, the number
// of allocations is written to the file COUNT_TO.
#include <dlfcn.h>
#include <errno.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static unsigned long count, fail_at, fail_from;
static bool has_started;

static unsigned long setting(const char *name)
{
	const char *text = getenv(name);
	return text ? strtoul(text, NULL, 10) : 0;
}

__attribute__((constructor)) static void start(void)
{
	fail_at = setting("FAIL_AT");
	fail_from = setting("FAIL_FROM");
	has_started = true;
}

__attribute__((destructor)) static void finish(void)
{
	const char *path = getenv("COUNT_TO");
	FILE *file = path ? fopen(path, "w") : NULL;

	has_started = false;
	if (file) {
		fprintf(file, "%lu\n", count);
		fclose(file);
	}
}

// libdw checks the pages of its pools, but not the small tables that it hashes into.
static bool is_unchecked(const void *caller, size_t size)
{
	Dl_info place;
	return size < 4000 && dladdr(caller, &place) && strstr(place.dli_fname, "libdw");
}

static bool fails(const void *caller, size_t size)
{
	if (!has_started || is_unchecked(caller, size) ||
	    (++count != fail_at && (!fail_from || count < fail_from)))
		return false;
	errno = ENOMEM;
	return true;
}

#define FAIL_OR_CALL(name, bytes, ...)          \
	static __typeof__(name) *next;          \
	if (!next)                              \
		next = dlsym(RTLD_NEXT, #name); \
	return fails(__builtin_return_address(0), bytes) ? NULL : next(__VA_ARGS__)

void *malloc(size_t size)
{
	FAIL_OR_CALL(malloc, size, size);
}

void *calloc(size_t items, size_t size)
{
	FAIL_OR_CALL(calloc, items * size, items, size);
}

void *realloc(void *memory, size_t size)
{
	FAIL_OR_CALL(realloc, size, memory, size);
}
