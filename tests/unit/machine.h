// A machine in a random state, with one interpreter of DWARF locations and one of fetch arguments.
// Neither uses any of probegen's code.
#ifndef TESTS_UNIT_MACHINE_H
#define TESTS_UNIT_MACHINE_H

#include <assert.h>
#include <dwarf.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

enum {
	REGISTER_COUNT = 3,
	OBJECT_SIZE = 32
};

struct machine {
	uint64_t seed;
	unsigned word_size;
	bool big_endian;
	// Of DWARF's registers from 0 on.
	const char *names[REGISTER_COUNT];
};

static inline uint64_t scramble(uint64_t number)
{
	number = (number ^ number >> 31) * 0x9e3779b97f4a7c15 + 1;
	number = (number ^ number >> 29) * 0xbf58476d1ce4e5b9;
	return number ^ number >> 32;
}

static inline uint64_t cut(uint64_t value, unsigned bits, bool is_signed)
{
	assert(bits >= 1 && bits <= 64);
	value <<= 64 - bits;
	return is_signed ? (uint64_t)((int64_t)value >> (64 - bits)) : value >> (64 - bits);
}

static inline uint64_t register_value(const struct machine *machine, unsigned number)
{
	return cut(scramble(~machine->seed + number), machine->word_size * 8, false);
}

static inline uint64_t load(const struct machine *machine, uint64_t address, unsigned size)
{
	uint64_t value = 0;

	for (unsigned i = 0; i < size; i++) {
		uint64_t at = address + (machine->big_endian ? i : size - 1 - i);
		value = value << 8 |
			(uint8_t)scramble(machine->seed ^ cut(at, machine->word_size * 8, false));
	}
	return value;
}

// A base type's offset is twice its size, plus 1 if it is signed. 0 is the generic type.
struct typed {
	uint64_t value;
	unsigned type;
};

static inline unsigned bits_of(const struct machine *machine, unsigned type)
{
	return (type ? type / 2 : machine->word_size) * 8;
}

static inline uint64_t compute(uint8_t opcode, uint64_t left, uint64_t right, unsigned bits)
{
	right = cut(right, bits, false);
	switch (opcode) {
	case DW_OP_plus:
		return left + right;
	case DW_OP_minus:
		return left - right;
	case DW_OP_mul:
		return left * right;
	case DW_OP_and:
		return left & right;
	case DW_OP_or:
		return left | right;
	case DW_OP_xor:
		return left ^ right;
	case DW_OP_shl:
		return right < bits ? left << right : 0;
	case DW_OP_shr:
		return right < bits ? cut(left, bits, false) >> right : 0;
	case DW_OP_shra:
		return (uint64_t)((int64_t)cut(left, bits, true) >> (right < bits ? right : 63));
	case DW_OP_lt:
		return (int64_t)cut(left, bits, true) < (int64_t)cut(right, bits, true);
	default:
		abort();
	}
}

// Copies out an object that is described in pieces. Every LEB128 number must have one byte.
static inline void run_location(const struct machine *machine, const uint8_t *code,
				const uint8_t *end, uint8_t object[OBJECT_SIZE])
{
	struct typed stack[32] = {0};
	struct typed *top = stack;
	bool is_value = false;

	while (code < end) {
		uint8_t opcode = *code++;

		if (opcode >= DW_OP_reg0 && opcode <= DW_OP_reg31) {
			*++top = (struct typed){register_value(machine, opcode - DW_OP_reg0), 0};
			is_value = true;
		} else if (opcode >= DW_OP_breg0 && opcode <= DW_OP_breg31) {
			*++top = (struct typed){register_value(machine, opcode - DW_OP_breg0), 0};
			top->value += cut(*code++, 7, true);
		} else if (opcode == DW_OP_const8u) {
			*++top = (struct typed){0};
			for (unsigned i = 0; i < 8; i++)
				top->value |= (uint64_t)*code++
					      << 8 * (machine->big_endian ? 7 - i : i);
		} else if (opcode == DW_OP_deref || opcode == DW_OP_deref_size) {
			top->value = load(machine, top->value,
					  opcode == DW_OP_deref ? machine->word_size : *code++);
		} else if (opcode == DW_OP_convert) {
			top->type = *code++;
		} else if (opcode == DW_OP_neg || opcode == DW_OP_not) {
			top->value = ~top->value + (opcode == DW_OP_neg);
		} else if (opcode == DW_OP_stack_value) {
			is_value = true;
		} else if (opcode == DW_OP_piece) {
			for (unsigned size = *code++, i = 0; i < size; i++)
				*object++ = is_value ? top->value >> 8 * (machine->big_endian
										  ? size - 1 - i
										  : i)
						     : load(machine, top->value + i, 1);
			top = stack;
			is_value = false;
		} else {
			top--;
			top->value = compute(opcode, top->value, top[1].value,
					     bits_of(machine, top->type));
		}
		top->value = cut(top->value, bits_of(machine, top->type), top->type % 2);
	}
}

// Only the outermost load has the size of the type.
static inline uint64_t run_source(const struct machine *machine, const char *text, unsigned size)
{
	char *rest;

	for (unsigned number = 0; *text == '%' && number < REGISTER_COUNT; number++) {
		size_t length = strcspn(text + 1, "):");

		if (strlen(machine->names[number]) == length &&
		    !memcmp(text + 1, machine->names[number], length))
			return register_value(machine, number);
	}
	if (*text == '\\')
		return cut(strtoull(text + 1, NULL, 0), machine->word_size * 8, false);
	if (*text == '@')
		return load(machine, strtoull(text + 1, NULL, 0), size);
	uint64_t offset = strtoull(text, &rest, 0);
	if (*rest != '(')
		abort();
	return load(machine, run_source(machine, rest + 1, machine->word_size) + offset, size);
}

// The number that a trace shows for FETCH:TYPE.
static inline uint64_t run_fetch(const struct machine *machine, const char *text)
{
	const char *type = strchr(text, ':') + 1;
	char *rest;
	unsigned width = (unsigned)strtoul(type + 1, &rest, 10);
	unsigned shift = *type == 'b' ? (unsigned)strtoul(rest + 1, &rest, 10) : 0;
	unsigned container = *type == 'b' ? (unsigned)strtoul(rest + 1, NULL, 10) : width;
	uint64_t unit = cut(run_source(machine, text, container / 8), container, false);

	return cut(unit >> shift, width, *type == 's');
}

#endif
