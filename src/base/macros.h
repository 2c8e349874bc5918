#ifndef PG_BASE_MACROS_H
#define PG_BASE_MACROS_H

#define ARRAY_SIZE(array) (sizeof(array) / sizeof((array)[0]))
#define PG_MIN(a, b) ((a) < (b) ? (a) : (b))
#define PG_MAX(a, b) ((a) > (b) ? (a) : (b))
// -1, 0 or 1, for qsort.
#define PG_COMPARE(a, b) (((a) > (b)) - ((a) < (b)))
#define PG_PRINTF(format_index, first_argument) \
	__attribute__((format(printf, format_index, first_argument)))

// Passes an error on to the caller.
#define PG_TRY(call)                                  \
	do {                                          \
		struct pg_error *try_error_ = (call); \
		if (try_error_)                       \
			return try_error_;            \
	} while (0)

#endif
