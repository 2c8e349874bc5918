#!/usr/bin/env bats
# Rules that hold only for some versions of Linux, or for some ways of building it.
# shellcheck disable=SC2016  # the dollars are for probegen

load ../values/fixtures
load fixups
load verdicts

setup() {
	cd "$BATS_TEST_TMPDIR" || return
}

# assemble TARGET [RELEASE AND DATE] <TEXT: makes $IMAGE. Without a release it has no banner.
assemble() {
	export IMAGE=image
	{
		printf '%s\n' '#define linux_banner no_banner' '#include "kernel.inc"' '#undef linux_banner'
		cat
		[[ -z ${2-} ]] || printf '%s\n' .section\ .rodata "linux_banner: .asciz \"Linux version $2\"" \
			'.size linux_banner, . - linux_banner'
	} >image.S
	clang "--target=$1-linux-gnu" -I "$BATS_TEST_DIRNAME" -c image.S
	local linker=ld.lld
	[[ $1 != s390x ]] || linker=s390x-linux-gnu-ld
	"$linker" -Ttext=0x10000000 -e _stext image.o -o image
}

# hit PLACE: runs --report for a spec of `f` on a trace with one hit at that place.
hit() {
	echo "  sh-1 [000] ..... 1.000000: f: ($1)" >trace
	ask -D f --report trace
}

@test "a stub of jump-table CFI gets no probe beside its body" {
	assemble x86_64 <<-'EOF'
		.irp name, new, new.cfi_jt, old, old.cfi
		function \name
			ret
		end \name
		.endr
	EOF
	defines 'new%return' 'r:probe/new__return new+0'
	defines old 'p:probe/old old.cfi+0'
	# These kernels print a name without its suffix.
	echo '  sh-1 [000] ..... 1.000000: old: (old+0x0/0x1)' >trace
	ask -D old --report trace
	assert_status 0
}

@test "arm64 warns of a plain fetch of user memory before Linux 5.8" {
	source_file a.c <<<'int f(char __attribute__((btf_type_tag("user"))) *name) { return e(*name); }'
	build clang-aarch64
	ask --kernel-version 5.7 -D 'f name:string'
	warns 'newer arm64 processors before Linux 5.8'
	assert_stderr_has "write ':ustring'"
	ask --kernel-version 5.8 --strict -D 'f name:string'
	assert_status 0
}

@test "lines to which BTF gives different types do not share an event" {
	source_file a.c <<<'int narrow(int a) { return e(a); } long wide(int a) { return e(a); }'
	build gcc
	pahole --btf_encode_detached=types.btf image
	printf '%s\n' '.section .BTF, "a"' '.incbin "types.btf"' >btf.s
	build gcc btf.s -z noexecstack
	ask --kernel-version 6.12 -D 'done=[nw]*%return $retval'
	assert_prints 'r:probe/done__return narrow+0 $retval' 'r:probe/done__return_1 wide+0 $retval'
	ask --kernel-version 6.12 -D 'done=narrow%return $retval' -D 'done=wide%return $retval'
	assert_stderr_has 'its arguments differ'
	ask --kernel-version 6.4 -D 'done=[nw]*%return $retval'
	assert_prints 'r:probe/done__return narrow+0 $retval' 'r:probe/done__return wide+0 $retval'
}

@test "\$arg* stands for the parameters" {
	source_file a.c <<<'int f(int a, int b) { return e(a + b); }'
	build gcc
	fetches 'f $arg*' 'a=%di:s32 b=%si:s32'
}

@test "Linux 7.3 takes longer fetches and new forms, but only eight loads" {
	local eight='+0(+0(+0(+0(+0(+0(+0(+0(%di))))))))'
	cat >table <<-EOF
		ok            ok       p:g/a vfs_read $eight
		limit         ok       p:g/b vfs_read +0($eight)
		ok            limit    p:g/c vfs_read ${eight//+0/+1000000}
		ok            dialect  p:g/d vfs_read +8(\$current)
		ok+unchecked  dialect  p:g/e vfs_read \$current->pid
		ok+unchecked  dialect  p:g/f vfs_read (file)\$arg1->f_mode
		ok+unchecked  dialect  p:g/g vfs_read +0(this_cpu_ptr(%di))
	EOF
	expect_verdicts "$SAMPLES/vmlinux-x86_64" --kernel-version 7.3 < <(awk '{ $2 = ""; print }' table)
	expect_verdicts "$SAMPLES/vmlinux-x86_64" --kernel-version 7.2 < <(sed -E 's/^[^ ]+ +//' table)
}

@test "Linux 7.3 reads current and per-CPU variables" {
	source_file a.c <<-'EOF'
		struct task_struct { long state; int pid; } task;
		struct { int first, second; } counts __attribute__((section(".data..percpu")));
		int f(void) { return e(0); }
	EOF
	build gcc -Wl,--unique=.data..percpu
	ask --kernel-version 7.3 -D 'f current->pid counts.second'
	assert_prints 'p:probe/f f+0 pid=+8($current):s32 second=this_cpu_read(@counts+4):s32'
	expect_verdicts image --kernel-version 7.3 <<-EOF
		ok          $output
		ok+per-cpu  p f this_cpu_read(@task)
	EOF
	ask --kernel-version 7.2 -D 'f current->pid counts.second'
	assert_fails 1 "no fetch can reach 'current'"
	assert_stderr_has 'per-CPU data'
}

@test "current is found whatever holds it" {
	source_file a.c <<-'EOF'
		struct task_struct { struct thread_info { long flags; } thread_info; int pid; } task;
		int f(void) { return e(0); }
	EOF
	# An older clang cannot link for LoongArch, so this relabels a file whose layout is the same.
	build clang-riscv64
	printf '\2\1' | dd of=image bs=1 seek=18 conv=notrunc status=none
	fetches 'f current->pid' 'pid=+8(%r2):s32'

	source_file a.c <<-'EOF'
		struct task_struct { long state; int pid; } task;
		struct _lowcore { long other[2], current_task; } low;
		int f(void) { return e(0); }
	EOF
	build clang-s390x
	ask --kernel-version 4.4 -D 'f current->pid'
	assert_prints 'p:probe/f f+0 pid=+8(@0x10):s32'
}

@test "a PowerPC entry probe fires on the second of two nops until Linux 6.12" {
	cat >code <<-'EOF'
		.abiversion 2
		function f
			addis 2, 12, 0
			addi 2, 2, 0
			.localentry f, 8
			traced
			nop
			nop
			blr
		end f
	EOF
	assemble powerpc64le 6.12.0 <code
	hit f+0xc/0x14
	assert_status 0
	hit f+0x8/0x14
	assert_status 2
	assemble powerpc64le 6.13.0 <code
	hit f+0x8/0x14
	assert_status 0
}

@test "a ppc64le function whose probe could stray to the next ftrace site is spelled from _stext" {
	# The code after `named` is that of a weak function which has lost its name.
	assemble powerpc64le 6.13.0 <<-'EOF'
		.abiversion 2
		.irp name, first, named
		function \name
			traced
			nop
			blr
		end \name
			.fill 8
		.endr
			traced
			nop
			blr
		function roomy
			traced
			nop
			blr
		end roomy
	EOF
	printf 'CONFIG_%s=y\n' KPROBES KRETPROBES KPROBE_EVENTS KPROBES_ON_FTRACE >config
	ask --config config -D first -D named%return -D roomy
	assert_prints 'p:probe/first _stext+64' 'r:probe/named__return _stext+80' 'p:probe/roomy roomy+0'
	expect_verdicts image --config config <<-'EOF'
		ok+bypassed  p first
		ok+bypassed  p named+0
		ok           p _stext+80
		ok           p roomy
		not-entry    r named+4
	EOF
}

@test "a 32-bit PowerPC function has the ftrace site whose entry points before it" {
	assemble powerpc 6.13.0 <<-'EOF'
		function untraced
			blr
		end untraced
			entry __mcount_loc, .long 1f
		1:	nop
		function f
			nop
			nop
			blr
		end f
	EOF
	echo '# CONFIG_KPROBES_ON_FTRACE is not set' >config
	expect_verdicts image --config config <<-'EOF'
		ok           p f
		ftrace-site  p f+4
		notrace      p untraced
	EOF
}

@test "a backport of indirect branch tracking moves a probe past endbr64" {
	cat >code <<-'EOF'
		function f
			endbr64
			ret
		end f
	EOF
	assemble x86_64 5.14.0 <code
	hit f+0x4/0x5
	assert_status 2
	assemble x86_64 5.14.0 < <(cat code && echo 'function arch_adjust_kprobe_addr; ret')
	hit f+0x4/0x5
	assert_status 0
}

@test "x86 kernels of 2022 take no probe after a function's first return" {
	cat >code <<-'EOF'
		function padded
			je 1f
			ret			// 2
			int3
		1:	ret			// 4
		end padded
		function thunked
			je 1f
			jmp __x86_return_thunk	// 2
		1:	ret			// 7
		end thunked
			.fill 200
		function __x86_return_thunk
			ret
	EOF
	printf '%s\n' 'ok p padded+2' 'instruction p padded+4' 'ok p thunked+2' 'instruction p thunked+7' >table
	local banner
	for banner in 6.0.0 '5.10.0-19 #1 SMP Debian (2022-10-21)' '5.15.0 #1 Tue Nov 8 10:00:00 UTC 2022'; do
		assemble x86_64 "$banner" <code
		expect_verdicts image <table
	done
	for banner in 6.2.0 '5.10.0-26 #1 SMP Debian (2023-09-29)'; do
		assemble x86_64 "$banner" <code
		expect_verdicts image < <(sed s/^instruction/ok/ table)
	done
}

@test "a bootconfig keeps within the kernel's count of nodes" {
	{
		printf 'function f%d; ret\n' {1..256}
		echo '.data; trace_boot_init: .byte 0'
	} >code
	assemble x86_64 5.10.0 <code
	ask --format=bootconfig --max-probes 300 -D 'f*'
	assert_fails 1 'limit of 1024 keys and values'
	# Three shared nodes and four for each of 255 events make 1,023.
	assemble x86_64 5.10.0 < <(sed 1d code)
	ask --format=bootconfig --max-probes 300 -D 'f*'
	assert_status 0
	assemble x86_64 6.3.0 <code
	ask --format=bootconfig --max-probes 300 -D 'f*'
	assert_status 0
}

@test "old kernels take no module that begins with a digit, and no minus after a symbol" {
	LC_ALL=C sed 's/name=sample_fs/name=9ample_fs/' "$SAMPLES/module-x86_64.ko" >digit.ko
	probegen --module digit.ko --kernel-version 4.11 -D '*'
	assert_fails 1 'begins with a digit'
	probegen --module digit.ko --kernel-version 4.12 -D '*'
	assert_output_has ' 9ample_fs:'
	expect_verdicts "$SAMPLES/vmlinux-x86_64" --kernel-version 4.11 <<-'EOF'
		dialect  p:g/a 9p:f
		dialect  p:g/b vfs_read @vfs_read-8
		ok       p:g/c vfs_read @vfs_read+8
	EOF
	expect_verdicts "$SAMPLES/vmlinux-x86_64" --kernel-version 4.16 <<<'ok p vfs_read @vfs_read-8'
}

@test "an old kernel reads a module's repeated name from a symbol before it" {
	local name
	for name in a b; do
		echo "static volatile int hidden = 1; int $name(void) { return hidden; }" >"$name.c"
	done
	echo 'int shown = 1; char info[] __attribute__((section(".modinfo"))) = "name=m";' >c.c
	echo CONFIG_KALLSYMS_ALL=y >config
	x86_64-linux-gnu-gcc -O2 -g -fno-pic -nostdlib -r -o after.ko a.c b.c c.c
	x86_64-linux-gnu-gcc -O2 -g -fno-pic -nostdlib -r -o before.ko c.c a.c b.c
	probegen --module after.ko --config config --kernel-version 4.16 -D 'a hidden'
	assert_output_has 'hidden=@shown-8:s32'
	probegen --module after.ko --config config --kernel-version 4.15 -D 'a hidden'
	assert_fails 1 'no symbol of its section'
	probegen --module before.ko --config config --kernel-version 4.15 -D 'a hidden'
	assert_output_has 'hidden=@shown+4:s32'
}

@test "an old ppc64 ELFv1 kernel gets no place that counts from _stext" {
	on ppc64 --kernel-version 4.0 -D check_access
	assert_output_has ' _stext+'
	on ppc64 --kernel-version 3.19 -D check_access
	assert_status 0
	refute_output_has _stext
}

@test "Linux 3.10 blacklists some functions by name" {
	assemble x86_64 <<<'function preempt_schedule; ret; end preempt_schedule'
	expect_verdicts image --kernel-version 3.10 <<<'blacklisted p preempt_schedule'
	expect_verdicts image --kernel-version 4.4 <<<'ok p preempt_schedule'
}

@test "RISC-V takes no probe between the two short nops that become one instruction" {
	assemble riscv64 6.16.0 <<-'EOF'
		function f
			traced
			.rept 4; c.nop; .endr
			c.nop
			ret
		end f
	EOF
	expect_verdicts image <<-'EOF'
		ftrace-site  p f+2
		ok           p f+8
	EOF
}

@test "the notrace rule needs its message in the image, whatever the config says" {
	cat >code <<-'EOF'
		.irp name, kprobe_events_ops, register_kprobe, vprintk_emit
		function \name
			traced
			nop
			nop
		end \name
		.endr
		function untraced
			nop
			ret
		end untraced
	EOF
	echo CONFIG_DYNAMIC_FTRACE=y >config
	assemble aarch64 5.4.70 <code
	expect_verdicts image --config config <<<'ok p untraced'
	assemble aarch64 5.4.100 < <(cat code && echo '.section .rodata; .asciz "Could not probe notrace function"')
	expect_verdicts image --config config <<<'notrace p untraced'
}

@test "an exception table whose entries name a handler is counted right" {
	assemble x86_64 <<-'EOF'
		function f
			.rept 40
			entry __ex_table, .long 1f - ., f - ., ex_handler_default - .
		1:	nop
			.endr
		function ex_handler_default
			ret
	EOF
	ask --info
	[[ $output =~ exception-table[^0-9]+40[^0-9] ]] || fail 'expected 40 entries'
}

@test "s390's sign of KASLR is known" {
	assemble x86_64 <<<'.data; __kaslr_enabled: .long 0'
	ask --info
	[[ $output =~ kaslr[:\ ]+yes ]] || fail 'expected KASLR'
}

@test "Linux 4.4 gets what it has in place of x types, symbols and ustring" {
	source_file a.c <<<'int f(int a, char *s) { return e(a + *s); }'
	build gcc
	ask --kernel-version 4.4 -D 'f b=a:x c=a:x16 $caller'
	assert_prints 'p:probe/f f+0 b=%di:u32 c=%di:u16 caller=+0(%sp):u64'
	ask --kernel-version 4.4 -D 'f s:ustring'
	assert_fails 1 "try ':string'"
}

@test "the build says that it needs Zydis 4" {
	mkdir Zydis
	touch Zydis/Zydis.h
	run cc -E -I . -I "$ROOT/src" -o /dev/null "$ROOT/src/decode/x86.c"
	assert_output_has 'needs Zydis 4 or later'
}

@test "a PowerPC entry ends with its ftrace site from Linux 6.13 on" {
	cat >code <<-'EOF'
		.abiversion 2
		function f
			addis 2, 12, 0
			addi 2, 2, 0
			.localentry f, 8
			traced
			.rept 4; nop; .endr
			blr
		end f
	EOF
	assemble powerpc64le 6.12.0 <code
	expect_verdicts image <<<'ok r f+16'
	assemble powerpc64le 6.13.0 <code
	expect_verdicts image <<-'EOF'
		ok         r f
		ok         r f+8
		not-entry  r f+12
		not-entry  p f+12 $arg1
	EOF
}

@test "clang lists a PowerPC function's global entry for the nop at its local one" {
	assemble powerpc64le 7.2.0 <<-'EOF'
		.abiversion 2
		function f
			traced
			addis 2, 12, 0
			addi 2, 2, 0
			.localentry f, 8
			nop
			blr
		end f
	EOF
	hit f+0x8/0x10
	assert_status 0
}

@test "PowerPC takes no probe where a feature fixup may put a refused instruction" {
	cat >code <<-'EOF'
		.irp table, ftr, mmu_ftr
		function \table
			nop
			fixup __\table\()_fixup, "nop; nop; nop", "isync; mtmsr 3"
			blr
		end \table
		.endr
		function long
			fixup __ftr_fixup, ".fill 80, 4, 0x60000000", ".fill 70, 4, 0x60000000; mtmsr 3"
			blr
		end long
	EOF
	local target
	for target in powerpc64le:8 powerpc64:8 powerpc:4; do
		assemble "${target%:*}" 6.1.0 < <(fixup_macros "${target#*:}" && cat code)
		expect_verdicts image <<-'EOF'
			ok           p ftr+4
			alternative  p ftr+8
			ok           p ftr+12
			alternative  p mmu_ftr+8
			ok           p long+276
			alternative  p long+280
		EOF
	done
}

@test "a PowerPC barrier that the kernel rewrites as it runs is a harmful place" {
	assemble powerpc64le 6.1.0 < <(fixup_macros 8 && cat <<-'EOF'
		function f
			nop
			barrier __spec_barrier_fixup
			nop		// 4
			nop
			barrier __uaccess_flush_fixup
			.rept 4; nop; .endr	// 12
			blr
		end f
	EOF
	)
	expect_verdicts image <<-'EOF'
		ok+harmful  p f+4
		ok          p f+8
		ok+harmful  p f+12
		ok+harmful  p f+24
		ok          p f+28
	EOF
	ask -D f+4
	assert_fails 1 'rewrites this barrier'
}

@test "s390 warns of the lowcore where a boot can move it" {
	source_file a.c <<-'EOF'
		struct task_struct { long state; int pid; } task;
		struct lowcore { long other[2], current_task, percpu_offset; } low;
		int f(void) { return e(0); }
	EOF
	build clang-s390x
	ask --kernel-version 6.10 --strict -D 'f current->pid'
	assert_prints 'p:probe/f f+0 pid=+8(@0x10):s32'
	ask --kernel-version 6.11 -D 'f current->pid'
	warns relocate_lowcore
	ask --kernel-version 7.3 --strict -D 'f current->pid'
	assert_prints 'p:probe/f f+0 pid=+8($current):s32'
}

@test "s390 takes a probe on its ftrace site from Linux 3.19 on, with no option for it" {
	cat >code <<-'EOF'
		.irp name, kprobe_events_ops, register_kprobe, f
		function \name
			traced
			brcl 0, .
			br %r14
		end \name
		.endr
	EOF
	assemble s390x 3.18.0 <code
	expect_verdicts image <<<'ftrace-site r f'
	assemble s390x 4.19.0 <code
	expect_verdicts image <<<'ok r f'
}

@test "RISC-V takes c.addiw from Linux 6.3 on" {
	assemble riscv64 <<<'function f; c.addiw a0, 1; ret; end f'
	expect_verdicts image --kernel-version 6.2 <<<'instruction p f'
	expect_verdicts image --kernel-version 6.3 <<<'ok p f'
}

@test "RISC-V rewrites 16 bytes for the tracer before Linux 6.3" {
	local nops
	for nops in 8:ftrace-site 4:ok; do
		assemble riscv64 6.1.0 <<-EOF
			function f
				traced
				.rept ${nops%:*}; c.nop; .endr
				.rept 6; c.addi a0, 1; .endr
				ret
			end f
		EOF
		expect_verdicts image < <(printf '%s\n' "${nops#*:} p f+10" 'ok p f+16')
	done
}

@test "each form is refused until the version that brought it" {
	local arch before since verdict line
	while read -r arch before since verdict line; do
		expect_verdicts "$SAMPLES/vmlinux-$arch" --kernel-version "$before" <<<"$verdict $line"
		probegen --vmlinux "$SAMPLES/vmlinux-$arch" --kernel-version "$since" --check - <<<"$line"
		assert_status 0
	done <<-'EOF'
		x86_64   4.12  4.13  bad-name  p some_module:f
		x86_64   6.1   6.2   dialect   p:a-b/c vfs_read
		x86_64   6.5   6.6   dialect   p some_module:f file->f_mode
		ppc64le  6.6   6.7   dialect   p vfs_read $arg1
	EOF
}

@test "a 129th argument is dropped up to Linux 6.8" {
	local line
	line="p vfs_read$(printf ' %%di%.0s' {1..129})"
	expect_verdicts "$SAMPLES/vmlinux-x86_64" --kernel-version 6.8 <<<"ok+limit $line"
	expect_verdicts "$SAMPLES/vmlinux-x86_64" --kernel-version 6.9 <<<"limit $line"
}

@test "old kernels reach the handler of a probe's trap through the die chain" {
	cat >code <<-'EOF'
		.macro calls name, callees:vararg
		function \name
			.irp callee, \callees; call \callee; .endr
			ret
		end \name
		.endm
		function do_int3; je 1f; call notify_die; 1: ret; end do_int3
		calls notify_die, lock, kprobe_handler
		calls kprobe_handler, get_kprobe
		function get_kprobe; ret; end get_kprobe
		function lock; ret; end lock
	EOF
	assemble x86_64 3.15.0 <code
	expect_verdicts image <<<'ok+harmful p lock'
	assemble x86_64 3.16.0 <code
	expect_verdicts image <<<'ok p lock'
}

@test "a WARN is told from a BUG where an entry has a format and no line" {
	local flags
	for flags in 1 0; do
		source_file a.c <<-EOF
			const char linux_banner[] = "Linux version 7.2.0 (test@test) (gcc) #1\n";
			void f(int first, int a)
			{
				asm volatile("test %%edi, %%edi; je 2f; xor %%esi, %%esi; 1: ud2; 2:\n"
					     ".pushsection __bug_table, \"a\"\n"
					     ".long 1b - ., 0; .short $flags, 0; .popsection" ::: "rsi");
				asm volatile("nop");
			}
		EOF
		build gcc
		ask --strict -D 'f+8 a'
		# After a WARN, the path that has cleared the register goes on.
		assert_status "$flags"
	done
}

@test "--funcs leaves out all the code that is freed after boot, whatever its section" {
	assemble x86_64 <<-'EOF'
		function kept
			ret
		end kept
		.section .early.text, "ax"
		__init_begin:
		function freed
			ret
		end freed
		__init_end:
	EOF
	ask -D freed
	assert_fails 1 'freed after boot'
	ask -F 'kept | freed'
	assert_prints kept
}
