#!/usr/bin/env bats
# The language of conditions, and what the host makes of them.
# shellcheck disable=SC2016,SC2154 # specs hold dollar signs; bats sets $stderr

load questions

@test "a syntax error has a caret and advice" {
	probing x86_64
	is_refused 'vfs_read if count = 5' '=' 'the comparisons are =='
	is_refused 'vfs_read if count + 1 > 5' '+' 'cannot do arithmetic'
	is_refused 'vfs_read if 5 < count' '5' 'the value comes first'
	is_refused 'vfs_read if count > 1 and pos' 'and' "with '&&' or '||'"
	is_refused 'vfs_read if count > 1 pos' 'pos' "the arguments come before 'if'"
	is_refused 'vfs_read if count > 10 ms' 'ms' 'no blank before its unit'
	is_refused 'vfs_read if !count == 1' 'count == 1' 'put the comparison in brackets'
	is_refused 'vfs_read if (count & 3) == 3' '==' 'only be compared with 0'
	is_refused 'vfs_read if buf == "abc' '"abc' 'no closing'
	is_refused 'vfs_read if buf == "a\qb"' '\q' 'no such escape'
	is_refused 'vfs_read if buf ~ "[ab"' '"[ab"' "no closing ']'"
	is_refused 'vfs_read if count == 1.5' '1.5' 'not a whole number'
	is_refused 'vfs_read if count == 10.0.2.256' '10.0.2.256' 'not an IP address'
	is_refused 'vfs_read if count > 18446744074s' '18446744074s' 'does not fit'
	is_refused 'vfs_read if $params' '$params' 'stands for several values'
	is_refused 'vfs_read $pid' '$pid' 'only a condition'
	for condition in '' '(count' 'count >' 'count &&' '!' '()' "count == '" "count == '\\"; do
		ask --format=sh -D "vfs_read if $condition"
		assert_fails 1 expected
	done
}

@test "a type error has a caret and advice" {
	probing x86_64
	is_refused 'vfs_read if cuont > 1' cuont "did you mean 'count'"
	is_refused 'vfs_read if file->f_kind == FILE_DEVISE' FILE_DEVISE "did you mean 'FILE_DEVICE'"
	is_refused 'vfs_read%return if $retval == -ENOENTT' -ENOENTT "did you mean 'ENOENT'"
	is_refused 'vfs_read if count == pos' pos 'cannot compare two values'
	is_refused 'vfs_read if count == PAGE_SIZE' PAGE_SIZE 'write its number'
	is_refused 'vfs_read if buf < "a"' '<' 'compared by ==, != and ~'
	is_refused 'vfs_read if count ~ 5' '~' 'in double quotes'
	is_refused 'vfs_read if $pid == "sh"' '$pid' 'a number, not a string'
	is_refused 'vfs_read if $comm == 5' 5 'is a string'
	is_refused 'vfs_read if count == "sh"' count 'not a string'
	is_refused 'vfs_read if +0(%si):u8[4] == 1' '+0(%si):u8[4]' "'an array', not a number"
	is_refused 'vfs_read if count == -9223372036854775809' -9223372036854775809 'does not fit'
	is_refused 'vfs_read if $comm == "0123456789abcdef"' '"0123456789abcdef"' 'at most 15'
	is_refused 'vfs_read if count == 10.0.2.2' count 'not known to be an IPv4 address'
	is_refused 'vfs_read if file->f_inode->i_mode == 65536' 65536 '0 to 65535'
	is_refused 'vfs_llseek if whence > 0x80000000' 0x80000000 '-2147483648 to 2147483647'
}

@test "a comparison that cannot vary is warned of" {
	probing x86_64
	ask --format=sh -D 'vfs_read if count < 0'
	assert_status 0
	assert_stderr_has 'write (long)count < 0'
	ask --format=sh -D 'vfs_read if count & O_RDONLY'
	assert_stderr_has 'never true'
}

@test "brackets without end and very long conditions are no burden" {
	probing x86_64
	ask --format=sh -D "vfs_read if $(printf '(%.0s' {1..2000})count"
	assert_status 1
	ask --format=sh -D "vfs_read if $(printf '!%.0s' {1..2001})count"
	assert_output_has 'if_count == 0'
}

@test "a place that cannot evaluate the condition gets no probe" {
	probing x86_64
	ask -D 'do_sys_open'
	local all=${#lines[@]}
	# The inlined copy in sys_open has a constant for dfd, and an old kernel cannot fetch one.
	ask --format=json --kernel-version=4.19 -D 'do_sys_open if dfd == 3'
	select_json '.results[0] | (.lines | length), (.warnings | length > 0),
		([.steps[].filter] | unique[]), any(.lines[]; test(" sys_open[+]"))'
	assert_output $((all - 1)) true 'if_dfd == 3' false
	ask --format=sh -D 'vfs_read if done > 0'
	assert_fails 1 "'done'"
}

@test "in a spec file, a '#' begins a comment only outside a string" {
	probing x86_64
	printf '%s\r\n' 'a=vfs_read if buf == "a #b \" #c" # the "first"' \
		"b=vfs_read if buf[0] == '\"' # the second" \
		"c=vfs_read if(count==1||buf[0]==' ')	#third" >specs
	ask --format=json --from-file=specs
	select_json '.results[].condition'
	assert_output 'buf == "a #b \" #c"' "buf[0] == '\"'" "(count==1||buf[0]==' ')"
}

@test "a format that has no room for a filter, a trigger or a summary fails the spec" {
	probing x86_64 --config=triggers
	for format in kprobe cmdline; do
		ask --format=$format -D 'vfs_read if count'
		assert_fails 1 'cannot hold a condition'
		ask --format=$format -D 'vfs_read%return count'
		assert_fails 1 'cannot hold the triggers'
		ask --format=$format -D 'vfs_read' --count
		assert_fails 1 'cannot hold a summary'
	done
}

@test "the host tests a trace that was recorded without the condition" {
	probing x86_64
	hits 'count=0x0 buf_string="a.so"' 'count=0x5 buf_string="b.c"' \
		'count=0xffffffffffffffff buf_string=(fault)' >trace
	keeps() {
		probing x86_64 -D "vfs_read count buf:string if $1"
		report --format=json
		select_json 'select(.kind == "event").line'
		assert_output "${@:2}"
	}
	keeps 'count' 2 3
	keeps 'count > 4' 2 3
	keeps '(long)count > 4' 2
	keeps '(long)count == -1' 3
	keeps '(count & 2) == 0' 1 2
	keeps 'buf ~ "*.[!c]?"' 1
	keeps 'buf != "b.c"' 1 3
	keeps '!buf_string' 3
	keeps 'count == 0 || count == 5 && buf == "x"' 1
	keeps '!(count == 0 || count == 5)' 3
	keeps '$comm == "sh" && $pid == 71 && $cpu == 0' 1 2 3
	keeps '$pid != 71'
	assert_stderr_has 'no event that meets the condition'
	keeps 'pos != NULL'
	assert_stderr_has "does not show 'pos'"
}

@test "hidden fields are not shown, and a value behind a bad pointer fails each comparison" {
	probing x86_64 -D 'vfs_read count if !(file->f_mode == 1)'
	hits 'count=0x1 if_file_f_mode=0x2 if_pointer=0xffff888000001000' \
		'count=0x2 if_file_f_mode=0x1 if_pointer=0xffff888000001000' \
		'count=0x3 if_file_f_mode=0x2 if_pointer=0x0' \
		'count=0x4 if_file_f_mode=0x2 if_pointer=0xfffffffffffffffe' >trace
	has_rows count=0x1
	assert_no_stderr
}
