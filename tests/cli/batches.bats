#!/usr/bin/env bats
# shellcheck disable=SC2016,SC2154  # specs hold $params; bats sets $stderr
# Files of specs and of lines, and large output.

load ../helpers

READ='p:probe/vfs_read vfs_read+0 count=%r2:x32'
SEEK='p:probe/vfs_llseek vfs_llseek+0'

setup() {
	cd "$BATS_TEST_TMPDIR" || return
}

many_specs() {
	seq -f 'e%g=vfs_read count' "$1"
}

@test "--from-file takes specs, comments and blank lines, from a file or stdin" {
	printf '# reads\nvfs_read count # how many\n\n  # seeks\nvfs_llseek\n' >specs
	on arm --from-file specs
	assert_prints "$READ" "$SEEK"
	on arm --from-file - <specs
	assert_prints "$READ" "$SEEK"
}

@test "files and -D keep their order" {
	echo vfs_llseek >specs
	on arm -D 'vfs_read count' --from-file specs -D sum_ten
	assert_prints "$READ" "$SEEK" 'p:probe/sum_ten sum_ten+0'
}

@test "a spec file gives the same lines however it was saved" {
	local form
	for form in 'vfs_read count\r\nvfs_llseek\r\n' 'vfs_read count\rvfs_llseek\r' \
		'\xef\xbb\xbfvfs_read count\n\xef\xbb\xbfvfs_llseek' '\t vfs_read\tcount \t\n \r\nvfs_llseek ' \
		'# café\nvfs_read count\t# caf\xe9\nvfs_llseek\n'; do
		printf %b "$form" >'spécs 1'
		on arm --from-file 'spécs 1'
		assert_prints "$READ" "$SEEK"
	done
}

@test "a file for --check gives the same verdicts however it was saved" {
	printf '\xef\xbb\xbf# café\r\n\r\n\tp:a\tvfs_read \r\np:b vfs_read %%r99\r\n-:a' >lines
	on arm --check lines
	assert_fails 1 'lines:4:'
	[[ $(grep -c 'error:' <<<"$stderr") == 1 ]]
}

@test "--check is silent on good lines, and follows state across files" {
	echo "$READ" >lines
	on arm --check lines
	assert_prints ''
	assert_no_stderr
	on arm --check lines --check - <<<"$READ"
	assert_fails 1 '<stdin>:1:'
}

@test "UTF-16 is named" {
	local encoding
	for encoding in UTF-16 UTF-16LE UTF-16BE; do
		echo vfs_read | iconv -t $encoding >specs
		on arm --from-file specs
		assert_fails 2 'specs is in UTF-16'
		on arm --check specs
		assert_fails 2 'specs is in UTF-16'
	done
}

@test "a file without specs is pointed out" {
	on arm --from-file /dev/null
	assert_prints ''
	assert_stderr_has 'no specs'
	on arm --from-file /dev/null --strict
	assert_fails 1 'no specs'
}

@test "every failure is reported with its line, and nothing is printed" {
	printf 'vfs_read count\r\n\r\nvfs_reed\r\nvfs_llseek\r\nvfs_read+\r\n' >specs
	on arm --from-file specs
	assert_fails 1 'error: specs:3: '
	assert_stderr_has 'error: specs:5: '
	on arm --from-file specs --keep-going
	assert_status 1
	assert_output "$READ" "$SEEK"
}

@test "a generated name gives way to one that a later spec asks for" {
	on arm -D 'vfs_read count' -D vfs_read=vfs_llseek
	assert_prints 'p:probe/vfs_read_1 vfs_read+0 count=%r2:x32' 'p:probe/vfs_read vfs_llseek+0'
}

@test "20,000 specs come out whole and in order" {
	many_specs 20000 | "$PROBEGEN" -k "$SAMPLES/vmlinux-arm" --from-file - >lines
	seq -f 'p:probe/e%g vfs_read+0 count=%%r2:x32' 20000 | cmp - lines
}

@test "each write holds whole lines, and fits a pipe's atom" {
	many_specs 10000 >specs
	"$BATS_TEST_DIRNAME/attach.py" packets "$PROBEGEN" -k "$SAMPLES/vmlinux-arm" --from-file specs >writes
	run awk '$1 > 4096 || $2 != 10 { print "bad:", $0 } { sum += $1 } END { print sum }' writes
	assert_prints "$(seq -f 'p:probe/e%g vfs_read+0 count=%%r2:x32' 10000 | wc -c)"
}

@test "output that cannot be written is an error" {
	local command=("$PROBEGEN" -k "$SAMPLES/vmlinux-arm" --from-file specs)
	many_specs 100 >specs
	run --separate-stderr sh -c '"$@" >/dev/full' - "${command[@]}"
	assert_fails 2 'No space left'
	run --separate-stderr sh -c '"$@" >&-' - "${command[@]}"
	assert_fails 2 'cannot write'
	run --separate-stderr sh -c 'ulimit -f 1; "$@" >cut' - "${command[@]}"
	assert_fails 2 'too large'
	run --separate-stderr "$BATS_TEST_DIRNAME/attach.py" closed-pipe "${command[@]}"
	assert_fails 2 'Broken pipe'
	run --separate-stderr sh -c '"$1" --help >/dev/full' - "$PROBEGEN"
	assert_fails 2 'No space left'
}
