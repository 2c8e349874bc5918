#!/usr/bin/env bats
# shellcheck disable=SC2016,SC2154  # specs hold $params; bats sets $stderr
# The sh, cmdline and bootconfig formats, as text. tests/kernels/ runs them on kernels.

load ../helpers

@test "the installer is valid sh, and holds the lines and the build IDs" {
	on arm --format=sh -D 'vfs_read count' -m "$SAMPLES/module-arm.ko" -D sample_open
	assert_status 0
	sh -n <<<"$output"
	assert_line $'\temit \'p:probe/vfs_read vfs_read+0 count=%r2:x32\''
	assert_output_has "'$(readelf -n "$SAMPLES/vmlinux-arm" | sed -n 's/.*Build ID: //p')'"
	assert_output_has "check_module 'sample_fs'"
}

@test "the installer compares only the modules that it probes" {
	on arm --format=sh --keep-going -D vfs_read -m "$SAMPLES/module-arm.ko" -D no_such_function
	assert_status 1
	assert_output_has 'p:probe/vfs_read'
	refute_output_has sample_fs
}

@test "cmdline joins words with commas and lines with semicolons" {
	on arm --format=cmdline -D 'vfs_read count' -D 'vfs_read%return'
	assert_prints 'kprobe_event=p:probe/vfs_read,vfs_read+0,count=%r2:x32;r:probe/vfs_read__return,vfs_read+0'
}

@test "cmdline refuses what it cannot spell" {
	on arm --format=cmdline -D 'vfs_read text=\"a,b":string'
	assert_fails 1 'cannot hold a comma'
}

@test "cmdline stops at the length of the command line" {
	on arm --format=cmdline --from-file <(seq -f 'e%g=vfs_read count' 40)
	assert_fails 1 'command line holds 1023'
	assert_stderr_has 'try --no-inlines'
	on arm --format=cmdline --no-inlines --from-file <(seq -f 'e%g=vfs_read count' 40)
	assert_fails 1 'fetch less, or use --format=bootconfig'
	on arm --format=cmdline --from-file <(seq -f 'e%g=vfs_read count' 40) --keep-going
	assert_status 1
	((${#output} > 980 && ${#output} <= 1023))
	assert_stderr_has 'characters left'
}

@test "bootconfig has a key for each event, and %return for a return probe" {
	on arm --bootconfig -D 'vfs_read count' -D 'vfs_read%return $retval'
	assert_prints "ftrace.event.kprobes.vfs_read.probes = 'vfs_read+0 count=%r2:x32'" \
		'ftrace.event.kprobes.vfs_read.enable' \
		"ftrace.event.kprobes.vfs_read__return.probes = 'vfs_read+0%return \$retval'" \
		'ftrace.event.kprobes.vfs_read__return.enable'
	assert_stderr_has CONFIG_BOOTTIME_TRACING
}

@test "bootconfig appends the other places of an event" {
	on arm --format=bootconfig -D do_sys_open
	[[ $(grep -c 'do_sys_open.probes += ' <<<"$output") == 2 ]]
}

@test "bootconfig has return probes from Linux 5.10" {
	on arm --bootconfig -D 'vfs_read%return' --kernel-version 5.9
	assert_fails 1 'Linux 5.10'
}

@test "bootconfig has one group" {
	on arm --bootconfig -D g:e=vfs_read
	assert_line 'ftrace.event.kprobes.e.enable'
	assert_stderr_has "not 'g'"
	on arm --bootconfig -D g:e=vfs_read -D h:e=vfs_llseek
	assert_fails 1 'h/e clashes with g/e'
}

@test "bootconfig keeps to its limits" {
	on arm --bootconfig -D "$(printf 'e%052d' 0)=vfs_read"
	assert_status 0
	on arm --bootconfig -D "$(printf 'e%053d' 0)=vfs_read"
	assert_fails 1 '53 characters'
	on arm --bootconfig -D "vfs_read $(printf 'a%d=count ' {1..30})"
	assert_fails 1 'allows 243'
	on arm --bootconfig -D "vfs_read text=\\\"it's\":string"
	assert_fails 1 'one kind of quote'
	on arm --bootconfig --keep-going --from-file <(seq -f 'e%g=vfs_read count' 500)
	assert_status 1
	((${#output} > 32000 && ${#output} < 32767))
}

@test "plain lines and the command line cannot hold a condition or a summary" {
	local format
	for format in kprobe cmdline; do
		on arm --format=$format -D 'vfs_read if count > 1'
		assert_fails 1 "--format=$format cannot hold a condition"
		assert_stderr_has '--format=sh, json and bootconfig can'
		on arm --format=$format -D vfs_read --count
		assert_fails 1 'cannot hold a summary'
	done
}

@test "a format says once that the host has a part, and --strict lets that pass" {
	on arm --strict --kernel-version=5.10 -D 'vfs_read%return $duration' -D 'vfs_llseek%return $duration'
	assert_status 0
	[[ $(grep -c 'through --report' <<<"$stderr") == 1 ]]
}

@test "bootconfig sets an event's filter, if it fits" {
	on arm --bootconfig -D 'vfs_read count if count == 7'
	assert_line "ftrace.event.kprobes.vfs_read.filter = 'count == 7'"
	assert_line ftrace.event.kprobes.vfs_read.enable
	on arm --bootconfig -D "vfs_read count if $(printf 'count == %d || ' {100..160..2})count == 7"
	assert_fails 1 'bootconfig allows 255'
}

@test "bootconfig joins a call by a trigger, which names the entry in the group kprobes" {
	printf 'CONFIG_%s=y\n' KPROBES KRETPROBES KPROBE_EVENTS HIST_TRIGGERS >"$BATS_TEST_TMPDIR/config"
	on x86_64 --config "$BATS_TEST_TMPDIR/config" --bootconfig -D 'vfs_read%return count $duration'
	assert_status 0
	assert_output_has "ftrace.event.synthetic.vfs_read__call.fields = 'u64 count', 'u64 duration'"
	assert_output_has ':onmatch(kprobes.vfs_read__entry)'
	refute_output_has probe.vfs_read
	# The kernel takes the keys in order, and a trigger needs the events that it names.
	[[ $output == *vfs_read__call.fields*vfs_read__entry.actions*vfs_read__return.actions* ]]
}

@test "a script has only the parts that it needs, and its steps are part of its name" {
	local plain
	on arm --format=sh -D 'vfs_read count'
	refute_output_has 'take_step()'
	plain=$(grep -A 1 '^set_id' <<<"$output")
	on arm --format=sh -D 'vfs_read count if count > 1'
	sh -n <<<"$output"
	assert_output_has 'take_step()'
	refute_output_has "$plain"
}

@test "no event or group takes the name of a file of tracefs" {
	local name
	for name in filter enable enable:x header_page:x header_event:x; do
		on arm -D "$name=vfs_read"
		assert_fails 1 'is that of a file in tracefs'
	done
	on arm -D filter:header_page=vfs_read -D 'enable=vfs_read%return'
	assert_prints $'p:filter/header_page vfs_read+0\nr:probe/enable__return vfs_read+0'
	objcopy --redefine-sym vfs_read=filter "$SAMPLES/vmlinux-arm" "$BATS_TEST_TMPDIR/renamed"
	probegen -qk "$BATS_TEST_TMPDIR/renamed" -D filter
	assert_prints 'p:probe/filter_1 filter+0'
}
