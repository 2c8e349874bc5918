// Interprets the names of symbols, such as the suffix that a compiler adds in "foo.isra.0".
#ifndef PG_IMAGE_SYMBOL_NAMES_H
#define PG_IMAGE_SYMBOL_NAMES_H

#include <stddef.h>

#include "base/arena.h"
#include "image/symbol.h"
#include "regtables/arch.h"

// Whether the name is that of an assembler's local label, a mapping symbol such as "$a", or a
// symbol of a hypervisor or boot stub. An image leaves those out.
bool pg_is_noise_name(const struct pg_arch *arch, const char *name, bool is_function);

// Returns the length of the stem, which is the name as the source spells it: 3 for "foo.isra.0".
size_t pg_symbol_stem_length(const char *name);

char *pg_symbol_stem(struct pg_arena *arena, const char *name);

// Whether the suffix shows that the compiler may have changed the function's parameters or result.
bool pg_symbol_is_clone(const struct pg_symbol *symbol);

// Whether this is a "foo.part.N": the rest of a function whose first lines were split off to be
// inlined into its callers.
bool pg_symbol_is_part(const struct pg_symbol *symbol);

// Whether this is a "foo.cold": rarely run code of a function, which is jumped into and not called.
bool pg_symbol_is_cold(const struct pg_symbol *symbol);

#endif
