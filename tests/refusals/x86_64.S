// The comments give each instruction's offset.
#include "kernel.inc"

.macro fentry
	traced
	call untraced
.endm

function patched
	fentry			// 0
	jump_label 2f
	.byte 0x66, 0x90	// 5
	entry .static_call_sites, .long 1f - ., 0
1:	call untraced		// 7
	alternative replacement, 3
	nop			// 12
	nop
	nop
	may_fault 2f
	movl (%rdi), %eax	// 15
	bug
	ud2			// 17
2:	ret			// 19
end patched

function landing
	endbr64			// 0
	fentry			// 4
	ret			// 9
end landing

function untraced
	ret
end untraced

function untraced.cold
	ret
end untraced.cold

function patched.cold
	ret
end patched.cold

function forbidden
	fentry
	ret
end forbidden
	entry _kprobe_blacklist, .quad forbidden

function forbidden.part.0
	fentry
	ret
end forbidden.part.0

__pfx___switch_to:
	.fill 16, 1, 0x90
function __switch_to
	fentry
	ret
end __switch_to

	.section .noinstr.text, "ax"
function uninstrumented
	fentry
	ret
end uninstrumented

	.section .entry.text, "ax"
function entry_from_user
	fentry
	ret
end entry_from_user

	.section .altinstr_replacement, "ax"
replacement:
	lfence
