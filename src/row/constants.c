#include "row/constants.h"

#include "base/suggest.h"
#include "legend/flags.h"
#include "legend/macro_values.h"
#include "row/glob.h"
#include "value/names.h"

enum {
	// This is past the last error number that has a name on any architecture.
	ERROR_NUMBER_END = 1200
};

struct search {
	struct pg_suggestion suggestion;
	bool is_found;
	int64_t value;
};

// The first name that is offered wins.
static void offer(struct search *search, const char *name, int64_t value)
{
	if (!name || search->is_found)
		return;
	search->is_found = pg_equal(name, search->suggestion.typed);
	search->value = value;
	pg_suggestion_offer(&search->suggestion, name, strlen(name));
}

static void offer_macros(struct search *search, const struct pg_kernel_traits *kernel)
{
	offer(search, "NULL", 0);
	offer(search, "false", 0);
	offer(search, "true", 1);
	for (int64_t number = 1; number < ERROR_NUMBER_END; number++) {
		const char *name = pg_error_name(kernel->error_names, (uint64_t)number);

		offer(search, name, number);
		if (name && pg_equal(name, "EAGAIN"))
			offer(search, "EWOULDBLOCK", number);
	}
}

static void offer_flags(struct search *search, struct pg_vocabulary *vocabulary)
{
	for (enum pg_flag_set set = 0; set < PG_FLAG_SET_COUNT && !search->is_found; set++) {
		pg_flags flags = pg_flags_of(vocabulary, set);

		pg_for_each (flag, &flags)
			offer(search, flag->name, (int64_t)flag->bits);
	}
}

static struct pg_error *find_name(struct pg_scope *scope, const struct pg_type *type,
				  const char *name, int64_t *ret)
{
	struct pg_context *context = scope->context;
	pg_enumerators own = type ? pg_type_enumerators(context->arena, type) : (pg_enumerators){0};
	struct search search = {.suggestion.typed = name};
	struct pg_vocabulary vocabulary = {.context = context, .near = scope->candidate->outermost};
	uint64_t bits;

	// Another file may have a constant of that name, which is not what the source means here.
	if (pg_sees_variable(scope, name))
		return pg_error_note(pg_fail(context->arena, PG_WHY_NO_CONSTANT,
					     "'%s' is a variable, not a constant", name),
				     "the kernel's filters cannot compare two values");
	pg_for_each (enumerator, &own)
		offer(&search, enumerator->name, enumerator->value);
	offer_macros(&search, context->arch->kernel);
	offer_flags(&search, &vocabulary);
	*ret = search.value;
	if (search.is_found)
		return NULL;
	PG_TRY(pg_find_enumerator(scope, name, &search.is_found, ret));
	if (search.is_found)
		return NULL;
	if (pg_macro_value(&vocabulary, name, &bits) && bits <= INT64_MAX) {
		*ret = (int64_t)bits;
		return NULL;
	}

	struct pg_error *error =
		pg_fail(context->arena, PG_WHY_NO_CONSTANT, "no constant is called '%s'", name);
	if (pg_vocabulary_macro(&vocabulary, name))
		return pg_error_note(error,
				     "that macro is not plainly a number, so write its value");
	if (search.suggestion.best)
		return pg_error_suggest(error, &search.suggestion);
	if (type && type->target && type->target->size == 1)
		return pg_error_note(error, "a string is written in double quotes");
	return pg_error_note(error, "for a macro, which the debug info lacks, write its number");
}

struct pg_error *pg_constant_integer(struct pg_scope *scope, const struct pg_type *type,
				     const struct pg_constant *constant, struct pg_integer *ret)
{
	*ret = (struct pg_integer){0};
	for (; constant; constant = constant->next) {
		uint64_t bits = constant->magnitude;
		int64_t named = 0;

		if (constant->kind == PG_CONSTANT_NAME) {
			PG_TRY(pg_error_at(find_name(scope, type, constant->text, &named),
					   constant->span));
			bits = (uint64_t)named;
		} else if (constant->is_negative && bits > (uint64_t)INT64_MIN) {
			return pg_error_at(pg_fail(scope->context->arena, PG_WHY_LIMIT,
						   "the number does not fit in 64 bits"),
					   constant->span);
		}
		ret->bits |= constant->is_negative ? -bits : bits;
		ret->is_negative |= bits && constant->is_negative != (named < 0);
	}
	return NULL;
}

struct pg_error *pg_constant_text(struct pg_arena *arena, const struct pg_constant *constant,
				  bool is_glob, const char **ret)
{
	struct pg_text text = {.arena = arena};

	for (const char *c = constant->text; *c; c++) {
		bool is_escaped = *c == '\\';

		c += is_escaped;
		if (is_escaped && (*c == 'n' || *c == 't')) {
			pg_text_add(&text, *c == 'n' ? "\n" : "\t", 1);
		} else if (!is_escaped || *c == '"' || (*c == '\\' && !is_glob)) {
			pg_text_add(&text, c, 1);
		} else if (is_glob) {
			pg_text_add(&text, c - 1, 2);
		} else {
			return pg_error_note(
				pg_error_at(pg_fail(arena, PG_WHY_SYNTAX,
						    "a string has no such escape"),
					    (struct pg_span){constant->span.start +
								     (size_t)(c - constant->text),
							     2}),
				"the escapes are \\\", \\\\, \\n and \\t");
		}
	}
	*ret = pg_text_string(&text);
	if (!is_glob || pg_glob_is_valid(*ret))
		return NULL;
	return pg_error_note(
		pg_error_at(pg_fail(arena, PG_WHY_SYNTAX, "the glob has no closing ']'"),
			    constant->span),
		"write \\[ for the character itself");
}
