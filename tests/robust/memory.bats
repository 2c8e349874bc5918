#!/usr/bin/env bats
# shellcheck disable=SC2016  # specs hold $params
# Any allocation may fail, in the program or in a library. Under AddressSanitizer, a leak on the way
# out changes the exit status and so fails too.

load ../helpers

setup_file() {
	cc -D_GNU_SOURCE -shared -fPIC -o "$BATS_FILE_TMPDIR/failing.so" \
		"$BATS_TEST_DIRNAME/failing_malloc.c"
}

setup() {
	cd "$BATS_TEST_TMPDIR" || return
}

starve() {
	"$BATS_TEST_DIRNAME/starve" "$BATS_FILE_TMPDIR/failing.so" "$PROBEGEN" "$@"
}

@test "definitions are whole or absent, in every format" {
	printf '%s\n' 'do_sys_open $params' 'vfs_read;*done*=* file->f_mode $vars' >specs
	for format in kprobe json sh bootconfig cmdline; do
		TRIES=40 starve -k "$SAMPLES/vmlinux-x86_64" -s "$SAMPLES" --from-file specs --format=$format
	done
}

@test "listings and verdicts are whole or absent" {
	printf '%s\n' 'p:a vfs_read %r3' 'p:a do_trap' >lines
	local kernel=(-k "$SAMPLES/vmlinux-ppc64")
	starve "${kernel[@]}" -V vfs_read:9 --range --externs
	starve "${kernel[@]}" -s "$SAMPLES" -L vfs_read
	starve "${kernel[@]}" -F
	starve "${kernel[@]}" --check lines --format=json
}

@test "a file is not called damaged because memory ran out while reading it" {
	xz -c "$SAMPLES/vmlinux-mips" >vmlinux.xz
	zstd -qc "$SAMPLES/module-mips.ko" >module.ko.zst
	objcopy --compress-debug-sections "$SAMPLES/vmlinux-arm" vmlinux
	echo CONFIG_KALLSYMS_ALL=y | gzip >config.gz
	starve -k vmlinux.xz -m module.ko.zst -D 'sample_open $params'
	starve -k vmlinux --config config.gz -D 'vfs_read $params'
}
