#!/usr/bin/env bats
# shellcheck disable=SC2016,SC2154  # specs hold $params; bats sets $stderr
# The layout of -V, -L, -F, --info and --registers.

load ../helpers

@test "-V lists by type, under a heading for each point" {
	on arm -V vfs_read -V 'vfs_llseek@read_write.c%return' --filter 'count | file | whence'
	assert_status 0
	[[ $output == $'Available variables at vfs_read\n\t@<vfs_read+0>\n\t\tsize_t\tcount\n\t\tstruct file*\tfile\n'* ]]
	assert_line 'Available variables at vfs_llseek%return@read_write.c'
}

@test "-V says when the filter leaves nothing" {
	on arm -V vfs_read --filter nothing
	assert_prints 'Available variables at vfs_read' $'\t@<vfs_read+0>' $'\t\t(No matched variables)'
}

@test "-V --range marks what is available, and -v says why the rest is not" {
	on arm -V vfs_read --range --filter 'count | done'
	[[ ${lines[2]} =~ ^$'\t\t[INV]\tssize_t\tdone\t@<vfs_read+['[0-9,-]+']>'$ ]]
	[[ ${lines[3]} == $'\t\t[VAL]\tsize_t\tcount\t@<vfs_read+[0-'*']>' ]]
	on arm -V vfs_read --filter 'done'
	refute_output_has 'done'
	on arm -V vfs_read --filter 'done' -v
	[[ ${lines[2]} == $'\t\t[INV]\tssize_t\tdone\t('?*')' ]]
}

@test "-V --externs adds globals" {
	on arm -V vfs_read
	refute_output_has root_name
	on arm -V vfs_read --externs
	assert_line $'\t\tchar*\troot_name'
}

@test "-V takes no arguments" {
	on arm -V 'vfs_read count'
	assert_fails 1 'no arguments'
}

@test "-L numbers the lines that can be probed, from the function's name" {
	on arm -s "$SAMPLES/src" -L vfs_llseek:0-4
	assert_status 0
	[[ ${lines[0]} == '<vfs_llseek@'*'read_write.c:0>' ]]
	assert_line '      0  loff_t vfs_llseek(struct file *file, loff_t offset, int whence)'
	assert_line $'      2  \tif (whence)'
	on arm -s "$SAMPLES/src" -L vfs_read:5+1
	[[ ${lines[1]} == '         ' ]]
}

@test "-L counts a file's lines from its top" {
	local number
	number=$(grep -n 'if (whence)' "$SAMPLES/src/read_write.c" | cut -d: -f1)
	on arm -s "$SAMPLES/src" -L "read_write.c:$number+1"
	[[ ${lines[0]} == '<'*"read_write.c:$number>" ]]
	assert_line "$(printf '%7d  \tif (whence)' "$number")"
}

@test "only the first -L counts" {
	on arm -s "$SAMPLES/src" -L vfs_llseek -L vfs_read
	refute_output_has vfs_read
	assert_stderr_has 'only the first --line'
}

@test "-F takes its filter attached, as the next word, or from --filter" {
	local words
	set -f
	for words in '-Fvfs_*' '-F vfs_*' '--funcs=vfs_*' '--funcs vfs_*' '-F --filter vfs_*' \
		'-F vfs_r* --filter vfs_l*'; do
		# shellcheck disable=SC2086
		on arm $words
		assert_prints vfs_llseek vfs_read
	done
	set +f
}

@test "-F with no filter lists all, and with no match nothing" {
	probegen -F -k "$SAMPLES/vmlinux-arm"
	assert_line alloc_fd.constprop.0
	refute_output_has _stext
	on arm -F nothing
	assert_prints ''
}

@test "-F lists the module, wherever -m stands" {
	on arm -F 'sample_open' -m "$SAMPLES/module-arm.ko"
	assert_prints sample_open
}

@test "a faulty filter is pointed at, and exits 2" {
	on arm -F 'a & (b'
	assert_fails 2 '    a & (b'
}

@test "--info shows each image's identity" {
	on arm -m "$SAMPLES/module-arm.ko" --info
	assert_status 0
	[[ $output =~ architecture:\ +'arm, 32-bit, little-endian' && $output =~ module:\ +sample_fs ]]
	assert_output_has "$(readelf -n "$SAMPLES/vmlinux-arm" | sed -n 's/.*Build ID: //p')"
}

@test "--registers gives numbers, names and roles" {
	on arm --registers
	assert_line $'0\t%r0'
	assert_line $'13\t%sp\tstack-pointer'
	assert_line $'-\t%cpsr'
}
