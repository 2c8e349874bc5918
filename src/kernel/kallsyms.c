// A line names symbols, and the kernel looks them up in kallsyms, which is not the file's symbol
// table. It lacks linker stubs, very long names and, without CONFIG_KALLSYMS_ALL, all data. A name
// may be in it twice, and some kernels built with Clang's LTO compare names without their suffixes.
//
// This file does not decode the kernel's compressed table, which a debug-only file lacks. It
// applies the rules of the build and of the look-up to the file's symbols instead.
//
// For example, if a vmlinux has "probe" and "probe.llvm.123", a kernel that strips suffixes finds
// both under "probe". Then neither has a unique name, and site.c spells them from _stext.
#include "kernel/kallsyms.h"

#include "base/text.h"
#include "image/symbol_names.h"
#include "kernel/image_lookup.h"
#include "kernel/settings.h"

enum {
	// KSYM_NAME_LEN, less its terminator, before and since Linux 6.1.
	OLD_LONGEST_NAME = 127,
	LONGEST_NAME = 511,
};

bool pg_kallsyms_spans(struct pg_target *target, uint64_t address)
{
	if (!target->text.end)
		return pg_image_section_at(target->image, address);
	if (pg_range_holds(target->text, address) || pg_range_holds(target->init_text, address))
		return true;
	return pg_target_has(target, PG_SETTING_KALLSYMS_ALL) &&
	       pg_range_holds(pg_range_named(target->image, "_stext", "_end", NULL), address);
}

// Whether the build keeps the symbol out of kallsyms. Most such symbols are the linker's stubs.
static bool is_omitted_by_build(struct pg_target *target, const struct pg_symbol *symbol)
{
	static const char *const parts[] = {"Thunk_", ".long_branch.", ".plt_branch."};
	static const char *const endings[] = {"_veneer", "_from_arm", "_from_thumb"};
	const char *name = symbol->name;
	size_t longest = target->built_version < PG_LINUX(6, 1) ? OLD_LONGEST_NAME : LONGEST_NAME;
	if (strlen(name) + symbol->has_dot_symbol > longest)
		return true;
	if (pg_image_is_module(target->image))
		return false;
	for (size_t i = 0; i < ARRAY_SIZE(parts); i++)
		if (strstr(name, parts[i]))
			return true;
	for (size_t i = 0; i < ARRAY_SIZE(endings); i++)
		if (pg_ends_with(name, endings[i]))
			return true;
	// The table cannot list its own parts.
	return !symbol->is_code && !symbol->size && pg_starts_with(name, "kallsyms_");
}

static bool is_text(struct pg_target *target, const struct pg_symbol *symbol)
{
	if (symbol == target->text_start)
		return true;
	if (!target->text.end)
		return symbol->is_code;
	return pg_range_holds(target->text, symbol->address) ||
	       pg_range_holds(target->init_text, symbol->address) ||
	       pg_equal(symbol->name, "_etext");
}

// Whether kallsyms has the symbol.
static bool is_listed(struct pg_target *target, const struct pg_symbol *symbol)
{
	if (target->image->is_from_kallsyms)
		return !symbol->is_recovered;
	if (is_omitted_by_build(target, symbol))
		return false;
	return is_text(target, symbol) ||
	       (!symbol->is_absolute && pg_target_has(target, PG_SETTING_KALLSYMS_ALL));
}

// A module's names are always compared whole.
static bool strips_suffixes(struct pg_target *target)
{
	return pg_image_is_vmlinux(target->image) &&
	       pg_target_has(target, PG_SETTING_STRIPS_SUFFIXES);
}

// Whether the kernel takes the symbol called `listed` when it looks for `name`.
static bool compares_equal(struct pg_target *target, const char *listed, const char *name)
{
	const char *suffix = strstr(listed, PG_LTO_SUFFIX);
	if (!suffix || !strips_suffixes(target))
		return pg_equal(listed, name);
	size_t length = (size_t)(suffix - listed);
	return strlen(name) == length && memcmp(listed, name, length) == 0;
}

static pg_symbols symbols_with_same_stem(struct pg_target *target, struct pg_arena *arena,
					 const char *name)
{
	return pg_symbols_with_stem(target->image, arena, pg_symbol_stem(arena, name));
}

void pg_kallsyms_find(struct pg_target *target, struct pg_arena *arena, const char *name,
		      struct pg_name_match *match)
{
	bool has_dot = name[0] == '.' && target->image->arch->has_dot_symbols;
	pg_symbols candidates = symbols_with_same_stem(target, arena, name + has_dot);
	pg_for_each (candidate, &candidates) {
		const struct pg_symbol *symbol = *candidate;
		bool is_descriptor = symbol->has_dot_symbol && !has_dot;
		if ((has_dot && !symbol->has_dot_symbol) ||
		    !compares_equal(target, symbol->name, name + has_dot) ||
		    !is_listed(target, symbol) ||
		    (is_descriptor && !pg_target_has(target, PG_SETTING_KALLSYMS_ALL)))
			continue;
		if (!match->count++)
			*match = (struct pg_name_match){symbol, target, 1, is_descriptor};
	}
}

struct pg_name_match pg_kallsyms_look_up(struct pg_target *target, struct pg_arena *arena,
					 const char *name)
{
	struct pg_name_match match = {0};
	if (target->kernel)
		pg_kallsyms_find(target->kernel, arena, name, &match);
	pg_kallsyms_find(target, arena, name, &match);
	return match;
}

// Whether the kernel's parser would cut the name short, or take it for an address.
static bool is_unspellable(const char *name)
{
	if (pg_is_digit(*name))
		return true;
	for (; *name; name++)
		if (!pg_continues_name(*name) && *name != '.' && *name != '$')
			return true;
	return false;
}

// Whether the kernel could take `other`, which has the same stem, for `symbol`. In a module every
// symbol counts: the kernel drops the unlisted ones only after loading it, and a probe that was
// defined earlier is looked up before that.
static bool may_be_confused(struct pg_target *target, const struct pg_symbol *symbol,
			    const struct pg_symbol *other)
{
	if (!pg_equal(other->name, symbol->name) && !strips_suffixes(target))
		return false;
	return pg_image_is_module(target->image) || is_listed(target, other);
}

const char *pg_kallsyms_unique_name(struct pg_target *target, struct pg_arena *arena,
				    const struct pg_symbol *symbol)
{
	const char *name = symbol->name;
	if (is_unspellable(name) || !is_listed(target, symbol))
		return NULL;
	// Stable releases differ in which suffixes they strip, and in whether they strip them from
	// the name that is looked for. So no name with a suffix is safe.
	if (name[pg_symbol_stem_length(name)] && strips_suffixes(target))
		return NULL;
	pg_symbols relatives = symbols_with_same_stem(target, arena, name);
	pg_for_each (other, &relatives)
		if (*other != symbol && may_be_confused(target, symbol, *other))
			return NULL;
	// On ppc64 ELFv1, NAME is the descriptor and .NAME the code. NAME works only if kallsyms
	// lists data, and if the kernel does not look for an ftrace site in the descriptor.
	if (symbol->has_dot_symbol && (!pg_target_has(target, PG_SETTING_KALLSYMS_ALL) ||
				       pg_target_has(target, PG_SETTING_REFUSES_NOTRACE)))
		return pg_format(arena, ".%s", name);
	return name;
}

pg_symbols pg_kallsyms_printed_as(struct pg_target *target, struct pg_arena *arena,
				  const char *name)
{
	pg_symbols relatives = symbols_with_same_stem(target, arena, name);
	pg_symbols found = {0};

	pg_for_each (symbol, &relatives) {
		const char *whole = (*symbol)->name;

		if ((*symbol)->is_code && (pg_equal(whole, name) || (strips_suffixes(target) &&
								     pg_starts_with(whole, name) &&
								     whole[strlen(name)] == '.')))
			pg_push(arena, &found, *symbol);
	}
	return found;
}

static bool lists_any(struct pg_target *target, struct pg_symbol_run symbols)
{
	pg_for_each (symbol, &symbols) {
		if (!is_omitted_by_build(target, symbol))
			return true;
	}
	return false;
}

struct pg_symbol_size pg_kallsyms_size(struct pg_target *target, const struct pg_symbol *symbol)
{
	const struct pg_section *section = pg_image_section_at(target->image, symbol->address);
	struct pg_extent extent;

	if (!section || !pg_extent_at(target, symbol->address, &extent))
		return (struct pg_symbol_size){symbol->size, symbol->size};
	uint64_t end = extent.range.end, limit = section->address + section->size;
	while (end < limit && pg_extent_at(target, end, &extent) &&
	       !lists_any(target, extent.symbols))
		end = extent.range.end;

	uint64_t size = end - symbol->address;
	bool is_open = end == limit && (pg_image_is_module(target->image) ||
					!pg_symbols_between(target->image, end, end).count);
	return (struct pg_symbol_size){size, is_open ? UINT64_MAX : size};
}
