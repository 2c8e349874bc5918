#include "image/symbol_names.h"

#include "base/text.h"

// This runs several times for every symbol. Unlike pg_starts_with(), it makes no call, and it
// mostly stops at the first character.
static bool has_prefix(const char *name, const char *prefix)
{
	while (*prefix && *name == *prefix) {
		name++;
		prefix++;
	}
	return *prefix == '\0';
}

bool pg_is_noise_name(const struct pg_arch *arch, const char *name, bool is_function)
{
	if (*name == '\0' || has_prefix(name, "L0\001") ||
	    (!is_function && has_prefix(name, ".L")) || (*name == '$' && arch->has_mapping_symbols))
		return true;
	if (!has_prefix(name, "__"))
		return false;
	for (const char *const *prefix = arch->foreign_prefixes; prefix && *prefix; prefix++) {
		if (has_prefix(name + 2, *prefix + 2))
			return true;
	}
	return false;
}

size_t pg_symbol_stem_length(const char *name)
{
	return *name ? (size_t)(strchrnul(name + 1, '.') - name) : 0;
}

char *pg_symbol_stem(struct pg_arena *arena, const char *name)
{
	return pg_strndup(arena, name, pg_symbol_stem_length(name));
}

bool pg_symbol_is_part(const struct pg_symbol *symbol)
{
	return !symbol->is_go && strstr(symbol->name, ".part.");
}

bool pg_symbol_is_cold(const struct pg_symbol *symbol)
{
	return !symbol->is_go && strstr(symbol->name, ".cold");
}

bool pg_symbol_is_clone(const struct pg_symbol *symbol)
{
	// These suffixes only keep a name apart from others, and leave the function as it was.
	static const char *const renamings[] = {".llvm.", ".lto_priv.", ".__uniq.", ".localalias",
						".cfi"};
	const char *suffix = symbol->name + pg_symbol_stem_length(symbol->name);

	for (size_t i = 0; i < ARRAY_SIZE(renamings); i++) {
		if (pg_starts_with(suffix, renamings[i])) {
			suffix += strlen(renamings[i]);
			suffix += strspn(suffix, "0123456789");
		}
	}
	// Rust's older mangling writes "::" as "..".
	return *suffix && !symbol->is_go && !pg_starts_with(suffix, "..");
}
