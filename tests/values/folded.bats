#!/usr/bin/env bats
# Functions that share one body, because the compiler or linker found them identical.
# shellcheck disable=SC2154  # bats sets $output

load fixtures

# twins QUALIFIERS [REST]: `one` and `two` are identical, and too long to be inlined.
twins() {
	source_file a.c <<-EOF
		$1 int one(int a) {
			int n = e(a) * 7 + e(a + 1);
			return n + e(7) + e(8) + e(9) + e(10); }
		$1 int two(int b) {
			int n = e(b) * 7 + e(b + 1);
			return n + e(7) + e(8) + e(9) + e(10); }
		${2-}
	EOF
}

CALLS='int f(int a) { return one(a) + two(a + 1) + one(a + 2) + two(a + 3); }'
POINTERS='void *table[] = {one, two};'
BOTH="'one' and 'two' were folded into one body, so the probe fires for both"

# is_quiet SPEC...
is_quiet() {
	local spec
	for spec; do
		ask -D "$spec"
		assert_status 0
		refute_stderr_has folded
	done
}

@test "entry, return, line and offset probes on a shared address warn" {
	twins static "$CALLS"
	for compiler in gcc s390x-linux-gnu-gcc; do
		build $compiler
		(($(address_of one) == $(address_of two)))
		for spec in one two one%return two%return one:2 two:2 a.c:3 two+0; do
			ask -D $spec
			warns "$BOTH"
		done
		is_quiet f
	done
	ask -D two --format=json
	[[ $(jq -r '.results[0].warnings[].reason' <<<"$output") == folded ]]
}

@test "a stub's calls fire at the body, and may miss the stub" {
	twins static "$CALLS $POINTERS"
	source_file b.c <<<'__attribute__((no_instrument_function)) void __fentry__(void) {}'
	for options in gcc 'gcc -fno-omit-frame-pointer -pg -mfentry' s390x-linux-gnu-gcc; do
		# shellcheck disable=SC2086  # a list of words
		build $options
		[[ $(objdump --disassemble=two "$IMAGE") == *'<one>'* ]]
		[[ $(objdump --disassemble=f "$IMAGE") != *'<two>'* ]]
		for spec in one one%return one:2; do
			ask -D $spec
			warns "$BOTH"
		done
		ask -D two
		warns "'two' was folded into 'one' and only jumps there"
	done
}

@test "a stub that is called only through pointers misses nothing" {
	twins static "$POINTERS"
	build gcc
	ask -D one
	warns "$BOTH"
	is_quiet two
}

@test "the linker's folding warns, across files" {
	source_file a.c <<<'int one(int a) { return e(a) * 7; } int other(int a) { return e(a) + 1; }'
	source_file b.c <<<'int two(int b) { return e(b) * 7; }'
	for options in clang 'gcc -fuse-ld=gold'; do
		# shellcheck disable=SC2086  # a list of words
		build $options -ffunction-sections -Wl,--icf=all
		(($(address_of one) == $(address_of two)))
		for spec in one two; do
			ask -D $spec
			warns "$BOTH"
		done
		is_quiet other
	done
}

@test "a long list of folded functions is cut short" {
	for i in {1..9}; do
		echo "int same$i(int a) { return e(a) * 7; }"
	done | source_file a.c
	build clang -ffunction-sections -Wl,--icf=all
	ask -D same9
	warns "'same5', 'same6' and 3 more were folded into one body, so the probe fires for all"
}

@test "deliberate aliases are one function" {
	source_file a.c <<-'EOF'
		int real(int a) { return e(a) + 1; }
		int strong(int) __attribute__((alias("real")));
		int weak(int) __attribute__((weak, alias("real")));
		static int local(int) __attribute__((used, alias("real")));
	EOF
	source_file b.c <<<'__attribute__((weak)) int strong(int a) { return e(a) + 2; }'
	for options in gcc 'gcc -ffunction-sections' clang 'clang -ffunction-sections'; do
		# shellcheck disable=SC2086  # a list of words
		build $options
		is_quiet real strong weak local
	done
}

@test "an alias means the inlined copies too, and a glob finds each once" {
	source_file a.c <<-'EOF'
		int real(int a)
		{
			return e(a) + 1;
		}
		int alias(int) __attribute__((alias("real")));
		__attribute__((flatten)) int caller(int b) { return real(e(b)) * 3; }
	EOF
	for compiler in gcc clang; do
		build $compiler
		places alias alias+0 'caller+*'
		[[ ${lines[1]} == p:probe/alias\ * ]]
		places alias:2 'alias+*' 'caller+*'
		places 'ali*' alias+0 'caller+*'
		places '[ar]*' 'alias+0' 'caller+*'
		[[ ${lines[1]} == p:probe/real\ * ]] || fail 'expected the name that the source defines'
		ask -D alias%return
		warns "'alias' is inlined at 1 place"
	done
}

@test "a label at a function's address means none of its inlined copies" {
	source_file a.c <<-'EOF'
		asm(".text; .p2align 4; .globl text_start; text_start:");
		int real(int a) { return e(a) + 1; }
		__attribute__((flatten)) int caller(int b) { return real(e(b)) * 3; }
	EOF
	build gcc
	(($(address_of text_start) == $(address_of real)))
	places real real+0 'caller+*'
	ask -D text_start
	assert_status 0
	((${#lines[@]} == 1))
}

@test "an alias of a header's function means its copies in other files, but no namesake" {
	source_file real.h <<<'static inline int real(int a) { return e(a) + 1; }'
	source_file a.c <<-'EOF'

		#include "real.h"
		int alias(int) __attribute__((alias("real")));
	EOF
	source_file b.c <<-'EOF'

		#include "real.h"
		int caller(int b) { return real(e(b)) * 3; }
	EOF
	source_file c.c <<-'EOF'
		static inline int real(int a) { return e(a) + 2; }
		int stranger(int b) { return real(e(b)) * 5; }
	EOF
	build gcc
	places alias alias+0 'caller+*'
}

@test "the wrappers of one system call are one function, and those of two are not" {
	twins static "$CALLS"
	build gcc -Done=__se_sys_nice -Dtwo=__s390_sys_nice
	(($(address_of __se_sys_nice) == $(address_of __s390_sys_nice)))
	is_quiet __se_sys_nice __s390_sys_nice
	build gcc -Done=__se_sys_nice -Dtwo=__se_sys_kind
	ask -D __se_sys_nice
	warns "'__se_sys_kind' and '__se_sys_nice' were folded"
}

@test "wrappers in the source are not folded into what they call" {
	source_file a.c <<-'EOF'
		__attribute__((noinline)) int inner(int a, int b) { return e(a) * e(b); }
		static int one(int a, int b) { return inner(a, b); }
		static int two(int a, int b) { return inner(a, b); }
		static int three(int a) { return inner(a, 3); }
		static int four(int a) { return inner(a, 3); }
		void *table[] = {one, two, three, four};
	EOF
	build gcc
	is_quiet inner one two three four
}
