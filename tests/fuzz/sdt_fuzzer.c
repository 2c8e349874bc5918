// SDT notes, and the operands of each architecture.
#include <elf.h>
#include <stdlib.h>

#include "base/text.h"
#include "fuzz.h"
#include "image/symbol_list.h"
#include "program/operands.h"
#include "program/sdt.h"

enum {
	CODE_START = 0x1000,
	CODE_SIZE = 0x10000
};

static struct pg_symbol_source open_symbols(struct pg_image *image)
{
	static const struct pg_listed_symbol listed[] = {
		{1, "counter", sizeof("counter") - 1, 'D', false},
		{2, "twice", sizeof("twice") - 1, 'd', false},
		{3, "twice", sizeof("twice") - 1, 'd', false},
	};
	pg_symbol_list list = {0};

	for (size_t i = 0; i < ARRAY_SIZE(listed); i++)
		pg_push(image->arena, &list, listed[i]);
	return pg_symbol_list_open(image, &list);
}

static void try_operands(struct pg_image *image, const char *text)
{
	pg_sdt_operands operands = pg_read_sdt_operands(image, image->arena, text);

	pg_for_each (operand, &operands) {
		enum pg_reason reason;

		require(operand->type->size <= sizeof(uint64_t));
		require(pg_location_is_absent(operand->location, &reason) == !!operand->why_not);
	}
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	static const struct pg_machine machines[] = {
		{EM_X86_64, .word_size = 8},
		{EM_386, .word_size = 4},
		{EM_ARM, .word_size = 4},
		{EM_AARCH64, .word_size = 8},
		{EM_PPC64, .word_size = 8},
		{EM_S390, 8, .big_endian = true},
		{EM_RISCV, .word_size = 8},
		{EM_MIPS, .word_size = 8},
		{EM_SPARCV9, 8, .big_endian = true},
	};
	static const struct pg_image_loader loader = {.open_symbols = open_symbols};
	struct pg_bytes input = {data, size};
	struct pg_arena arena = {0};
	struct pg_machine machine = machines[choose(&input, ARRAY_SIZE(machines))];
	struct pg_image image = {
		.arena = &arena, .big_endian = machine.big_endian, .loader = &loader};

	require(!pg_arch_detect_for_program(&arena, machine, &image.arch));
	pg_push(&arena, &image.sections, {".text", CODE_START, CODE_SIZE, true});
	pg_push(&arena, &image.sections, {".stapsdt.base", CODE_START + CODE_SIZE, 1, false});

	pg_sdt_notes notes;

	pg_read_sdt_notes(&image, &arena, input, &notes);
	pg_for_each (note, &notes) {
		require(note->address - CODE_START < CODE_SIZE);
		require(pg_sdt_note_at(&notes, note->address));
		try_operands(&image, note->operands);
	}
	char *text = as_text(input);
	try_operands(&image, text);
	free(text);
	pg_arena_clear(&arena);
	return 0;
}
