// Evaluates a C term of a spec, such as file->f_inode->i_ino, to the object that it refers to.
#ifndef PG_VALUE_TERM_H
#define PG_VALUE_TERM_H

#include "value/scope.h"

// Fails for a wrong name or type. An object that exists but cannot be read here is no failure: it
// has an absent location.
struct pg_error *pg_term_object(struct pg_scope *scope, const struct pg_term *term,
				struct pg_object *ret);

// For `operand.NAME` or `operand->NAME`, finds the struct or union that holds the member, with its
// type completed.
struct pg_error *pg_term_holder(struct pg_scope *scope, const struct pg_term *term,
				struct pg_object *ret);
struct pg_object pg_object_member(struct pg_object holder, const struct pg_member *member);

// Returns what a pointer points to, or the first item of an array.
struct pg_object pg_object_pointee(const struct pg_context *context,
				   const struct pg_object *pointer);

// Returns the value of a scalar, or the address that an array stands for.
const struct pg_expr *pg_object_value(const struct pg_context *context,
				      const struct pg_object *object);

// Refuses a number that gcc's scalar_storage_order keeps in the other byte order.
struct pg_error *pg_check_byte_order(struct pg_arena *arena, const struct pg_object *object);

#endif
