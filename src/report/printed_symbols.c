#include "report/printed_symbols.h"

#include "image/symbol_names.h"
#include "kernel/image_lookup.h"

uint64_t pg_printed_offset(struct pg_code_address code)
{
	struct pg_symbol_run run = pg_symbols_covering(code.binary->target->image, code.address);

	return run.count ? code.address - run.items->address : 0;
}

// Where functions have descriptors, the symbol of the code begins with a dot. Kernels differ in
// whether they print it.
static const char *without_dot(const char *name)
{
	return name + (*name == '.');
}

// Kernels also differ in whether they print the suffixes that LTO and CFI add to a name.
static bool has_printed_name(const struct pg_symbol *symbol, const char *name)
{
	const char *rest = symbol->name;

	return pg_take(&rest, without_dot(name)) &&
	       (!*rest || pg_starts_with(rest, PG_LTO_SUFFIX) || pg_starts_with(rest, ".cfi"));
}

// Whether the kernel could print `size` for this function. It prints the distance to the next
// symbol in kallsyms, which has some symbols that the extent ignores and lacks others.
static bool size_fits(struct pg_image *image, const struct pg_extent *extent, uint64_t size)
{
	const struct pg_section *section = pg_image_section_at(image, extent->range.start);
	uint64_t end = extent->range.start + size, slack = image->arch->mode_bits;

	if (end + slack < PG_MIN(extent->range.start + extent->main->size, extent->range.end))
		return false;
	return end <= extent->range.end + slack || pg_image_is_module(image) ||
	       extent->range.end == section->address + section->size ||
	       pg_symbols_between(image, end - slack, end + slack).count;
}

enum pg_agreement pg_symbol_agrees(struct pg_code_address code,
				   const struct pg_printed_symbol *symbol)
{
	struct pg_image *image = code.binary->target->image;
	struct pg_extent extent;

	if (!symbol->name || !pg_extent_at(code.binary->target, code.address, &extent))
		return PG_CANNOT_TELL;
	if (symbol->size) {
		uint64_t distance = code.address - extent.range.start;

		if (PG_MAX(distance, symbol->offset) - PG_MIN(distance, symbol->offset) >
			    image->arch->mode_bits ||
		    !size_fits(image, &extent, symbol->size))
			return PG_DISAGREES;
	}
	pg_for_each (own, &extent.symbols) {
		if (has_printed_name(own, symbol->name))
			return PG_AGREES;
	}
	return pg_symbol_named(image, without_dot(symbol->name)) ? PG_DISAGREES : PG_CANNOT_TELL;
}

enum pg_agreement pg_find_printed_symbol(const struct pg_memory_map *memory_map,
					 struct pg_arena *arena,
					 const struct pg_printed_symbol *symbol,
					 struct pg_code_address *ret)
{
	struct pg_binary *binary =
		symbol->name ? pg_memory_map_binary(memory_map, symbol->module) : NULL;
	size_t namesakes = 0, fitting = 0;

	if (!binary && symbol->name && symbol->module && memory_map->fetch_module) {
		memory_map->fetch_module(memory_map->fetcher_data, symbol->module);
		binary = pg_memory_map_binary(memory_map, symbol->module);
	}
	if (!binary)
		return PG_CANNOT_TELL;
	const char *name = without_dot(symbol->name);
	pg_symbols candidates =
		pg_symbols_with_stem(binary->target->image, arena, pg_symbol_stem(arena, name));
	pg_for_each (candidate, &candidates) {
		struct pg_code_address code = {
			binary,
			pg_without_mode(memory_map->arch, (*candidate)->address + symbol->offset)};

		if (!(*candidate)->is_code || !has_printed_name(*candidate, name))
			continue;
		namesakes++;
		if (pg_symbol_agrees(code, symbol) == PG_AGREES && fitting++ == 0)
			*ret = code;
	}
	if (fitting == 1)
		return PG_AGREES;
	return namesakes && !fitting ? PG_DISAGREES : PG_CANNOT_TELL;
}
