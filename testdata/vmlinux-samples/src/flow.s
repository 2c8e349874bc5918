# x86_64 functions for tests/arch/flow_test.c. Comments give offsets.
.macro function name
	.type \name, @function
\name:
.endm
.macro end name
	.size \name, . - \name
.endm
	.section .modinfo, "a"
	.asciz "name=flow"
	.asciz "vermagic=6.1.0 SMP"
	.section .gnu.linkonce.this_module, "aw"
	.globl __this_module
__this_module:
	.zero 128
	.text

function hooked
	endbr64				# 0
	call __fentry__			# 4
	push %rbx			# 9
	ret
end hooked

function diamond
	test %edi, %edi			# 0
	je 1f				# 2
	mov %edx, %esi			# 4
	inc %eax			# 6
1:	inc %ecx			# 8
	inc %ecx			# 10
	call elsewhere			# 12
	inc %ecx			# 17
	jmp __x86_return_thunk		# 19
end diamond

function split
	test %edi, %edi			# 0
	je split.cold			# 2
	inc %eax			# 8
1:	inc %eax			# 10
	ret				# 12
end split
	.section .text.unlikely, "ax"
function split.cold
	xor %esi, %esi
	jmp 1b
end split.cold
	.text

function switched
	inc %ecx			# 0
	jmp *%rax			# 2
	inc %ecx			# 4, a case that falls into the next
	inc %ecx			# 6
	ret
end switched

function labelled
1:	.byte 0x66, 0x90		# 0, a jump label
	inc %eax			# 2
2:	inc %eax			# 4
	ret				# 6
end labelled
	.section __jump_table, "aw"
	.long 1b - ., 2b - .
	.quad 0
	.text

function caller
	call diamond			# 0
	test %eax, %eax			# 5
	call diamond			# 7
	xor %eax, %eax			# 12
	call diamond			# 14
	jmp __x86_return_thunk		# 19
end caller
