// probegen's own bounds on input. The kernel's are in kprobe/.
#ifndef PG_BASE_LIMITS_H
#define PG_BASE_LIMITS_H

enum {
	PG_MAX_SPEC_LENGTH = 16384,
	// Brackets, casts, members and indexes in one argument or filter.
	PG_MAX_NESTING = 64,
	// Operations run, and values on the stack, for one DWARF expression.
	PG_MAX_EXPRESSION_STEPS = 1024,
	PG_MAX_EXPRESSION_STACK = 64,
	PG_MAX_TYPE_DEPTH = 64,
	PG_MAX_SOURCE_MIB = 64,
	PG_MAX_ANONYMOUS_MEMBERS = 1024,
	PG_MAX_SCOPE_DEPTH = 256,
	// Of one compressed file or section.
	PG_MAX_DECOMPRESSED_MIB = 2048,
	// Bytes of code after one symbol, and of one jump table among it.
	PG_MAX_FUNCTION_SIZE = 1 << 20,
	PG_MAX_INLINE_DATA = 1 << 14,
	PG_DEFAULT_MAX_PROBES = 4096,
	PG_MAX_CONFIG_MIB = 4,
};

#endif
