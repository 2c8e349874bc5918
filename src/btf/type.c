#include "btf/type.h"

#include <bpf/btf.h>

#include "base/limits.h"
#include "base/text.h"

// An entry of an index by name. Entries of one name are linked in the order of their IDs.
struct entry {
	uint32_t id;
	// The index of an enumerator in its enum.
	uint16_t index;
	// For a function, the `group` of its struct pg_btf_function.
	uint32_t group;
	struct entry *next;
	// For a function, its signature once that has been asked for.
	const struct pg_signature *signature;
};

static const struct pg_type *convert(struct pg_btf *btf, uint32_t id, unsigned depth);
static const struct pg_type_ops type_ops;

static const struct btf_type *stored(const struct pg_btf *btf, uint32_t id)
{
	return btf__type_by_id(btf->parsed, id);
}

static const char *text_at(const struct pg_btf *btf, uint32_t offset)
{
	return btf__name_by_offset(btf->parsed, offset);
}

static const char *name_at(const struct pg_btf *btf, uint32_t offset)
{
	return *text_at(btf, offset) ? text_at(btf, offset) : NULL;
}

static void note_limit(struct pg_type_source *source, const char *message)
{
	struct pg_btf *root = pg_btf_root((struct pg_btf *)source);

	if (!root->exceeded_limit)
		root->exceeded_limit = pg_strdup(root->arena, message);
}

// A 32-bit entry of a larger enum has lost its upper half, as pahole cuts it for old kernels.
static bool has_true_values(const struct btf_type *type)
{
	return btf_is_enum64(type) || (btf_is_enum(type) && type->size <= sizeof(uint32_t));
}

// Before pahole 1.24 no enum was marked as signed. A small negative value then tells.
static bool has_error_value(const struct btf_type *type)
{
	enum {
		LOWEST_ERROR = -4095
	};

	for (uint16_t i = 0; btf_is_enum(type) && i < btf_vlen(type); i++) {
		if (btf_enum(type)[i].val < 0 && btf_enum(type)[i].val >= LOWEST_ERROR)
			return true;
	}
	return false;
}

static bool enum_has_sign(const struct pg_btf *btf, const struct btf_type *type)
{
	return btf_kflag(type) || (!btf->marks_signed_enums && has_error_value(type));
}

static struct pg_enumerator enumerator_of(const struct pg_btf *btf, const struct btf_type *type,
					  uint16_t index)
{
	if (btf_is_enum64(type))
		return (struct pg_enumerator){text_at(btf, btf_enum64(type)[index].name_off),
					      (int64_t)btf_enum64_value(&btf_enum64(type)[index])};
	const struct btf_enum *item = &btf_enum(type)[index];
	return (struct pg_enumerator){text_at(btf, item->name_off),
				      enum_has_sign(btf, type) ? item->val
							       : (int64_t)(uint32_t)item->val};
}

// The kernel's own definition of a type that a module's base only outlines, or NULL.
static const struct pg_type *outlined_type(struct pg_btf *btf, const struct pg_type *outline)
{
	struct pg_type_name name = {.tag = outline->kind == PG_TYPE_ENUM    ? PG_TAG_ENUM
					   : outline->kind == PG_TYPE_UNION ? PG_TAG_UNION
									    : PG_TAG_STRUCT,
				    .name = outline->name};
	struct pg_found_type found =
		btf->outlined ? pg_btf_find_type(btf->outlined, &name) : (struct pg_found_type){0};

	return found.type && !found.rivals && found.type->size == outline->size ? found.type : NULL;
}

static struct pg_type describe_tagged(struct pg_btf *btf, const struct btf_type *type,
				      struct pg_type model)
{
	model.size = type->size;
	if (btf_is_any_enum(type)) {
		model.kind = PG_TYPE_ENUM;
		model.is_signed = enum_has_sign(btf, type);
	} else {
		model.kind = btf_is_union(type) ? PG_TYPE_UNION : PG_TYPE_STRUCT;
	}
	if (!btf->is_outline || !model.name)
		return model;
	const struct pg_type *whole = outlined_type(btf, &model);
	model.is_declaration = true;
	return whole ? *whole : model;
}

static bool is_marked_user(const struct pg_btf *btf, const struct btf_type *pointer)
{
	const struct btf_type *inner = stored(btf, pointer->type);

	for (unsigned depth = 0; btf_is_mod(inner) && depth < PG_MAX_TYPE_DEPTH; depth++) {
		if (btf_is_type_tag(inner) && pg_equal(text_at(btf, inner->name_off), "user"))
			return true;
		inner = stored(btf, inner->type);
	}
	return false;
}

static struct pg_type describe(struct pg_btf *btf, const struct btf_type *type, unsigned depth)
{
	struct pg_type model = {.name = name_at(btf, type->name_off),
				.source = &btf->type_source,
				.handle.id = (void *)type};

	switch (btf_kind(type)) {
	case BTF_KIND_INT:
		model.kind = PG_TYPE_INTEGER;
		model.size = type->size;
		// Before pahole 1.24 no char was marked as signed.
		model.is_signed = (btf_int_encoding(type) & BTF_INT_SIGNED) ||
				  pg_equal(text_at(btf, type->name_off), "signed char");
		return model;
	case BTF_KIND_FLOAT:
		model.kind = PG_TYPE_FLOAT;
		model.size = type->size;
		return model;
	case BTF_KIND_STRUCT:
	case BTF_KIND_UNION:
	case BTF_KIND_ENUM:
	case BTF_KIND_ENUM64:
		return describe_tagged(btf, type, model);
	case BTF_KIND_FWD:
		model.kind = btf_kflag(type) ? PG_TYPE_UNION : PG_TYPE_STRUCT;
		model.is_declaration = true;
		return model;
	case BTF_KIND_FUNC_PROTO:
		return (struct pg_type){.kind = PG_TYPE_FUNCTION};
	case BTF_KIND_PTR:
		return (struct pg_type){.kind = PG_TYPE_POINTER,
					.size = btf->word_size,
					.target = convert(btf, type->type, depth + 1),
					.is_user = is_marked_user(btf, type)};
	case BTF_KIND_ARRAY: {
		const struct pg_type *item = convert(btf, btf_array(type)->type, depth + 1);

		return (struct pg_type){.kind = PG_TYPE_ARRAY,
					.target = item,
					.length = btf_array(type)->nelems,
					.size = btf_array(type)->nelems * item->size};
	}
	case BTF_KIND_TYPEDEF: {
		const struct pg_type *aliased = convert(btf, type->type, depth + 1);
		struct pg_type named = *aliased;

		named.aliased = aliased;
		named.alias = model.name;
		return named;
	}
	default:
		return btf_is_mod(type) ? *convert(btf, type->type, depth + 1)
					: (struct pg_type){.kind = PG_TYPE_VOID};
	}
}

// Converts a type once, and remembers the result. A chain of types without end gives void.
static const struct pg_type *convert(struct pg_btf *btf, uint32_t id, unsigned depth)
{
	if (depth > PG_MAX_TYPE_DEPTH) {
		note_limit(&btf->type_source,
			   pg_format(btf->arena,
				     "a type is nested deeper than the limit of %d levels",
				     PG_MAX_TYPE_DEPTH));
		id = 0;
	}
	if (btf->base && id < btf->first_id)
		btf = btf->base;

	struct pg_type *type = pg_map_get_number(&btf->converted, id);
	if (!type) {
		struct pg_type model = describe(btf, stored(btf, id), depth);

		btf->type_source.ops = &type_ops;
		type = pg_memdup(btf->arena, &model, sizeof(model));
		// A type that the limit may have cut short must run into it again next time.
		if (!pg_btf_root(btf)->exceeded_limit)
			*pg_map_slot_number(btf->arena, &btf->converted, id) = type;
	}
	return type;
}

// In a struct without the flag for it, the width of a bitfield is that of an integer type.
static void narrow_to_integer(const struct pg_btf *btf, uint32_t id, struct pg_member *member)
{
	const struct btf_type *type = stored(btf, id);

	for (unsigned depth = 0;
	     (btf_is_mod(type) || btf_is_typedef(type)) && depth < PG_MAX_TYPE_DEPTH; depth++)
		type = stored(btf, type->type);
	if (btf_is_int(type) && btf_int_bits(type) != type->size * UINT64_C(8)) {
		member->bit_width = btf_int_bits(type);
		member->bit_offset += btf_int_offset(type);
	}
}

static pg_members own_members(struct pg_arena *arena, const struct pg_type *type)
{
	struct pg_btf *btf = (struct pg_btf *)type->source;
	const struct btf_type *holder = type->handle.id;
	pg_members members = {0};

	for (uint16_t i = 0; btf_is_composite(holder) && i < btf_vlen(holder); i++) {
		const struct btf_member *item = &btf_members(holder)[i];
		struct pg_member member = {.name = name_at(btf, item->name_off),
					   .type = convert(btf, item->type, 0),
					   .bit_offset = btf_member_bit_offset(holder, i),
					   .bit_width = btf_member_bitfield_size(holder, i)};

		if (!btf_kflag(holder))
			narrow_to_integer(btf, item->type, &member);
		pg_push(arena, &members, member);
	}
	return members;
}

static pg_enumerators enumerators(struct pg_arena *arena, const struct pg_type *type)
{
	const struct btf_type *holder = type->handle.id;
	pg_enumerators found = {0};

	for (uint16_t i = 0; has_true_values(holder) && i < btf_vlen(holder); i++)
		pg_push(arena, &found, enumerator_of((struct pg_btf *)type->source, holder, i));
	return found;
}

static const struct pg_type_ops type_ops = {
	.own_members = own_members,
	.enumerators = enumerators,
	.note_limit = note_limit,
};

// The indexes are filled from the last type to the first, so that each list is in order.
static void add_entry(struct pg_btf *btf, struct pg_map *index, uint32_t name, struct entry entry)
{
	struct entry *kept = pg_memdup(btf->arena, &entry, sizeof(entry));
	void **slot = pg_map_slot(btf->arena, index, text_at(btf, name));

	kept->next = *slot;
	*slot = kept;
}

static bool is_defined_function(const struct btf_type *type)
{
	return btf_is_func(type) && btf_vlen(type) != BTF_FUNC_EXTERN;
}

static bool stands_among_functions(const struct btf_type *type)
{
	return btf_is_func(type) || btf_is_func_proto(type) || btf_is_decl_tag(type);
}

// Newer versions of pahole sort the functions by name, and still put a few types between them.
static bool is_sorted_by_name(const struct pg_btf *btf)
{
	size_t rising = 0, falling = 0;
	const char *previous = NULL;

	for (uint32_t id = btf->first_id; id < btf->end_id; id++) {
		if (!btf_is_func(stored(btf, id)))
			continue;
		const char *name = text_at(btf, stored(btf, id)->name_off);

		if (previous && strcmp(previous, name) <= 0)
			rising++;
		else if (previous)
			falling++;
		previous = name;
	}
	return rising > falling * 4;
}

static void index_functions(struct pg_btf *btf)
{
	bool has_groups = !is_sorted_by_name(btf);

	btf->functions = (struct pg_map){0};
	for (uint32_t end = btf->end_id; end > btf->first_id;) {
		uint32_t first = end, count = 0;

		while (first > btf->first_id && stands_among_functions(stored(btf, first - 1)))
			count += is_defined_function(stored(btf, --first));
		for (uint32_t id = end; id-- > first;) {
			if (is_defined_function(stored(btf, id)))
				add_entry(btf, &btf->functions, stored(btf, id)->name_off,
					  (struct entry){.id = id,
							 .group = has_groups && count > 1 ? first
											  : 0});
		}
		end = first - 1;
	}
	btf->has_function_index = true;
}

static void index_names(struct pg_btf *btf)
{
	btf->named_types = btf->enumerators = (struct pg_map){0};
	for (uint32_t id = btf->end_id; id-- > btf->first_id;) {
		const struct btf_type *type = stored(btf, id);

		if (type->name_off && (btf_is_composite(type) || btf_is_any_enum(type) ||
				       btf_is_typedef(type) || btf_is_int(type)))
			add_entry(btf, &btf->named_types, type->name_off, (struct entry){.id = id});
		for (uint16_t i = 0; has_true_values(type) && i < btf_vlen(type); i++)
			add_entry(btf, &btf->enumerators,
				  btf_is_enum(type) ? btf_enum(type)[i].name_off
						    : btf_enum64(type)[i].name_off,
				  (struct entry){.id = id, .index = i});
	}
	btf->has_name_index = true;
}

static const struct pg_signature *signature_of(struct pg_btf *btf, const struct btf_type *function)
{
	const struct btf_type *prototype = stored(btf, function->type);
	struct pg_signature *signature = pg_new(btf->arena, struct pg_signature);

	signature->name = text_at(btf, function->name_off);
	signature->result = convert(btf, prototype->type, 0);
	for (uint16_t i = 0; i < btf_vlen(prototype); i++) {
		struct btf_param *parameter = &btf_params(prototype)[i];

		if (!parameter->type) {
			signature->is_variadic = true;
			break;
		}
		pg_push(btf->arena, &signature->parameters,
			{.name = text_at(btf, parameter->name_off),
			 .type = convert(btf, parameter->type, 0),
			 .is_parameter = true,
			 .handle.id = parameter});
	}
	return signature;
}

struct pg_btf_function pg_btf_find_function(struct pg_btf *btf, const char *name)
{
	if (!btf->has_function_index)
		index_functions(btf);
	struct entry *first = pg_map_get(&btf->functions, name);
	if (!first)
		return (struct pg_btf_function){0};

	const struct btf_type *function = stored(btf, first->id);
	struct pg_btf_function found = {.signature = first->signature ? first->signature
								      : signature_of(btf, function),
					.group = first->group};
	if (!pg_btf_root(btf)->exceeded_limit)
		first->signature = found.signature;
	for (const struct entry *other = first->next; other; other = other->next)
		found.rivals += stored(btf, other->id)->type != function->type;
	return found;
}

static bool has_tag(const struct btf_type *type, const struct pg_type_name *name)
{
	switch (name->tag) {
	case PG_TAG_STRUCT:
		return btf_is_struct(type);
	case PG_TAG_UNION:
		return btf_is_union(type);
	case PG_TAG_ENUM:
		return btf_is_any_enum(type) && btf_vlen(type) > 0;
	default:
		return btf_is_typedef(type) || btf_is_int(type);
	}
}

// Where to look for a name that a module's own BTF lacks, or NULL.
static struct pg_btf *next_source(const struct pg_btf *btf)
{
	return btf->base && btf->base->outlined ? btf->base->outlined : btf->base;
}

struct pg_found_type pg_btf_find_type(struct pg_btf *btf, const struct pg_type_name *name)
{
	struct pg_found_type found = {0};

	if (!btf->has_name_index)
		index_names(btf);
	for (const struct entry *entry = pg_map_get(&btf->named_types, name->name);
	     entry && !found.rivals; entry = entry->next) {
		if (!has_tag(stored(btf, entry->id), name))
			continue;
		const struct pg_type *type = convert(btf, entry->id, 0);

		// pahole keeps two copies of a struct if it cannot match up something far behind
		// their pointers.
		if (found.type)
			found.rivals += !pg_types_look_alike(btf->arena, found.type, type);
		else if (!type->is_declaration || type->alias)
			found.type = type;
	}
	return found.type || !btf->base ? found : pg_btf_find_type(next_source(btf), name);
}

struct pg_found_enumerator pg_btf_find_enumerator(struct pg_btf *btf, const char *name)
{
	struct pg_found_enumerator found = {0};

	if (!btf->has_name_index)
		index_names(btf);
	for (const struct entry *entry = pg_map_get(&btf->enumerators, name); entry;
	     entry = entry->next) {
		int64_t value = enumerator_of(btf, stored(btf, entry->id), entry->index).value;

		if (found.is_found)
			found.rivals += value != found.value;
		else
			found = (struct pg_found_enumerator){.is_found = true, .value = value};
	}
	return found.is_found || !btf->base ? found
					    : pg_btf_find_enumerator(next_source(btf), name);
}

pg_strings pg_btf_function_names(const struct pg_btf *btf, struct pg_arena *arena)
{
	pg_strings names = {0};

	for (uint32_t id = btf->first_id; id < btf->end_id; id++) {
		const struct btf_type *type = stored(btf, id);

		if (is_defined_function(type) && btf_vlen(stored(btf, type->type)) > 0)
			pg_push(arena, &names, text_at(btf, type->name_off));
	}
	return names;
}

pg_btf_variables pg_btf_per_cpu_variables(const struct pg_btf *btf, struct pg_arena *arena)
{
	int32_t id = btf__find_by_name_kind(btf->parsed, ".data..percpu", BTF_KIND_DATASEC);
	const struct btf_type *section = id > 0 ? stored(btf, (uint32_t)id) : NULL;
	pg_btf_variables variables = {0};

	for (uint16_t i = 0; section && i < btf_vlen(section); i++) {
		const struct btf_var_secinfo *item = &btf_var_secinfos(section)[i];
		const struct btf_type *variable = stored(btf, item->type);

		if (variable && btf_is_var(variable))
			pg_push(arena, &variables,
				{text_at(btf, variable->name_off), item->offset});
	}
	return variables;
}
