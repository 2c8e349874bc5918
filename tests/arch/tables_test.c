// The machine detector, and every register name against the kernel's own.
#include <stdio.h>

#include "arch/images.h"

enum {
	LITTLE,
	BIG
};

// Machine numbers and flags are those of each architecture's ELF supplement.
static const struct {
	struct pg_machine machine;
	const char *name;
	// Its line in kernel-registers.txt, and what the ABI passes the first argument in.
	const char *kernel_table, *first_argument, *stack_pointer;
} supported[] = {
	{{62, 8, LITTLE, 0, 0}, "x86_64", "x86_64", "di", "sp"},
	{{3, 4, LITTLE, 0, 0}, "i386", "i386", "ax", "sp"},
	{{40, 4, LITTLE, 0x05000200, 0}, "arm", "arm", "r0", "sp"},
	{{40, 4, BIG, 0x05800200, 0}, "arm", "arm", "r0", "sp"},
	{{40, 4, LITTLE, 0x05000200, 1}, "arm-thumb2", "arm", "r0", "sp"},
	{{40, 4, LITTLE, 0x00000602, 0}, "arm-oabi", "arm", "r0", "sp"},
	{{183, 8, LITTLE, 0, 0}, "arm64", "arm64", "x0", "sp"},
	{{183, 8, BIG, 0, 0}, "arm64", "arm64", "x0", "sp"},
	{{20, 4, BIG, 0, 0}, "ppc32", "ppc32", "gpr3", "gpr1"},
	{{21, 8, BIG, 0, 0}, "ppc64-elfv1", "ppc64", "gpr3", "gpr1"},
	{{21, 8, BIG, 1, 0}, "ppc64-elfv1", "ppc64", "gpr3", "gpr1"},
	{{21, 8, BIG, 2, 0}, "ppc64", "ppc64", "gpr3", "gpr1"},
	{{21, 8, LITTLE, 2, 0}, "ppc64", "ppc64", "gpr3", "gpr1"},
	{{22, 8, BIG, 0, 0}, "s390x", "s390", "r2", "r15"},
	{{8, 4, LITTLE, 0x70001001, 0}, "mips", "mips", "r4", "r29"},
	{{8, 4, BIG, 0x90001401, 0}, "mips", "mips", "r4", "r29"},
	{{8, 8, LITTLE, 0x80000001, 0}, "mips64", "mips", "r4", "r29"},
	{{8, 8, BIG, 0x808b0001, 0}, "mips64", "mips", "r4", "r29"},
	{{243, 4, LITTLE, 1, 0}, "riscv32", "riscv", "a0", "sp"},
	{{243, 8, LITTLE, 1, 0}, "riscv64", "riscv", "a0", "sp"},
	{{258, 8, LITTLE, 0x41, 0}, "loongarch64", "loongarch", "r4", "r3"},
	{{42, 4, LITTLE, 9, 0}, "sh", "sh", "r4", "r15"},
	{{42, 4, BIG, 9, 0}, "sh", "sh", "r4", "r15"},
	{{43, 8, BIG, 0, 0}, "sparc64", "sparc64", "i0", "i6"},
	{{15, 4, BIG, 0x210, 0}, "parisc", "parisc", "gr26", "gr30"},
	{{15, 8, BIG, 0x90214, 0}, "parisc64", "parisc", "gr26", "gr30"},
	{{93, 4, BIG, 0, 0}, "arcompact", "arcompact", "r0", "sp"},
	{{195, 4, LITTLE, 0x406, 0}, "arcv2", "arcv2", "r0", "sp"},
	{{252, 4, LITTLE, 0x21000008, 0}, "csky", "csky", "a0", "usp"},
};

static const struct pg_arch *detect(const struct pg_machine *machine)
{
	const struct pg_arch *arch = NULL;
	struct pg_arena arena = {0};

	assert_null(pg_arch_detect(&arena, machine, &arch));
	return arch;
}

static void machines_are_detected(void **state)
{
	(void)state;
	for (size_t i = 0; i < ARRAY_SIZE(supported); i++) {
		const struct pg_arch *arch = detect(&supported[i].machine);

		assert_string_equal(arch->name, supported[i].name);
		assert_int_equal(arch->word_size, supported[i].machine.word_size);
		assert_string_equal(pg_register_name(arch, arch->convention->arguments[0]),
				    supported[i].first_argument);
		assert_string_equal(pg_register_name(arch, arch->stack_pointer),
				    supported[i].stack_pointer);
		assert_null(pg_register_name(arch, UINT64_MAX));
	}
}

static void machines_without_events_are_refused_by_name(void **state)
{
	static const struct {
		struct pg_machine machine;
		const char *name;
	} refused[] = {
		{{94, 4, LITTLE, 0, 0}, "Xtensa"},
		{{2, 4, BIG, 0, 0}, "32-bit SPARC"},
		{{50, 8, LITTLE, 0, 0}, "IA-64"},
		{{0x9026, 8, LITTLE, 0, 0}, "Alpha"},
		{{4, 4, BIG, 0, 0}, "m68k"},
		{{22, 4, BIG, 0, 0}, "31-bit s390"},
		{{62, 4, LITTLE, 0, 0}, "x32"},
		{{40, 4, BIG, 0x05000200, 0}, "BE32"},
		{{8, 4, BIG, 0x80000021, 0}, "n32"},
		{{252, 4, LITTLE, 0x10000002, 0}, "CK610"},
		{{9999, 8, BIG, 0, 0}, "ELF machine 9999 (64-bit, big-endian)"},
	};
	struct pg_arena arena = {0};

	(void)state;
	for (size_t i = 0; i < ARRAY_SIZE(refused); i++) {
		const struct pg_arch *arch;
		struct pg_error *error = pg_arch_detect(&arena, &refused[i].machine, &arch);

		assert_non_null(error);
		assert_int_equal(error->reason, PG_WHY_UNSUPPORTED_MACHINE);
		assert_non_null(strstr(error->message, refused[i].name));
	}
	pg_arena_clear(&arena);
}

static pg_strings kernel_names(struct pg_arena *arena, const char *table)
{
	FILE *file = fopen("tests/arch/kernel-registers.txt", "r");
	pg_strings names = {0};
	char line[1024], *rest;

	assert_non_null(file);
	while (fgets(line, sizeof(line), file))
		if (pg_equal(strtok_r(line, " ", &rest), table))
			for (const char *name; (name = strtok_r(NULL, " \n", &rest));)
				pg_push(arena, &names, pg_strdup(arena, name));
	assert_int_equal(fclose(file), 0);
	return names;
}

static void assert_listed(const pg_strings *names, const char *name)
{
	pg_for_each (listed, names)
		if (pg_equal(*listed, name))
			return;
	fail_msg("the kernel has no register %s", name);
}

static void register_names_are_exactly_those_of_the_kernel(void **state)
{
	struct pg_arena arena = {0};

	(void)state;
	for (size_t i = 0; i < ARRAY_SIZE(supported); i++) {
		const struct pg_arch *arch = detect(&supported[i].machine);
		pg_strings names = kernel_names(&arena, supported[i].kernel_table);

		for (size_t number = 0; number < arch->register_count; number++)
			if (pg_register_name(arch, number))
				assert_listed(&names, pg_register_name(arch, number));
		for (const char *const *other = arch->other_registers; *other; other++)
			assert_listed(&names, *other);
		if (arch->program_counter)
			assert_listed(&names, arch->program_counter);
		pg_for_each (name, &names)
			if (!pg_register_is_accepted(arch, *name))
				fail_msg("%s lacks %s", arch->name, *name);
		assert_false(pg_register_is_accepted(arch, "rdi"));
	}
	pg_arena_clear(&arena);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(machines_are_detected),
		cmocka_unit_test(machines_without_events_are_refused_by_name),
		cmocka_unit_test(register_names_are_exactly_those_of_the_kernel),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
