#!/usr/bin/env bats
# Raw kernels, with kallsyms as each version's scripts/kallsyms.c lays it out.

load boot

# in_layouts MACHINE LAYOUT...
in_layouts() {
	local layout
	for layout in "${@:2}"; do
		echo "$1 $layout"
		kernel "$1" "$layout"
		reads Image
		[[ $(jq -r '.images[0].architecture' <<<"$output") == "$1" ]]
	done
}

@test "32-bit kernels are read in every layout and either byte order" {
	in_layouts arm 3.10 4.6 4.20 5.4 5.4-absolute 6.2 6.4 6.4-absolute 7.0 openwrt
	in_layouts mips 3.10 4.6 5.4 6.4 7.0 openwrt
	in_layouts ppc32 3.10 6.2
}

@test "64-bit kernels are read in every layout and either byte order" {
	in_layouts arm64 3.10 4.6 4.19-balign 4.20 5.4 5.4-absolute 6.2 6.4 6.4-absolute 7.0
	in_layouts s390x 3.10 4.6 4.20 6.4 7.0
	in_layouts x86_64 3.10 4.6-per-cpu 6.4-per-cpu 6.4
}

@test "pointers that are left to relocations are filled in" {
	for layout in 3.10 4.6 6.4 7.0; do
		kernel arm64 $layout --relocatable
		reads Image
		finds Image blacklist 3
	done
	kernel arm64 6.4 --relr
	finds Image blacklist 3
}

@test "a name of more than 127 tokens is read with a length of one byte or two" {
	long=$(printf 'q%.0s' {1..200})
	for layout in 5.4 6.4; do
		kernel arm64 $layout --function "$long"
		reads Image
		probegen -k Image --funcs='qq*'
		assert_prints "$long"
	done
}

@test "a vendor's header of any length may come first" {
	kernel arm 4.6
	for length in 20 512; do
		{ yes | head -c $length && cat Image; } >vendor
		reads vendor
	done
}

@test "the release, the build ID and the dialect come from the contents" {
	kernel arm 6.4
	probegen -k Image --info
	assert_output_has 4.9.7-board
	assert_output_has 101112131415161718191a1b1c1d1e1f20212223
	# Linux 4.9 has no ustring, but this one's README has.
	probegen -k Image -D 'fn_1 +0(%r0):ustring'
	assert_prints 'p:probe/fn_1 fn_1+0 +0(%r0):ustring'
	probegen -k Image -m "$SAMPLES/module-arm.ko" -D sample_open
	assert_fails 2 'another build'
}

@test "a variable that kallsyms lacks is not named in a line" {
	kernel arm 4.6
	probegen -k Image --check=- <<<'p fn_1 @linux_banner'
	assert_status 1
}

@test "a table is read, absent or unknown" {
	kernel arm 4.6
	finds Image blacklist 3
	finds Image ftrace-sites 0
	probegen -k Image -D forbidden
	assert_fails 1 blacklisted
	probegen -k Image --strict -D fn_1
	assert_prints 'p:probe/fn_1 fn_1+0'

	kernel arm 4.6 --function ftrace_location
	finds Image ftrace-sites unknown
	probegen -k Image -D fn_1
	assert_prints 'p:probe/fn_1 fn_1+0'
	assert_stderr_has "table 'ftrace-sites' was not found"
	probegen -k Image --strict -D fn_1
	assert_status 1
}

@test "an offset stays out of the padding and of the next function" {
	kernel arm64 5.4
	probegen -k Image -D fn_0+4
	assert_prints 'p:probe/fn_0 fn_0+4'
	probegen -k Image -D fn_0+8
	assert_fails 1 'after the last instruction of fn_0'
	probegen -k Image -D fn_0+16
	assert_fails 1 'only 16 bytes long'
}

@test "without BTF, callers, durations and raw fetches work, and a parameter gets advice" {
	kernel arm64 5.4
	# shellcheck disable=SC2016
	probegen -k Image --format=sh -D 'fn_1 $caller %x0:u32' -D 'fn_2%return $duration'
	assert_status 0
	assert_output_has '%x0:u32'
	probegen -k Image -D 'fn_1 count'
	assert_fails 1 --btf
}

@test "more symbols than the limit are refused by that name" {
	python3 - >Image <<-'EOF'
		import struct, sys
		count = 2**21 + 256
		tokens = b"".join(bytes([code if 32 < code < 127 else 63, 0]) for code in range(256))
		sys.stdout.buffer.write(bytes(64) + struct.pack("<I", count) + b"\2Tf" * count +
		                        b"".join(struct.pack("<I", 3 * n) for n in range(0, count, 256)) +
		                        tokens + struct.pack("<256H", *range(0, 512, 2)))
	EOF
	refuses Image 'limit of 2097152 symbols'
}

@test "PowerPC's fixups are found by their shape, or else are unknown" {
	local users=(--function=do_feature_fixups --function=do_barrier_nospec_fixups)
	kernel ppc32 5.4 --fixups "${users[@]}"
	finds Image feature-fixups 1
	finds Image barrier-fixups 6
	probegen -k Image --strict -D fn_7
	assert_prints 'p:probe/fn_7 fn_7+0'
	probegen -k Image --check - <<<'p fn_10'
	assert_fails 1 'patching at boot makes it'
	probegen -k Image -D fn_3+0
	assert_fails 1 'the kernel rewrites this barrier'

	kernel ppc32 5.4 "${users[@]}"
	finds Image feature-fixups unknown
	finds Image barrier-fixups unknown
	probegen -k Image -D fn_7
	assert_stderr_has "the kernel's table 'feature-fixups' was not found"
	kernel ppc32 5.4
	finds Image feature-fixups 0
}

@test "two readings are refused" {
	kernel arm 5.4 --twice
	refuses Image 'can be read in two ways'
	kernel arm 5.4
	cat Image Image >both
	refuses both 'two kallsyms tables'
}

@test "a kernel that is cut, damaged, foreign or without kallsyms is refused with the cause" {
	kernel arm 5.4
	head -c $(($(size Image) - 400)) Image >short
	refuses short 'it is truncated'
	at=$(LC_ALL=C grep -abo 'T__aeabi_uidiv' Image | cut -d: -f1)
	printf '\x30' | poke Image $((at - 1))
	refuses Image 'kallsyms is damaged'
	kernel arm 5.4
	at=$(LC_ALL=C grep -abo -P 'Q\x00R\x00' Image | cut -d: -f1)
	printf '\x90' | poke Image "$at"
	refuses Image 'kallsyms is damaged'
	# With a base of 0 and a header of one byte, the kernel would begin below address 0.
	kernel arm 5.4
	python3 -c 'import sys
sys.stdout.buffer.write(b"h" + sys.stdin.buffer.read().replace(b"\0\xa0\0\xc0", bytes(4)))' \
		<Image >low
	refuses low 'no reading of the addresses'
	kernel arm 5.4 --no-kallsyms
	refuses Image CONFIG_KALLSYMS
	kernel m68k 5.4
	refuses Image 'not those of a machine that has kprobe events'
}
