#!/usr/bin/env bats
# Variables, types and constants that the probed file does not itself define.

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
	refuses 'f ((struct s *)p)->x' 'others define it in different ways'
	ask --format=sh -D 'f if n == LIMIT'
	assert_fails 1 'others give it different values'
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
		refuses "f $spec" 'others define it in different ways'
	done <<-'EOF'
		struct s { int x; }|struct s { unsigned x; }|((struct s *)p)->x
		struct s { unsigned x : 3, y; }|struct s { unsigned x : 4, y; }|((struct s *)p)->x
		typedef int t; t|typedef long t; t|*(t *)p
		typedef struct { int x, y; } t; t|typedef struct { int y, x; } t; t|((t *)p)->x
		enum k { A, B }|enum k { B, A }|*(enum k *)p
	EOF
}

@test "--check warns of a symbol that two variables have" {
	source_file a.c <<<'static volatile int n; int f(void) { return n; }'
	source_file b.c <<<'static volatile int n; int g(void) { return n; }'
	build gcc
	ask --check - <<<'p:a f x=@n'
	warns "2 symbols named 'n'"
}
