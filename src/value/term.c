// A term is evaluated as C would, but to a type and a location in place of a value. Nothing is
// loaded until a pointer is followed, so members, indexes and casts only add up an offset:
//
//   p           struct s *    in %di
//   *p          struct s      in memory at %di
//   p->a        int[4]        the same location, from byte 16 on
//   p->a[2]     int           the same location, from byte 24 on
//
// This works just as well for a struct that is in registers, and for a pointer that the compiler
// optimized away. Whether a fetch can read the result is left to reading.c and lower.c.
#include "value/term.h"

#include "base/text.h"
#include "value/names.h"
#include "value/raw.h"
#include "value/result.h"

// Returns the value, extended to 64 bits by its own sign.
static const struct pg_expr *extended_value(const struct pg_context *context,
					    const struct pg_object *object)
{
	const struct pg_type *type = object->type;

	if (type->kind == PG_TYPE_ARRAY)
		return pg_location_address(context->arena, object->location, object->bit_offset);

	struct pg_bit_range range = {
		.offset = object->bit_offset,
		.width = object->bit_width ? object->bit_width : type->size * 8,
		.container = object->bit_width ? type->size * 8 : 0,
		.is_signed = type->is_signed,
	};
	return pg_location_read(context->arena, object->location, range,
				context->image->big_endian);
}

const struct pg_expr *pg_object_value(const struct pg_context *context,
				      const struct pg_object *object)
{
	return pg_expr_as_word(context->arena, extended_value(context, object),
			       pg_context_word_bits(context));
}

static struct pg_error *wrong_type(struct pg_context *context, const struct pg_term *term,
				   const struct pg_type *type, const char *wanted)
{
	return pg_error_at(pg_fail(context->arena, PG_WHY_BAD_TYPE, "this is '%s', not %s",
				   pg_type_spell(context->arena, type), wanted),
			   term->span);
}

struct pg_error *pg_check_byte_order(struct pg_arena *arena, const struct pg_object *object)
{
	if (!object->type->is_reversed || (object->type->size == 1 && !object->bit_width))
		return NULL;
	return pg_error_note(
		pg_fail(arena, PG_WHY_NEEDS_ARITHMETIC,
			"it is stored in the other byte order, and a fetch cannot swap it"),
		"read its bytes, as in '((char *)&VALUE)[0]'");
}

// Whether the type is that of a struct which the kernel keeps at address 0, as s390 does its
// lowcore.
static bool lies_at_null(const struct pg_context *context, const struct pg_type *type)
{
	const struct pg_current_task *current = &context->arch->kernel->current;

	return current->kind == PG_CURRENT_IN_LOW_MEMORY && type && pg_type_has_members(type) &&
	       type->name &&
	       (pg_equal(type->name, current->holder) ||
		pg_equal(type->name, current->former_holder));
}

struct pg_object pg_object_pointee(const struct pg_context *context,
				   const struct pg_object *pointer)
{
	struct pg_object object = *pointer;

	object.type = pointer->type->target;
	object.origin = (struct pg_provenance){0};
	if (pointer->type->kind == PG_TYPE_ARRAY)
		return object;

	const struct pg_expr *address = pg_object_value(context, pointer);
	if (pointer->type->is_user)
		object.space = PG_SPACE_USER;
	if (address->kind == PG_EXPR_POINTER) {
		struct pg_location *target =
			pg_memdup(context->arena, address->target, sizeof(*target));

		target->is_proved &= pointer->location->is_proved;
		object.location = target;
		object.bit_offset = address->offset * 8;
		return object;
	}
	struct pg_location *memory = pg_location_in_memory(context->arena, address);
	// A pointer to that struct is good although it is NULL, so it counts as the compiler's own.
	memory->is_followed = !lies_at_null(context, object.type);
	memory->is_unset = pointer->location->is_unset;
	memory->is_proved = pointer->location->is_proved;
	object.location = memory;
	object.bit_offset = 0;
	return object;
}

static bool can_be_followed(const struct pg_type *type)
{
	return type->kind == PG_TYPE_POINTER || type->kind == PG_TYPE_ARRAY;
}

struct pg_error *pg_term_holder(struct pg_scope *scope, const struct pg_term *term,
				struct pg_object *ret)
{
	struct pg_context *context = scope->context;
	struct pg_object object;

	PG_TRY(pg_term_object(scope, term->operand, &object));
	const struct pg_type *type = object.type;
	bool is_pointer = can_be_followed(type) && pg_type_has_members(type->target);

	if (term->kind == PG_TERM_DOT && is_pointer)
		return pg_error_note(wrong_type(context, term->operand, type, "a struct or union"),
				     "write '->' in place of '.'");
	if (term->kind == PG_TERM_ARROW && pg_type_has_members(type))
		return pg_error_note(wrong_type(context, term->operand, type, "a pointer"),
				     "write '.' in place of '->'");
	if (!is_pointer && !pg_type_has_members(type)) {
		struct pg_error *error =
			wrong_type(context, term->operand, type,
				   term->kind == PG_TERM_DOT ? "a struct or union"
							     : "a pointer to a struct or union");
		if (term->kind == PG_TERM_ARROW && type->size == context->arch->word_size)
			pg_error_note(error, "cast it, as in ((struct NAME *)POINTER)->MEMBER");
		return error;
	}
	if (is_pointer)
		object = pg_object_pointee(context, &object);
	PG_TRY(pg_error_at(pg_complete_type(scope, &object.type), term->operand->span));
	*ret = object;
	return NULL;
}

struct pg_object pg_object_member(struct pg_object holder, const struct pg_member *member)
{
	holder.origin = (struct pg_provenance){.name = member->name, .holder = holder.type->name};
	holder.type = member->type;
	holder.bit_offset += member->bit_offset;
	holder.bit_width = member->bit_width;
	if (holder.space == PG_SPACE_MAYBE_USER)
		holder.space = PG_SPACE_KERNEL;
	return holder;
}

static struct pg_error *evaluate_member(struct pg_scope *scope, const struct pg_term *term,
					struct pg_object *ret)
{
	struct pg_object holder;
	struct pg_member member;

	PG_TRY(pg_term_holder(scope, term, &holder));
	PG_TRY(pg_error_at(pg_find_member(scope->context, holder.type, term->name, &member),
			   term->name_span));
	*ret = pg_object_member(holder, &member);
	return NULL;
}

static struct pg_error *evaluate_item(struct pg_scope *scope, const struct pg_term *term,
				      struct pg_object *ret)
{
	struct pg_context *context = scope->context;
	int64_t index = term->kind == PG_TERM_INDEX ? term->index : 0;
	struct pg_object array;
	int64_t bits;

	PG_TRY(pg_term_object(scope, term->operand, &array));
	if (!can_be_followed(array.type))
		return wrong_type(context, term->operand, array.type, "a pointer or an array");
	// An array of one item is the old way to leave its length open.
	if (array.type->kind == PG_TYPE_ARRAY && array.type->length > 1 &&
	    (uint64_t)index >= array.type->length)
		return pg_error_at(pg_fail(context->arena, PG_WHY_BAD_TYPE,
					   "the array has items 0 to %llu",
					   (unsigned long long)array.type->length - 1),
				   term->name_span);

	struct pg_object item = pg_object_pointee(context, &array);
	PG_TRY(pg_error_at(pg_complete_type(scope, &item.type), term->operand->span));
	// An item without a size, such as void, cannot be read or stepped over. The first of some
	// empty structs, or of some arrays of variable length, still has an address.
	if (item.type->size == 0 &&
	    (index || !(pg_type_has_members(item.type) || item.type->kind == PG_TYPE_ARRAY)))
		return pg_error_note(wrong_type(context, term->operand, array.type,
						"a pointer to something with a size"),
				     "cast it, as in *(u32 *)POINTER");
	if (item.type->size > INT32_MAX ||
	    __builtin_mul_overflow(index, (int64_t)item.type->size * 8, &bits) ||
	    bits / 8 != (int32_t)(bits / 8))
		return pg_error_at(pg_fail(context->arena, PG_WHY_LIMIT,
					   "the item's offset does not fit in 32 bits"),
				   term->name_span);
	item.bit_offset += (uint64_t)bits;
	*ret = item;
	return NULL;
}

// An object of `type` that has `value` and is stored nowhere, such as the result of `&x`.
static struct pg_object computed(const struct pg_context *context, struct pg_object from,
				 const struct pg_type *type, const struct pg_expr *value)
{
	struct pg_location *location = pg_location_of_value(context->arena, value, type->size * 8);

	location->is_unset = from.location->is_unset;
	location->is_proved = from.location->is_proved;
	from.type = type;
	from.location = location;
	from.bit_offset = from.bit_width = 0;
	return from;
}

static struct pg_error *evaluate_address(struct pg_scope *scope, const struct pg_term *term,
					 struct pg_object *ret)
{
	struct pg_context *context = scope->context;
	struct pg_object object;

	PG_TRY(pg_term_object(scope, term->operand, &object));
	if (object.bit_width)
		return pg_error_at(
			pg_fail(context->arena, PG_WHY_BAD_TYPE, "a bitfield has no address"),
			term->span);
	*ret = computed(context, object,
			pg_type_pointer_to(context->arena, object.type, context->arch),
			pg_location_address(context->arena, object.location, object.bit_offset));
	return NULL;
}

static struct pg_error *evaluate_scalar(struct pg_scope *scope, const struct pg_term *term,
					struct pg_object *ret)
{
	PG_TRY(pg_term_object(scope, term, ret));
	if (ret->type->kind == PG_TYPE_FLOAT ||
	    !(pg_type_is_scalar(ret->type) || can_be_followed(ret->type)))
		return wrong_type(scope->context, term, ret->type, "an integer or a pointer");
	return pg_error_at(pg_check_byte_order(scope->context->arena, ret), term->span);
}

static struct pg_error *evaluate_cast(struct pg_scope *scope, const struct pg_term *term,
				      struct pg_object *ret)
{
	struct pg_context *context = scope->context;
	const struct pg_type *type;
	struct pg_object object;

	PG_TRY(evaluate_scalar(scope, term->operand, &object));
	PG_TRY(pg_find_named_type(scope, &term->type, &type));
	if (!pg_type_is_scalar(type) || type->kind == PG_TYPE_FLOAT)
		return pg_error_at(pg_fail(context->arena, PG_WHY_BAD_TYPE,
					   "a cast must be to an integer or a pointer"),
				   term->type.span);
	// A cast only says what a register holds, but it converts any other value.
	if (pg_type_is_boolean(type) && !pg_type_is_boolean(object.type) &&
	    term->operand->kind != PG_TERM_RAW && (object.bit_width != 1 || object.type->is_signed))
		return pg_error_at(
			pg_error_note(pg_fail(context->arena, PG_WHY_BAD_TYPE,
					      "a cast to bool compares with 0, and a fetch cannot"),
				      "leave out the cast"),
			term->span);
	if (object.bit_width || object.type->kind == PG_TYPE_ARRAY ||
	    type->size > object.type->size) {
		*ret = computed(context, object, type,
				type->size > context->arch->word_size
					? extended_value(context, &object)
					: pg_object_value(context, &object));
		return NULL;
	}
	// The same bits, or the low ones, stay where they are.
	if (context->image->big_endian)
		object.bit_offset += (object.type->size - type->size) * 8;
	object.type = type;
	*ret = object;
	return NULL;
}

static struct pg_error *evaluate_container(struct pg_scope *scope, const struct pg_term *term,
					   struct pg_object *ret)
{
	struct pg_context *context = scope->context;
	const struct pg_type *container;
	struct pg_object pointer;
	uint64_t bit_offset = 0;

	PG_TRY(evaluate_scalar(scope, term->operand, &pointer));
	PG_TRY(pg_find_named_type(scope, &term->type, &container));

	struct pg_member member = {.type = container};
	for (const char *path = term->name; *path; path += *path == '.') {
		size_t length = strcspn(path, ".");

		PG_TRY(pg_error_at(pg_complete_type(scope, &member.type), term->type.span));
		PG_TRY(pg_error_at(pg_find_member(context, member.type,
						  pg_strndup(context->arena, path, length),
						  &member),
				   term->name_span));
		bit_offset += member.bit_offset;
		path += length;
	}

	const struct pg_type *inner = pointer.type->target;
	// A pointer to a named struct must point to the member's type, unless the member is an
	// array.
	if (inner && pg_type_has_members(inner) && inner->name &&
	    member.type->kind != PG_TYPE_ARRAY &&
	    !(member.type->name && pg_equal(inner->name, member.type->name)))
		return wrong_type(context, term->operand, pointer.type,
				  pg_format(context->arena, "a pointer to '%s' as member '%s' is",
					    pg_type_spell(context->arena, member.type),
					    term->name));
	*ret = computed(context, pointer,
			pg_type_pointer_to(context->arena, container, context->arch),
			pg_expr_plus(context->arena, pg_object_value(context, &pointer),
				     -(bit_offset / 8)));
	return NULL;
}

struct pg_error *pg_term_object(struct pg_scope *scope, const struct pg_term *term,
				struct pg_object *ret)
{
	switch (term->kind) {
	case PG_TERM_VARIABLE:
		return pg_error_at(pg_find_variable(scope, term->name, ret), term->span);
	case PG_TERM_RETVAL:
		return pg_error_at(pg_scope_result(scope, ret), term->span);
	case PG_TERM_RAW:
		return pg_error_at(pg_raw_object(scope, term->name, ret), term->span);
	case PG_TERM_DOT:
	case PG_TERM_ARROW:
		return evaluate_member(scope, term, ret);
	case PG_TERM_INDEX:
	case PG_TERM_DEREFERENCE:
		return evaluate_item(scope, term, ret);
	case PG_TERM_ADDRESS:
		return evaluate_address(scope, term, ret);
	case PG_TERM_CAST:
		return evaluate_cast(scope, term, ret);
	default:
		return evaluate_container(scope, term, ret);
	}
}
