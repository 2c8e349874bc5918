#!/usr/bin/env bats
# What needs more of a guest than one spec and one traced line.
# shellcheck disable=SC2016 # specs hold dollar signs

load ../kernels

setup_file() {
	use_kernel "$KERNEL"
	cd "$BATS_FILE_TMPDIR" || return
	"$PROBEGEN" -qk "$VMLINUX" -D 'do_sys_open $params' >copies
	"$PROBEGEN" -qk "$VMLINUX" -D link_path_walk >walk
	"$PROBEGEN" -qk "$VMLINUX" -D 'vfs_write pid_max' >global
	"$PROBEGEN" -qk "$VMLINUX" --registers | grep -o '%[^[:space:]]*' >registers
	in_guest "$KERNEL" copies walk global registers >output <<-'SCRIPT'
		echo "@@section copies"
		cat /in/copies >>kprobe_events && wc -l <kprobe_events
		: >kprobe_events

		echo "@@section registers"
		while read -r register; do
			echo "p:test/r$((++count)) vfs_write value=$register" >>kprobe_events && echo "$register"
		done </in/registers
		: >kprobe_events

		# Each test of a path walks it once. The switch is held open, as opening it is a walk too.
		echo "@@section walks"
		cat /in/walk >>kprobe_events
		exec 3>tracing_on
		echo 0 >&3
		echo 1 >events/probe/enable
		echo 1 >&3
		for _ in 1 2 3 4 5 6 7; do [ -e /bin/busybox ]; done
		echo 0 >&3
		echo 0 >events/probe/enable
		grep -c -- "-$$ .*: link_path_walk" trace
		: >kprobe_events

		echo "@@section global"
		echo 23456 >/proc/sys/kernel/pid_max
		cat /in/global >>kprobe_events
		echo 1 >events/probe/enable
		echo 1 >&3
		echo 0 >&3
		grep -o 'pid_max=.*' trace | sort -u

		echo "@@section text"
		grep -m 1 ' _stext$' /proc/kallsyms
	SCRIPT
}

setup() {
	cd "$BATS_FILE_TMPDIR" || return
}

@test "one cat installs a function and its inlined copies" {
	(($(wc -l <copies) > 1))
	diff <(wc -l <copies) <(section copies output)
}

@test "the kernel knows every register name" {
	(($(wc -l <registers) >= 8))
	diff registers <(section registers output)
}

@test "one call fires once, though the function is an inlined head and a .part clone" {
	diff <(echo 7) <(section walks output)
}

@test "a global is read wherever the kernel was loaded" {
	diff <(echo pid_max=23456) <(section global output)
	# Whether the others move depends on the entropy that QEMU offers; x86_64 does.
	if [[ $KERNEL == x86_64* ]]; then
		[[ $(section text output) == ffff*_stext ]]
		[[ $(section text output) != "$(grep ' _stext$' "$KERNEL_DIR/System.map")" ]]
	fi
}
