#!/usr/bin/env bats
# shellcheck disable=SC2016,SC2154  # specs hold $params; bats sets $stderr
# Installs probegen in every way that it ships, and uses it with no source or build tree left.

load ../helpers

VERSION=$(sed -n 's/^VERSION := //p' "$ROOT/Makefile")

build() {
	make -s -j"$(nproc)" "$@"
}

setup_file() {
	unset MAKEFLAGS BUILD
	cd "$BATS_FILE_TMPDIR" || return
	make -s -C "$ROOT" dist BUILD="$PWD"
	tar -xzf "probegen-$VERSION.tar.gz"
	build -C "probegen-$VERSION" install PREFIX="$PWD/prefix"
	build -C "probegen-$VERSION" deb
	mv "probegen-$VERSION"/build/*.deb .
	rm -r "probegen-$VERSION"
}

setup() {
	cd "$BATS_TEST_TMPDIR" || return
	PREFIX=$BATS_FILE_TMPDIR/prefix
	export PKG_CONFIG_PATH=$PREFIX/lib/pkgconfig
}

assert_example_works() {
	cp "$1/share/doc/probegen/examples/vmlinux-arm" .
	run --separate-stderr env -i "$1/bin/probegen" --vmlinux=./vmlinux-arm --definition 'do_sys_open $params'
	assert_status 0
	assert_line 'p:probe/do_sys_open do_sys_open+0 dfd=%r0:s32 filename=%r1:x32 flags=%r2:s32 mode=%r3:x16'
}

# compile NAME FLAG...: one of the installed examples.
compile() {
	cc -std=c99 -pedantic -Wall -Wextra -Werror -pthread -o "$1" \
		"$PREFIX/share/doc/probegen/examples/$1.c" "${@:2}"
}

@test "the example works from the tarball" {
	assert_example_works "$PREFIX"
}

@test "the example works from the Debian package, which names its libraries" {
	dpkg-deb --extract "$BATS_FILE_TMPDIR"/probegen_*.deb root
	assert_example_works root/usr
	run dpkg-deb --field "$BATS_FILE_TMPDIR"/probegen_*.deb Depends
	assert_output_has libdw1
	assert_output_has libjson-c
	[[ -f root/usr/share/man/man1/probegen.1.gz ]]
}

@test "the example works from a clone; DESTDIR stages it, and uninstall leaves no file" {
	git clone -q "file://$ROOT" clone
	build -C clone install PREFIX=/opt/probegen DESTDIR="$PWD/the stage"
	grep -qx 'prefix=/opt/probegen' 'the stage/opt/probegen/lib/pkgconfig/probegen.pc'
	cp -a 'the stage/opt/probegen' moved
	build -C clone uninstall PREFIX=/opt/probegen DESTDIR="$PWD/the stage"
	run find 'the stage' ! -type d
	assert_prints ''
	rm -rf clone
	assert_example_works moved
}

@test "the shared library exports the header's functions, versioned, and nothing else" {
	diff <(grep -o 'probegen_[a-z_]*(' "$PREFIX/include/probegen.h" | tr -d '(' | sort -u) \
		<(nm -D --defined-only "$PREFIX/lib/libprobegen.so" |
			awk '$2 != "A" { print sub(/@@PROBEGEN_[0-9.]+$/, "", $3) ? $3 : "unversioned" }' | sort)
	readelf -d "$PREFIX/lib/libprobegen.so" | grep -qF 'soname: [libprobegen.so.1]'
}

@test "the section 3 page names every function" {
	local name
	while read -r name; do
		grep -qF "\\fB$name\\fP(" "$PREFIX/share/man/man3/libprobegen.3" || fail "no $name"
	done < <(grep -o 'probegen_[a-z_]*(' "$PREFIX/include/probegen.h" | tr -d '(')
}

@test "an example links against the shared library through pkg-config" {
	# shellcheck disable=SC2046
	compile define $(pkg-config --cflags --libs probegen)
	LD_LIBRARY_PATH=$PREFIX/lib run ./define "$SAMPLES/vmlinux-arm" 'vfs_read count' vfs_reed
	assert_status 1
	[[ $output =~ 'p:probe/vfs_read vfs_read+0 count=%r2:x32 # '.*read_write\.c:[1-9] ]]
	assert_output_has '[no-function]'
}

@test "the threaded example links statically, and agrees with the program on every sample" {
	local vmlinux
	# shellcheck disable=SC2046
	compile farm $(pkg-config --static --cflags --libs probegen | sed 's/-lprobegen/-l:libprobegen.a/')
	./farm 'do_sys_open $params' "$SAMPLES"/vmlinux-* >threaded
	for vmlinux in "$SAMPLES"/vmlinux-*; do
		echo "# $vmlinux"
		"$PROBEGEN" -q -k "$vmlinux" -D 'do_sys_open $params'
	done | diff - threaded
}
