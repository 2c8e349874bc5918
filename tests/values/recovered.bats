#!/usr/bin/env bats
# Parameters that are found where the debug info has lost them, and how sure each value is.

load handwritten

# saved FIRST SECOND [LAST]: after the two instructions and a call, `a` is said to have its entry value.
saved() {
	assemble aarch64 <<-EOF
		0:	prologue
		8:	$1
		12:	$2
		16:	bl e
		20:	${3:-ldr x1, [sp, #8]}
		24:	epilogue
		parameter wide, a
		range 0, 12, REG(0)
		range 12, 36, ENTRY_VALUE(0)
	EOF
}

@test "an entry value is read from the register or the slot that has kept it" {
	saved 'mov x19, x0' nop
	is proved 'f+20 a' 'a=%x19:s64'
	# The epilogue has given x19 back to the caller.
	refuses 'f+28 a' "since the function's entry"
	saved 'mov x3, x0' 'str x3, [sp, #8]'
	is proved 'f+20 a' 'a=+8(%sp):s64'
	# An interrupt may overwrite what is below the stack pointer.
	fetches 'f+32 a' 'a=%x1:s64'
	saved 'str x0, [sp, #8]' nop 'ldr w1, [sp, #8]'
	fetches 'f+28 a' 'a=+8(%sp):s64'
	refuses 'f+32 a' "since the function's entry"
}

# lost_by FIRST SECOND [LAST]: no cell is sure to have the whole of `a` after the call.
lost_by() {
	saved "$@"
	refuses 'f+20 a' "since the function's entry"
}

@test "an entry value is refused where no cell is sure to have kept it" {
	lost_by 'mov x9, x0' nop
	lost_by 'mov w19, w0' nop
	lost_by 'mov x19, x0' 'add x19, x19, #1'
	lost_by 'cbz x1, 16f' 'mov x19, x0'
	lost_by 'str w0, [sp, #8]' nop
	lost_by 'str x0, [sp, #8]' 'strb w1, [sp, #15]'
	lost_by 'str x0, [sp, #8]' 'str q0, [sp]'
	lost_by 'str x0, [sp, #8]' 'add x0, sp, #8'
	# A slot that the function never loads may be an argument, which the callee may change.
	lost_by 'str x0, [sp, #8]' nop nop
}

@test "an entry value is not read from a register that a later round of a loop has changed" {
	assemble aarch64 <<-'EOF'
		0:	mov x2, x0
		4:	mov x0, #0
		8:	add x0, x0, x2
		12:	subs x2, x2, #1
		16:	b.ne 8b
		20:	ret
		parameter wide, a
		range 0, 8, REG(0)
		range 8, 24, ENTRY_VALUE(0)
	EOF
	refuses 'f+8 a' "since the function's entry"
}

# gap PRODUCER LATER [MEANWHILE]: x19 keeps the argument throughout. The list has nothing for `a`
# from +12 to +20, or else MEANWHILE, and then has LATER.
gap() {
	assemble aarch64 "$1" <<-EOF
		0:	prologue
		8:	mov w19, w0
		12:	bl e
		16:	bl e
		20:	add w0, w0, w19
		24:	epilogue
		parameter int, a
		range 0, 12, REG(0)
		${3:+range 12, 20, $3}
		range 20, 24, $2
	EOF
}

@test "a parameter that clang has lost is read if it is later said to be the argument" {
	gap "$CLANG" 'REG(19)'
	fetches 'f+16 a' 'a=%x19:s32'
}

@test "a parameter that may have been assigned is not given the caller's value" {
	gap "$CLANG" 'REG(0)'
	refuses 'f+16 a' 'keeps no copy'
	gap "$CLANG" 'CONSTANT(0)'
	refuses 'f+16 a' 'keeps no copy'
	# gcc would have stated the entry value of a parameter that still had it.
	gap "$GCC" 'REG(19)'
	refuses 'f+16 a' 'keeps no copy'
	gap "$CLANG" 'REG(19)' 'PLUS(19, 1)'
	refuses 'f+16 a' "cannot read 'a'"
	gap "$CLANG" 'REG(19)' 'CONSTANT(7)'
	fetches 'f+16 a' 'a=\7:s32'
}

@test "what is said of a parameter on another path does not show that it is unchanged" {
	assemble aarch64 "$CLANG" <<-'EOF'
		0:	cbz w1, 12f
		4:	str w1, [x2]
		8:	ret
		12:	str w0, [x2]
		16:	ret
		parameter int, a
		range 0, 4, REG(0)
		range 12, 20, REG(0)
	EOF
	refuses 'f+4 a' 'keeps no copy'
}

@test "a parameter is not read from a register with another value, if it is unchanged later" {
	assemble aarch64 <<-'EOF'
		0:	mov w2, w0
		4:	ldr w0, [x1]
		8:	str w0, [x1, #4]
		12:	ret
		parameter int, a
		range 0, 12, REG(0)
		range 12, 16, REG(2)
	EOF
	distrusts 'f+8 a'
}

@test "a parameter with one home is read from its register until it is stored there" {
	assemble aarch64 <<-'EOF'
		0:	prologue
		8:	add w2, w1, #1
		12:	str w0, [sp, #8]
		16:	str w2, [sp, #12]
		20:	add x0, sp, #8
		24:	bl e
		28:	epilogue
		parameter int, a, FRAME(-40)
		parameter int, changed, FRAME(-36)
	EOF
	fetches 'f+12 a' 'a=%x0:s32'
	refuses 'f+12 changed' 'holds nothing of it'
	fetches 'f+20 a changed' 'a=+8(%sp):s32 changed=+12(%sp):s32'
}

@test "a value is proved while the code keeps what the debug info named, and else only stated" {
	assemble aarch64 <<-'EOF'
		0:	prologue
		8:	ldr w19, [x0]
		12:	stp w19, w19, [sp, #8]
		16:	add x0, sp, #12
		20:	bl e
		24:	ldr w1, [sp, #8]
		28:	add w19, w19, #1
		32:	epilogue
		parameter pointer, p
		range 0, 20, REG(0)
		variable int, x
		range 12, 36, REG(19)
		variable int, spilled
		range 16, 32, FRAME(-40)
		variable int, exposed
		range 16, 32, FRAME(-36)
		variable int, home, FRAME(-36)
	EOF
	is proved 'f p' 'p=%x0:x64'
	is proved 'f+16 p x' 'p=%x0:x64 x=%x19:s32'
	is proved 'f+28 x spilled' 'x=%x19:s32 spilled=+8(%sp):s32'
	is stated 'f+32 x' 'x=%x19:s32'
	is stated 'f+28 exposed home' 'exposed=+12(%sp):s32 home=+12(%sp):s32'
}

@test "a parameter that is changed and then restored is not taken for unchanged" {
	source_file a.c <<-'EOF'
		int f(int a, int b, int c, int d, int i, int j, int z) {
			int old_a = a, old_z = z;
			e(a + z);
			a = e(1), z = e(2);
			e(3);
			a = old_a, z = old_z;
			e(4);
			return e(a + z) + 1;
		}
	EOF
	for compiler in gcc clang; do
		build $compiler
		ask -D "f:4 \$params"
		assert_status 0
		# The new values are never used, so at most the last call's result still has one.
		[[ $output != *' a='* || $output == *' a=%ax'* ]]
		[[ $output != *' z='* || $output == *' z=%ax'* ]]
	done
}

@test "a parameter is not behind its own register at the entry, whatever a loop later makes of it" {
	# The second is the entry value of x0, plus 40.
	for place in 'BEHIND(0, 40)' '0xf3, 1, REG(0), 0x23, 40'; do
		assemble aarch64 <<-EOF
			0:	nop
			4:	ldr x0, [x0, #40]
			8:	cbnz x0, 4b
			12:	ret
			parameter wide, a
			range 4, 8, $place
		EOF
		fetches 'f a' 'a=%x0:s64'
	done
}

@test "past the padding, a probe on the entry still reads the parameter that was passed" {
	source_file a.c <<-'EOF'
		struct node { struct node *child, *next; };
		struct node *last(struct node *pos)
		{
			struct node *found;
			do {
				found = pos;
				pos = 0;
				for (struct node *each = found->child; each; each = each->next)
					pos = each;
			} while (pos);
			return found;
		}
		void __fentry__(void) {}
	EOF
	build gcc -fcf-protection=branch -pg -mfentry
	fetches 'last pos' 'pos=%di:x64'
}

@test "on a 32-bit machine, a constant is not cut to fit an immediate" {
	assemble arm <<-'EOF'
		0:	bx lr
		variable wide, small, CONSTANT(5)
		variable wide, negative, CONSTANT(-5)
	EOF
	fetches 'f small:s64' 'small_s64=\5:s64'
	ask -D 'f negative:s64'
	refute_output_has :s64
}
