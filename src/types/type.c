#include "types/type.h"

#include "base/bytes.h"
#include "base/limits.h"
#include "base/text.h"

static const struct pg_type *new_type(struct pg_arena *arena, struct pg_type model)
{
	return pg_memdup(arena, &model, sizeof(model));
}

const struct pg_type *pg_type_pointer_to(struct pg_arena *arena, const struct pg_type *target,
					 const struct pg_arch *arch)
{
	return new_type(arena, (struct pg_type){.kind = PG_TYPE_POINTER,
						.size = arch->word_size,
						.target = target});
}

const struct pg_type *pg_type_word(struct pg_arena *arena, const struct pg_arch *arch)
{
	return pg_type_pointer_to(arena, pg_type_builtin(arena, "void", arch), arch);
}

enum specifier {
	SIGNED,
	UNSIGNED,
	CHAR,
	SHORT,
	INT,
	LONG,
	SPECIFIER_COUNT
};

// Counts how often `name` has each of C's words for integer types. False if it has another word.
static bool count_specifiers(const char *name, unsigned counts[SPECIFIER_COUNT])
{
	static const char *const keywords[] = {"signed", "unsigned", "char",
					       "short",	 "int",	     "long"};

	for (const char *word = name; *word; word += strspn(word, " ")) {
		size_t length = strcspn(word, " ");
		enum specifier found = 0;

		while (strlen(keywords[found]) != length ||
		       memcmp(word, keywords[found], length) != 0) {
			if (++found == SPECIFIER_COUNT)
				return false;
		}
		counts[found]++;
		word += length;
	}
	return true;
}

static bool go_together(const unsigned counts[SPECIFIER_COUNT])
{
	return counts[SIGNED] + counts[UNSIGNED] <= 1 && counts[CHAR] + counts[INT] <= 1 &&
	       counts[CHAR] + counts[SHORT] + (counts[LONG] > 0) <= 1 && counts[LONG] <= 2;
}

const struct pg_type *pg_type_builtin(struct pg_arena *arena, const char *name,
				      const struct pg_arch *arch)
{
	struct pg_type type = {.kind = PG_TYPE_INTEGER, .name = name, .size = 4};
	unsigned counts[SPECIFIER_COUNT] = {0};

	if (pg_equal(name, "void"))
		return new_type(arena, (struct pg_type){.kind = PG_TYPE_VOID});
	if (!count_specifiers(name, counts) || !go_together(counts))
		return NULL;
	// Only the debug info can say that a plain char is signed.
	type.is_signed = counts[SIGNED] || !(counts[UNSIGNED] || counts[CHAR]);
	if (counts[CHAR] || counts[SHORT])
		type.size = counts[CHAR] ? 1 : 2;
	else if (counts[LONG])
		type.size = counts[LONG] == 2 ? 8 : arch->word_size;
	return new_type(arena, type);
}

struct member_search {
	struct pg_arena *arena;
	pg_members members;
	// These bound the work where damaged types contain each other.
	size_t visited, anonymous;
};

static bool exceeds(struct member_search *search, const struct pg_type *type, size_t count,
		    size_t limit, const char *what)
{
	if (count > limit)
		type->source->ops->note_limit(type->source,
					      pg_format(search->arena,
							"a type has more than the limit of %zu %s",
							limit, what));
	return count > limit;
}

// Returns false if it has run into a limit.
static bool add_members(struct member_search *search, const struct pg_type *type, uint64_t start)
{
	pg_members own = type->source->ops->own_members(search->arena, type);

	search->visited += own.count;
	if (exceeds(search, type, search->visited, PG_MAX_MEMBERS, "members"))
		return false;
	pg_for_each (member, &own) {
		member->bit_offset += start;
		if (member->name)
			pg_push(search->arena, &search->members, *member);
		else if (pg_type_has_members(member->type) &&
			 (exceeds(search, type, ++search->anonymous, PG_MAX_ANONYMOUS_MEMBERS,
				  "anonymous members") ||
			  !add_members(search, member->type, member->bit_offset)))
			return false;
	}
	return true;
}

pg_members pg_type_members(struct pg_arena *arena, const struct pg_type *type)
{
	struct member_search search = {.arena = arena};

	if (pg_type_has_members(type))
		add_members(&search, type, 0);
	return search.members;
}

pg_enumerators pg_type_enumerators(struct pg_arena *arena, const struct pg_type *type)
{
	return type->kind == PG_TYPE_ENUM && type->source
		       ? type->source->ops->enumerators(arena, type)
		       : (pg_enumerators){0};
}

bool pg_type_is_called(const struct pg_type *type, const char *alias)
{
	for (; type; type = type->aliased) {
		if (type->alias && pg_equal(type->alias, alias))
			return true;
	}
	return false;
}

const char *pg_type_spell(struct pg_arena *arena, const struct pg_type *type)
{
	const char *name = type->name ? type->name : "";

	if (type->alias)
		return type->alias;
	switch (type->kind) {
	case PG_TYPE_VOID:
		return "void";
	case PG_TYPE_FUNCTION:
		return "(function_type)";
	case PG_TYPE_POINTER:
	case PG_TYPE_ARRAY:
		return pg_format(arena, "%s*", pg_type_spell(arena, type->target));
	case PG_TYPE_ENUM:
		return pg_format(arena, "enum %s", name);
	case PG_TYPE_STRUCT:
		return pg_format(arena, "struct %s", name);
	case PG_TYPE_UNION:
		return pg_format(arena, "union %s", name);
	default:
		return name;
	}
}

bool pg_type_is_boolean(const struct pg_type *type)
{
	return type->kind == PG_TYPE_INTEGER && type->name &&
	       (pg_equal(type->name, "_Bool") || pg_equal(type->name, "bool"));
}

static bool are_spelled_alike(struct pg_arena *arena, const struct pg_type *a,
			      const struct pg_type *b)
{
	return a->size == b->size && pg_equal(pg_type_spell(arena, a), pg_type_spell(arena, b));
}

static bool have_same_enumerators(struct pg_arena *arena, const struct pg_type *a,
				  const struct pg_type *b)
{
	pg_enumerators left = pg_type_enumerators(arena, a), right = pg_type_enumerators(arena, b);

	for (size_t i = 0; i < PG_MIN(left.count, right.count); i++) {
		if (!pg_equal(left.items[i].name, right.items[i].name) ||
		    left.items[i].value != right.items[i].value)
			return false;
	}
	return left.count == right.count;
}

bool pg_types_look_alike(struct pg_arena *arena, const struct pg_type *a, const struct pg_type *b)
{
	// A typedef may stand for a struct that only some files define.
	if (a->is_declaration || b->is_declaration)
		return a->kind == b->kind && a->name && b->name && pg_equal(a->name, b->name);
	pg_members left = pg_type_members(arena, a), right = pg_type_members(arena, b);

	if (a->kind != b->kind || a->size != b->size || a->is_signed != b->is_signed ||
	    left.count != right.count || !have_same_enumerators(arena, a, b))
		return false;
	if (a->target &&
	    !pg_equal(pg_type_spell(arena, a->target), pg_type_spell(arena, b->target)))
		return false;
	for (size_t i = 0; i < left.count; i++) {
		const struct pg_member *own = &left.items[i], *other = &right.items[i];

		if (!pg_equal(own->name, other->name) || own->bit_offset != other->bit_offset ||
		    own->bit_width != other->bit_width ||
		    !are_spelled_alike(arena, own->type, other->type))
			return false;
	}
	return true;
}
