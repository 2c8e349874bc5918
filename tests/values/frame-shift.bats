#!/usr/bin/env bats
# gcc for ARM states the slots that it tracks too low. After `prologue`, FRAME(-48) is at sp.

load handwritten

# spills TARGET PRODUCER OFFSET: x is stored at sp + 20, and another value 8 bytes lower.
spills() {
	assemble "$1" "$2" <<-EOF
		0:	prologue
		8:	str.w r1, [sp, #12]
		12:	bl e
		16:	str.w r0, [sp, #20]
		20:	bl e
		24:	ldr.w r0, [sp, #20]
		28:	epilogue
		variable int, x
		range 20, 28, FRAME($3)
	EOF
}

@test "a slot in a location list of gcc for ARM is read where the code stores it" {
	spills arm "$GCC" -36
	fetches 'f+24 x' 'x=+20(%sp):s32'
	spills arm 'GNU C11 16.1.0 -O2' -36
	fetches 'f+24 x' 'x=+20(%sp):s32'
}

@test "slots are not shifted in Thumb code, by clang, or without variable tracking" {
	spills thumb "$GCC" -28
	fetches 'f+24 x' 'x=+20(%sp):s32'
	spills arm "$CLANG" -28
	fetches 'f+24 x' 'x=+20(%sp):s32'
	spills arm "$GCC -fno-var-tracking" -28
	fetches 'f+24 x' 'x=+20(%sp):s32'
}

@test "slots are not shifted in a function with a frame pointer" {
	assemble arm <<-'EOF'
		0:	push {fp, lr}
			.cfi_def_cfa_offset 8
			.cfi_offset lr, -4
			.cfi_offset fp, -8
		4:	add fp, sp, #4
			.cfi_def_cfa fp, 4
		8:	sub sp, sp, #24
		12:	str r0, [fp, #-16]
		16:	str r1, [fp, #-8]
		20:	sub sp, fp, #4
		24:	pop {fp, pc}
		variable int, x
		range 16, 24, FRAME(-20)
	EOF
	fetches 'f+20 x' 'x=-16(%fp):s32'
}

@test "a single location is shifted for a spill, but not for a struct or an address that is taken" {
	assemble arm <<-'EOF'
		0:	prologue
		8:	str r0, [sp, #20]
		12:	stm sp, {r1-r3}
		16:	str r1, [sp, #12]
		20:	str r2, [sp, #16]
		24:	add r0, sp, #8
		28:	bl e
		32:	epilogue
		parameter int, spilled, FRAME(-36)
		variable two, s, FRAME(-48)
		variable int, taken, FRAME(-40)
	EOF
	fetches 'f+32 spilled' 'spilled=+20(%sp):s32'
	fetches 'f+32 s.first s.second' 'first=+0(%sp):s32 second=+4(%sp):s32'
	fetches 'f+32 taken' 'taken=+8(%sp):s32'
}

@test "an argument on the stack is read where the caller put it, however it is stated" {
	assemble arm <<-'EOF'
		0:	prologue
		8:	ldr r0, [sp, #48]
		12:	ldr r1, [sp, #56]
		16:	bl e
		20:	epilogue
		parameter wide, a, PAIR(0, 1)
		parameter wide, b, PAIR(2, 3)
		parameter int, fifth, FRAME(0)
		parameter int, sixth, FRAME(4)
		parameter int, seventh
		range 0, 12, FRAME(8)
		range 12, 20, FRAME(0)
	EOF
	fetches 'f+16 fifth sixth' 'fifth=+48(%sp):s32 sixth=+52(%sp):s32'
	fetches 'f+8 seventh' 'seventh=+56(%sp):s32'
	fetches 'f+16 seventh' 'seventh=+56(%sp):s32'
}

@test "a pointer to one argument on the stack is not taken for one to the argument below it" {
	assemble arm <<-'EOF'
		0:	prologue
		8:	add r0, sp, #56
		12:	bl e
		16:	epilogue
		parameter wide, a, PAIR(0, 1)
		parameter wide, b, PAIR(2, 3)
		parameter int, fifth
		range 0, 12, FRAME(0)
		range 12, 15, BEHIND(0, 0)
		range 15, 24, FRAME(0)
	EOF
	fetches 'f+8 fifth' 'fifth=+48(%sp):s32'
	ask -D 'f+12 fifth'
	[[ $output != *%r0* ]]
}

# variadic TARGET OFFSET: the prologue first pushes two argument registers, and x is at sp + 28.
variadic() {
	assemble "$1" <<-EOF
		0:	push.w {r2, r3}
			.cfi_def_cfa_offset 8
		4:	push.w {r4, lr}
			.cfi_def_cfa_offset 16
			.cfi_offset lr, -12
			.cfi_offset r4, -16
		8:	sub.w sp, sp, #32
			.cfi_def_cfa_offset 48
		12:	bl e
		16:	str.w r0, [sp, #28]
		20:	add.w sp, sp, #32
		24:	pop.w {r4, lr}
		28:	add.w sp, sp, #8
		32:	bx lr
		variable int, x
		range 20, 24, FRAME($2)
	EOF
}

@test "the registers that a variadic function pushes add to the shift, in Thumb code too" {
	variadic arm -44
	fetches 'f+20 x' 'x=+28(%sp):s32'
	variadic thumb -36
	fetches 'f+20 x' 'x=+28(%sp):s32'
}

@test "each half of a wide parameter is matched with its own register" {
	assemble arm 'GNU C11 99.1.0 -O2' <<-'EOF'
		0:	prologue
		8:	str r0, [sp, #20]
		12:	str r1, [sp, #24]
		16:	str r0, [sp, #16]
		20:	bl e
		24:	epilogue
		parameter wide, a
		range 0, 20, PAIR(0, 1)
		range 20, 24, FRAME(-36), 0x93, 4, FRAME(-32), 0x93, 4
	EOF
	fetches 'f+20 a' 'a_lo=+20(%sp):x32 a_hi=+24(%sp):x32'
}

@test "for a gcc that is not known to shift, only the code can choose between the two slots" {
	local offset
	for offset in -36 -28; do
		assemble arm 'GNU C11 99.1.0 -O2' <<-EOF
			0:	prologue
			8:	str r0, [sp, #20]
			12:	str r1, [sp, #12]
			16:	bl e
			20:	epilogue
			parameter int, a
			range 0, 12, REG(0)
			range 12, 20, FRAME($offset)
		EOF
		fetches 'f+16 a' 'a=+20(%sp):s32'
	done
	spills arm 'GNU C11 99.1.0 -O2' -36
	distrusts 'f+24 x'
}
