// A term is the C expression in an argument of a spec, such as file->f_path.dentry.
#ifndef PG_SPEC_TERM_H
#define PG_SPEC_TERM_H

#include "base/error.h"

struct pg_cursor;

// A type in a cast or container_of.
struct pg_type_name {
	enum {
		PG_TAG_NONE,
		PG_TAG_STRUCT,
		PG_TAG_UNION,
		PG_TAG_ENUM
	} tag;
	// The name has no tag or qualifiers, and one blank between its words: "file", "u32",
	// "unsigned long".
	const char *name;
	unsigned pointer_depth;
	struct pg_span span;
	// The name is that of a forward declaration, which no function's own type can complete.
	bool is_at_file_scope;
};

enum pg_term_kind {
	// name
	PG_TERM_VARIABLE,
	// $retval
	PG_TERM_RETVAL,
	// name, which is a register such as "%di", or a word such as "$arg1"
	PG_TERM_RAW,
	// operand.name
	PG_TERM_DOT,
	// operand->name
	PG_TERM_ARROW,
	// operand[index]
	PG_TERM_INDEX,
	// *operand
	PG_TERM_DEREFERENCE,
	// &operand
	PG_TERM_ADDRESS,
	// (type)operand
	PG_TERM_CAST,
	// container_of(operand, type, name), where name may be a path such as "a.b"
	PG_TERM_CONTAINER,
};

struct pg_term {
	enum pg_term_kind kind;
	const struct pg_term *operand;
	const char *name;
	int64_t index;
	struct pg_type_name type;
	// `span` covers the whole term, and `name_span` only its name, index, type or operator.
	struct pg_span span, name_span;
};

// Parses the term at the cursor, and leaves the cursor after it.
struct pg_error *pg_parse_term(struct pg_cursor *cursor, const struct pg_term **ret);

// Returns the innermost term, such as the variable that a path starts from. NULL gives NULL.
const struct pg_term *pg_term_root(const struct pg_term *term);

// Whether the term ends in `->*` or `.*`. Only the outermost term can, and its `name` is NULL.
bool pg_term_is_all_members(const struct pg_term *term);

#endif
