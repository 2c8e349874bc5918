// Where the kernel puts a probe that is asked for at an address, and whether it accepts it there.
//
// To add a rule that refuses a probe:
//
//   - If it covers whole functions, put it in refused_function.c. Do not give it a reason that
//     pg_refusal_is_local() lists, or a neighbouring instruction is tried in vain. A range of code
//     between two symbols is only a row: in `refused_everywhere` there, or in an architecture's
//     `refused_text` under regtables/.
//   - If it covers only return probes, put it in return_refusal() of refusal.c.
//   - If it covers single instructions, put it in refused_instruction.c, and list its reason in
//     pg_refusal_is_local(). A new table of such instructions is a row in table_layout.c.
//   - If it depends on the opcode alone, set `refused_as` in the decoder, under decode/.
//   - If the kernel accepts the probe and is harmed by it, see harm.h.
//
// A rule that holds on only some architectures reads a field of struct pg_probe_rules, in
// regtables/kernel.h. One that depends on the configuration reads a setting of settings.h, and one
// that depends on the version reads the target's `built_version`. docs/refusals.md lists each rule.
// A new reason code goes in base/reason.h and in the table of docs/output.md.
#ifndef PG_KERNEL_REFUSAL_H
#define PG_KERNEL_REFUSAL_H

#include "kernel/image_lookup.h"

// A site is a place where the kernel accepts a probe.
struct pg_site {
	// How a line spells the place.
	struct pg_symbol_offset symbol_offset;
	// Where the kernel really puts the probe.
	uint64_t address;
	// The kernel counts the site as a function's entry, so it allows $argN and return probes.
	bool is_entry;
	// If the place is spelled SYMBOL+0, the kernel may put the probe in the next function
	// instead.
	bool may_stray;
	// The probe is a return probe in a program. No rule for the kernel needs to know.
	bool is_return;
	// Bit N is set if a probe here does not see the true value of register N.
	uint64_t garbled_registers;
	// `address` if the probe takes one of a limited number of stepping slots, and otherwise 0.
	// See tracefs/slots.h.
	uint64_t slot;
};

struct pg_site_request {
	uint64_t address;
	// The place is spelled SYMBOL+0. On ppc64 ELFv2 the kernel moves such a probe past the
	// global entry, but not one that is spelled in another way.
	bool is_bare_symbol;
	bool is_return;
};

// Fails with the reason if the kernel refuses the probe. Otherwise sets all of `ret` but its
// `symbol_offset`, and sets `ret_function` to the function that holds it.
struct pg_error *pg_site_accept(struct pg_target *target, struct pg_arena *arena,
				struct pg_site_request request, struct pg_site *ret,
				struct pg_extent *ret_function);

// Fails if the site may stray.
struct pg_error *pg_site_straying(struct pg_arena *arena, const struct pg_site *site);

// Fails if `address` is before the function's local entry (ppc64 ELFv2). The kernel accepts a probe
// there, but local calls do not pass it.
struct pg_error *pg_site_bypass(struct pg_arena *arena, const struct pg_extent *function,
				uint64_t address);

// Whether a refusal for this reason concerns one instruction, so that a neighbour may pass.
bool pg_refusal_is_local(enum pg_reason reason);

#endif
