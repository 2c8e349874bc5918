// How the kernel's C functions take arguments and give results.
#ifndef PG_REGTABLES_CONVENTION_H
#define PG_REGTABLES_CONVENTION_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// Where a value of two words goes.
enum pg_pair_rule {
	// Not described: nothing is placed from there on.
	PG_PAIR_UNKNOWN,
	// The next two registers; if only one is left, the stack, and no register is used after it.
	PG_PAIR_NEXT_TWO,
	// As above, but from an even position among the registers, and aligned on the stack.
	PG_PAIR_ALIGNED,
	// The next two words, even if one is the last register and the other on the stack.
	PG_PAIR_STRADDLES,
};

// Where a struct goes that is larger than `largest_struct_argument`.
enum pg_large_struct_rule {
	// Not described: nothing is placed from there on.
	PG_LARGE_UNKNOWN,
	// Word by word, into the registers that are left and then onto the stack.
	PG_LARGE_SPLIT,
	// Into registers if enough are left; else onto the stack, and no register is used after it.
	PG_LARGE_WHOLE,
	// Onto the stack. Here and for a smaller one that does not fit, the registers stay free.
	PG_LARGE_ON_STACK,
	// A pointer to a copy takes its place.
	PG_LARGE_BY_REFERENCE,
};

struct pg_convention {
	uint16_t arguments[8];
	size_t argument_count;
	// From the stack pointer at entry to the first word that does not fit the registers; each
	// such argument takes a whole word. Unused unless `has_stack_arguments`.
	int32_t first_stack_argument;
	bool has_stack_arguments;
	// A variadic function takes even its named arguments on the stack.
	bool variadics_use_stack;
	// Where clang sees every call of a function, it passes the arguments in other registers.
	bool local_calls_differ;
	enum pg_pair_rule pairs;
	// A struct up to this size is passed like an integer of one or two words.
	uint8_t largest_struct_argument;
	enum pg_large_struct_rule large_structs;
	// A struct whose size is no power of two counts as large, however small it is.
	bool odd_structs_are_large;
	// On a big-endian kernel, a struct smaller than a word is at its most significant end.
	bool structs_are_left_justified;

	// For a result of two words, the first holds the word at the lower address.
	uint16_t results[2];
	// A struct up to this size is returned like an integer; larger ones through a hidden
	// pointer.
	uint8_t largest_struct_result;
	// That pointer has a register of its own, and does not shift the arguments.
	bool result_pointer_is_separate;
	// $retval does not always give results[0], so the register is fetched instead.
	bool retval_is_unreliable;

	// Bit N: a call preserves register N.
	uint64_t preserved;
	// The canonical frame address is the stack pointer at entry plus this.
	int32_t entry_frame_offset;
	// Bytes below the stack pointer that a function may use.
	uint16_t red_zone;
	bool stack_grows_up;
	// A callee sees the registers under other numbers once it has opened its window.
	bool has_register_windows;
};

// Bit N: register N carries arguments.
static inline uint64_t pg_argument_registers(const struct pg_convention *convention)
{
	uint64_t registers = 0;

	for (size_t i = 0; i < convention->argument_count; i++)
		registers |= UINT64_C(1) << convention->arguments[i];
	return registers;
}

// Whether a set of registers, in which bit N stands for register N, has that one.
static inline bool pg_registers_hold(uint64_t registers, uint64_t number)
{
	return number < 64 && (registers >> number & 1);
}

// A member of a kernel struct, such as gprs[3] of pt_regs. `index` is 0 for a plain member.
struct pg_member_path {
	const char *member;
	uint8_t index;
};

// A system call entered as PREFIX + "sys_NAME"(struct pt_regs *).
struct pg_syscall_wrapper {
	const char *prefix;
	struct pg_member_path arguments[6];
	// The wrapper keeps only the low 32 bits of each.
	bool truncates;
};

// How a fetch reaches `current`.
struct pg_current_task {
	enum {
		PG_CURRENT_UNREACHABLE,
		// `base_register` holds it.
		PG_CURRENT_IN_REGISTER,
		// It is `member` of the struct `holder`, which `base_register` points to.
		PG_CURRENT_BEHIND_REGISTER,
		// It is `member` of the struct `holder`, which lies at address 0.
		PG_CURRENT_IN_LOW_MEMORY,
	} kind;
	uint16_t base_register;
	const char *holder, *member;
};

static inline bool pg_struct_is_large(const struct pg_convention *convention, uint64_t size)
{
	return size > convention->largest_struct_argument ||
	       (convention->odd_structs_are_large && (size & (size - 1)));
}

#endif
