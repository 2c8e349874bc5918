#!/usr/bin/env bats
# --check, and what decides a kernel's dialect and configuration.
# shellcheck disable=SC2016  # $retval and $params are for probegen

load ../helpers
load verdicts

setup() {
	x86_64=$SAMPLES/vmlinux-x86_64 file=$BATS_TEST_TMPDIR/file
}

@test "--check names the file and line of each refusal, and exits 1" {
	printf '%s\n' '# mine' 'p:a vfs_read %di' '' 'p:b vfs_read %rdi' 'p:c do_trap' >"$file"
	on x86_64 --check "$file"
	assert_status 1
	assert_stderr_has "$file:4"
	assert_stderr_has "no register '%rdi'"
	assert_stderr_has "$file:5"
	refute_stderr_has "$file:2"
}

@test "--check exits 0 on good lines, even with CRLF, tabs and comments" {
	printf 'p:a\tvfs_read  %%di # first\r\n\r\nr:b vfs_read $retval\r\n-:a\r\n' >"$file"
	on x86_64 --check - <"$file"
	assert_status 0
}

@test "--check follows appends, clashes and removals, and forgets a refused line" {
	expect_verdicts "$x86_64" <<-'EOF'
		ok           p:g/e vfs_read a=%di
		ok           p:g/e vfs_llseek a=%si
		event-clash  p:g/e sum_ten a=%di:u8
		ok           -:g/e
		no-event     -:g/e
		blacklisted  p:g/e do_trap a=%di
		ok           p:g/e sum_ten a=%di:u8
	EOF
}

@test "--check warns of what the kernel accepts but does not do" {
	expect_verdicts "$x86_64" <<-EOF
		ok+limit       p:a vfs_read +4294967296(%di)
		ok+limit       p:b vfs_read $(printf '%%di:u8 %.0s' {1..129})
		ok+long-event  p:c vfs_read $(printf '+0(%%di):x64[64] %.0s' {1..4})
		ok+not-text    p:d 0x10
		ok+unchecked   p:e absent:function
	EOF
	expect_verdicts "$SAMPLES/vmlinux-ppc64le" <<-'EOF'
		ok           p:a vfs_read
		ok+bypassed  p:b vfs_read+4
		ok           p:c vfs_read+8
	EOF
}

@test "--check knows the module that it is given" {
	expect_verdicts "$x86_64" --module "$SAMPLES/module-x86_64.ko" <<-'EOF'
		ok            p sample_fs:sample_open @sample_opens @jiffies
		ok            p sample_open
		no-symbol     p sample_fs:vfs_read
		not-text      p sample_fs:sample_open+100000
		ok+init-text  p sample_fs:init_module
	EOF
}

@test "--kernel-version chooses the dialect" {
	expect_verdicts "$x86_64" --kernel-version 4.8 <<-'EOF'
		ok              p:a vfs_read %di:u32 $comm
		dialect         p:b vfs_read %di:x32
		dialect         p:b vfs_read \1
		ok+event-clash  p:a vfs_llseek
	EOF
	assert_stderr_has 'Linux 4.9'
	expect_verdicts "$x86_64" <<<'dialect p vfs_read %di:char'
	expect_verdicts "$x86_64" --kernel-version 6.3.1-vendor <<<'ok p vfs_read %di:char'
}

@test "a bad or ancient --kernel-version is a usage error" {
	local version
	for version in 6 six 6.x 6.1x 2.6.32 999.1 ''; do
		on x86_64 --kernel-version "$version" --info
		assert_status 2
	done
}

@test "a config gives the same result gzipped, or with a BOM, CRLF and stray blanks" {
	printf '# CONFIG_KALLSYMS_ALL is not set\n' >"$file.plain"
	gzip <"$file.plain" >"$file.gz"
	printf '\xef\xbb\xbf CONFIG_KALLSYMS_ALL = n \r\n\r\n' >"$file.edited"
	local config
	for config in "$file".*; do
		expect_verdicts "$x86_64" --config "$config" <<-'EOF'
			no-symbol  p vfs_read @jiffies
			ok         p vfs_read @_stext+8
		EOF
	done
	printf '\xef\xbb\xbfCONFIG_KALLSYMS_ALL=y\r\n' >"$file"
	expect_verdicts "$x86_64" --config "$file" <<<'ok p vfs_read @jiffies'
}

@test "a config that cannot be used is refused with the cause" {
	on x86_64 --info --config "$file"
	assert_fails 2 'No such file'
	echo 'just words' >"$file"
	on x86_64 --info --config "$file"
	assert_fails 2 'no CONFIG_ lines'
	printf '\xff\xfeC\0O\0' >"$file"
	on x86_64 --info --config "$file"
	assert_fails 2 UTF-16
	seq 10000 | gzip | head -c 1000 >"$file"
	on x86_64 --info --config "$file"
	assert_fails 2 'cut short'
	on x86_64 --info --config /dev/zero
	assert_fails 2 'neither text'
}

@test "a kernel without kprobe events is an error, under the option's old name too" {
	local line
	for line in '# CONFIG_KPROBE_EVENTS is not set' 'CONFIG_KPROBE_EVENT=n' 'CONFIG_KPROBES=n'; do
		echo "$line" >"$file"
		on x86_64 --config "$file" --check - <<<'p vfs_read'
		assert_fails 2 'no kprobe events'
	done
}

@test "an embedded config is read, and --config overrides it" {
	echo CONFIG_KALLSYMS_ALL=n | gzip >"$file.gz"
	clang --target=x86_64-linux-gnu -x assembler -c -o "$file.o" - <<-EOF
		.globl _stext
		_stext: ret
		.section .rodata
		.ascii "IKCFG_ST"
		kernel_config_data: .incbin "$file.gz"
		.ascii "IKCFG_ED"
	EOF
	ld.lld -e _stext -Ttext=0xffffffff81000000 "$file.o" -o "$file"
	probegen --vmlinux "$file" --info
	[[ $output =~ kallsyms-all:\ +no\ \(embedded\ config\) ]]
	echo CONFIG_KALLSYMS_ALL=y >"$file.config"
	probegen --vmlinux "$file" --info --config "$file.config"
	[[ $output =~ kallsyms-all:\ +yes\ \(given\ config\) ]]
}

@test "--check refuses a line whose place or fetch is malformed" {
	expect_verdicts "$x86_64" <<-'EOF'
		syntax    p:a
		syntax    p:a /bin/sh:0x10
		syntax    p:a vfs_read%entry
		syntax    p:a :vfs_read
		syntax    p:a vfs_read x=@
		syntax    -:
		syntax    -a
		bad-type  p:a vfs_read x=+0(%di):symstr[2]
	EOF
}
