#!/usr/bin/env bats
# The kernel's filters for conditions. Each is worked out from the ABI and the target's headers.
# shellcheck disable=SC2016,SC2154 # specs hold dollar signs; bats sets $output

load questions

# probing_network TARGET: a program with the types of network code.
probing_network() {
	cat >network.c <<-'END'
		typedef unsigned short __be16, __le16;
		typedef unsigned int __be32;
		struct in6_addr { __be32 words[4]; };
		int e(int);
		int f(__be16 port, __le16 little, __be32 ip, struct in6_addr *six)
		{
			return e(port) + e(little) + e(ip) + e(six->words[0]);
		}
	END
	clang "--target=$1-linux-gnu" --ld-path=ld.lld -O2 -g -fno-pic -nostdlib -static \
		-Wl,-e,0,--unresolved-symbols=ignore-all -o network network.c
	probing ./network --kernel-version=6.1
}

@test "an unknown escape is refused" {
	probing x86_64
	ask --format=sh -D "vfs_llseek if whence == '\\q'"
	assert_status 1
	assert_stderr_has 'the escapes are'
}

@test "the caller is compared in the type that the condition gives it" {
	probing x86_64
	ask --format=json -D 'vfs_read if $caller:u16 == 5'
	assert_output_has 'if_caller=+0(%sp):u16'
}

@test "numbers, characters, times and enumerators" {
	for arch in x86_64 i386 s390x ppc32; do
		probing $arch
		has_filter 'vfs_llseek if whence == 0x1f || whence == 0644' 'if_whence == 31 || if_whence == 420'
		has_filter "vfs_llseek if whence == 'A' || whence == '\\n'" 'if_whence == 65 || if_whence == 10'
		has_filter "vfs_llseek if whence != '\\0' && whence != true" 'if_whence != 0 && if_whence != 1'
		has_filter 'vfs_llseek if whence == 1.5ms || whence == 2s' 'if_whence == 1500000 || if_whence == 2000000000'
		has_filter 'vfs_llseek if whence == FILE_DEVICE || whence == AT_FDCWD' 'if_whence == 2 || if_whence == -100'
		has_filter 'vfs_read if pos == NULL' 'if_pos == 0'
	done
}

@test "a constant has the width and the sign of its value" {
	for arch in x86_64 s390x; do
		probing $arch
		has_filter 'vfs_read if count == -1' 'if_count == 0xffffffffffffffff'
		has_filter 'vfs_read count if (long)count < 0' 'count >= 0x8000000000000000'
		has_filter 'vfs_read if pos == -ENOENT' 'if_pos == 0xfffffffffffffffe'
		has_filter 'vfs_llseek if offset > 0x100000000' 'if_offset >= 0x100000001'
	done
	for arch in arm armeb; do
		probing $arch
		has_filter 'vfs_read if count == -1' 'if_count == 0xffffffff'
		has_filter 'vfs_read count if (long)count < 0' 'count >= 0x80000000'
		has_filter 'vfs_read if pos == -ENOENT' 'if_pos == 0xfffffffe'
		has_filter 'vfs_llseek offset if offset == 0x500000007' 'offset_hi == 5 && offset_lo == 7'
		has_filter 'vfs_llseek offset if offset < 0' 'offset_hi >= 0x80000000'
		has_filter 'vfs_llseek offset if offset & 0x100000002' 'offset_hi & 0x1 || offset_lo & 0x2'
	done
}

@test "errors and open flags have the target's numbers" {
	while read -r arch error flags; do
		probing "$arch"
		has_filter 'consume if value == -ENOSYS' "if_value == $error"
		has_filter 'consume if value & (O_CREAT | O_DIRECTORY)' "if_value & $flags"
	done <<-'END'
		x86_64 -38 0x10040
		arm -38 0x4040
		mips -89 0x10100
		sparc64 -90 0x10200
		parisc -251 0x1100
	END
}

@test "ports and IP addresses on a little-endian target" {
	for target in x86_64 mipsel; do
		probing_network $target
		has_filter 'f if port == 80' 'if_port == 20480'
		has_filter 'f if port:u16 == 80' 'if_port == 80'
		has_filter 'f if little == 80' 'if_little == 80'
		has_filter 'f if port & 0x8000' 'if_port & 0x80'
		has_filter 'f if ip == 10.0.2.1' "if_ip == $((0x0102000a))"
		ask --format=json -D 'f if *six == fe80::1'
		select_json '.results[0].steps[0].filter | [scan("== ([0-9a-fx]+)")[]] | join(" ")'
		assert_output "$((0x80fe)) 0 0 $((0x01000000))"
	done
}

@test "ports and IP addresses on a big-endian target" {
	for target in mips64 mips; do
		probing_network $target
		has_filter 'f if port == 80' 'if_port == 80'
		has_filter 'f if port < 1024' 'if_port <= 1023'
		has_filter 'f if little == 80' 'if_little == 20480'
		has_filter 'f if ip == 10.0.2.1' "if_ip == $((0x0a000201))"
		ask --format=json -D 'f if *six == fe80::1'
		select_json '.results[0].steps[0].filter | [scan("== ([0-9a-fx]+)")[]] | join(" ")'
		assert_output '0xfe800000 0 0 1'
	done
}

@test "'!' moves down to the comparisons, and '&&' binds before '||'" {
	probing x86_64
	has_filter 'vfs_read count pos if !(count > 5 && pos)' 'count <= 5 || pos == 0'
	has_filter 'vfs_read count pos if count == 1 || count == 2 && !pos' 'count == 1 || (count == 2 && pos == 0)'
	has_filter 'vfs_read n=count if (n & 6) == 0' '!(n & 0x6)'
}

@test "a string stays text" {
	probing x86_64
	has_filter 'vfs_read if buf == "a && b) $(x) \\"' 'if_buf == "a && b) $(x) \"'
	has_filter 'vfs_read if buf == "a\"b"' "if_buf == 'a\"b'"
	has_filter 'vfs_read if $comm ~ "!a*"' 'if_comm ~ "\!a*"'
	has_filter 'vfs_read if $comm ~ "7*"' 'if_comm ~ "\7*"'
	has_filter "vfs_read if buf == \"a\\\"'\"" 'host: none'
	has_filter 'vfs_read if buf == "a\nb" && count == 1' 'host: if_count == 1'
	has_filter "vfs_read if buf == \"$(printf 'a%.0s' {1..256})\" || count" 'host: none'
}

@test "each version gets only what its filters can say" {
	since() {
		probing x86_64 "--kernel-version=$1"
		has_filter "$3" "$5"
		probing x86_64 "--kernel-version=$2"
		has_filter "$3" "$4"
	}
	since 3.14 3.15 'vfs_read count if count & 4' 'count & 0x4' 'host: none'
	since 3.18 3.19 'vfs_read count if !(count & 4)' '!(count & 0x4)' 'host: none'
	since 4.6 4.7 'vfs_read if $cpu == 1' 'CPU == 1' 'host: none'
	since 4.9 4.10 'vfs_read count if count & 0x100000000' 'count & 0x100000000' 'host: none'
	since 4.9 4.10 'vfs_read if buf ~ "a?c"' 'host: if_buf ~ "a?c"' 'host: none'
	since 5.0 5.1 'vfs_llseek offset if offset == -2' 'offset == -2' 'host: none'
	since 5.0 5.1 'vfs_llseek whence if whence == -2' 'whence == -2' 'whence == 0xfffffffe'
	since 5.3 5.4 'vfs_read if buf != "a"' 'if_buf != "a"' 'host: none'
}

@test "what would make a filter too long is left to the host" {
	probing x86_64
	has_filter "vfs_read n=count if $(printf 'n == %d || ' {1000..1250})n == 1" 'host: none'
	ask --format=json -D "vfs_read n=count if $(printf 'n != %d && ' {1000..1250})n != 1"
	select_json '.results[0] | .needs_report, (.steps[0].filter | length | . > 2500 and . <= 3000)'
	assert_output true true
	hits n=0x3e8 n=0x4e2 n=0x4e3 >trace
	probing x86_64 -D "vfs_read n=count if $(printf 'n != %d && ' {1000..1250})n != 1"
	has_rows n=0x4e3
}
