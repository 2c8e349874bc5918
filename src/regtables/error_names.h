// The names of the kernel's error numbers. Some ports took their numbers from an older Unix.
#ifndef PG_REGTABLES_ERROR_NAMES_H
#define PG_REGTABLES_ERROR_NAMES_H

#include <stddef.h>
#include <stdint.h>

struct pg_error_names {
	const char *const *by_number;
	size_t count;
	// For the gaps; may be NULL.
	const struct pg_error_names *others;
};

// Those that every architecture has, and with them those that most have.
extern const struct pg_error_names pg_common_errors, pg_usual_errors;

// Such as "ENOENT" for 2, or NULL. NULL `names` stands for the usual ones.
const char *pg_error_name(const struct pg_error_names *names, uint64_t number);

#endif
