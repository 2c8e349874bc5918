// The comments give each instruction's offset.
#include "kernel.inc"

function patched
	traced
	nop			// 0
	nop			// 4
	may_fault 2f
	ldr x0, [x0]		// 8
	alternative 3f, 8
	nop			// 12
	nop			// 16
2:	ret			// 20
end patched
3:	msr daifset, #2
	add x0, x0, 1

function device_read
	traced
	nop
	nop
	alternative 3f, 4
	ldr w0, [x0]		// 8
	add w0, w0, 1		// 12
	ret
end device_read
3:	ldar w0, [x0]

function landing
	hint 34			// 0: bti c
	traced
	nop			// 4
	nop			// 8
	ret			// 12
end landing

// With CONFIG_DYNAMIC_FTRACE_WITH_CALL_OPS, the padding begins before the function.
	.balign 8
	traced
	nop
	nop
function prefixed
	hint 34			// 0
	nop			// 4
	nop			// 8
	ret			// 12
end prefixed
