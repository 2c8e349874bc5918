// A function f whose variable v is in %rdi, by an expression that first runs PREFIX.
	.text
	.globl f
	.type f, @function
f:	nop
	ret
	.size f, 2

	.section .debug_abbrev
	.byte 1, 0x11, 1, 0x11, 0x01, 0x12, 0x0b, 0, 0             // unit: low_pc, high_pc
	.byte 2, 0x2e, 1, 0x03, 0x08, 0x11, 0x01, 0x12, 0x0b, 0, 0 // function: name, low_pc, high_pc
	.byte 3, 0x34, 0, 0x03, 0x08, 0x49, 0x13, 0x02, 0x18, 0, 0 // variable: name, type, location
	.byte 4, 0x24, 0, 0x0b, 0x0b, 0x3e, 0x0b, 0, 0             // base type: size, encoding
	.byte 0

	.section .debug_info
.Lunit:	.long .Lend - .Lunit - 4
	.short 4
	.long 0
	.byte 8

	.byte 1
	.quad f
	.byte 2
.Lint:	.byte 4, 4, 5
	.byte 2
	.asciz "f"
	.quad f
	.byte 2
	.byte 3
	.asciz "v"
	.long .Lint - .Lunit
	.uleb128 2f - 1f
1:	PREFIX
	.byte 0x75, 0, 0x9f // DW_OP_breg5 0, DW_OP_stack_value
2:	.byte 0, 0
.Lend:
