// The kernel does not always put a probe where a line asks, and its rules apply to where the probe
// lands. So pg_site_accept() finds the function, works out the landing address, and then applies
// the rules on the function, on return probes and on the instruction.
//
// For example, on x86 with indirect branch tracking, "p vfs_read" lands on the second instruction:
//
//   vfs_read+0   endbr64            skipped since Linux 5.18
//   vfs_read+4   call __fentry__    an ftrace site, accepted with CONFIG_KPROBES_ON_FTRACE
#include "kernel/refusal.h"

#include "base/text.h"
#include "image/self_report.h"
#include "kernel/refused_function.h"
#include "kernel/refused_instruction.h"
#include "kernel/settings.h"
#include "kernel/tables.h"

enum {
	// On ppc64 ELFv2, a kernel with probes on ftrace looks this many bytes into a function for
	// its ftrace site. Up to Linux 6.12 it counts all of them as the entry.
	FTRACE_ENTRY_REACH = 16,
	// Without probes on ftrace, it counts this many bytes as the entry.
	LOCAL_ENTRY_REACH = 8,
};

static struct pg_error *find_function(struct pg_target *target, struct pg_arena *arena,
				      uint64_t address, struct pg_extent *ret)
{
	const struct pg_section *section = pg_image_section_at(target->image, address);
	struct pg_range text = target->text;
	if (!section || !section->is_code)
		return pg_fail(arena, PG_WHY_NOT_TEXT, "it is not in the kernel's code");
	// A kernel without that function would keep the probe on the freed memory.
	if (target->is_booting && pg_range_holds(target->init_text, address) &&
	    pg_symbol_by_stem(target->image, "kprobe_free_init_mem"))
		text = target->init_text;
	else if (pg_image_is_vmlinux(target->image) && pg_is_init(target, address))
		return pg_fail(arena, PG_WHY_INIT_TEXT,
			       "it is in __init or __exit code, which is freed after boot");
	if (text.end && !pg_range_holds(text, address))
		return pg_fail(arena, PG_WHY_NOT_TEXT,
			       "it is outside _stext to _etext, the only code that takes probes");
	if (!pg_extent_at(target, address, ret))
		return pg_fail(arena, PG_WHY_NOT_TEXT,
			       "it is in no function that the kernel knows");
	return NULL;
}

static uint8_t local_entry_of(const struct pg_extent *function)
{
	uint8_t offset = 0;
	pg_for_each (symbol, &function->symbols)
		offset = PG_MAX(offset, symbol->local_entry);
	return offset;
}

// Returns the lowest ftrace site from `start` up to `end`, or 0.
static uint64_t first_ftrace_site(struct pg_target *target, uint64_t start, uint64_t end)
{
	struct pg_table_cursor cursor = pg_table_find(target, PG_TABLE_FTRACE, start, end);
	uint64_t lowest = 0;

	for (struct pg_table_entry call; pg_table_next(&cursor, &call);)
		lowest = lowest ? PG_MIN(lowest, call.address) : call.address;
	return lowest;
}

// Returns the last address that counts as the entry, where that ends with the ftrace site.
static uint64_t last_of_entry(struct pg_target *target, const struct pg_extent *function)
{
	uint64_t start = function->range.start;
	uint64_t call = first_ftrace_site(target, start, function->range.end);

	// With the old profiling ABI the call follows the prologue. The kernel takes a return probe
	// up to there, but by then the return address is in the frame, where it does not look.
	if (call)
		return PG_MIN(call, start + FTRACE_ENTRY_REACH);
	if (pg_config_has(pg_target_config(target), "PPC_KERNEL_PCREL") == PG_YES)
		return start;
	return start + LOCAL_ENTRY_REACH;
}

// On ppc64 ELFv2 a function begins with a global entry, which local calls skip. The kernel moves a
// probe on SYMBOL+0 to the ftrace site or to the local entry. It takes any site that is near
// enough, and after a very short function that may be the next one's.
static void land_past_global_entry(struct pg_target *target, struct pg_site_request request,
				   const struct pg_extent *function, struct pg_site *site)
{
	bool on_ftrace = pg_target_has(target, PG_SETTING_KPROBES_ON_FTRACE);
	uint32_t since = pg_target_rules(target)->ftrace.ends_entry_since;
	bool site_comes_first = since && target->built_version >= since;
	uint64_t start = function->range.start;

	if (request.is_bare_symbol) {
		uint64_t reach = on_ftrace ? start + FTRACE_ENTRY_REACH + 1 : start;
		uint64_t end =
			function->main->size ? start + function->main->size : function->range.end;
		uint64_t call = first_ftrace_site(target, start, PG_MIN(reach, end));

		site->address = call ? call : start + local_entry_of(function);
		site->may_stray =
			pg_image_is_running(target->image)
				? site_comes_first && end < reach
				: first_ftrace_site(target, call ? call + 1 : start, reach);
	}
	site->is_entry =
		site->address - start <= (on_ftrace ? FTRACE_ENTRY_REACH : LOCAL_ENTRY_REACH);
	if (site_comes_first)
		site->is_entry = site->address <= last_of_entry(target, function);
}

// Linux 5.18 added arch_adjust_kprobe_addr().
// Some distributions took indirect branch tracking into older kernels.
static bool skips_landing_pads(struct pg_target *target)
{
	return pg_target_rules(target)->skips_landing_pad &&
	       (target->built_version >= PG_LINUX(5, 18) ||
		pg_symbol_named(pg_target_root(target)->image, "arch_adjust_kprobe_addr") ||
		pg_config_has(pg_target_config(target), "X86_KERNEL_IBT") == PG_YES);
}

static struct pg_site landing_site(struct pg_target *target, struct pg_site_request request,
				   const struct pg_extent *function)
{
	uint64_t start = function->range.start;
	struct pg_site site = {.address = request.address, .is_entry = request.address == start};
	if (pg_has_local_entries(target->image->arch)) {
		land_past_global_entry(target, request, function, &site);
	} else if (skips_landing_pads(target) &&
		   (site.is_entry || request.address == start + PG_LANDING_PAD_LENGTH) &&
		   pg_is_landing_pad(target, start)) {
		site.address = start + PG_LANDING_PAD_LENGTH;
		site.is_entry = true;
	}
	return site;
}

static struct pg_error *return_refusal(struct pg_target *target, struct pg_arena *arena,
				       const struct pg_extent *function, const struct pg_site *site)
{
	const char *stack_switcher = pg_target_rules(target)->switches_stacks;
	if (!site->is_entry)
		return pg_fail(arena, PG_WHY_NOT_ENTRY,
			       "a return probe must be at a function's entry");
	if (stack_switcher && pg_equal(function->main->name, stack_switcher))
		return pg_fail(arena, PG_WHY_BLACKLISTED,
			       "it switches stacks, so the kernel refuses a return probe on it");
	return NULL;
}

struct pg_error *pg_site_accept(struct pg_target *target, struct pg_arena *arena,
				struct pg_site_request request, struct pg_site *ret,
				struct pg_extent *ret_function)
{
	struct pg_extent function = {0};
	PG_TRY(find_function(target, arena, request.address, &function));
	if (pg_image_is_running(target->image) && request.address != function.range.start)
		return pg_error_note(pg_fail(arena, PG_WHY_UNCHECKED,
					     "the target does not show its code, so only the entry "
					     "of a function can be checked"),
				     PG_KERNEL_FILE_ADVICE);
	struct pg_site site = landing_site(target, request, &function);
	PG_TRY(pg_function_refusal(target, arena, &function, site.address));
	if (!pg_range_holds(function.range, site.address))
		return pg_fail(arena, PG_WHY_BYPASSED,
			       "the kernel would move the probe into the next function");
	if (request.is_return)
		PG_TRY(return_refusal(target, arena, &function, &site));
	PG_TRY(pg_instruction_refusal(target, arena, site.address));

	const struct pg_probe_rules *rules = pg_target_rules(target);
	if (rules->ftrace.garbled_registers &&
	    (pg_image_is_running(target->image) || pg_table_is_ftrace_site(target, site.address)))
		site.garbled_registers = rules->ftrace.garbled_registers;
	if (rules->stepping_page && pg_symbol_named(target->image, rules->stepping_page) &&
	    !pg_table_is_ftrace_site(target, site.address))
		site.slot = site.address;
	*ret = site;
	*ret_function = function;
	return NULL;
}

struct pg_error *pg_site_straying(struct pg_arena *arena, const struct pg_site *site)
{
	if (!site->may_stray)
		return NULL;
	return pg_fail(arena, PG_WHY_BYPASSED,
		       "the function is so short that the kernel may move the probe into the next");
}

struct pg_error *pg_site_bypass(struct pg_arena *arena, const struct pg_extent *function,
				uint64_t address)
{
	uint8_t local_entry = local_entry_of(function);
	if (address - function->range.start >= local_entry)
		return NULL;
	return pg_fail(arena, PG_WHY_BYPASSED,
		       "local calls enter the function at +%u, and would miss the probe",
		       local_entry);
}

bool pg_refusal_is_local(enum pg_reason reason)
{
	switch (reason) {
	case PG_WHY_FTRACE_SITE:
	case PG_WHY_BUG_TRAP:
	case PG_WHY_JUMP_LABEL:
	case PG_WHY_STATIC_CALL:
	case PG_WHY_EXCEPTION_TABLE:
	case PG_WHY_ALTERNATIVE:
	case PG_WHY_CFI:
	case PG_WHY_NOT_BOUNDARY:
	case PG_WHY_INSTRUCTION:
	case PG_WHY_BYPASSED:
	case PG_WHY_HARMFUL:
		return true;
	default:
		return false;
	}
}
