// The kernel reads whatever a fetch's type says, and knows nothing of the C type. So `:u64` on an
// int would print its neighbour too, and `:u8` on a big-endian target its top byte. This file
// decides which of an object's bits a type means, and lower.c then makes the fetch. For an int at
// +8(%r2) on a big-endian target:
//
//   x        +8(%r2):s32     its own size and sign
//   x:u8     +11(%r2):u8     its low byte
//   x:u64    +8(%r2):u32     no more than it has, with a warning
//
// read_as() chooses among the ways of reading, and is where a new fetch type is handled.
#include "value/reading.h"

#include "base/text.h"
#include "value/lower.h"
#include "value/term.h"

struct reader {
	struct pg_context *context;
	const struct pg_object *object;
	struct pg_lowering lowering;
	struct pg_fetches fetches;
	bool wants_halves;
};

static bool is_byte(const struct pg_type *type)
{
	return type->kind == PG_TYPE_INTEGER && type->size == 1;
}

struct pg_error *pg_not_scalar(struct pg_arena *arena, const struct pg_type *type)
{
	if (type->kind != PG_TYPE_ARRAY)
		return pg_error_note(pg_fail(arena, PG_WHY_NOT_SCALAR,
					     "it is '%s', which has no single value",
					     pg_type_spell(arena, type)),
				     "name a member, or take them all with '.*'");
	return pg_error_note(
		pg_fail(arena, PG_WHY_NOT_SCALAR, "it is an array, which has no single value"),
		is_byte(type->target) ? "add ':string', or name an item"
				      : "name an item, or give an array type such as ':x32[4]'");
}

// Unless the user asks for its sign, an enum is shown as its bits, as perf shows it.
static bool is_shown_signed(const struct pg_type *type)
{
	return type->is_signed && type->kind != PG_TYPE_ENUM;
}

struct pg_fetch_type pg_own_fetch_type(const struct pg_dialect *dialect, const struct pg_type *type)
{
	struct pg_fetch_type own = pg_fetch_field_type(dialect, &(struct pg_fetch){0});

	if (type && is_shown_signed(type))
		own.format = PG_FORMAT_SIGNED;
	if (type)
		own.bits = (unsigned)type->size * 8;
	return own;
}

static enum pg_fetch_format own_format(const struct pg_context *context, const struct pg_type *type)
{
	return pg_own_fetch_type(&context->target->dialect, type).format;
}

// Whether the object is an integer that the user wants followed into user memory. Kernels keep user
// addresses in `unsigned long`, as in a system call's saved registers.
static bool is_user_address(const struct reader *reader, struct pg_fetch_type type)
{
	const struct pg_type *own = reader->object->type;

	return own->kind == PG_TYPE_INTEGER && own->size == reader->context->arch->word_size &&
	       !reader->object->bit_width && !type.array_length &&
	       (type.format == PG_FORMAT_USER_STRING || (reader->lowering.user & PG_USER_LAST) ||
		(type.format == PG_FORMAT_STRING &&
		 pg_is_operand(reader->lowering.scope, reader->object)));
}

// Reads a string or an array: what a pointer points to, or else the object's own bytes.
static struct pg_error *read_contents(struct reader *reader, struct pg_fetch_type type)
{
	const struct pg_object *object = reader->object;
	struct pg_context *context = reader->context;
	const struct pg_type *item = object->type->target;
	bool is_pointer = object->type->kind == PG_TYPE_POINTER || is_user_address(reader, type);
	bool is_string = type.format == PG_FORMAT_STRING || type.format == PG_FORMAT_USER_STRING;

	if (is_string && type.array_length && item)
		item = item->kind == PG_TYPE_POINTER ? item->target : NULL;
	if (is_string && !is_user_address(reader, type) &&
	    !(item && (is_byte(item) || item->kind == PG_TYPE_VOID)))
		return pg_error_note(
			pg_fail(context->arena, PG_WHY_BAD_TYPE, "it is '%s', not %s",
				pg_type_spell(context->arena, object->type),
				type.array_length ? "an array of strings" : "a string"),
			"if it does point to text, cast it: (char *)VALUE");
	uint64_t item_size = is_string ? context->arch->word_size : PG_MAX(type.bits / 8, 1);
	if (!is_pointer && object->type->size && type.array_length * item_size > object->type->size)
		return pg_fail(context->arena, PG_WHY_BAD_TYPE, "it has only %llu bytes",
			       (unsigned long long)object->type->size);

	const struct pg_expr *address =
		is_pointer
			? pg_object_value(context, object)
			: pg_location_address(context->arena, object->location, object->bit_offset);
	// A pointer that the compiler never made may still lead to something in memory.
	if (address->kind == PG_EXPR_POINTER)
		address = pg_location_address(context->arena, address->target, address->offset * 8);
	reader->fetches.count = 1;
	return pg_lower_contents(&reader->lowering, address,
				 is_pointer || object->location->is_followed, type,
				 reader->fetches.items);
}

// Adds a fetch for `width` bits of the object's value, above its lowest `shift`.
static struct pg_error *read_bits(struct reader *reader, uint64_t shift, uint64_t width,
				  struct pg_fetch_type type)
{
	const struct pg_object *object = reader->object;
	struct pg_context *context = reader->context;
	bool big_endian = context->image->big_endian;
	uint64_t own_width = object->bit_width ? object->bit_width : object->type->size * 8;
	// A narrow type reads the low bits of a scalar, but the first bytes of a struct or array.
	bool counts_from_end = big_endian && pg_type_is_scalar(object->type);
	struct pg_bit_range range = {
		.offset =
			object->bit_offset + (counts_from_end ? own_width - shift - width : shift),
		.width = width,
		.container = object->bit_width ? object->type->size * 8 : 0,
		.is_signed = type.format == PG_FORMAT_SIGNED,
	};
	return pg_lower_number(
		&reader->lowering,
		pg_location_read(context->arena, object->location, range, big_endian), type,
		&reader->fetches.items[reader->fetches.count++]);
}

// Reads a scalar of two words, such as a u64 in two 32-bit registers, as two fetches.
static struct pg_error *read_halves(struct reader *reader)
{
	unsigned bits = pg_context_word_bits(reader->context);
	struct pg_fetch_type type = {.format = own_format(reader->context, &(struct pg_type){0}),
				     .bits = bits};

	reader->fetches.count = 0;
	PG_TRY(read_bits(reader, 0, bits, type));
	return read_bits(reader, bits, bits, type);
}

// Reads a bitfield that the user wrote as bW@O/C. It counts from the value's low end on every
// target.
static struct pg_error *read_chosen_bits(struct reader *reader, struct pg_fetch_type type)
{
	struct pg_object container = *reader->object;
	struct pg_context *context = reader->context;
	uint64_t own_bits = container.bit_width ? container.bit_width : container.type->size * 8;
	struct pg_bit_range range = {.offset = container.bit_offset,
				     .width = PG_MIN(own_bits, type.bits)};

	if (type.field_shift + type.field_width > own_bits)
		return pg_fail(context->arena, PG_WHY_BAD_TYPE, "it has only %llu bits",
			       (unsigned long long)own_bits);
	if (context->image->big_endian && pg_type_is_scalar(container.type))
		range.offset += own_bits - range.width;
	const struct pg_expr *value = pg_location_read(context->arena, container.location, range,
						       context->image->big_endian);
	reader->fetches.count = 1;
	return pg_lower_number(
		&reader->lowering,
		pg_expr_bits(context->arena, value, type.field_shift, type.field_width, false),
		type, reader->fetches.items);
}

static struct pg_error *read_bitfield(struct reader *reader, struct pg_fetch_type type)
{
	const struct pg_object *object = reader->object;
	bool is_signed = type.format == PG_FORMAT_DEFAULT
				 ? is_shown_signed(object->type)
				 : type.format == PG_FORMAT_SIGNED && object->type->is_signed;

	type = (struct pg_fetch_type){.format = is_signed ? PG_FORMAT_SIGNED : PG_FORMAT_BITFIELD,
				      .bits = (unsigned)PG_MIN(object->type->size * 8, 64)};
	return read_bits(reader, 0, object->bit_width, type);
}

// The user asked for more bits than the object has. That is granted for an unsigned constant or
// whole register, which the kernel extends with zeros. Anything else keeps its size, with a
// warning.
static void settle_wide_type(struct reader *reader, struct pg_fetch_type asked)
{
	struct pg_context *context = reader->context;
	struct pg_fetch *fetch = reader->fetches.items;
	const struct pg_type *type = reader->object->type;
	bool is_register = fetch->source == PG_FETCH_REGISTER || fetch->source == PG_FETCH_RETVAL;

	if (!type->is_signed && fetch->loads.count == 0 && fetch->type.format == asked.format &&
	    (fetch->source == PG_FETCH_IMMEDIATE ||
	     (is_register && fetch->type.bits == pg_context_word_bits(context)))) {
		fetch->type.bits = asked.bits;
		return;
	}
	pg_push(context->arena, &reader->fetches.caveats,
		pg_fail(context->arena, PG_WHY_BAD_TYPE,
			"it has %llu bits, so it is read as that and not as %s",
			(unsigned long long)type->size * 8,
			pg_fetch_type_render(context->arena, &asked)));
}

static struct pg_error *read_number(struct reader *reader, struct pg_fetch_type asked)
{
	struct pg_context *context = reader->context;
	const struct pg_type *own = reader->object->type;
	uint64_t own_bits = own->size * 8;
	struct pg_fetch_type type = asked;

	if (type.format == PG_FORMAT_DEFAULT)
		type.format = own_format(context, own);
	uint64_t bits =
		asked.bits && (asked.bits < own_bits || own_bits == 0) ? asked.bits : own_bits;
	bool can_be_halved =
		bits == pg_context_word_bits(context) * UINT64_C(2) && pg_type_is_scalar(own);
	if ((bits != 8 && bits != 16 && bits != 32 && bits != 64) ||
	    (can_be_halved && reader->wants_halves))
		return can_be_halved ? read_halves(reader) : pg_not_scalar(context->arena, own);

	type.bits = (unsigned)bits;
	struct pg_error *error = read_bits(reader, 0, bits, type);
	if (error && can_be_halved)
		return read_halves(reader);
	if (error && error->reason == PG_WHY_NEEDS_ARITHMETIC && !pg_type_is_scalar(own))
		return pg_not_scalar(context->arena, own);
	if (!error && asked.bits > bits)
		settle_wide_type(reader, asked);
	return error;
}

// Reads one of the types that have a size of their own: symbol, symstr, char, %pd and %pD.
static struct pg_error *read_special(struct reader *reader, struct pg_fetch_type asked)
{
	struct pg_context *context = reader->context;
	struct pg_fetch_type plain = {
		.format = PG_FORMAT_UNSIGNED,
		.bits = asked.format == PG_FORMAT_CHAR ? 8 : pg_context_word_bits(context)};
	struct pg_fetch *fetch = reader->fetches.items;

	if (reader->object->type->size * 8 >= plain.bits && !reader->object->bit_width)
		PG_TRY(read_bits(reader, 0, plain.bits, plain));
	if (fetch->type.format != plain.format || fetch->type.bits != plain.bits)
		return pg_fail(context->arena, PG_WHY_BAD_TYPE, "it is too narrow for '%s'",
			       pg_fetch_type_render(context->arena, &asked));
	fetch->type = asked;
	return NULL;
}

static struct pg_error *read_as(struct reader *reader, struct pg_fetch_type type)
{
	const struct pg_type *own = reader->object->type;

	if (own->kind == PG_TYPE_ARRAY && type.format == PG_FORMAT_DEFAULT) {
		const struct pg_type *item = own->target;

		if (!pg_type_is_scalar(item) || item->size > sizeof(uint64_t) || own->length == 0 ||
		    own->length > PG_MAX_ARRAY_LENGTH)
			return pg_not_scalar(reader->context->arena, own);
		type = (struct pg_fetch_type){.format = own_format(reader->context, item),
					      .bits = (unsigned)item->size * 8,
					      .array_length = (unsigned)own->length};
	}
	if (type.array_length || type.format == PG_FORMAT_STRING ||
	    type.format == PG_FORMAT_USER_STRING)
		return read_contents(reader, type);
	if (type.format == PG_FORMAT_BITFIELD)
		return read_chosen_bits(reader, type);
	if (type.format > PG_FORMAT_HEX)
		return read_special(reader, type);
	return reader->object->bit_width ? read_bitfield(reader, type) : read_number(reader, type);
}

// A warning if a plain load may be from user memory, on a target where that reads nothing.
// Otherwise NULL.
static struct pg_error *user_memory_caveat(const struct reader *reader,
					   struct pg_read_options options)
{
	struct pg_context *context = reader->context;
	const struct pg_object *object = reader->object;
	bool is_sure = object->space == PG_SPACE_USER ||
		       (object->type->is_user && options.type.format == PG_FORMAT_STRING);
	const struct pg_dialect *dialect = &context->target->dialect;
	uint32_t since = context->arch->kernel->reads_user_memory_since;

	if ((context->arch->kernel->reads_user_memory && dialect->version >= since) ||
	    reader->lowering.followed_plainly == 0 ||
	    (object->space == PG_SPACE_KERNEL && !is_sure))
		return NULL;
	const char *where =
		since ? pg_format(context->arena, "newer %s processors before Linux %s",
				  context->arch->name, pg_version_render(context->arena, since))
		      : context->arch->name;
	struct pg_error *caveat =
		pg_fail(context->arena, PG_WHY_USER_MEMORY,
			is_sure ? "it is in user memory, which a plain fetch cannot read on %s"
				: "if it is in user memory, a plain fetch cannot read it on %s",
			where);
	if (!dialect->features[PG_FEATURE_USER_MEMORY])
		return caveat;
	return pg_error_note(caveat,
			     options.type.format == PG_FORMAT_STRING && !options.type.array_length
				     ? "for user memory, write ':ustring'"
				     : "for user memory, add '@user'");
}

// A warning if a fetch reads the struct at address 0, on a target that can be booted with it
// elsewhere. No address leads to it on both kinds of boot. Otherwise NULL.
static struct pg_error *low_memory_caveat(const struct reader *reader)
{
	enum {
		LOW_MEMORY_SIZE = 8192
	};
	struct pg_context *context = reader->context;
	const struct pg_current_task *current = &context->arch->kernel->current;

	if (!current->moved_by || context->target->dialect.version < current->movable_since)
		return NULL;
	pg_for_each (fetch, &reader->fetches)
		if (fetch->source == PG_FETCH_ADDRESS && (uint64_t)fetch->number < LOW_MEMORY_SIZE)
			return pg_fail(
				context->arena, PG_WHY_UNCHECKED,
				"it is read through the %s at address 0, so it is wrong if the "
				"target was booted with %s",
				current->holder, current->moved_by);
	return NULL;
}

struct pg_error *pg_read_object(const struct pg_scope *scope, const struct pg_object *object,
				struct pg_read_options options, struct pg_fetches *ret)
{
	struct pg_context *context = scope->context;
	struct reader reader = {
		.context = context,
		.object = object,
		.lowering = {.scope = scope,
			     .target = object->target ? object->target : context->target},
		.wants_halves = options.wants_halves,
	};

	PG_TRY(pg_check_byte_order(context->arena, object));
	// A kernel without the x types prints its u types in hexadecimal.
	if (options.type.format == PG_FORMAT_HEX &&
	    !context->target->dialect.features[PG_FEATURE_HEX_TYPES])
		options.type.format = PG_FORMAT_UNSIGNED;
	if (options.is_user)
		reader.lowering.user = object->space == PG_SPACE_USER ? PG_USER_ALL : PG_USER_LAST;
	else if (options.type.format == PG_FORMAT_USER_STRING && object->space == PG_SPACE_USER)
		// An array of strings takes one more load, of the pointers, which are the user's
		// too.
		reader.lowering.user = options.type.array_length ? PG_USER_ALL : PG_USER_INNER;
	PG_TRY(read_as(&reader, options.type));
	if (options.is_user && reader.lowering.followed == 0)
		return pg_fail(context->arena, PG_WHY_BAD_TYPE,
			       "'@user' needs a value that is read through a pointer");
	for (size_t i = 0; i < reader.fetches.count; i++)
		PG_TRY(pg_fetch_check(context->arena, &context->target->dialect,
				      &reader.fetches.items[i], scope->fetch_context));

	struct pg_error *caveat = user_memory_caveat(&reader, options);
	if (caveat)
		pg_push(context->arena, &reader.fetches.caveats, caveat);
	caveat = low_memory_caveat(&reader);
	if (caveat)
		pg_push(context->arena, &reader.fetches.caveats, caveat);
	*ret = reader.fetches;
	return NULL;
}
