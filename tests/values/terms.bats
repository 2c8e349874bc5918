#!/usr/bin/env bats
# What an argument of a spec reads. terms.c gives the offsets.
# shellcheck disable=SC2016,SC2030,SC2031,SC2086  # specs have dollars; each test has its own $IMAGE; options are lists

load fixtures

setup_file() {
	cd "$BATS_FILE_TMPDIR" || return
	echo 'struct hidden { long pad, secret; } elsewhere; static int lone = 1, twin = 2;
		int *g(int a) { return a ? &lone : &twin; }
		asm(".pushsection .text; .globl _stext; _stext: nop; .popsection");' >other.c
	echo 'static int twin = 3; int *k(void) { return &twin; }' >third.c
	link_program little gcc -fno-toplevel-reorder other.c third.c "$BATS_TEST_DIRNAME/terms.c"
	link_program big s390x-linux-gnu-gcc "$BATS_TEST_DIRNAME/terms.c"
}

setup() {
	IMAGE=$BATS_FILE_TMPDIR/little
}

big_endian() {
	IMAGE=$BATS_FILE_TMPDIR/big
}

@test "default names and types are perf's" {
	fetches 'f count item item->number item->state item->flag item->call' \
		'count=%r8:x32 item=%di:x64 number=+0(%di):s32 state=+104(%di):x32 flag=+108(%di):x8 call=+112(%di):x64'
	fetches 'f count:u count:s count:x n=count:u16' \
		'count_u=%r8:u32 count_s=%r8:s32 count_x=%r8:x32 n=%r8:u16'
	fetches 'f item->call:symbol' 'call=+112(%di):symbol'
	fetches 'f %ax $stack0 n=+8(%di):u8 \42 $comm' '%ax $stack0 n=+8(%di):u8 \42 $comm'
}

@test "names that repeat or that the kernel keeps are numbered, and given ones are refused" {
	fetches 'f link->next link->next->next' 'next=+0(%si):x64 next_1=+0(+0(%si)):x64'
	fetches 'f count count=item' 'count_1=%r8:x32 count=%di:x64'
	refuses 'f a=count a=item' "two arguments are called 'a'"
	refuses 'f common_pid=count' common_pid
	refuses "f $(printf 'n%.0s' {1..33})=count" 32
}

@test "members, anonymous ones and items add up to one offset" {
	fetches 'f item->link.previous->next item->right item->wide' \
		'next=+0(+32(%di)):x64 right=+42(%di):s16 wide=+40(%di):s64'
	fetches 'f item->grid[1][2] item->rest[9] a=link[-1].next b=(*link).previous' \
		'grid=+68(%di):s32 rest=+156(%di):x32 a=-16(%si):x64 b=+8(%si):x64'
	fetches 'f *item->name item->hidden->secret' 'name=+0(+8(%di)):s8 secret=+8(+96(%di)):s64'
}

@test "a star takes every scalar member" {
	fetches 'f point->*' 'x=+0(%dx):s32 y=+24(%dx):x64'
	fetches 'f point->link.*' 'next=+8(%dx):x64 previous=+16(%dx):x64'
	refuses 'f p=point->*' 'it takes no name'
}

@test "strings are read through a pointer or in place" {
	fetches 'f item->name:string item->label:string item->tags[1]:string' \
		'name=+0(+8(%di)):string label=+16(%di):string tags=+0(+80(%di)):string'
	fetches 'f item->tags:string[2] s=&item->label[2]:string' 'tags=+72(%di):string[2] s=+18(%di):string'
	refuses 'f count:string' 'not a string' '(char *)'
	refuses 'f item:string' 'not a string'
}

@test "arrays are read whole or as far as asked" {
	fetches 'f item->grid[1] item->label:x8[4] item->rest:u32[3]' \
		'grid=+60(%di):s32[3] label=+16(%di):x8[4] rest=+120(%di):u32[3]'
	fetches 'f item->name:x8[4]' 'name=+0(+8(%di)):x8[4]'
	refuses 'f item->label:x8[9]' 'only 8 bytes'
	refuses 'f item->rest' 'an array, which has no single value'
	refuses 'f item->grid[2][0]' 'items 0 to 1'
	refuses 'f link[999999999].next' 'does not fit in 32 bits'
}

@test "bitfields count from the low end, in every version of DWARF" {
	for options in 'gcc -gdwarf-2 -gstrict-dwarf' 'gcc -gdwarf-4' 'gcc -gdwarf-5' clang; do
		IMAGE=$BATS_TEST_TMPDIR/image
		link_program "$IMAGE" $options "$BATS_TEST_DIRNAME/terms.c"
		fetches 'f item->middle item->whole tight->crossing' \
			'middle=+4(%di):b5@3/32 whole=+4(%di):b8@12/32 crossing=+3(%cx):b10@4/16'
	done
	for options in 's390x-linux-gnu-gcc -gdwarf-4' s390x-linux-gnu-gcc clang-s390x; do
		link_program "$IMAGE" $options "$BATS_TEST_DIRNAME/terms.c"
		fetches 'f item->middle item->whole tight->crossing' \
			'middle=+4(%r2):b5@24/32 whole=+4(%r2):b8@12/32 crossing=+3(%r5):b10@2/16'
	done
}

@test "a signed bitfield is read only as its bare bits" {
	refuses 'f item->bias' 'signed bitfield' "':u'"
	fetches 'f item->bias:u' 'bias=+4(%di):b4@8/32'
	refuses 'f &item->bias' 'no address'
}

@test "a narrow type reads the low bits in either byte order" {
	fetches 'f item->number:u8 item->wide:b1@1/32' 'number=+0(%di):u8 wide=+40(%di):b1@1/32'
	big_endian
	fetches 'f item->number:u8 item->wide:b1@1/32' 'number=+3(%r2):u8 wide=+44(%r2):b1@1/32'
	fetches 'f (short)item->wide count:u8' 'wide=+46(%r2):s16 count_u8=%r6:u8'
}

@test "a wide type never reads more than the value" {
	fetches 'f item->number:s64 count:u64' 'number=+0(%di):s32 count_u64=%r8:u32'
	warns 'it has 32 bits'
	refuses 'f count:symbol' 'too narrow'
	refuses 'f item->flag:b1@9/32' 'only 8 bits'
	fetches 'f a=(long)item->left b=(long)count' 'a=+40(%di):s16 b=%r8:u32'
	refuses 'f (unsigned long)item->left' 'computed'
}

@test "a whole register is widened only if it has no sign, since the kernel adds zeros" {
	sample arm
	fetches 'vfs_read count:u64' 'count_u64=%r2:u64'
	assert_no_stderr
	fetches 'vfs_read n=(int)count:s64' 'n=%r2:s32'
	warns 'it has 32 bits'
}

@test "casts and container_of fold into the load" {
	fetches 'f ((struct point *)item->data)->y n=*( u32 * )item->data' \
		'y=+24(+88(%di)):x64 n=+0(+88(%di)):x32'
	fetches 'f container_of(link, struct item, link)->name:string' 'name=+0(-16(%si)):string'
	fetches 'f container_of(link->next, struct point, link)->x' 'x=-8(+0(%si)):s32'
	fetches 'f (&item->link)->previous' 'previous=+32(%di):x64'
	refuses 'f &item->link' 'a fetch can only load'
	refuses 'f container_of(link, struct item, link)' 'a fetch can only load'
	refuses 'f container_of(item, struct point, link)->x' "not a pointer to 'struct link'"
	refuses 'f ((struct nowhere *)item)->x' "defines 'struct nowhere'"
	refuses 'f (struct link)item' 'a cast must be to an integer or a pointer'
}

@test "a term of the wrong shape says what to write" {
	refuses 'f item.number' "write '->' in place of '.'"
	refuses 'f item->link->next' "write '.' in place of '->'"
	refuses 'f item->data->x' 'cast it'
	refuses 'f *item->data' '*(u32 *)POINTER'
	refuses 'f count[1]' 'not a pointer or an array'
	refuses 'f item->nubmer' "'struct item' has no member 'nubmer'" "did you mean 'number'?"
	refuses 'f cuont' "did you mean 'count'?"
	refuses 'f countre' "did you mean 'count"
	refuses 'f count:foo' foo
}

@test "@user marks the last load" {
	fetches 'f item->number@user item->name:string@user item->name:ustring' \
		'number=+u0(%di):s32 name=+u0(+8(%di)):string name_1=+0(+8(%di)):ustring'
	refuses 'f count@user' 'read through a pointer'
	sample s390x
	ask -D 'do_sys_openat2 filename:string'
	warns "for user memory, write ':ustring'"
}

@test "globals and statics of any file are read from _stext where kallsyms has no data" {
	fetches 'f counter first_item.right' 'counter=@counter+0:s64 right=@first_item+42:s16'
	printf 'CONFIG_KPROBE_EVENTS=y\n# CONFIG_KALLSYMS_ALL is not set\n' >"$BATS_TEST_TMPDIR/config"
	ask() { probegen --vmlinux "$IMAGE" --config "$BATS_TEST_TMPDIR/config" "$@"; }
	local base
	base=$(address_of _stext)
	at() { echo "@_stext+$(($(address_of "$1") + ${2:-0} - base))"; }
	fetches 'f counter first_item.right greeting:string' \
		"counter=$(at counter):s64 right=$(at first_item 42):s16 greeting_string=+0($(at greeting)):string"
	fetches 'f lone elsewhere.secret calls' \
		"lone=$(at lone):s32 secret=$(at elsewhere 8):s64 calls=$(at calls.0):s32"
	fetches 'f%return counter' "counter=$(at counter):s64"
	refuses 'f twin' "2 other files or namespaces each have a 'twin'"
	refuses 'f &counter' 'no register or memory holds'
}

@test "a global is read where clang indexes its address and names its file 0" {
	source_file r.c <<<'long g; void f(int a, long b) { g = a + b; }'
	build clang -gdwarf-5
	ask -D 'f@r.c g'
	local symbol offset
	IFS='@+:' read -r _ symbol offset _ <<<"${output##* }"
	(($(address_of "$symbol") + offset == $(address_of g)))
}

@test "current is read where a register leads to it" {
	source_file a.c <<<'struct task_struct { long state; int pid; };
		struct thread_info { long flags; struct task_struct *task; } info;
		int f(int a) { return a; }'
	build clang-riscv64
	fetches 'f current->pid' 'pid=+8(%tp):s32'
	build clang-mips
	fetches 'f current->pid' 'pid=+4(+4(%r28)):s32'
	build gcc
	ask --kernel-version 7.2 -D 'f current->pid'
	assert_fails 1 "no fetch can reach 'current'"
	assert_stderr_has '$comm'
}

@test "forty members make one line, and the kernel's limits a refusal" {
	source_file a.c <<<"struct s { struct s *s; int $(printf 'member%d,' {1..129}) last; };
		int f(struct s *p) { return p->last; }"
	build gcc
	ask -D "f $(printf 'p->member%d ' {1..40})"
	assert_output_has ' member39=+160(%di):s32 member40=+164(%di):s32'
	refuses 'f p->*' 128
	refuses "f $(printf 'p->member%d ' {1..129})" 'at most 128 arguments'
	refuses "f p$(printf -- '->s%.0s' {1..16})" 'cannot read'
}

@test "an enum with a negative enumerator keeps its sign" {
	local options
	source_file a.c <<-'EOF'
		enum state { BAD = -1, GOOD }; enum colour { RED, BLUE };
		struct packed { enum state two : 2; };
		long run(enum state v, enum colour c, struct packed *p) { return v + c + p->two; }
	EOF
	for options in gcc 'gcc -gdwarf-2 -gstrict-dwarf' clang; do
		build $options
		fetches 'run v wide=(long)v plain=(long)c p->two' \
			'v=%di:x32 wide=%di:s32 plain=%si:u32 two=+0(%dx):b2@0/32'
		refuses 'run p->two:s' 'signed bitfield'
	done
}

@test "a cast to char has the sign that the compiler gave char" {
	source_file a.c <<<'int run(char c, long count) { return c + count; }'
	build gcc -fsigned-char
	fetches 'run low=(char)count again=(int)(char)c' 'low=%si:s8 again=%di:s8'
	build gcc -funsigned-char
	fetches 'run low=(char)count again=(int)(char)c' 'low=%si:x8 again=%di:u8'
}

@test "a cast to more than a word keeps the sign" {
	source_file a.c <<<'struct s { int i; short h; }; int run(struct s *p) { return p->i + p->h; }'
	build gcc -m32 -mregparm=3
	fetches 'run a=(long long)p->i b=((struct s *)(long long)&p->h)->i' 'a=+0(%ax):s32 b=+4(%ax):s32'
	refuses 'run (unsigned long long)p->i' 'a fetch can only load'
	refuses 'run (long long)(unsigned)p->h' 'a fetch can only load'
}

@test "a cast takes only the integer types that C has" {
	local type
	for type in 'long long long' 'char long' 'unsigned signed' 'short char' 'int int' 'char int'; do
		refuses "f ($type)count" "'$type'"
	done
	fetches 'f a=(short int unsigned)count b=(char signed)count c=(long unsigned long)item' \
		'a=%r8:x16 b=%r8:s8 c=%di:x64'
}

@test "a row of an array of variable length is not taken for the first" {
	source_file a.c <<<'int f(int n, int rows[n][n], int fixed[n][3]) { return e(rows[1][1] + fixed[1][1]); }'
	for compiler in gcc clang; do
		build $compiler
		fetches 'f rows[0][1] fixed[1][1]' 'rows=+4(%si):s32 fixed=+16(%dx):s32'
		refuses 'f rows[1][1]' 'not a pointer to something with a size'
	done
}

@test "a cast to bool is refused where the low byte is not the answer" {
	source_file a.c <<-'EOF'
		typedef _Bool bool;
		struct s { unsigned one : 1, two : 2; bool flag; };
		int f(int n, struct s *s) { return e(n + s->flag); }
	EOF
	build gcc
	refuses 'f (bool)n' 'a cast to bool'
	refuses 'f (_Bool)s->two' 'a cast to bool'
	for value in '(bool)s->one' '(bool)s->flag' '(bool)%di' '*(bool *)s'; do
		ask -D "f v=$value"
		assert_status 0
	done
}

@test "a member after an array of variable length has no offset" {
	source_file a.c <<-'EOF'
		int f(int n, void *data) {
			struct s { int pad, first; char text[n]; int after; } *s = data;
			return e(s->after); }
	EOF
	for options in -gdwarf-{2,3,4,5} '-O0 -gdwarf-2' -O0; do
		build gcc $options
		ask -D 'f ((struct s *)data)->first'
		assert_output_has 'first=+4('
		refuses 'f ((struct s *)data)->after' "no member 'after'"
	done
}

@test "a member beyond 64 KiB has its offset in every version of DWARF" {
	source_file a.c <<<'struct s { char text[70000]; int far; }; int f(struct s *s) { return e(s->far); }'
	for compiler in {gcc,clang}' -gdwarf-'{2,3,4,5}; do
		build $compiler
		fetches 'f s->far' 'far=+70000(%di):s32'
	done
}

@test "a number in the other byte order is refused, but its bytes are read" {
	source_file a.c <<-'EOF'
		struct __attribute__((scalar_storage_order("big-endian"))) s { int n; unsigned bits : 4; } whole;
		int f(struct s *s) { return e(s->n); }
	EOF
	build gcc
	for value in 's->n' 's->bits' '(char)s->n'; do
		refuses "f $value" 'the other byte order'
	done
	fetches 'f low=((signed char *)&s->n)[3]' 'low=+3(%di):s8'
	build s390x-linux-gnu-gcc
	fetches 'f s->n' 'n=+0(%r2):s32'
}
