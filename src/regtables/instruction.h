// What probegen needs to know of one machine instruction.
#ifndef PG_REGTABLES_INSTRUCTION_H
#define PG_REGTABLES_INSTRUCTION_H

#include "base/bytes.h"

// Sets of registers: one, or all from `first` to `last`.
#define PG_REGISTER(number) (UINT64_C(1) << (number))
#define PG_REGISTERS(first, last) ((UINT64_C(2) << (last)) - PG_REGISTER(first))

enum pg_flow {
	PG_FLOW_NEXT,
	PG_FLOW_CALL,
	PG_FLOW_JUMP,
	PG_FLOW_RETURN,
	// Execution may not go on: a trap or an undefined instruction.
	PG_FLOW_TRAP,
};

struct pg_instruction {
	uint64_t address;
	// Of a direct call or jump.
	uint64_t target;
	// Bit N is DWARF register N. `may_write` errs towards more, `reads` towards fewer.
	uint64_t may_write, reads;
	// What the kernel objects to, as in "cannot single-step an exclusive load"; else NULL.
	const char *refused_as;
	enum pg_flow flow;
	uint8_t length;
	bool has_target;
	// The call, jump or return may also fall through.
	bool is_conditional;
	// The next instruction runs before the transfer.
	bool has_delay_slot;
	// Of the kind that stands at an entry before the function's own code, and changes neither
	// an argument nor the stack pointer: a nop, a landing pad, TOC set-up.
	bool is_entry_padding;
};

struct pg_instruction_set;

#endif
