// Expected values come from the samples' source and from libelf's own reading of them.
#include <fcntl.h>
#include <gelf.h>
#include <glob.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdio.h>
#include <unistd.h>

#include <cmocka.h>

#include "base/text.h"
#include "elf/debug_sections.h"
#include "elf/load.h"
#include "image/image.h"
#include "image/symbol_names.h"
#include "image/symbols.h"
#include "regtables/list.h"

#define SAMPLES "testdata/vmlinux-samples/"

enum {
	// This many symbols spread over many buckets of the symbol index.
	CROWD = 5000,
	CROWD_BASE = 0x100000,
	MUTATIONS = 400,
	SHA1_DIGITS = 40,
};

static struct pg_arena arena;
static char scratch[] = "/tmp/probegen-image-XXXXXX";

static struct pg_image *opened(const char *path, enum pg_image_kind kind)
{
	struct pg_image *image = NULL;
	const struct pg_error *error = pg_image_open(&arena, path, kind, NULL, &image);

	if (error)
		fail_msg("%s", error->message);
	return image;
}

static const struct pg_symbol *named(struct pg_image *image, const char *name)
{
	const struct pg_symbol *symbol = pg_symbol_named(image, name);

	if (!symbol)
		fail_msg("%s has no %s", image->path, name);
	return symbol;
}

static pg_strings matching(const char *pattern)
{
	pg_strings paths = {0};
	glob_t found;

	assert_int_equal(glob(pattern, 0, NULL, &found), 0);
	for (size_t i = 0; i < found.gl_pathc; i++)
		pg_push(&arena, &paths, pg_strdup(&arena, found.gl_pathv[i]));
	globfree(&found);
	return paths;
}

static void every_sample_has_its_identity_and_symbols(void **state)
{
	pg_strings paths = matching(SAMPLES "vmlinux-*");

	(void)state;
	pg_for_each (path, &paths) {
		struct pg_image *image = opened(*path, PG_IMAGE_VMLINUX);
		const struct pg_symbol *function = named(image, "vfs_read");
		uint64_t value = 0;

		assert_string_equal(image->release, "6.1.0-sample");
		assert_int_equal(strlen(image->build_id), SHA1_DIGITS);
		assert_true(image->has_code && function->is_function && function->is_global);
		assert_int_equal(function->is_compact, strstr(*path, "thumb2") != NULL);
		assert_int_equal(function->address % image->arch->instruction_alignment, 0);
		assert_string_equal(pg_image_section_at(image, function->address)->name, ".text");
		assert_ptr_equal(pg_symbols_covering(image, function->address + 8).items, function);
		assert_int_equal(pg_symbol_count_named(image, "vfs_read"), 1);
		assert_int_equal(pg_symbol_count_named(image, "check_access"), 2);
		assert_int_equal(pg_symbols_with_stem(image, &arena, "alloc_fd").count, 1);
		assert_int_equal(pg_symbols_with_stem(image, &arena, "alloc").count, 0);
		assert_true(named(image, "_stext")->address < named(image, "_etext")->address);
		assert_true(pg_image_read(image, named(image, "nr_open")->address, 4, &value));
		assert_int_equal(value, 1024);
		assert_false(pg_image_read(image, named(image, "jiffies")->address, 4, &value));
	}
}

static void mapping_symbols_are_left_out(void **state)
{
	(void)state;
	assert_null(pg_symbol_named(opened(SAMPLES "vmlinux-arm", PG_IMAGE_VMLINUX), "$a"));
	assert_null(pg_symbol_named(opened(SAMPLES "vmlinux-arm64", PG_IMAGE_VMLINUX), "$x"));
}

static void every_foreign_prefix_marks_a_name_as_noise(void **state)
{
#define VARIANTS_OF(name) pg_##name##_variants,
	static const struct pg_variant *const lists[] = {PG_ARCHITECTURES(VARIANTS_OF)};
	size_t count = 0;

	(void)state;
	for (size_t i = 0; i < ARRAY_SIZE(lists); i++) {
		for (const struct pg_variant *each = lists[i]; each->elf_machine; each++) {
			const char *const *prefix =
				each->arch ? each->arch->foreign_prefixes : NULL;

			for (; prefix && *prefix; prefix++, count++)
				assert_true(pg_is_noise_name(
					each->arch, pg_format(&arena, "%smain", *prefix), true));
		}
	}
	assert_true(count > 0);
}

static void a_local_entry_follows_the_toc_set_up(void **state)
{
	(void)state;
	assert_int_equal(
		named(opened(SAMPLES "vmlinux-ppc64le", PG_IMAGE_VMLINUX), "vfs_read")->local_entry,
		8);
}

static bool holds_address(const struct pg_image *image, struct pg_bytes bytes, uint64_t address)
{
	uint8_t word[sizeof(address)];

	pg_store(word, image->arch->word_size, image->big_endian, address);
	return memmem(bytes.data, bytes.size, word, image->arch->word_size);
}

static bool refers_to(struct pg_image *image, const struct pg_symbol *function, const char *wanted)
{
	for (uint64_t offset = 0; offset < function->size; offset++) {
		const char *name;
		uint64_t target;

		if (pg_image_relocation_at(image, function->address + offset, &name, &target) &&
		    pg_equal(name, wanted))
			return target == 0;
	}
	return false;
}

static void modules_are_laid_out_and_relocated(void **state)
{
	pg_strings paths = matching(SAMPLES "module-*.ko");

	(void)state;
	pg_for_each (path, &paths) {
		struct pg_image *image = opened(*path, PG_IMAGE_MODULE);
		const struct pg_symbol *init = named(image, "init_module");
		uint64_t end = 0;
		Elf *elf;

		assert_string_equal(image->module_name, "sample_fs");
		assert_string_equal(image->release, "6.1.0-sample");
		pg_for_each (section, &image->sections) {
			assert_true(section->address > end);
			end = section->address + section->size;
		}
		assert_string_equal(pg_image_section_at(image, init->address)->name, ".init.text");
		assert_true(refers_to(image, init, "printk"));
		assert_null(pg_symbol_named(image, "printk"));

		assert_null(pg_image_debug_elf(image, &elf));
		struct pg_bytes units = pg_elf_section_bytes(elf, ".debug_info");
		assert_true(holds_address(image, units, init->address));
		assert_true(holds_address(image, units, named(image, "sample_opens")->address));
	}
}

struct made_section {
	const char *name;
	GElf_Shdr header;
	const void *data;
	Elf_Type data_type;
};

// Writes and opens a little-endian arm64 kernel that has these sections, from index 1.
static struct pg_image *made_kernel(const struct made_section *sections, size_t count)
{
	struct pg_text names = {.arena = &arena};
	int descriptor = open(scratch, O_WRONLY | O_TRUNC);

	elf_version(EV_CURRENT);
	Elf *elf = elf_begin(descriptor, ELF_C_WRITE, NULL);
	Elf64_Ehdr *header = elf64_newehdr(elf);
	header->e_ident[EI_DATA] = ELFDATA2LSB;
	header->e_type = ET_DYN;
	header->e_machine = EM_AARCH64;
	header->e_entry = CROWD_BASE;
	header->e_shstrndx = (Elf64_Half)(count + 1);

	pg_text_add(&names, "", 1);
	for (size_t i = 0; i <= count; i++) {
		struct made_section made = {.name = ".shstrtab", .header.sh_type = SHT_STRTAB};
		Elf_Scn *section = elf_newscn(elf);

		if (i < count)
			made = sections[i];
		made.header.sh_name = (GElf_Word)names.length;
		pg_text_add(&names, made.name, strlen(made.name) + 1);
		*elf_newdata(section) =
			(Elf_Data){.d_buf = i < count ? (void *)made.data : names.bytes,
				   .d_size = i < count ? made.header.sh_size : names.length,
				   .d_type = made.data_type,
				   .d_version = EV_CURRENT,
				   .d_align = sizeof(uint64_t)};
		assert_true(gelf_update_shdr(section, &made.header));
	}
	assert_true(elf_update(elf, ELF_C_WRITE) > 0);
	elf_end(elf);
	close(descriptor);
	return opened(scratch, PG_IMAGE_VMLINUX);
}

// Functions 2N and 2N+1 are aliases, and the file lists the pairs out of order.
static uint64_t crowd_address(size_t number)
{
	return CROWD_BASE + number / 2 * 7919 % (CROWD / 2) * 16;
}

static struct pg_image *crowded_kernel(const struct made_section *extra)
{
	static const uint8_t zeros[CROWD * 8];
	Elf64_Sym *symbols = pg_new_array(&arena, Elf64_Sym, CROWD + 1);
	struct pg_text names = {.arena = &arena};

	pg_text_add(&names, "", 1);
	for (size_t i = 0; i < CROWD; i++) {
		const char *name = pg_format(&arena, "function_%zu.part.%zu", i / 4, i % 4);

		symbols[i + 1] = (Elf64_Sym){.st_name = (Elf64_Word)names.length,
					     .st_info = ELF64_ST_INFO(STB_GLOBAL, STT_FUNC),
					     .st_shndx = 1,
					     .st_value = crowd_address(i)};
		pg_text_add(&names, name, strlen(name) + 1);
	}
	const struct made_section sections[] = {
		{".text",
		 {.sh_type = SHT_PROGBITS,
		  .sh_flags = SHF_ALLOC | SHF_EXECINSTR,
		  .sh_addr = CROWD_BASE,
		  .sh_size = sizeof(zeros)},
		 zeros,
		 ELF_T_BYTE},
		{".symtab",
		 {.sh_type = SHT_SYMTAB, .sh_link = 3, .sh_size = (CROWD + 1) * sizeof(*symbols)},
		 symbols,
		 ELF_T_SYM},
		{".strtab",
		 {.sh_type = SHT_STRTAB, .sh_size = names.length},
		 names.bytes,
		 ELF_T_BYTE},
		extra ? *extra : (struct made_section){0},
	};
	return made_kernel(sections, ARRAY_SIZE(sections) - !extra);
}

static void lookups_agree_with_the_whole_table(void **state)
{
	struct pg_image *image = crowded_kernel(NULL);
	const struct pg_symbol *early = named(image, "function_1000.part.1");

	(void)state;
	for (size_t i = 0; i < CROWD; i++) {
		const char *stem = pg_format(&arena, "function_%zu", i / 4);
		const struct pg_symbol *symbol =
			named(image, pg_format(&arena, "%s.part.%zu", stem, i % 4));
		struct pg_symbol_run aliases =
			pg_symbols_covering(image, crowd_address(i) + i % 16);

		assert_int_equal(symbol->address, crowd_address(i));
		assert_int_equal(aliases.count, 2);
		assert_ptr_equal(&aliases.items[i % 2], symbol);
		assert_int_equal(pg_symbols_with_stem(image, &arena, stem).count, 4);
	}

	struct pg_symbol_run all = pg_symbols_all(image);
	assert_int_equal(all.count, CROWD);
	for (size_t i = 0; i < CROWD; i++)
		assert_int_equal(all.items[i].address, CROWD_BASE + i / 2 * 16);
	assert_ptr_equal(early, &all.items[(early->address - CROWD_BASE) / 8 + 1]);
	assert_int_equal(pg_symbols_between(image, CROWD_BASE + 1, CROWD_BASE + 1600).count, 200);
	assert_int_equal(pg_symbols_covering(image, CROWD_BASE - 1).count, 0);
	assert_int_equal(pg_symbols_covering(image, CROWD_BASE + CROWD * 8).count, 0);
}

static void dynamic_relocations_apply_in_any_order(void **state)
{
	static const Elf64_Rela entries[] = {
		{CROWD_BASE + 8, R_AARCH64_RELATIVE, 101},
		{CROWD_BASE + 16, R_AARCH64_RELATIVE, 102},
		{CROWD_BASE + 40, R_AARCH64_RELATIVE, 105},
		{CROWD_BASE + 32, ELF64_R_INFO(1, R_AARCH64_ABS64), 4},
		{CROWD_BASE, R_AARCH64_RELATIVE, 100},
	};
	static const uint64_t words[] = {100, 101, 102, 0, CROWD_BASE + 4, 105, 0};
	struct pg_image *image = crowded_kernel(&(struct made_section){".rela.dyn",
								       {.sh_type = SHT_RELA,
									.sh_flags = SHF_ALLOC,
									.sh_addr = 0x1000,
									.sh_link = 2,
									.sh_size = sizeof(entries)},
								       entries,
								       ELF_T_RELA});

	(void)state;
	for (size_t i = 0; i < 2 * ARRAY_SIZE(words); i++) {
		size_t index = i % ARRAY_SIZE(words);
		uint64_t value = 1;

		assert_true(pg_image_read(image, CROWD_BASE + index * 8, 8, &value));
		assert_int_equal(value, words[index]);
	}
}

// As in Linux 4.19, the section is aligned to eight bytes and its notes are padded to four.
static void the_build_id_is_found_among_oddly_aligned_notes(void **state)
{
	static const char notes[] = "\4\0\0\0\3\0\0\0\3\0\0\0Xen\0abc\0"
				    "\4\0\0\0\4\0\0\0\3\0\0\0GNU\0\x01\x23\xab\xcd";
	struct pg_image *image = crowded_kernel(&(struct made_section){
		".notes", {.sh_type = SHT_NOTE, .sh_size = sizeof(notes) - 1}, notes, ELF_T_BYTE});

	(void)state;
	assert_string_equal(image->build_id, "0123abcd");
	assert_null(image->release);
}

static void read_everything(struct pg_image *image)
{
	struct pg_symbol_run all = pg_symbols_all(image);
	const char *name;
	uint64_t value;
	Elf *elf;

	pg_for_each (symbol, &all) {
		assert_non_null(pg_symbol_named(image, symbol->name));
		pg_symbols_covering(image, symbol->address + 1);
		pg_image_read(image, symbol->address, image->arch->word_size, &value);
		for (uint64_t offset = 0; offset < 32; offset++)
			pg_image_relocation_at(image, symbol->address + offset, &name, &value);
	}
	if (image->debug_path && !pg_image_debug_elf(image, &elf))
		pg_elf_section_bytes(elf, ".debug_info");
}

static uint32_t next_random(uint64_t *seed)
{
	*seed = *seed * 6364136223846793005 + 1442695040888963407;
	return (uint32_t)(*seed >> 33);
}

// Opens a copy of the file with four bytes changed, and returns whether it was still accepted.
static bool open_mutated(const char *path, uint64_t seed)
{
	static uint8_t bytes[1 << 18];
	struct pg_arena own = {0};
	struct pg_image *image;
	FILE *file = fopen(path, "rb");

	assert_non_null(file);
	size_t size = fread(bytes, 1, sizeof(bytes), file);
	assert_int_equal(fclose(file), 0);
	// The tables and section headers are at the end.
	for (int i = 0; i < 4; i++) {
		size_t distance = next_random(&seed) % (size >> (i % 3));
		bytes[seed % 29 ? size - 1 - distance : distance % sizeof(Elf64_Ehdr)] =
			(uint8_t)next_random(&seed);
	}
	file = fopen(scratch, "wb");
	assert_non_null(file);
	assert_int_equal(fwrite(bytes, 1, size, file), size);
	assert_int_equal(fclose(file), 0);

	const struct pg_error *error = pg_image_open(
		&own, scratch, pg_ends_with(path, ".ko") ? PG_IMAGE_MODULE : PG_IMAGE_VMLINUX, NULL,
		&image);
	if (error)
		assert_non_null(strstr(error->message, scratch));
	else
		read_everything(image);
	pg_arena_clear(&own);
	return !error;
}

static void mutated_files_are_read_or_refused_by_name(void **state)
{
	static const char *const paths[] = {SAMPLES "vmlinux-ppc64", SAMPLES "module-arm.ko",
					    SAMPLES "module-riscv64.ko"};

	(void)state;
	for (size_t i = 0; i < ARRAY_SIZE(paths); i++) {
		size_t accepted = 0;

		for (uint64_t seed = 0; seed < MUTATIONS; seed++)
			accepted += open_mutated(paths[i], seed);
		assert_in_range(accepted, 1, MUTATIONS - 1);
	}
}

static int make_scratch(void **state)
{
	(void)state;
	return close(mkstemp(scratch));
}

static int clean_up(void **state)
{
	(void)state;
	pg_arena_clear(&arena);
	return unlink(scratch);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(every_sample_has_its_identity_and_symbols),
		cmocka_unit_test(mapping_symbols_are_left_out),
		cmocka_unit_test(every_foreign_prefix_marks_a_name_as_noise),
		cmocka_unit_test(a_local_entry_follows_the_toc_set_up),
		cmocka_unit_test(modules_are_laid_out_and_relocated),
		cmocka_unit_test(lookups_agree_with_the_whole_table),
		cmocka_unit_test(dynamic_relocations_apply_in_any_order),
		cmocka_unit_test(the_build_id_is_found_among_oddly_aligned_notes),
		cmocka_unit_test(mutated_files_are_read_or_refused_by_name),
	};
	return cmocka_run_group_tests(tests, make_scratch, clean_up);
}
