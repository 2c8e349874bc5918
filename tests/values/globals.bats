#!/usr/bin/env bats
# Which definition the name of a global variable, a type or a constant means.

load fixtures

@test "a variable that is only declared is refused" {
	source_file a.c <<<'extern int absent; int f(void) { return e(absent); }'
	build gcc
	refuses 'f absent' "'absent' is declared"
}

@test "a variable that the kernel frees after boot is refused" {
	source_file a.c <<-'EOF'
		__attribute__((section(".init.data"))) int early = 1;
		int late = 2;
		int f(void) { return e(early + late); }
	EOF
	build gcc
	fetches 'f late' 'late=@late+0:s32'
	refuses 'f early' 'freed after boot'
}

@test "a type or a constant on which other files disagree is not guessed" {
	source_file a.c <<<'int f(void *p, int n) { return e(n) + !p; }'
	source_file b.c <<<'struct s { int x, y; } b; enum { LIMIT = 1, SAME = 5 } b_kind;'
	source_file c.c <<<'struct s { int y, x; } c; enum { LIMIT = 2, SAME = 5 } c_kind;'
	build gcc
	refuses 'f ((struct s *)p)->x' 'defined in different ways'
	ask --format=sh -D 'f if n == LIMIT'
	assert_fails 1 'defined with different values'
	ask --format=sh -D 'f if n == SAME'
	assert_status 0
	assert_output_has 'n == 5'
}

@test "types of one name, size and line are told apart by what they hold" {
	local left right spec
	source_file a.c <<<'int f(void *p) { return e(0) + !p; }'
	while IFS='|' read -r left right spec; do
		source_file b.c <<<"$left b;"
		source_file c.c <<<"$left c;"
		build gcc
		ask -D "f $spec"
		assert_status 0
		source_file c.c <<<"$right c;"
		build gcc
		refuses "f $spec" 'defined in different ways'
	done <<-'EOF'
		struct s { int x; }|struct s { unsigned x; }|((struct s *)p)->x
		struct s { unsigned x : 3, y; }|struct s { unsigned x : 4, y; }|((struct s *)p)->x
		typedef int t; t|typedef long t; t|*(t *)p
		typedef struct { int x, y; } t; t|typedef struct { int y, x; } t; t|((t *)p)->x
		enum k { A, B }|enum k { B, A }|*(enum k *)p
	EOF
}

@test "a function's own types and constants come before those of other files" {
	local body='enum { LIMIT = 3 } k = n;
		if (n) { struct s { int y, x; } *q = p; typedef long t; volatile t own = e(q->x); e(k + own); }'
	source_file a.c <<-EOF
		int f(void *p, int n) { $body return 7; }
		static inline __attribute__((always_inline)) void inlined(void *p, int n) { $body }
		int g(void *p, int n) { inlined(p, n); return 8; }
		void *at;
	EOF
	source_file b.c <<<'enum { LIMIT = 1 } kind; struct s { int x, y; } b; typedef int t; t c;'
	sees_own() {
		fetches "$1 ((struct s *)at)->x v=*(t *)at" 'x=+4(@at+0):s32 v=+0(@at+0):s64'
		ask --format=sh -D "$1 if n == LIMIT"
		assert_output_has 'n == 3'
	}
	build gcc
	sees_own f
	sees_own inlined
	fetches 'g ((struct s *)p)->x' 'x=+0(%di):s32'
	build clang
	sees_own f
	# clang 14 does not say whose types those of an inlined function are, and clang 19 does.
	ask -D 'inlined ((struct s *)at)->x'
	[[ $output == *' x=+4(@at+0):s32' ]] || assert_fails 1 'defined in different ways'
	rm "$BATS_TEST_TMPDIR/b.c"
	build clang
	sees_own inlined
}

@test "a block's own type or constant is refused where it may hide that of its file" {
	source_file a.c <<-'EOF'
		enum { LIMIT = 1 } kind;
		struct s { int x, y; } outer;
		int f(void *p, int n) {
			if (n) { enum { LIMIT = 3 } k = n; struct s { int y, x; } *q = p; e(k + q->x); }
			return 7;
		}
	EOF
	build gcc
	refuses 'f ((struct s *)p)->x' 'defined in different ways'
	ask --format=sh -D 'f if n == LIMIT'
	assert_fails 1 'defined with different values'
}

@test "a function's own struct does not complete a declaration of its file" {
	source_file a.c <<<'struct s; int f(struct s *p) { struct s { int y, x; } *q = (void *)p; return e(q->x); }'
	source_file b.c <<<'struct s { int x, y; } b;'
	build gcc
	fetches 'f p->x' 'x=+0(%di):s32'
}

@test "a constant of an enum inside a struct comes before that of another file" {
	source_file a.c <<-'EOF'
		struct s { enum { NESTED = 4 } kind; union { enum { DEEP = 6 } d; int z; }; } a;
		int f(int n) { return e(n) + 1; }
	EOF
	source_file b.c <<<'enum { NESTED = 1, DEEP = 2 } b;'
	for compiler in gcc clang; do
		build $compiler
		ask --format=sh -D 'f if n == NESTED' -D 'f if n == DEEP'
		assert_output_has 'n == 4'
		assert_output_has 'n == 6'
	done
}

@test "a C++ function sees the types and constants of its namespace and class" {
	source_file a.c <<-'EOF'
		namespace shop {
			enum limit { LIMIT = 3 } kind;
			struct s { int y, x; } a;
			struct cart { enum { SLOTS = 5 } slots; int add(void *p, int n); };
			int cart::add(void *p, int n) { return e(n + slots) + !p; }
		}
	EOF
	source_file b.c <<<'enum other { LIMIT = 1, SLOTS = 2 } kind; struct s { int x, y; } b;'
	IMAGE=$BATS_TEST_TMPDIR/image
	link_program "$IMAGE" clang -x c++ "$BATS_TEST_TMPDIR"/[ab].c
	probegen -x "$IMAGE" --format=sh -D 'shop::cart::add ((struct s *)p)->x if n == LIMIT' \
		-D 'shop::cart::add if n == SLOTS'
	assert_output_has 'x=+4(%si):s32'
	assert_output_has 'n == 3'
	assert_output_has 'n == 5'
}

@test "a variable of a C++ function's namespace or class hides a global" {
	source_file a.c <<-'EOF'
		namespace shop {
			int total = 5;
			namespace { int hidden = 3; }
			struct base { int inherited; };
			struct cart : base { int count; static int made; int add(int n); };
			int cart::made = 2;
			int cart::add(int n) { return e(n + count + made + total + hidden++); }
		}
		int plain(int n) { return e(n); }
	EOF
	source_file b.c <<<'int count, made, total, inherited, hidden;'
	IMAGE=$BATS_TEST_TMPDIR/image
	link_program "$IMAGE" clang -x c++ "$BATS_TEST_TMPDIR"/[ab].c
	reads_symbol() {
		probegen -x "$IMAGE" -D "$1 v=$2"
		assert_output_has "$(printf 'v=@%#x:s32' "$(address_of "$3")")"
	}
	reads_symbol shop::cart::add total _ZN4shop5totalE
	reads_symbol shop::cart::add made _ZN4shop4cart4madeE
	reads_symbol shop::cart::add hidden _ZN4shop12_GLOBAL__N_16hiddenE
	reads_symbol plain total total
	for member in count inherited; do
		probegen -x "$IMAGE" -D "shop::cart::add $member"
		assert_fails 1 "write this->$member"
	done
}

@test "a variable is not taken for another file's constant of its name" {
	source_file a.c <<<'int last; int f(int n, int first) { return e(n + first + last); }'
	source_file b.c <<<'enum { first = 1, last = 2, other = 3 } b;'
	source_file c.c <<<'int other = 9;'
	build gcc
	for name in first last; do
		ask --format=sh -D "f if n == $name"
		assert_fails 1 "'$name' is a variable"
	done
	ask --format=sh -D 'f if n == other'
	assert_output_has 'n == 3'
}

@test "--check warns of a symbol that two variables have" {
	source_file a.c <<<'static volatile int n; int f(void) { return n; }'
	source_file b.c <<<'static volatile int n; int g(void) { return n; }'
	build gcc
	ask --check - <<<'p:a f x=@n'
	warns "2 symbols named 'n'"
}
