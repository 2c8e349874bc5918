#!/usr/bin/env bats
# Types from BTF. The offsets are those that the ABIs give the structs below.
# shellcheck disable=SC2016,SC2154  # the dollars are for probegen; bats sets $stderr

load btf

write_types() {
	source_file types.c <<-'EOF'
		typedef unsigned short __be16;
		enum mode { IDLE, BUSY = 7, FAILED = -3 };
		enum wide { HIGH = 0x100000000 };
		struct name { int length; const char *text; };
		struct item {
			long id;
			unsigned low : 3, high : 9;
			signed char step;
			union { struct { short a, b; }; int both; };
			struct name name;
			enum mode mode;
			__be16 port;
			int counts[4];
			struct item *next;
		};
		int visit(struct item *item, void *data, enum wide wide) { return e(item->id + (long)data + wide); }
		void drop(struct item *item) { e(item->low); }
	EOF
}

@test "members, bitfields and arrays, in both byte orders" {
	write_types
	build_with_btf gcc
	fetches 'visit item->next->name.text:string item->b item->counts[2] item->step' \
		'text=+0(+24(+56(%di))):string b=+14(%di):s16 counts=+48(%di):s32 step=+10(%di):s8'
	fetches 'visit item->low item->high' 'low=+8(%di):b3@0/32 high=+8(%di):b9@3/32'
	build_with_btf s390x-linux-gnu-gcc
	fetches 'visit item->low item->high' 'low=+8(%r2):b3@29/32 high=+8(%r2):b9@20/32'
}

@test "casts, container_of and the result" {
	write_types
	build_with_btf gcc
	fetches 'visit ((struct name *)data)->length' 'length=+0(%si):s32'
	fetches 'visit container_of(data,struct item,name)->id' 'id=-16(%si):s64'
	fetches 'visit ((struct item *)%dx)->mode' 'mode=+32(%dx):x32'
	refuses 'visit ((struct other *)data)->id' "defines 'struct other'"
	refuses 'drop%return $retval' 'returns void'
}

@test "a condition knows enumerators, negative and wide ones too" {
	write_types
	build_with_btf gcc
	ask --format=json -D 'visit if item->mode == FAILED || item->mode == BUSY || wide == HIGH'
	assert_status 0
	jq -e '[.. | .filter? // empty] | any(test("== 0xfffffffd.*== 7.*== 0x100000000"))' \
		<<<"$output"
}

@test "a report shows enumerators and byte orders" {
	write_types
	build_with_btf gcc
	size=$(nm -S "$IMAGE" | awk '$4 == "visit" { sub(/^0*/, "", $2); print $2 }')
	ask --format=text --report=- -D 'visit item->mode item->port' \
		<<<"  cat-7 [000] ..... 1.000000: visit: (visit+0x0/0x$size) mode=0x7 port=0x5000"
	assert_status 0
	assert_output_has 'mode=BUSY port=80'
}

@test "--vars lists the parameters, and a misspelt name gets a suggestion" {
	write_types
	build_with_btf gcc
	ask -V visit
	assert_line $'\t\tstruct item*\titem'
	assert_line $'\t\tenum wide\twide'
	refuses 'visit itme' "did you mean 'item'?"
	refuses 'visit item->nxt' "did you mean 'next'?"
}

@test "a struct that two files define differently is refused by name, but not through a parameter" {
	source_file a.c <<<'struct state { int a; }; int first(struct state *s) { return s->a; }'
	source_file b.c <<<'struct state { long b, a; }; long second(struct state *s) { return s->a; }'
	build_with_btf gcc
	fetches 'second s->a' 'a=+8(%di):s64'
	refuses 'second ((struct state *)s)->a' 'in different ways'
}

@test "clang's mark of user memory is kept" {
	source_file a.c <<-'EOF'
		int take(char __attribute__((btf_type_tag("user"))) *theirs, char *ours) { return e(*theirs + *ours); }
	EOF
	build_with_btf clang
	ask --format=json -D 'take if theirs == "a" && ours == "b"'
	assert_output_has 'if_theirs=+0(%di):ustring'
	assert_output_has 'if_ours=+0(%si):string'
}

@test "what BTF lacks gets a message that says so" {
	stripped_sample x86_64-btf
	refuses 'vfs_read:2' 'a source line needs debug info' 'BTF has only types and prototypes'
	refuses 'vfs_read ret' 'BTF describes no locals'
	refuses 'vfs_read read_counts' 'as in @read_counts:u32'
	refuses 'vfs_read@read_write.c' 'needs debug info'
	ask -D 'vfs_read $vars'
	assert_status 0
	assert_stderr_has 'BTF describes no locals'
	ask -V vfs_read --range
	assert_stderr_has '--range needs debug info'
}

@test "without BTF, the message says what would give more" {
	stripped_sample x86_64
	refuses 'vfs_read count' 'CONFIG_DEBUG_INFO_BTF' '--btf'
	fetches 'vfs_read $caller %dx' 'caller=+0(%sp):symbol %dx'
}

@test "that inlined copies are unknown is said once, and is no warning" {
	stripped_sample x86_64-btf
	ask --strict -D 'vfs_read count' -D 'fput file'
	assert_status 0
	(($(grep -c 'inlined copies are unknown' <<<"$stderr") == 1))
	ask --no-inlines -D 'vfs_read count'
	assert_no_stderr
}

@test "a system call's parameters come from the text that the kernel keeps for its events" {
	source_file a.c <<-'EOF'
		typedef unsigned short umode_t;
		struct pt_regs { long r10, r9, r8, dx, si, di; };
		struct how { long flags, mode; } a_how;
		umode_t a_mode;
		static const char *types[] = {"int", "const struct how __attribute__((user)) *", "umode_t"};
		static const char *names[] = {"dfd", "how", "mode"};
		struct { const char *name; int number, count; const char **types, **names; } meta =
			{"sys_make", -1, 3, types, names};
		long __x64_sys_make(const struct pt_regs *regs) { return e(regs->di); }
		long __x64_sys_other(const struct pt_regs *regs) { return e(regs->si); }
	EOF
	build_with_btf gcc
	fetches 'sys_make $params how->mode' \
		'dfd=+40(%di):s32 how=+32(%di):x64 mode=+24(%di):x16 mode_1=+8(+32(%di)):s64'
	fetches '__x64_sys_make $params dfd' 'regs=%di:x64 dfd=+40(%di):s32'
	refuses 'sys_other fd' 'name the parameters of __x64_sys_other'
}

@test "a system call's own entry names its parameters only where a long is as narrow as an int" {
	source_file a.c <<-'EOF'
		long __se_sys_make(long dfd, long name) { return e(dfd + name); }
		long sys_make(int, const char *) __attribute__((alias("__se_sys_make")));
	EOF
	build_with_btf clang-arm
	fetches 'sys_make dfd path=name:ustring' 'dfd=%r0:s32 path=+0(%r1):ustring'
	source_file a.c <<-'EOF'
		struct pt_regs { long r10, r9, r8, dx, si, di; };
		__attribute__((noinline)) long __se_sys_make(long dfd) { return e(dfd); }
		long __x64_sys_make(const struct pt_regs *regs) { return __se_sys_make(regs->di) + 1; }
	EOF
	build_with_btf gcc
	refuses 'sys_make dfd' 'name the parameters of __x64_sys_make'
}

@test "unions, enums and constants are found by name, unless two files disagree" {
	source_file a.c <<-'EOF'
		union both { char low; long all; } u;
		enum { SAME = 5, LIMIT = 1 } a_kind;
		enum sign { MINUS = -1 } sign;
		struct s { int x, y; } a_s;
		int f(void *p, int n) { return e(n) + !p; }
	EOF
	source_file b.c <<<'enum { SAME = 5, LIMIT = 2 } b_kind; struct s { int y, x; } b_s;'
	build_with_btf gcc
	fetches 'f ((union both *)p)->all' 'all=+0(%di):s64'
	ask -D 'f v=*(enum sign *)p'
	assert_output_has 'v=+0(%di):'
	refuses 'f ((struct s *)p)->x' 'in different ways'
	ask --format=sh -D 'f if n == SAME'
	assert_output_has 'n == 5'
	ask --format=sh -D 'f if n == LIMIT'
	assert_fails 1 'different values'
}
