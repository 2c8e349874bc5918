# shellcheck shell=bash disable=SC2016  # specs hold $params
# Puts the same questions about every sample to two programs.

# Fills the current folder with the program and all that it will read, for any user.
lay_out() {
	cp -r "$SAMPLES"/* "$PROBEGEN" .
	"$ROOT/tests/robust/draw-specs" 4 150 >kernel.specs
	"$ROOT/tests/robust/draw-specs" 5 60 module >module.specs
	printf '%s\n' 'vfs_read é' 'vfs_read file->f_möde' 'VFS_READ' '[a-z]fs_* $params' \
		'vfs_read+4294967300' 'vfs_read pos[4294967297] pos[-268435457]' >>kernel.specs
	./probegen -q -k vmlinux-x86_64 --from-file kernel.specs --keep-going >lines 2>/dev/null || true
	printf '%s\n' 'p 0x100000000' 'p vfs_read+0x100000004' 'p vfs_read +0x100000000($stack)' \
		'p vfs_read \-2147483649 $stack4294967296' >>lines
	xz -k vmlinux-ppc64
	zstd -q vmlinux-arm
	objcopy --compress-debug-sections=zlib vmlinux-i386 vmlinux-i386-zlib
	objcopy --compress-debug-sections=zstd vmlinux-s390x vmlinux-s390x-zstd
	chmod -R a+rX .
}

ask() {
	local status=0
	echo "== $*"
	"${program[@]}" "$@" 2>&1 || status=$?
	echo "== status $status"
}

# transcript COMMAND...: all that the program says, where COMMAND runs it.
transcript() {
	local program=("$@") sample
	for sample in vmlinux-*; do
		ask -k "$sample" --from-file kernel.specs --keep-going --format=json --quiet
		ask -k "$sample" -V vfs_read:9 -V do_sys_open --range --externs --verbose
		ask -k "$sample" --info
	done
	for sample in module-*.ko; do
		ask -m "$sample" --from-file module.specs --keep-going --verbose
		ask -m "$sample" -s . -L sample_open
	done
	for sample in vmlinux-{arm,mips64el,ppc64,x86_64}; do
		ask -k "$sample" -F '[a-z]* | [A-Z_]*'
		ask -k "$sample" -s . -L vfs_read
		ask -k "$sample" --check lines
		ask -k "$sample" -D 'do_sys_open $params' --call-graph --format=sh
		ask -k "$sample" -D 'vfs_read $params' --format=bootconfig
	done
	ask -k vmlinux-arm -D vfs_read --max-probes 4294967297
	ask -k missing --info
}

# assert_same_answers COMMAND...
assert_same_answers() {
	transcript "$@" >"$BATS_TEST_TMPDIR/other"
	diff -u native "$BATS_TEST_TMPDIR/other" | head -n 40
	cmp native "$BATS_TEST_TMPDIR/other"
}
