#!/usr/bin/env bats
# Places that the kernel accepts and is harmed by. tests/kernels/harm.bats shows the harm itself.

load ../helpers
load verdicts

setup() {
	cd "$BATS_TEST_TMPDIR" || return
}

# judge TARGET [CLANG_OPTION...] <TABLE
# Each row is a verdict of --check and an instruction. They make up the function `f` of `image`.
# KERNEL_CODE holds more assembly for the image.
judge() {
	local table
	table=$(cat)
	{
		printf '%s\n' '#include "kernel.inc"' '.balign 4' 'function f'
		awk '{ $1 = ""; print ".Lrow" NR ":" $0 }' <<<"$table"
		printf '%s\n' 'end f' "${KERNEL_CODE-}" '.data'
		awk '{ print ".byte .Lrow" NR " - .Lrow1" }' <<<"$table"
	} >image.S
	clang "--target=$1" "${@:2}" -I "$BATS_TEST_DIRNAME" -c image.S
	ld.lld -Ttext=0x81000000 -e _stext image.o -o image
	llvm-objcopy --dump-section .data=offsets image
	paste -d ' ' <(awk '{ print $1 }' <<<"$table") \
		<(od -An -v -tu1 -w1 offsets | awk '{ print "p:a/b" NR " f+" $1 }') >verdicts
	expect_verdicts image <verdicts
}

@test "PowerPC: an atomic sequence is harmful from its load to its store" {
	local size
	for size in b h w d; do
		judge powerpc64le-linux-gnu <<-EOF
			ok          sync
			ok+harmful  1: l${size}arx 9, 0, 3
			ok+harmful  cmpw 9, 4
			ok+harmful  bne 2f
			ok+harmful  st${size}cx. 5, 0, 3
			ok          bne 1b
			ok          2: blr
		EOF
	done
}

@test "a load or a store without its partner is harmless" {
	judge powerpc64le-linux-gnu <<-'EOF'
		ok          stdcx. 0, 0, 1
		ok          lwarx 9, 0, 3
		ok          nop
		ok+harmful  lwarx 9, 0, 3
		ok+harmful  stwcx. 9, 0, 3
		ok          nop
		ok          stdcx. 0, 0, 1
		ok          blr
	EOF
}

@test "RISC-V: an atomic sequence is harmful, and a single atomic instruction is not" {
	judge riscv64-linux-gnu -mno-relax <<-'EOF'
		ok          amoadd.w a2, a1, (a0)
		ok+harmful  1: lr.d.aq a2, (a0)
		ok+harmful  addi a2, a2, 1
		ok+harmful  sc.d.rl a3, a2, (a0)
		ok          addi a2, a2, 1
	EOF
}

@test "MIPS, ARM and Thumb-2 refuse the ends of a sequence, and are harmed in between" {
	local revision set size
	for revision in mips32r2 mips32r6; do
		judge mipsel-linux-gnu -march=$revision -fno-pic -mno-abicalls <<-'EOF'
			ok           move $3, $4
			instruction  ll $2, 0($4)
			ok+harmful   addiu $2, $2, 1
			instruction  sc $2, 0($4)
			ok           move $3, $4
		EOF
	done
	for set in -marm -Wa,-mthumb; do
		for size in '' b h; do
			judge armv7a-linux-gnueabi "$set" <<-EOF
				ok           mov r2, r3
				instruction  ldrex$size r2, [r0]
				ok+harmful   add r2, r2, r3
				instruction  strex$size r1, r2, [r0]
				ok           teq r1, r3
			EOF
		done
	done
}

@test "arm64: a sequence is harmful beyond the 32 instructions that the kernel refuses" {
	judge aarch64-linux-gnu <<-'EOF'
		instruction  ldxr x2, [x0]; .rept 31; nop; .endr
		instruction  nop
		ok+harmful   nop
		instruction  stxr w1, x2, [x0]
		ok           ret
	EOF
}

@test "PowerPC: calls and changes of r1 are harmful only if probes are optimized" {
	local table='ok          stdu 1, -32(1)
		ok          stdux 1, 1, 0
		ok+harmful  bl 1f
		ok          1: bctrl
		ok          b 2f
		ok+harmful  2: addpcis 3, 0
		ok+harmful  paddi 3, 0, 8, 1
		ok          addi 3, 1, 32
		ok          mr 31, 1
		ok          or 1, 1, 1
		ok          ld 1, 0(1)
		ok+harmful  mr 1, 31
		ok+harmful  add 1, 1, 9
		ok+harmful  clrrdi 1, 1, 4
		ok+harmful  addi 1, 1, 32
		ok          blr'
	KERNEL_CODE='arch_prepare_optimized_kprobe: nop' judge powerpc64le-linux-gnu <<<"$table"
	judge powerpc64le-linux-gnu <<<"${table//+harmful/}"
}

@test "Thumb-2: a 16-bit push or pop of one register is harmful" {
	judge armv7a-linux-gnueabi -Wa,-mthumb <<-'EOF'
		ok          push {r4, lr}
		ok+harmful  push {lr}
		ok+harmful  push {r3}
		ok          push.w {r8}
		ok+harmful  pop {r3}
		ok          pop {r3, r4}
		ok+harmful  pop {pc}
	EOF
}

@test "Thumb-2: lowering sp into the trap's saved registers is harmful" {
	judge armv7a-linux-gnueabi -Wa,-mthumb <<-'EOF'
		ok          sub sp, 72
		ok+harmful  sub sp, 76
		ok+harmful  sub sp, 144
		ok          sub sp, 148
		ok          add sp, 84
		ok+harmful  sub.w sp, sp, 84
		ok          sub.w sp, sp, 200
		ok+harmful  subw sp, sp, 84
		ok          subw sp, sp, 340
		ok          sub.w r0, sp, 84
		ok+harmful  sub.w sp, sp, r3
	EOF
}

# replayer NAME POINTER: assembly in the manner of the kernel's, which calls through that register.
replayer() {
	printf '%s\n' "function $1" "ldr $2, [r1, #16]" 'mov r11, r7' 'ldm r12, {r0-r7}' "blx $2" \
		'stm r12, {r0-r7}' 'mov r7, r11' 'mov r0, r7' 'bx lr' "end $1"
}

@test "Thumb-2: any 16-bit push or pop is harmful if the kernel's replay of it loses r7" {
	KERNEL_CODE=$(replayer t16_emulate_push r7 && replayer t16_emulate_pop_nopc r10 &&
		replayer t16_emulate_pop_pc r7)
	judge armv7a-linux-gnueabi -Wa,-mthumb <<-'EOF'
		ok+harmful  push {r4, lr}
		ok          push.w {r4, lr}
		ok          pop {r4, r5}
		ok+harmful  pop {r4, pc}
	EOF
}

@test "a line moves before its atomic sequence, an offset fails, and --allow-harm keeps both" {
	cat >counter.c <<-'EOF'
		void _stext(void) {}
		void count(int *counter, int value)
		{
			asm volatile("sync");
			asm volatile("1: lwarx 9,0,%0; cmpwi 9,0; beq 2f; stwcx. %1,0,%0; bne 1b; 2:"
				     : : "r"(counter), "r"(value) : "r9", "cc", "memory");
		}
	EOF
	clang --target=powerpc-linux-gnu -O2 -g -fomit-frame-pointer -fno-pic -c counter.c
	ld.lld -Ttext=0xc0000000 -e _stext counter.o -o image

	probegen -k image -D 'e=counter.c:5'
	assert_output 'p:probe/e count+0'
	assert_stderr_has 'moved to count+0: it is in an atomic sequence'
	probegen -k image -D 'count+8'
	assert_status 1
	assert_stderr_has 'the nearest places that work are count+0 and count+20'
	probegen -k image --format=json --keep-going -D 'count+8'
	[[ $(jq -r '.results[0].errors[0].reason' <<<"$output") == harmful ]]

	probegen -k image --allow-harm -D 'e=counter.c:5' -D 'f=count+8'
	assert_output 'p:probe/e count+4' 'p:probe/f count+8'
	expect_verdicts image --allow-harm <<<'ok p count+8'
}

@test "MIPS: a branch is harmful if its delay slot is a nop, and a branch-likely always" {
	local target
	for target in mips-linux-gnu mipsel-linux-gnu; do
		judge $target -march=mips32r2 -fno-pic -mno-abicalls <<-'EOF'
			ok           .set noreorder; 1: nop
			ok           nop
			ok+harmful   beqz $4, 1b
			instruction  nop
			ok           beqz $4, 1b
			instruction  move $2, $4
			ok+harmful   bnel $4, $5, 1b
			instruction  move $2, $4
			ok+harmful   bgezl $4, 1b
			instruction  move $2, $4
			ok+harmful   jal f
			instruction  nop
			ok           jalr $25
			instruction  ssnop
			ok+harmful   jr $31
			instruction  nop
		EOF
	done
}

# judge_functions TARGET [CLANG_OPTION...] <SOURCE
# Builds `image` from C, in which each line "HARMFUL(name)" or "SAFE(name)" begins a function and
# gives the verdict on its entry.
judge_functions() {
	cat >functions
	cat - functions >image.c <<-'EOF'
		#define HARMFUL(name) __attribute__((noinline)) void name(void)
		#define SAFE HARMFUL
		void _stext(void) {}
		volatile int state;
		void (*volatile hook)(void);
	EOF
	clang "--target=$1" "${@:2}" -O2 -fno-pic -c image.c
	ld.lld -Ttext=0x1000000 -e _stext image.o -o image
	sed -nE 's/^HARMFUL\((\w+).*/ok+harmful p \1/p; s/^SAFE\((\w+).*/ok p \1/p' functions >verdicts
	expect_verdicts image <verdicts
}

@test "what the trap's handler surely calls outside the guard is harmful, and nothing else" {
	local target outer inner
	while read -r target outer inner; do
		judge_functions "$target" <<-EOF
			HARMFUL(below_lock) { state = 1; }
			SAFE(contended) { state = 2; }
			HARMFUL(lock) { state = 3; if (state) contended(); below_lock(); }
			HARMFUL(on_the_way_back) { state = 4; }
			HARMFUL(before_guard) { state = 5; }
			SAFE(under_guard) { state = 6; }
			SAFE(other_trap) { state = 7; }
			SAFE(unrelated) { lock(); state = 8; }
			HARMFUL(get_kprobe) { state = 9; }
			HARMFUL($inner) { before_guard(); get_kprobe(); under_guard(); state = 10; }
			HARMFUL($outer) { if (state) { other_trap(); return; } lock(); hook(); on_the_way_back(); }
		EOF
	done <<-'EOF'
		armv7a-linux-gnueabi do_undefinstr kprobe_handler
		thumbv7a-linux-gnueabi do_undefinstr kprobe_handler
		aarch64-linux-gnu do_debug_exception kprobe_breakpoint_handler
		x86_64-linux-gnu do_int3 kprobe_int3_handler
		powerpc-linux-gnu program_check_exception kprobe_handler
		riscv64-linux-gnu do_trap_break kprobe_breakpoint_handler
	EOF
}

# The labels are those of arch/riscv/kernel/entry.S in Linux 6.1.
@test "RISC-V: the entry code that a trap from the kernel passes is harmful, and a system call's is not" {
	judge_functions riscv64-linux-gnu <<-'EOF'
		HARMFUL(handle_exception) { state = 1; }
		HARMFUL(_restore_kernel_tpsp) { state = 2; }
		HARMFUL(_save_context) { state = 3; }
		HARMFUL(skip_context_tracking) { state = 4; }
		SAFE(handle_syscall) { state = 5; }
		SAFE(ret_from_syscall) { state = 6; }
		HARMFUL(ret_from_exception) { state = 7; }
		SAFE(resume_userspace) { state = 8; }
		HARMFUL(restore_all) { state = 9; }
		HARMFUL(resume_kernel) { state = 10; }
	EOF
}

@test "what the handler calls for a nested hit is harmful too" {
	local target
	for target in armv7a-linux-gnueabi powerpc-linux-gnu; do
		judge_functions $target <<-'EOF'
			HARMFUL(get_kprobe) { state = 1; }
			HARMFUL(kprobes_inc_nmissed_count) { state = 2; }
			HARMFUL(prepare_step) { state = 3; }
			SAFE(record_hit) { state = 4; }
			HARMFUL(kprobe_handler) { get_kprobe(); if (state) kprobes_inc_nmissed_count(); else record_hit(); prepare_step(); state = 5; }
		EOF
	done
}

@test "MIPS: what runs before an interrupt is masked is refused, and what runs after is not refused" {
	judge_functions mipsel-linux-gnu -mno-abicalls <<-'EOF'
		HARMFUL(irq_enter) { state = 1; }
		SAFE(irq_exit) { state = 2; }
		HARMFUL(handle_event) { state = 3; }
		HARMFUL(mask_mips_irq) { state = 4; }
		HARMFUL(handle_percpu_irq) { hook(); handle_event(); }
		HARMFUL(do_domain_IRQ) { irq_enter(); hook(); irq_exit(); }
	EOF
	# This one only runs with interrupts off.
	probegen -k image -D handle_event
	assert_status 0
	probegen -k image -D irq_enter
	assert_status 1
	assert_stderr_has 'while an interrupt is pending'
	probegen -k image --allow-harm -D irq_enter
	assert_output 'p:probe/irq_enter irq_enter+0'
}

@test "MIPS: what may run with interrupts off gets a warning, which --strict does not let pass" {
	judge_functions mipsel-linux-gnu -mno-abicalls -march=mips32r2 <<-'EOF'
		#define RESTORE() asm volatile(".set push; .set noreorder; beqz %0, 1f; di; ei; 1: .set pop" : : "r"(state))
		SAFE(before) { state = 1; }
		HARMFUL(deep) { state = 2; }
		HARMFUL(inside) { if (state) deep(); }
		HARMFUL(after_inner) { state = 3; }
		SAFE(after) { state = 4; }
		SAFE(lock) { state = 5; asm volatile("di"); }
		HARMFUL(unlock) { state = 6; RESTORE(); }
		SAFE(wrapper) { lock(); state = 7; }
		SAFE(mutex_lock) { state = 8; }
		SAFE(reclaim) { mutex_lock(); before(); }
		HARMFUL(allocate) { if (state) reclaim(); }
		SAFE(user) { before(); wrapper(); inside(); asm volatile("di"); RESTORE(); after_inner(); allocate(); unlock(); after(); }
		HARMFUL(yield) { asm volatile("di"); mutex_lock(); RESTORE(); }
		SAFE(idle) { asm volatile("di"); yield(); RESTORE(); }
		HARMFUL(from_handler) { state = 9; }
		SAFE(let_in) { state = 10; }
		HARMFUL(timer_interrupt) { from_handler(); asm volatile("ei"); let_in(); }
		HARMFUL(new_task) { unlock(); after(); }
		HARMFUL(method) { state = 11; }
		void (*const fair_sched_class[])(void) = {0, method};
	EOF
	probegen -k image -D inside
	assert_output 'p:probe/inside inside+0'
	assert_stderr_has 'may run with interrupts off'
	probegen -k image --strict -D inside
	assert_status 1
	probegen -k image --strict --allow-harm -D inside
	assert_status 0
}

@test "MIPS: the instructions between di and ei get that warning too" {
	judge mipsel-linux-gnu -march=mips32r2 -fno-pic -mno-abicalls <<-'EOF'
		ok           .set noreorder; move $3, $4
		ok           di $2
		ok+harmful   move $3, $4
		ok+harmful   ei
		ok           move $3, $4
		ok           jr $31
		instruction  move $2, $3
	EOF
}

@test "MIPS: interrupts stay off past a jump label that becomes a nop" {
	KERNEL_CODE='.section __jump_table, "a"; .globl __start___jump_table, __stop___jump_table
		__start___jump_table: .word .Lrow2, .Lrow5, 0; __stop___jump_table:'
	judge mipsel-linux-gnu -march=mips32r2 -fno-pic -mno-abicalls <<-'EOF'
		ok          .set noreorder; di
		jump-label  j 1f
		jump-label  nop
		ok+harmful  move $3, $4
		ok+harmful  1: ei
		ok          move $3, $4
	EOF
}

@test "MIPS: an access that may fault is harmful, and so is a branch that has one in its slot" {
	KERNEL_CODE='.section __ex_table, "a"; .globl __start___ex_table, __stop___ex_table
		__start___ex_table: .word .Lrow2, .Lrow6, .Lrow5, .Lrow6; __stop___ex_table:'
	judge mipsel-linux-gnu -march=mips32r2 -fno-pic -mno-abicalls <<-'EOF'
		ok           .set noreorder; 1: lw $2, 0($5)
		ok+harmful   sw $2, 0($4)
		ok           lw $2, 4($5)
		ok+harmful   bnez $6, 1b
		instruction  sw $2, 4($4)
		ok           jr $31
		instruction  move $2, $3
	EOF
}

@test "MIPS: what the trap's handler reads the instruction with is harmful" {
	judge_functions mipsel-linux-gnu -mno-abicalls <<-'EOF'
		HARMFUL(copy_from_kernel_nofault_allowed) { state = 1; }
		HARMFUL(copy_from_kernel_nofault) { copy_from_kernel_nofault_allowed(); state = 2; }
		SAFE(copy_to_kernel_nofault) { state = 3; }
	EOF
}

@test "MIPS: a kernel that flushes return probes in a softirq gets a warning, even for a safe place" {
	local flush='SAFE(kprobe_flush_task) { state = 1; }'
	judge_functions mipsel-linux-gnu -mno-abicalls <<<"$flush"$'\n''SAFE(delayed_put_task_struct) { state = 2; }'
	probegen -k image --format=json -D kprobe_flush_task
	[[ $output != *use_softirq* ]]

	judge_functions mipsel-linux-gnu -mno-abicalls <<<"$flush"$'\n''SAFE(delayed_put_task_struct) { kprobe_flush_task(); }'
	probegen -k image --strict -D kprobe_flush_task
	assert_status 0
	assert_stderr_has 'rcutree.use_softirq=0'
}
