// The parts of a line table that its header and its program share.
#ifndef PG_DWARF_LINE_PROGRAM_H
#define PG_DWARF_LINE_PROGRAM_H

#include "dwarf/line_table.h"

struct pg_line_program {
	struct pg_reader opcodes;
	struct pg_bytes operand_counts;
	uint8_t address_step, line_range, opcode_base;
	int8_t line_base;
	bool starts_as_statement;
};

pg_rows pg_line_program_run(struct pg_arena *arena, struct pg_line_program program);

#endif
