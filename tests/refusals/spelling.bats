#!/usr/bin/env bats
# How --definition spells places and data. The offsets come from nm.
# shellcheck disable=SC2016  # $retval and $params are for probegen

load ../helpers

# from_stext ARCH NAME: the distance of each symbol of that name from _stext, in order.
from_stext() {
	local symbols start address
	symbols=$(nm -n "$SAMPLES/vmlinux-$1")
	start=$(awk '$3 == "_stext" { print $1 }' <<<"$symbols")
	awk -v name="$2" '$3 == name { print $1 }' <<<"$symbols" | while read -r address; do
		echo $((0x$address - 0x$start))
	done
}

@test "functions that share a name are spelled from _stext" {
	local offset
	on arm64 --definition check_access
	assert_status 0
	refute_output_has ' check_access+'
	for offset in $(from_stext arm64 check_access); do
		assert_output_has " _stext+$offset"
	done
}

@test "on ppc64le a unique name keeps +0, and _stext leads to the local entry" {
	on ppc64le --definition vfs_read
	assert_prints 'p:probe/vfs_read vfs_read+0'
	on ppc64le --definition check_access@read_write.c
	assert_status 0
	local line=$output
	on ppc64le --strict --check - <<<"$line"
	assert_status 0
}

@test "a return probe on a shared name needs Linux 4.12" {
	on arm64 --kernel-version 4.9 --definition 'check_access%return'
	assert_fails 1 'Linux 4.12'
}

@test "data is spelled by name only where kallsyms has it" {
	local config=$BATS_TEST_TMPDIR/config
	echo CONFIG_KALLSYMS_ALL=y >"$config"
	on arm64 --config "$config" --definition 'vfs_read jiffies'
	assert_prints 'p:probe/vfs_read vfs_read+0 jiffies=@jiffies+0:x64'
	echo CONFIG_KALLSYMS_ALL=n >"$config"
	on arm64 --config "$config" --definition 'vfs_read jiffies'
	assert_prints "p:probe/vfs_read vfs_read+0 jiffies=@_stext+$(from_stext arm64 jiffies):x64"
}

@test "a module's data needs a kernel that is known to have CONFIG_KALLSYMS_ALL" {
	local config=$BATS_TEST_TMPDIR/config module=$SAMPLES/module-x86_64.ko
	probegen --module "$module" --definition 'sample_open sample_opens'
	assert_fails 1 CONFIG_KALLSYMS_ALL
	echo CONFIG_KALLSYMS_ALL=y >"$config"
	probegen --module "$module" --config "$config" --definition 'sample_open sample_opens'
	assert_prints 'p:probe/sample_open sample_fs:sample_open+0 sample_opens=@sample_opens+0:s32'
}

@test "Linux 4.8 gets u types and an event for each line" {
	on arm --kernel-version 4.8 --definition 'do_sys_open $params'
	assert_status 0
	assert_output_has 'dfd=%r0:s32 filename=%r1:u32 flags=%r2:s32 mode=%r3:u16'
	refute_output_has :x
	refute_output_has "=\\"
	((${#lines[@]} > 1))
	[[ -z $(cut -d' ' -f1 <<<"$output" | sort | uniq -d) ]]
}
