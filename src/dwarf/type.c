#include "dwarf/type.h"

#include "base/limits.h"
#include "base/text.h"
#include "dwarf/die.h"
#include "dwarf/unit.h"

// clang describes __user and its kin in a child DIE with this tag.
enum {
	TAG_LLVM_ANNOTATION = 0x6000
};

static const struct pg_type *convert(struct pg_debug *debug, Dwarf_Die *die, unsigned depth);

static struct pg_type *new_type(struct pg_debug *debug, struct pg_type model)
{
	model.source = &debug->type_source;
	return pg_memdup(debug->arena, &model, sizeof(model));
}

static bool is_too_deep(struct pg_debug *debug, unsigned depth)
{
	if (depth > PG_MAX_TYPE_DEPTH)
		pg_debug_note_limit(debug, "a type is nested deeper than the limit of %d levels",
				    PG_MAX_TYPE_DEPTH);
	return depth > PG_MAX_TYPE_DEPTH;
}

static const struct pg_type *convert_target(struct pg_debug *debug, Dwarf_Die *die, unsigned depth)
{
	Dwarf_Die target;
	return convert(debug, pg_die_follow(die, DW_AT_type, &target) ? &target : NULL, depth + 1);
}

static uint64_t dimension_length(Dwarf_Die *subrange)
{
	return pg_die_number(subrange, DW_AT_count,
			     pg_die_number(subrange, DW_AT_upper_bound, UINT64_MAX) + 1);
}

// The array type for `dimension` and those after it. DWARF has one DIE for int[2][3], which becomes
// an array of arrays.
static struct pg_type array_of(struct pg_debug *debug, const struct pg_type *item,
			       Dwarf_Die dimension, unsigned depth)
{
	uint64_t length = dimension.addr ? dimension_length(&dimension) : 0;

	if (dimension.addr)
		pg_next_sibling(&dimension);
	if (dimension.addr && !is_too_deep(debug, depth + 1))
		item = new_type(debug, array_of(debug, item, dimension, depth + 1));
	return (struct pg_type){.kind = PG_TYPE_ARRAY,
				.target = item,
				.length = length,
				.size = length * item->size};
}

static bool is_marked_user(Dwarf_Die *pointer)
{
	pg_for_each_child (child, pointer) {
		Dwarf_Attribute attribute;
		const char *mark =
			dwarf_formstring(dwarf_attr(&child, DW_AT_const_value, &attribute));

		if (dwarf_tag(&child) == TAG_LLVM_ANNOTATION && mark && pg_equal(mark, "user"))
			return true;
	}
	return false;
}

// Old compilers, and any with strict DWARF 2, give an enum no underlying type. It is
// then signed if one of its enumerators is negative, which they write in the signed form.
static bool is_signed_enum(struct pg_debug *debug, Dwarf_Die *die, unsigned depth)
{
	if (dwarf_hasattr(die, DW_AT_type))
		return convert_target(debug, die, depth)->is_signed;
	pg_for_each_child (child, die) {
		Dwarf_Attribute attribute;
		Dwarf_Sword value;

		if (dwarf_attr(&child, DW_AT_const_value, &attribute) &&
		    (attribute.form == DW_FORM_sdata || attribute.form == DW_FORM_implicit_const) &&
		    dwarf_formsdata(&attribute, &value) == 0 && value < 0)
			return true;
	}
	return false;
}

static struct pg_type describe(struct pg_debug *debug, Dwarf_Die *die, unsigned depth)
{
	uint64_t encoding = pg_die_number(die, DW_AT_encoding, 0);
	struct pg_type type = {
		.name = dwarf_diename(die),
		.size = pg_die_number(die, DW_AT_byte_size, 0),
		.is_declaration = dwarf_hasattr(die, DW_AT_declaration),
		.handle = pg_die_handle(die),
	};

	switch (dwarf_tag(die)) {
	case DW_TAG_base_type:
		type.kind = encoding == DW_ATE_float || encoding == DW_ATE_complex_float
				    ? PG_TYPE_FLOAT
				    : PG_TYPE_INTEGER;
		type.is_signed = encoding == DW_ATE_signed || encoding == DW_ATE_signed_char;
		type.is_reversed = pg_die_number(die, DW_AT_endianity, DW_END_default) ==
				   (debug->big_endian ? DW_END_little : DW_END_big);
		return type;
	case DW_TAG_enumeration_type:
		type.kind = PG_TYPE_ENUM;
		type.is_signed = is_signed_enum(debug, die, depth);
		return type;
	case DW_TAG_class_type:
	case DW_TAG_structure_type:
		type.kind = PG_TYPE_STRUCT;
		return type;
	case DW_TAG_union_type:
		type.kind = PG_TYPE_UNION;
		return type;
	case DW_TAG_subroutine_type:
		return (struct pg_type){.kind = PG_TYPE_FUNCTION};
	case DW_TAG_pointer_type:
	case DW_TAG_reference_type:
	case DW_TAG_rvalue_reference_type:
		// clang gives a pointer no size.
		return (struct pg_type){.kind = PG_TYPE_POINTER,
					.size = debug->arch->word_size,
					.target = convert_target(debug, die, depth),
					.is_user = is_marked_user(die)};
	case DW_TAG_array_type:
		return array_of(debug, convert_target(debug, die, depth), pg_first_child(die),
				depth);
	case DW_TAG_typedef: {
		const struct pg_type *aliased = convert_target(debug, die, depth);
		struct pg_type named = *aliased;

		named.aliased = aliased;
		named.alias = type.name;
		return named;
	}
	default:
		return *convert_target(debug, die, depth);
	}
}

// Converts a DIE once, and remembers the result. NULL gives void, and so does a chain of types
// without end.
static const struct pg_type *convert(struct pg_debug *debug, Dwarf_Die *die, unsigned depth)
{
	Dwarf_Die full;

	if (is_too_deep(debug, depth))
		die = NULL;
	// With -fdebug-types-section, a DIE may only point to the real one.
	if (die && dwarf_hasattr(die, DW_AT_signature) &&
	    pg_die_follow(die, DW_AT_signature, &full))
		die = &full;

	uint64_t key = die ? (uintptr_t)die->addr : 0;
	struct pg_type *type = pg_map_get_number(&debug->types, key);
	if (!type) {
		type = new_type(debug, die ? describe(debug, die, depth) : (struct pg_type){0});
		// A type that the limit may have cut short must run into it again next time.
		if (!debug->exceeded_limit)
			*pg_map_slot_number(debug->arena, &debug->types, key) = type;
	}
	return type;
}

const struct pg_type *pg_type_from(struct pg_debug *debug, struct pg_handle handle)
{
	Dwarf_Die entry = pg_die_open(handle);
	return convert(debug, &entry, 0);
}

const struct pg_type *pg_type_of(struct pg_debug *debug, struct pg_handle handle)
{
	Dwarf_Die entry = pg_die_open(handle);
	return convert_target(debug, &entry, 0);
}

static bool is_location_list(const Dwarf_Attribute *attribute)
{
	Dwarf_Half version = 0;

	// Before DWARF 4, these two forms refer to a list.
	if (attribute->form == DW_FORM_data4 || attribute->form == DW_FORM_data8) {
		dwarf_cu_info(attribute->cu, &version, NULL, NULL, NULL, NULL, NULL, NULL);
		return version < 4;
	}
	return attribute->form == DW_FORM_sec_offset || attribute->form == DW_FORM_loclistx;
}

// Returns false if the offset is computed at run time, as it is for a virtual base class and after
// an array of variable length.
static bool find_byte_offset(Dwarf_Die *member, uint64_t *ret)
{
	Dwarf_Attribute attribute;
	Dwarf_Block block;

	*ret = 0;
	if (!dwarf_attr(member, DW_AT_data_member_location, &attribute))
		return true;
	if (dwarf_formblock(&attribute, &block) != 0)
		return !is_location_list(&attribute) && dwarf_formudata(&attribute, ret) == 0;
	// DWARF 2 writes even a constant as "DW_OP_plus_uconst N".
	struct pg_reader reader =
		pg_reader_at((struct pg_bytes){block.data, (size_t)block.length}, 0, false);
	bool is_sum = pg_read_unsigned(&reader, 1) == DW_OP_plus_uconst;

	*ret = pg_read_uleb(&reader);
	return is_sum && reader.rest.size == 0;
}

static uint64_t member_bit_offset(const struct pg_debug *debug, Dwarf_Die *die,
				  const struct pg_member *member, uint64_t start)
{
	if (!dwarf_hasattr(die, DW_AT_bit_offset))
		return start + pg_die_number(die, DW_AT_data_bit_offset, 0);

	// DW_AT_bit_offset, from before DWARF 4, counts from the top bit of a container and may be
	// negative.
	uint64_t from_top = pg_die_number(die, DW_AT_bit_offset, 0);
	uint64_t container = pg_die_number(die, DW_AT_byte_size, member->type->size) * 8;
	return start + (debug->big_endian ? from_top : container - from_top - member->bit_width);
}

static struct pg_debug *debug_of(struct pg_type_source *source)
{
	return (struct pg_debug *)source;
}

static pg_members own_members(struct pg_arena *arena, const struct pg_type *type)
{
	struct pg_debug *debug = debug_of(type->source);
	Dwarf_Die die = pg_die_open(type->handle);
	pg_members members = {0};
	uint64_t offset;

	pg_for_each_child (child, &die) {
		// Before DWARF 5, a static member of a class is a member that is only declared.
		if (dwarf_tag(&child) != DW_TAG_member ||
		    dwarf_hasattr(&child, DW_AT_declaration) || !find_byte_offset(&child, &offset))
			continue;
		struct pg_member member = {
			.name = dwarf_diename(&child),
			.type = convert_target(debug, &child, 0),
			.bit_width = pg_die_number(&child, DW_AT_bit_size, 0),
		};
		member.bit_offset = member_bit_offset(debug, &child, &member, offset * 8);
		pg_push(arena, &members, member);
	}
	// A base class is like an anonymous member, but comes last so that the class's own names
	// hide its names.
	pg_for_each_child (child, &die) {
		if (dwarf_tag(&child) == DW_TAG_inheritance && find_byte_offset(&child, &offset))
			pg_push(arena, &members,
				(struct pg_member){.type = convert_target(debug, &child, 0),
						   .bit_offset = offset * 8});
	}
	return members;
}

static pg_enumerators enumerators(struct pg_arena *arena, const struct pg_type *type)
{
	Dwarf_Die die = pg_die_open(type->handle);
	pg_enumerators found = {0};

	pg_for_each_child (child, &die) {
		if (dwarf_tag(&child) == DW_TAG_enumerator && dwarf_diename(&child) &&
		    dwarf_hasattr(&child, DW_AT_const_value))
			pg_push(arena, &found,
				(struct pg_enumerator){
					dwarf_diename(&child),
					(int64_t)pg_die_number(&child, DW_AT_const_value, 0)});
	}
	return found;
}

static void note_limit(struct pg_type_source *source, const char *message)
{
	pg_debug_note_limit(debug_of(source), "%s", message);
}

const struct pg_type_ops pg_dwarf_type_ops = {
	.own_members = own_members,
	.enumerators = enumerators,
	.note_limit = note_limit,
};
