#!/usr/bin/env bats
# The host does not matter. `make check-hosts` first builds the foreign programs.

load ../helpers
load hosts

setup_file() {
	cd "$BATS_FILE_TMPDIR" || return
	lay_out
	LC_ALL=C transcript ./probegen >native
	(($(grep -c '"p:probe/' native) > 500))
}

setup() {
	cd "$BATS_FILE_TMPDIR" || return
}

# assert_same_on DEBIAN_ARCHITECTURE
assert_same_on() {
	local root
	root=$("$BATS_TEST_DIRNAME/get-sysroot" "$1")
	assert_same_answers "qemu-$1" -L "$root" "$(dirname "$PROBEGEN")/$1/probegen"
}

@test "a 32-bit host gives the same answers" {
	assert_same_on i386
}

@test "a big-endian host gives the same answers" {
	assert_same_on s390x
}

@test "a Turkish locale, with its own letter case and order, gives the same answers" {
	localedef -i tr_TR -f UTF-8 "$BATS_TEST_TMPDIR/tr_TR.UTF-8"
	local turkish=(env "LOCPATH=$BATS_TEST_TMPDIR" LC_ALL=tr_TR.UTF-8 LANGUAGE=tr TZ=Asia/Istanbul)
	[[ $("${turkish[@]}" locale decimal_point) == , ]]
	assert_same_answers "${turkish[@]}" ./probegen
}

@test "an ordinary user with an empty environment gets the same answers" {
	local user=()
	((EUID != 0)) || user=(setpriv --reuid=65534 --regid=65534 --clear-groups)
	[[ $("${user[@]}" id -u) != 0 ]]
	assert_same_answers "${user[@]}" env -i ./probegen
}
