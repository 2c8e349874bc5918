#include "place/aliases.h"

#include "base/text.h"
#include "dwarf/index.h"
#include "image/symbol_names.h"

static bool unit_defines(const struct pg_instance *member, const char *name)
{
	for (const struct pg_instance *other = pg_instance_first_of_unit(member); other;
	     other = other->next_sibling) {
		if (pg_equal(other->name, name))
			return true;
	}
	return false;
}

// Whether the linker gave the symbol's function of another unit this address. GNU gold moves the
// function's debug info along, and lld leaves it with an address outside the image.
static bool was_moved_by_linker(struct pg_context *context, const struct pg_symbol *symbol,
				const char *name)
{
	pg_instances instances = pg_instances_named(context->debug, context->arena, name);

	pg_for_each (instance, &instances) {
		struct pg_pc entry;

		if ((*instance)->has_code && !(*instance)->parent &&
		    (!pg_instance_entry(*instance, &entry) ||
		     !pg_image_section_at(context->image, entry.address) ||
		     pg_symbol_holds(symbol, entry.address)))
			return true;
	}
	return false;
}

bool pg_is_folded_into(struct pg_context *context, const struct pg_symbol *symbol,
		       const struct pg_instance *instance)
{
	const char *name = pg_symbol_stem(context->arena, symbol->name);

	if (!symbol->is_function || pg_equal(name, instance->name))
		return false;
	// A search of other units is slow, so it is made only where a linker could fold. Weak
	// symbols are nearly always aliases, and sys_ni_syscall has hundreds.
	return unit_defines(instance, name) ||
	       (!symbol->is_weak && pg_instance_has_own_section(context->arena, instance) &&
		was_moved_by_linker(context, symbol, name));
}
