#!/usr/bin/env bats
# shellcheck disable=SC2016,SC2154  # commands hold $; bats sets $stderr
# --run without a kernel's file, to a board of plain files. tests/kernels/ has real ones.

load ../helpers

setup() {
	cd "$BATS_TEST_TMPDIR" || return
	export BOARD=$PWD/board MOCK=$BATS_TEST_DIRNAME/mock-board
	TRACEFS=$BOARD/sys/kernel/tracing BLACKLIST=$BOARD/sys/kernel/debug/kprobes/blacklist
	mkdir -p "$TRACEFS" "${BLACKLIST%/*}" "$BOARD"/{proc,sys/kernel/btf,sys/module/toy}
	objcopy -O binary --only-section=.notes "$SAMPLES/vmlinux-x86_64-btf" "$BOARD/sys/kernel/notes"
	objcopy --dump-section .BTF="$BOARD/sys/kernel/btf/vmlinux" "$SAMPLES/vmlinux-x86_64-btf" copy
	echo 'Linux version 6.1.0 (a@b) (gcc 12) #1 SMP 2025' >"$BOARD/proc/version"
	symbols _stext x86_init_noop kprobe_dispatcher register_kprobe ftrace_location count_symbols \
		within_notrace_func arch_within_kprobe_blacklist show vfs_read show untraced marked \
		_etext >"$BOARD/proc/kallsyms"
	printf 'ffffffffc0001000 t toy_open\t[toy]\n' >>"$BOARD/proc/kallsyms"
	printf '%s\n' vfs_read show marked 'toy_open [toy]' >"$TRACEFS/available_filter_functions"
	printf '0xffffffff81000c00-0xffffffff81000d00\tmarked\n' >"$BLACKLIST"
	mkfifo "$BOARD/events"
	exec 7<>"$BOARD/events"
}

# symbols NAME...: one every 256 bytes.
symbols() {
	local name at=0
	for name; do
		printf 'ffffffff81%06x T %s\n' $((at++ * 256)) "$name"
	done
}

# trace SPEC [TRANSPORT]
trace() {
	: >"$TRACEFS/kprobe_events"
	probegen --run="${2:-$MOCK}" --command=true -D "$1"
}

assert_installed() {
	assert_status 0
	grep -qE "^[pr][0-9]*:probe/\w+ $1$" "$TRACEFS/kprobe_events" ||
		fail "expected $1 in: $(<"$TRACEFS/kprobe_events")"
}

@test "the target's symbols and BTF give a function's parameters" {
	# The System V ABI passes the third argument in rdx.
	trace 'vfs_read count'
	assert_installed 'vfs_read\+0 count=%dx:[ux]64'
}

@test "binary files arrive whole through a terminal, and with lines of any length" {
	head -c 400000 /dev/zero | tr '\0' '\r' >"$BOARD/proc/config.gz"
	printf '#!/bin/sh\necho Welcome; "$MOCK" "$@" 2>&1 | LC_ALL=C sed -u "s/$/\\r/"\n' >terminal
	chmod +x terminal
	trace 'vfs_read count' ./terminal
	assert_installed 'vfs_read\+0 count=%dx:[ux]64'
}

@test "a function of a loaded module is found" {
	trace toy_open
	assert_installed 'toy:toy_open\+0'
}

@test "a system call gets a warning only if another function may serve it" {
	symbols _stext x86_init_noop kprobe_dispatcher register_kprobe sys_ni_syscall \
		__x64_sys_{close,stat,newstat} _etext >"$BOARD/proc/kallsyms"
	trace sys_close
	assert_installed '__x64_sys_close\+0'
	refute_stderr_has 'system-call table'
	trace sys_stat
	assert_stderr_has 'warning: no system-call table'
}

@test "a system call's parameters come from its event, and a cut line there is ignored" {
	symbols _stext x86_init_noop kprobe_dispatcher register_kprobe sys_ni_syscall __x64_sys_close \
		_etext >"$BOARD/proc/kallsyms"
	echo 'struct pt_regs { long others[14], di; } regs; unsigned long jiffies; unsigned count;' >types.c
	x86_64-linux-gnu-gcc -g -c types.c
	rm "$BOARD/sys/kernel/btf/vmlinux"
	pahole --btf_encode_detached="$BOARD/sys/kernel/btf/vmlinux" types.o
	mkdir -p "$TRACEFS/events/syscalls/sys_enter_close"
	printf '%b\n' 'name: sys_enter_close' '\tfield:int __syscall_nr;\toffset:8;' \
		'\tfield:unsigned int fd;\toffset:16;' '\tfield:int cut' \
		>"$TRACEFS/events/syscalls/sys_enter_close/format"
	trace 'sys_close $params'
	assert_installed '__x64_sys_close\+0 fd=\+112\(%di\):[ux]32'
}

@test "a function that shares its name is spelled from another symbol, unless it may have a local entry" {
	# The traceable one of the two is the 11th symbol.
	trace show
	assert_installed '_stext\+2560'
	sed -i s/x86_init_noop/program_check_exception/ "$BOARD/proc/kallsyms"
	trace show
	assert_fails 1 'cannot probe any of 2 places'
}

@test "a ppc64le function of under five instructions is refused from Linux 6.13" {
	sed -i 's/x86_init_noop/program_check_exception/; s/untraced/kprobe_ftrace_handler/
		s/^ffffffff81000a00/ffffffff81000910/' "$BOARD/proc/kallsyms"
	sed -i s/6.1.0/6.12.0/ "$BOARD/proc/version"
	trace vfs_read
	assert_installed 'vfs_read\+0'
	sed -i s/6.12.0/6.13.0/ "$BOARD/proc/version"
	trace vfs_read
	assert_fails 1 'may move the probe into the next'
	sed -i s/^ffffffff81000910/ffffffff81000914/ "$BOARD/proc/kallsyms"
	trace vfs_read
	assert_installed 'vfs_read\+0'
}

@test "the target's lists decide what is refused" {
	trace untraced
	assert_fails 1 'untraced is notrace'
	trace marked
	assert_fails 1 'marked is blacklisted'
	# Only the second show() comes after vfs_read() in the list.
	trace show
	assert_installed '_stext\+2560'
	(($(grep -c '^p' "$TRACEFS/kprobe_events") == 1))
}

@test "the blacklist's ranges may come in any order, and lie within each other" {
	printf '0xffffffff81000%s-0xffffffff81000%s\tname\n' 810 820 c00 d00 800 a00 >"$BLACKLIST"
	trace vfs_read
	assert_fails 1 'vfs_read is blacklisted'
	trace show
	assert_installed '_stext\+2560'
}

@test "__kprobes code is refused even if kallsyms lacks its end" {
	sed -i "/ T vfs_read/{p;s/vfs_read/__kprobes_text_start/}" "$BOARD/proc/kallsyms"
	trace vfs_read
	assert_fails 1 "it is in __kprobes code"
}

@test "an offset is refused, since there is no code to check it against" {
	trace vfs_read+4
	assert_fails 1 'only the entry of a function can be checked'
}

@test "hidden addresses and missing symbols get their cause and a way out" {
	sed -i 's/^[0-9a-f]*/0000000000000000/' "$BOARD/proc/kallsyms"
	trace vfs_read
	assert_fails 2 'hides the addresses in /proc/kallsyms'
	[[ $stderr == *kptr_restrict* ]]
	rm "$BOARD/proc/kallsyms"
	trace vfs_read
	assert_fails 2 'lists no symbols in /proc/kallsyms'
}

@test "a list that is missing gives a warning that names it" {
	rm "$BLACKLIST" "$TRACEFS/available_filter_functions"
	trace untraced
	assert_installed 'untraced\+0'
	[[ $stderr == *kprobes/blacklist* && $stderr == *available_filter_functions* ]]
}

@test "without BTF a raw fetch works, and a parameter says what it needs" {
	rm "$BOARD/sys/kernel/btf/vmlinux"
	trace 'vfs_read size=%dx:u64'
	assert_installed 'vfs_read\+0 size=%dx:u64'
	trace 'vfs_read count'
	assert_fails 1 '--btf'
}

@test "a connection that fails or is cut short installs nothing" {
	trace vfs_read false
	assert_fails 3 'cannot reach the target'
	printf '#!/bin/sh\n"$MOCK" "$@" | head -n 12\n' >broken
	chmod +x broken
	trace vfs_read ./broken
	assert_fails 3 'the connection to the target was lost'
	[[ ! -s $TRACEFS/kprobe_events ]]
}

@test "a target that does not show its machine or its text gets the cause and a way out" {
	cp "$BOARD/proc/kallsyms" whole
	grep -v _etext whole >"$BOARD/proc/kallsyms"
	trace vfs_read
	assert_fails 2 'lacks _stext or _etext'
	grep -v x86_init_noop whole >"$BOARD/proc/kallsyms"
	trace vfs_read
	assert_fails 2 'not those of a machine that probegen knows'
	rm "$BOARD/sys/kernel/notes"
	trace vfs_read
	assert_fails 2 'cannot read /sys/kernel/notes'
	assert_stderr_has --vmlinux
}
