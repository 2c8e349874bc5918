// Failures and warnings. They live in an arena, so dropping one costs nothing. NULL is success.
#ifndef PG_BASE_ERROR_H
#define PG_BASE_ERROR_H

#include "base/macros.h"
#include "base/reason.h"
#include "base/vec.h"

// A part of the text that the user gave. Length 0 points nowhere.
struct pg_span {
	size_t start, length;
};

struct pg_error {
	enum pg_reason reason;
	const char *message;
	struct pg_span span;
	// What to try, a sentence each.
	pg_strings notes;
	// The single cases that a summed-up message stands for.
	pg_strings details;
	struct pg_arena *arena;
};

typedef PG_VEC(struct pg_error *) pg_errors;

__attribute__((returns_nonnull))
PG_PRINTF(3, 4) struct pg_error *pg_fail(struct pg_arena *arena, enum pg_reason reason,
					 const char *format, ...);

// Returns `error`.
__attribute__((nonnull(1), returns_nonnull))
PG_PRINTF(2, 3) struct pg_error *pg_error_note(struct pg_error *error, const char *format, ...);

// These two return `error`, and pass NULL through.

// Puts "CONTEXT: " before the message.
PG_PRINTF(2, 3) struct pg_error *pg_error_context(struct pg_error *error, const char *format, ...);

// Points at `span`, unless the error already points somewhere.
static inline struct pg_error *pg_error_at(struct pg_error *error, struct pg_span span)
{
	if (error && error->span.length == 0)
		error->span = span;
	return error;
}

// clang-tidy 14 ignores returns_nonnull, so it would follow each failure as if it were a success.
static inline struct pg_error *pg_never_null(struct pg_error *error)
{
	if (!error)
		__builtin_unreachable();
	return error;
}

#define pg_fail(...) pg_never_null(pg_fail(__VA_ARGS__))
#define pg_error_note(...) pg_never_null(pg_error_note(__VA_ARGS__))

#endif
