#!/usr/bin/env bats
# -x on the host. tests/kernels/each-kernel/programs runs the lines.
# shellcheck disable=SC2016,SC2154 # specs have dollars, and bats sets $stderr
load helpers

SHOP=$ROOT/tests/kernels/known_program/shop.c

# link TARGET NAME ARGUMENT...: builds a library, of the shop unless the arguments have a source.
link() {
	clang --target="$1" -fuse-ld=lld -nostdlib -g -O2 -fPIC -shared -fno-builtin \
		-Wl,--build-id -o "$2" "${@:3}"
}

# assemble TARGET NAME FLAG...: the same for the function f, whose instructions are on stdin.
assemble() {
	{ echo '.text; .globl f; .type f, %function; f:' && cat && echo '.size f, .-f'; } |
		link "$1" "$2" -g0 "${@:3}" -x assembler -
}

# offset_of FILE SYMBOL [DISTANCE]: as binutils has it.
offset_of() {
	printf '0x%x' $(($(objdump -dF --disassemble="$2" "$1" |
		sed -n "s/.*<$2> (File Offset: \(.*\)):/\1/p") + ${3:-0}))
}

setup_file() {
	cd "$BATS_FILE_TMPDIR" || return
	link x86_64-linux-gnu libshop.so.1 "$SHOP"
}

setup() {
	cd "$BATS_TEST_TMPDIR" || return
	cp "$BATS_FILE_TMPDIR/libshop.so.1" .
}

@test "a line has perf's names, the file's offset and the target's path" {
	local offset
	offset=$(offset_of libshop.so.1 price)
	probegen -x libshop.so.1 -D 'price unit' -D 'price%return'
	assert_prints "p:probe_libshop/price $(pwd -P)/libshop.so.1:$offset unit=%si:s32" \
		"r:probe_libshop/price__return $(pwd -P)/libshop.so.1:$offset"
	probegen -x libshop.so.1 --target-path=/opt/my-shop -D price
	assert_prints "p:probe_my/price /opt/my-shop:$offset"
	mkdir -p root/usr/lib
	cp libshop.so.1 root/usr/lib
	probegen --symfs=root/ -x root/usr/lib/libshop.so.1 -D price
	assert_prints "p:probe_libshop/price /usr/lib/libshop.so.1:$offset"
}

@test "a stripped file has its debug file, or else what it exports" {
	local place
	place=/l:$(offset_of libshop.so.1 checkout)
	objcopy --only-keep-debug libshop.so.1 kept
	strip libshop.so.1
	probegen -x libshop.so.1 --target-path=/l -D 'checkout fd=$arg1:s32 text=+0($arg2):string'
	assert_prints "p:probe_l/checkout $place fd=%di:s32 text=+0(%si):string"
	probegen -x libshop.so.1 -D 'checkout fd'
	assert_fails 1 'build it with -g'
	probegen -x kept -D checkout
	assert_fails 2 'is a debug file'
	mv kept libshop.so.1.debug
	probegen -x libshop.so.1 --target-path=/l -D 'checkout fd'
	assert_prints "p:probe_l/checkout $place fd=%di:s32"
}

@test "a floating-point argument moves the others only where the ABI says so" {
	local target unit ticket flags
	while read -r target unit ticket flags; do
		# shellcheck disable=SC2086 # a list of flags
		link "$target" lib "$SHOP" -O0 $flags
		probegen -q -x lib -D 'price unit ticket'
		[[ $output == *" unit=$unit ticket=$ticket" ]] || fail "on $target"
	done <<-'EOF'
		x86_64-linux-gnu %si:s32 %dx:s64
		i686-linux-gnu +16(%sp):s32 +24(%sp):s32
		aarch64-linux-gnu %x1:s32 %x2:s64
		arm-linux-gnueabihf %r1:s32 %r2:s32 -marm
		arm-linux-gnueabi +0(%sp):s32 +8(%sp):s32 -marm -mfloat-abi=soft
		powerpc64le-linux-gnu %gpr5:s32 %gpr7:s64
		mips64el-linux-gnuabi64 %r6:s32 %r8:s64
		mipsel-linux-gnu +16(%r29):s32 +24(%r29):s32
	EOF
}

@test "what no fetch can reach is refused with its reason" {
	echo '__thread int own; double f(double x) { return x + own++; }' | link x86_64-linux-gnu lib -x c -
	probegen -x lib -D 'f x'
	assert_fails 1 'for which the kernel has no name'
	probegen -x lib -D 'f own'
	assert_fails 1 'each thread has its own copy'
}

@test "a static function on i386 has its arguments where the compiler chose" {
	link i686-linux-gnu lib -fno-pic -Wl,-z,notext -x c - <<-'EOF'
		int use(int);
		__attribute__((noinline)) static int inner(int a, int b) { return use(a) + use(b); }
		int outer(int a, int b) { return inner(b, a) + 1; }
	EOF
	# These are the registers of clang's fastcc.
	probegen -x lib -D 'inner a b'
	assert_output_has ' a=%cx:s32 b=%dx:s32'
	probegen -x lib -D 'inner $arg1'
	assert_fails 1 'may take its arguments in registers'
}

@test "a result that may be in floating-point registers is refused" {
	echo 'struct pair { double x; long n; }; struct pair f(long n) { return (struct pair){1, n}; }' |
		link x86_64-linux-gnu lib -x c -
	probegen -x lib -D 'f%return $retval.n'
	assert_fails 1 'not returned in a register'
}

@test "a probe goes to the local entry on ppc64le" {
	link powerpc64le-linux-gnu lib "$SHOP"
	probegen -x lib --target-path=/l -D price
	assert_prints "p:probe_l/price /l:$(offset_of lib price 8)"
	probegen -x lib -D price+4
	assert_fails 1 'would miss the probe'
}

@test "Thumb code is refused, and so is a return into Thumb code" {
	link arm-linux-gnueabihf lib "$SHOP" -mthumb -march=armv7-a
	probegen -x lib --allow-harm -D price
	assert_fails 1 'build it with -marm'

	link arm-linux-gnueabihf lib -marm -march=armv7-a -x c - <<-'EOF'
		__attribute__((noinline)) static int inner(volatile int *p) { return *p; }
		__attribute__((target("thumb"))) int outer(volatile int *p) { return inner(p) + 1; }
		int alone(int n) { return n + 1; }
	EOF
	probegen -x lib -D 'inner%return'
	assert_fails 1 'Thumb code calls it'
	probegen -x lib -D 'alone%return'
	assert_status 0
	assert_stderr_has 'called from Thumb code'
}

@test "an instruction that the kernel would not step, or step wrongly, is refused" {
	local target instruction
	while read -r target instruction; do
		printf '%s\nnop\nnop\n' "$instruction" | assemble "$target" lib
		probegen -x lib -D f+0
		assert_fails 1 'the kernel cannot probe' || fail "$instruction"
	done <<-'EOF'
		x86_64-linux-gnu lock incl (%rdi)
		x86_64-linux-gnu notrack jmp *%rax
		x86_64-linux-gnu vzeroupper
		x86_64-linux-gnu vpor %xmm0, %xmm1, %xmm2
		x86_64-linux-gnu rep movsb
		x86_64-linux-gnu xchg %rax, %r8
		x86_64-linux-gnu syscall
		x86_64-linux-gnu hlt
		i686-linux-gnu int $0x80
		aarch64-linux-gnu ldr x0, .+8
		aarch64-linux-gnu svc 0
		arm-linux-gnueabihf push {fp, ip, lr, pc}
		mipsel-linux-gnu syscall
		mipsel-linux-gnu mov.s $f0, $f2
		powerpc64le-linux-gnu sc
	EOF
	# A kprobe could not go there.
	echo 'call *8(%rdi); ret' | assemble x86_64-linux-gnu lib
	probegen -x lib -D f+0
	assert_status 0
	probegen -x lib -D f+1
	assert_fails 1 '1 byte into an instruction'
}

@test "on PowerPC, a probe stays off the writes that the kernel would lose" {
	echo 'mr 31, 3; mr 4, 3; blr' | assemble powerpc64le-linux-gnu lib
	probegen -x lib -D f+0
	assert_fails 1 'would lose that write'
	probegen -x lib --target-path=/l -D f
	assert_prints "p:probe_l/f /l:$(offset_of lib f 4)"
}

@test "an entry moves past a refused instruction, and a return probe cannot" {
	echo 'lock incl (%rdi); ret' | assemble x86_64-linux-gnu lib
	probegen -x lib --target-path=/l -D f
	assert_prints "p:probe_l/f /l:$(offset_of lib f 3)"
	probegen -x lib -D 'f%return'
	assert_fails 1 'lock prefix'
}

@test "a return probe is refused where it would kill the program" {
	echo 'int _setjmp(void) { return 0; } void start(void) { for (;;); }' |
		link x86_64-linux-gnu lib -Wl,-e,start -x c -
	probegen -x lib -D '_setjmp%return'
	assert_fails 1 'returns twice'
	probegen -x lib -D 'start%return'
	assert_fails 1 'no return address'
	probegen -x lib --allow-harm -D '_setjmp%return'
	assert_status 0
}

@test "a global in a return probe allows for the kernel's fault, or is refused" {
	local distance
	distance=$((0x$(nm libshop.so.1 | awk '$3 == "takings" { print $1 }') -
		0x$(nm libshop.so.1 | awk '$3 == "price" { print $1 }') + $(offset_of libshop.so.1 price)))
	probegen -x libshop.so.1 --kernel-version=7.2 -D 'price%return takings'
	assert_output_has " takings=@+$distance:s64"
	probegen -x libshop.so.1 --kernel-version=6.1.195 -D 'price%return count=@takings:s64'
	assert_output_has " count=@+$distance:s64"
	probegen -x libshop.so.1 --kernel-version=6.1.176 -D 'price%return takings'
	assert_output_has " takings=@+$((distance / 2)):s64"
	probegen -x libshop.so.1 --kernel-version=6.1.180 -D 'price%return takings'
	assert_fails 1 'unknown whether this one does'
	probegen -x libshop.so.1 -D 'price%return takings'
	assert_fails 1 'unknown whether this one does'
}

@test "under a 64-bit kernel, a 32-bit program's pointers in memory are not followed" {
	link i686-linux-gnu lib "$SHOP"
	on x86_64 -x lib -D 'price unit'
	assert_output_has ' unit=+16(%sp):s32'
	on x86_64 -x lib -D 'price order->items'
	assert_fails 1 'would load 8 bytes'
	probegen -x lib -D 'price order->items'
	assert_output_has ' items=+4(+4(%sp)):s16'
	link arm-linux-gnueabihf lib "$SHOP" -marm
	on arm64 -x lib -D price
	assert_fails 2 'never fire'
}

@test "a spec belongs to the last file before it" {
	on x86_64 -D do_sys_open -x libshop.so.1 -D price --no-inlines --format=json
	[[ $(jq -r '.results[].probes[].group' <<<"$output" | xargs) == 'probe probe_libshop' ]]
	"$ROOT/tests/cli/validate.py" <<<"$output"
	on x86_64 -x libshop.so.1 -D do_sys_open
	assert_fails 1 "no function 'do_sys_open' in libshop.so.1"
	on x86_64 -D a:b=do_sys_open -x libshop.so.1 -D a:b=price
	assert_fails 1 'an earlier spec made the event a/b'
	on x86_64 -D do_sys_open -x libshop.so.1
	assert_fails 2 'nothing follows --exec'
	on x86_64 -x libshop.so.1 -D price --format=bootconfig
	assert_fails 1 'as it boots'
}

@test "a bad file or path is refused" {
	probegen -x "$SAMPLES/vmlinux-x86_64" -F
	assert_fails 2 'a kernel, not a program'
	probegen --target-path=/l -x libshop.so.1 -F
	assert_fails 2 'needs an --exec'
	probegen -x libshop.so.1 --target-path=lib -F
	assert_fails 2 "does not begin with '/'"
	probegen -x libshop.so.1 '--target-path=/my lib' -F
	assert_fails 2 'at a blank'
}

@test "the listings cover a program" {
	probegen -x libshop.so.1 -F 'pr*'
	assert_prints price print_receipt
	probegen -x libshop.so.1 -V restock
	assert_output_has $'int*\tshelf'
	probegen -x libshop.so.1 -L restock
	assert_output_has '*shelf += amount;'
}

@test "--check judges lines for uprobe_events" {
	local entry
	entry=$(offset_of libshop.so.1 mill)
	check() { probegen -x libshop.so.1 --target-path=/l --check=- <<<"$1"; }
	check "r:a/b /l:$entry \$retval +0(%di):string"
	assert_status 0
	assert_no_stderr
	check "p /l:$((entry + 1))"
	assert_stderr_has 'into an instruction'
	probegen -x libshop.so.1 --target-path=/l -D mill:6
	check "r ${output#* }"
	assert_stderr_has "must be at a function's entry"
	check 'p /other:0x10'
	assert_stderr_has 'give --exec for /other'
	for fetch in '$arg1' @served %di:symbol; do
		check "p /l:$entry $fetch"
		assert_status 1
	done
	check 'p vfs_read'
	assert_status 1
}

@test "places that a trace could not tell apart get events of their own" {
	link x86_64-linux-gnu lib -x c - <<-'EOF'
		volatile int sink;
		static inline __attribute__((always_inline)) void note(void) { sink = 1; }
		__attribute__((aligned(4096))) void f(void) { note(); }
		__attribute__((aligned(4096))) void g(void) { note(); }
	EOF
	probegen -x lib --target-path=/l -D note
	assert_prints "p:probe_l/note /l:$(offset_of lib f)" "p:probe_l/note_1 /l:$(offset_of lib g)"
}

@test "a raw fetch is refused where a uprobe could not read it" {
	local spec text
	while IFS='|' read -r spec text; do
		probegen -x libshop.so.1 -D "$spec"
		assert_fails 1 "$text"
	done <<-'EOF'
		price x=$arg0|must be from 1 to
		price x=@no_such_symbol|has no symbol 'no_such_symbol'
		price x=$arg7:string|it is one word
	EOF
}

@test "a probe is refused in data and in writable code, and \$argN past the entry" {
	assemble x86_64-linux-gnu lib <<-'EOF'
		nop; ret
		.section .patched, "awx"; .globl patched; .type patched, %function
		patched: nop; ret; .size patched, 2
		.data; .globl table; .type table, %function
		table: nop; ret; .size table, 2
		.text
	EOF
	probegen -x lib -D patched
	assert_fails 1 'its segment is writable'
	probegen -x lib -D table
	assert_fails 1 "'table' is data"
	probegen -x lib -D 'f+1 x=$arg1'
	assert_fails 1 "only at a function's entry"
	probegen -x lib --target-path=/l --check - <<<'p:a /l:0x7000000'
	assert_stderr_has 'no process maps that offset'
}

@test "a label on ARM is refused, since it may be Thumb code" {
	assemble armv7a-linux-gnueabi lib <<<'nop; .globl label; label: bx lr'
	probegen -x lib -D label
	assert_fails 1 'only a label'
}

@test "what only a kernel has is refused in a program" {
	probegen -x libshop.so.1 -D price+0x0/0x10
	assert_fails 1 'a point in the kernel'
	probegen -x libshop.so.1 --format=sh -D price --histogram=unit --by=caller
	assert_fails 1 "cannot sum up by 'caller'"
	probegen -x libshop.so.1 --call-graph --strict -D price
	assert_fails 1 'no chains in a program'
}
