#!/usr/bin/env bats
# Source lines and patterns, and the locals that each sees.
# shellcheck disable=SC2016,SC2086,SC2154  # specs have dollars; options are lists; bats sets $lines

load fixtures

three_lines() {
	source_file a.c <<-'EOF'
		int f(int a)
		{
			int x = e(a) + a * 3;
			int y = e(x) + a;

			return x * y;
		}
	EOF
}

@test "a line has one probe, however many rows it has" {
	three_lines
	for options in gcc 'gcc -O0' 'gcc -gdwarf-2' clang 'clang -O0' 'clang -gdwarf-3'; do
		build $options
		places 'f:3 x' 'f+*'
		local place=${output#* }
		[[ $output == 'p:probe/f_L3 '* ]]
		defines 'a.c:4 x' "p:probe/f $place"
		defines 'f@a.c:3 x' "p:probe/f_L3 $place"
		defines 'f;*y=e(*' "p:probe/f ${place% *}"
		defines 'a.c;*y=e(*' "p:probe/f ${place% *}"
	done
}

@test "a line without a statement names its neighbours" {
	three_lines
	build gcc
	refuses f:4 "no statement begins on line 4 of 'f'" 'are 3 and 5'
	refuses a.c:5 'are 4 and 6'
	refuses f:6 'the nearest line that has one is 5'
	refuses b.c:3 "comes from a file 'b.c'"
	defines a.c:1 'p:probe/f f+0'
}

@test "a pattern needs a match, and the very source" {
	three_lines
	build gcc
	refuses 'f;nothing*' "no statement of 'f' matches" 'a * at each end'
	sed -i '1i\\n' "$BATS_TEST_TMPDIR/a.c"
	refuses 'f;*e(x)*' 'is not the source of' "'f' is not on line 1"
	ask -L f
	assert_fails 1 'is not the source of'
	rm "$BATS_TEST_TMPDIR/a.c"
	refuses 'f;*e(x)*' 'cannot find the source file' '--source DIR'
	ask -L f
	warns 'cannot find the source file'
	assert_line '      3'
}

@test "source with CRLF and a BOM, moved elsewhere, gives the same probe" {
	three_lines
	build gcc
	ask -D 'f;*e(x)+a;'
	local expected=$output
	mkdir "$BATS_TEST_TMPDIR/moved"
	sed '1s/^/\xef\xbb\xbf/; s/$/\r/' "$BATS_TEST_TMPDIR/a.c" >"$BATS_TEST_TMPDIR/moved/a.c"
	ask --source "$BATS_TEST_TMPDIR/moved" -D 'f;*e(x)+a;'
	assert_prints "$expected"
}

@test "a file name that fits several files is refused" {
	mkdir "$BATS_TEST_TMPDIR"/{one,two}
	source_file one/x.h <<<'int f(int a) { return a; }'
	source_file two/x.h <<<'int g(int a) { return a + 1; }'
	source_file a.c <<<$'\n#include "one/x.h"\n#include "two/x.h"'
	build gcc
	refuses x.h:1 "2 files end in 'x.h'" 'give more of the path'
	places two/x.h:1 g+0
}

@test "a line of an inlined function is probed in each copy, with that copy's values" {
	source_file a.c <<-'EOF'
		static inline __attribute__((always_inline)) void h(int x)
		{
			e(0);
			e(x);
		}
		int f(void) { h(11); h(22); return 1; }
	EOF
	for compiler in gcc clang; do
		build $compiler
		places 'h:3 x' 'f+*' 'f+*'
		[[ ${lines[0]} == *' x=\11:s32' && ${lines[1]} == *' x=\22:s32' ]]
	done
}

@test "a line sees the innermost variable of a name, and its value before the line runs" {
	source_file a.c <<-'EOF'
		int x = 99;
		int f(int a)
		{
			int x = 1;
			e(x);
			if (a) {
				int x = 2, inner = 5;
				e(x + inner);
			}
			e(x);
			x = 3;
			e(x);
			return 0;
		}
	EOF
	for compiler in gcc clang; do
		build $compiler
		fetches 'f:3 x' 'x=\1:s32'
		fetches 'f:6 x inner' 'x=\2:s32 inner=\5:s32'
		fetches 'f:8 x' 'x=\1:s32'
		fetches 'f:10 x' 'x=\3:s32'
		refuses 'f:10 inner' 'a block that this place is not in'
	done
	build gcc
	fetches 'f:9 x' 'x=\1:s32'
}

@test "a variable that was optimized out still hides an outer one" {
	source_file a.c <<-'EOF'
		int x = 99;
		static inline __attribute__((always_inline)) void h(int x)
		{
			if (e(0)) {
				int x = e(1) * e(2);
				e(3);
			}
			e(x);
		}
		static inline __attribute__((always_inline)) void k(void)
		{
			if (e(0)) {
				int x = e(1) * e(2);
				e(3);
			}
		}
		int f(void) { h(11); k(); return 1; }
	EOF
	for compiler in gcc clang; do
		build $compiler
		refuses 'h:4 x' "cannot read 'x'"
		refuses 'k:4 x' "cannot read 'x'"
		fetches 'h:2 x' 'x=\11:s32'
	done
}

@test "a constant is fetched as itself, and listed" {
	source_file a.c <<<'int f(int a) { const int k = -5; return e(a + k) + 1; }'
	for options in gcc 'gcc -gdwarf-4' clang; do
		build $options
		fetches 'f k' 'k=\-5:s32'
		ask -V f
		assert_line $'\t\tint\tk'
	done
}

@test "a pointer that is a register plus a number is followed, but not shown" {
	source_file a.c <<-'EOF'
		struct path { void *mnt; char *name; }; struct file { long pad[2]; struct path path; };
		int f(struct file *file)
		{
			struct path *path = &file->path;
			return e(*path->name) + 1;
		}
	EOF
	build gcc
	fetches 'f:3 path->name:string' 'name=+0(+24(%di)):string'
	refuses 'f:3 path' 'a fetch can only load'
	ask -V f:3
	assert_line $'\t\tstruct path*\tpath'
}

@test "a pointer that was never made leads to the variable that it stands for" {
	source_file a.c <<-'EOF'
		struct pair { int a, b; };
		static inline int h(struct pair *p)
		{
			return p->a * p->b;
		}
		int f(int a, int b) { struct pair pair = {a, b}; return h(&pair) + 1; }
	EOF
	build gcc
	fetches 'h p->a p->b' 'a=%di:s32 b=%si:s32'
	refuses 'h p' 'no register or memory holds'
}

@test "a NULL that is known is not followed" {
	source_file a.c <<-'EOF'
		static inline int h(int *p) { e(1); return p ? *p : 0; }
		int f(void) { return h(0) + 1; }
	EOF
	build gcc
	fetches 'h p' 'p=\0:x64'
	refuses 'h *p' 'the pointer is NULL here'
}

@test "a local struct whose frame is not set up is read with a warning, and left out of \$vars" {
	source_file a.c <<<'struct s { long a, b; }; void use(void *);
		int f(int n) { struct s local = {n}; use(&local); return 1; }'
	build gcc
	ask -D 'f local.a'
	warns 'holds junk'
	fetches 'f $vars' 'n=%di:s32'
}

@test "without variable tracking, a register is believed only while it holds the argument" {
	source_file a.c <<-'EOF'
		int f(int a, int b)
		{
			int x = e(b);
			int y = e(x);
			return e(y) + a;
		}
	EOF
	build gcc -fno-var-tracking
	fetches 'f $vars' 'a=%di:s32 b=%si:s32'
	refuses 'f:4 b' CONFIG_DEBUG_INFO_REDUCED
	refuses 'f:4 x' "cannot read 'x'"
}

@test "-L lists a range of a file on a 32-bit and a big-endian target" {
	for arch in arm s390x i386; do
		sample $arch
		ask --source "$SAMPLES" -L src/read_write.c:29+3
		assert_status 0
		assert_output_has $'     29  \tif (denied)'
	done
}

@test "statics of one name in different blocks are not taken for each other" {
	source_file a.c <<-'EOF'
		int f(int n)
		{
			static int seen = 1;
			e(seen++);
			if (e(0)) {
				static int seen = 2, n = 3;
				e(seen++ + n++);
			}
			return e(seen + n);
		}
	EOF
	build clang
	fetches 'f n' 'n=%di:s32'
	fetches 'f $params' 'n=%di:s32'
	fetches 'f:3 seen' 'seen=@f.seen+0:s32'
	refuses 'f:8 seen' 'two variables have that name'
	refuses 'f:8 n' 'two variables have that name'

	build gcc
	ask -D 'f:3 seen'
	local outer=${output##* }
	ask -D 'f:8 seen'
	[[ $status == 0 && ${output##* } == "$outer" ]]
	ask -D 'f:6 seen'
	[[ $status == 0 && ${output##* } != "$outer" ]]
}
