// Macros that lay out a kernel's tables as its own headers do.

.macro function name
	.type \name, %function
\name:
.endm

.macro end name
	.size \name, . - \name
.endm

// Adds an entry for the next instruction, which the entry knows as 1f.
.macro entry table, fields:vararg
	.pushsection \table, "a"
	\fields
	.popsection
.endm

.macro traced
	entry __mcount_loc, .quad 1f
1:
.endm

.macro bug
	entry __bug_table, .long 1f - ., 0, 0
1:
.endm

.macro jump_label target
	entry __jump_table, .long 1f - ., \target - ., 0, 0
1:
.endm

.macro may_fault fixup
	entry __ex_table, .long 1f - ., \fixup - ., 0
1:
.endm

.macro alternative replacement, length
	entry .altinstructions, .long 1f - ., \replacement - ., \length << 24 | \length << 16
1:
.endm

	.section .rodata
linux_banner:
	.asciz "Linux version 6.1.0 (test@test) (gcc) #1\n"
	.size linux_banner, . - linux_banner
	.text
	.globl _stext
_stext:
	.fill 64
