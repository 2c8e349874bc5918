// Looks up the names in a term: variables, types and members.
#ifndef PG_VALUE_NAMES_H
#define PG_VALUE_NAMES_H

#include "value/scope.h"

// Looks for a local or parameter, then `current`, then a global of the image, and for a module then
// a global of the kernel.
struct pg_error *pg_find_variable(struct pg_scope *scope, const char *name, struct pg_object *ret);
// Adds what may have been meant to the error for a variable that was not found.
void pg_suggest_variable(struct pg_scope *scope, const char *name, struct pg_error *error);

// Finds the type that a cast or container_of() names. The probed function's own unit is searched
// first.
struct pg_error *pg_find_named_type(struct pg_scope *scope, const struct pg_type_name *name,
				    const struct pg_type **ret);
// Replaces a struct or union that is only declared by its definition. Other types stay as they are.
struct pg_error *pg_complete_type(struct pg_scope *scope, const struct pg_type **type);

// Fails, with a suggestion if there is one, if `type` has no such member.
struct pg_error *pg_find_member(struct pg_context *context, const struct pg_type *type,
				const char *name, struct pg_member *ret);

// Whether the name means a variable in the source at the place, as a local or one of its file.
bool pg_sees_variable(struct pg_scope *scope, const char *name);

// Finds the value of an enumerator. That there is none of that name is no failure.
struct pg_error *pg_find_enumerator(struct pg_scope *scope, const char *name, bool *ret_is_found,
				    int64_t *ret);

#endif
