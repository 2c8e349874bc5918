// C types, independent of the format that described them.
//
// To add a source of types, follow dwarf/type.c and btf/type.c:
//
//   - Begin the source's state with a pg_type_source, and implement pg_type_ops.
//   - Fill in a pg_type when it is first reached, with `source` and `handle` set.
//     Members and enumerators are not listed then, but through the ops when asked for.
//     Give a typedef its `alias` and `aliased`, by which legend/ knows a __be16 or a gfp_t.
//   - Describe each function as a pg_signature (types/signature.h).
//   - Have context/types.c ask it for types and enumerators by name.
#ifndef PG_TYPES_TYPE_H
#define PG_TYPES_TYPE_H

#include "regtables/arch.h"

enum pg_type_kind {
	PG_TYPE_VOID,
	PG_TYPE_INTEGER,
	PG_TYPE_ENUM,
	PG_TYPE_FLOAT,
	PG_TYPE_POINTER,
	PG_TYPE_ARRAY,
	PG_TYPE_STRUCT,
	PG_TYPE_UNION,
	PG_TYPE_FUNCTION,
};

// Lets a source find its description of a type or variable again. Other code may only compare `id`,
// which no two descriptions share.
struct pg_handle {
	void *id, *unit;
};

// Qualifiers are dropped. A typedef is a copy of the type that it stands for, with `alias` set.
struct pg_type {
	enum pg_type_kind kind;
	// The type's own name or tag, and the name of the typedef. Either may be NULL.
	const char *name, *alias;
	// What the typedef stands for, which may be another typedef. Otherwise NULL.
	const struct pg_type *aliased;
	// The size in bytes, or 0 if it is unknown.
	uint64_t size;
	// What a pointer points to, or an array holds.
	const struct pg_type *target;
	// The number of items of an array, or 0 if it is open-ended.
	uint64_t length;
	bool is_signed;
	// The number is stored in the byte order that is not the machine's.
	bool is_reversed;
	// The struct or union is only declared here, so its members are unknown.
	bool is_declaration;
	// The pointer is marked as __user.
	bool is_user;
	// What described the type. It is NULL for the types that are made by this file.
	struct pg_type_source *source;
	struct pg_handle handle;
};

struct pg_member {
	const char *name;
	const struct pg_type *type;
	// The offset from the start of the struct, in the order of memory.
	uint64_t bit_offset;
	// The width of a bitfield. Otherwise 0.
	uint64_t bit_width;
};

typedef PG_VEC(struct pg_member) pg_members;

struct pg_enumerator {
	const char *name;
	int64_t value;
};

typedef PG_VEC(struct pg_enumerator) pg_enumerators;

// What a search by name gives. `type` is NULL if nothing was found. `rivals` counts the other
// definitions that differ from it.
struct pg_found_type {
	const struct pg_type *type;
	size_t rivals;
};

struct pg_found_enumerator {
	bool is_found;
	int64_t value;
	// How many other definitions give the name another value.
	size_t rivals;
};

// What a source of types must implement. Each is called only for the source's own types.
struct pg_type_ops {
	// Returns the members that a struct or union itself declares, in a new vector in `arena`.
	// An anonymous one has a NULL name; pg_type_members() expands it.
	pg_members (*own_members)(struct pg_arena *arena, const struct pg_type *type);
	// Implements pg_type_enumerators().
	pg_enumerators (*enumerators)(struct pg_arena *arena, const struct pg_type *type);
	// Records that pg_type_members() gave up at a limit, so that the spec fails with `message`
	// and is not resolved from part of a type.
	void (*note_limit)(struct pg_type_source *source, const char *message);
};

// A source's state begins with this, so that the ops can cast `type->source` back to it.
struct pg_type_source {
	const struct pg_type_ops *ops;
};

static inline bool pg_type_is_scalar(const struct pg_type *type)
{
	return type->kind >= PG_TYPE_INTEGER && type->kind <= PG_TYPE_POINTER;
}

static inline bool pg_type_has_members(const struct pg_type *type)
{
	return type->kind == PG_TYPE_STRUCT || type->kind == PG_TYPE_UNION;
}

// These three make types that need no source.
const struct pg_type *pg_type_pointer_to(struct pg_arena *arena, const struct pg_type *target,
					 const struct pg_arch *arch);
// Returns void, or an integer type that is spelled in keywords such as "unsigned long". Returns
// NULL for any other name.
const struct pg_type *pg_type_builtin(struct pg_arena *arena, const char *name,
				      const struct pg_arch *arch);
// Returns `void *`, which stands for a register's worth of something unknown.
const struct pg_type *pg_type_word(struct pg_arena *arena, const struct pg_arch *arch);

// Returns the members of a struct or union, with those of an anonymous member in its place. Any
// other type has none.
pg_members pg_type_members(struct pg_arena *arena, const struct pg_type *type);
// Returns the enumerators of an enum. Any other type has none.
pg_enumerators pg_type_enumerators(struct pg_arena *arena, const struct pg_type *type);

// Whether the type is the typedef `alias`, or a typedef that leads to it.
bool pg_type_is_called(const struct pg_type *type, const char *alias);

// Whether the type is the _Bool of C, or the bool of C++, Rust or Go.
bool pg_type_is_boolean(const struct pg_type *type);

// Whether two definitions give the same members the same places and types. What lies behind a
// member's type is compared only by its name.
bool pg_types_look_alike(struct pg_arena *arena, const struct pg_type *a, const struct pg_type *b);

// Spells the type as perf does: "struct file*", and an array like a pointer.
const char *pg_type_spell(struct pg_arena *arena, const struct pg_type *type);

#endif
