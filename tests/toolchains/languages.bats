#!/usr/bin/env bats
# The names of functions in C++, Rust and Go. tests/kernels/each-kernel/real-programs runs such lines.
# shellcheck disable=SC2016,SC2154 # specs have dollars, and bats sets $stderr
load ../names

SOURCES=$ROOT/tests/kernels/known_names

setup_file() {
	cd "$BATS_FILE_TMPDIR" || return
	g++ -g -O2 -fPIE -pie -o cxx "$SOURCES/cart.cc"
	strip --strip-debug -o cxx-bare cxx
}

setup() {
	cd "$BATS_FILE_TMPDIR" || return
}

@test "a name of C++ may leave out scopes, template arguments and parameters" {
	local file by_count='shop::Cart::add\(int\)' by_name='shop::Cart::add\(char.*'
	for file in cxx cxx-bare; do
		assert_probes $file add "$by_count" "$by_name" 'bank::add.*'
		assert_probes $file Cart::add "$by_count" "$by_name"
		assert_probes $file '::shop::Cart::add( char const *, long )' "$by_name"
		assert_probes $file 'shop\:\:Cart\:\:add(int)%return' "$by_count"
		assert_probes $file _ZN4shop4Cart3addEi "$by_count"
		assert_probes $file shop::twice '.*twice<int>.*' '.*twice<long>.*'
		assert_probes $file 'twice<long>' '.*twice<long>.*'
		assert_probes $file 'Cart::operator==(shop::Cart const&) const' '.*operator==.*'
		assert_probes $file 'bank::*' 'bank::add.*'
	done
	assert_probes cxx "cart.cc:$(grep -n 'int add(int items' "$SOURCES/cart.cc" | cut -d: -f1)" "$by_count"
	probegen -x cxx -D 'Cart::add(long)'
	assert_fails 1 "there is 'shop::Cart::add(int)'"
	probegen -x cxx -D '::Cart::add'
	assert_fails 1 'no function'
}

@test "an inlined function of C++ is found by its scopes" {
	probegen -x cxx -D 'shop::Cart::weigh grams' -D 'shop::wrap sheets' -D 'shop::w*'
	assert_status 0
	assert_output_has 'p:probe_cxx/shop_Cart_weigh '
	assert_output_has 'p:probe_cxx/shop_wrap '
	assert_output_has 'p:probe_cxx/shop_wrap_1 '
	probegen -x cxx -D bank::wrap
	assert_fails 1 "there is 'shop::wrap', which is always inlined"
}

@test "listings demangle, and each listed name is a point" {
	local name
	probegen -x cxx -F '*::*'
	assert_prints 'bank::add(int)' 'shop::Cart::add(char const*, long)' 'shop::Cart::add(int)' \
		'shop::Cart::operator==(shop::Cart const&) const' 'shop::twice<int>(int)' \
		'shop::twice<long>(long)'
	for name in "${lines[@]}"; do
		probegen -x cxx -V "$name"
		assert_output_has "@<$name+0>"
	done
	probegen -x cxx -L 'Cart::add(int):1-2'
	assert_output_has 'return count += items;'
	probegen -x cxx -L Cart::add
	assert_stderr_has 'with its scopes and parameters'
}

@test "a class has its own members, and those of its base that they do not hide" {
	probegen -x cxx -D 'Cart::add(int) this->count this->owner'
	[[ $output == *' count=+8('*' owner=+4('* ]] || fail 'wrong offsets'
}

@test "a return probe that an exception can cross gets a warning" {
	probegen -x cxx -D 'Cart::add(char const*, long)%return'
	assert_status 0
	assert_stderr_has 'an exception or a panic'
	probegen -x cxx -D 'bank::add%return' -D 'Cart::add(char const*, long)'
	assert_no_stderr
}

@test "a path of Rust is found in both manglings" {
	local flags
	for flags in -Copt-level=1 '-Copt-level=1 -Csymbol-mangling-version=v0'; do
		# shellcheck disable=SC2086 # a list of flags
		rustc -g $flags -o rust "$SOURCES/cart.rs"
		assert_probes rust cart::bank::add 'cart::bank::add.*'
		assert_probes rust shop::Cart::add '<?cart::shop::Cart>?::add.*'
		assert_probes rust 'shop::Cart::drop' '.*cart..shop..Cart.*Drop.*drop.*'
		probegen -x rust -F 'cart::bank::*'
		assert_prints cart::bank::add
	done
	strip --strip-debug rust
	probegen -x rust -D 'bank::add $arg1'
	assert_fails 1 'Rust does not pass arguments as C does'
}

@test "Go has dots in its names, its own registers, and no return probes" {
	GOARCH=amd64 go build -o go "$SOURCES/cart.go"
	assert_probes go 'main.(*Cart).Add' 'main\.\(\*Cart\)\.Add'
	assert_probes go 'main.coldStart coins notes' 'main\.coldStart'
	assert_output_has '/main_coldStart '
	assert_output_has ' coins=%ax:s64 notes=%bx:s64'
	assert_stderr_has 'Go starts a function again'
	probegen -x go -D 'main.coldStart@cart.go:2'
	assert_output_has '/main_coldStart_L2 '
	probegen -x go -D runtime
	assert_fails 1 'no function'
	strip --strip-debug go
	probegen -x go -D 'main.coldStart%return'
	assert_fails 1 'Go reads return addresses'
	probegen -x go -D 'main.coldStart $arg1'
	assert_fails 1 'Go does not pass arguments as C does'
}

@test "a Rust unit beside the C ones changes nothing, and can be probed" {
	cat >add.rs <<-'EOF'
		#![no_std]
		#[no_mangle]
		#[link_section = ".text.rust"]
		pub extern "C" fn rust_add(left: i32, right: i64) -> i64 {
		    right.wrapping_add(left as i64)
		}
	EOF
	rustc --target x86_64-unknown-linux-gnu --crate-type=lib --emit=obj -g -O -C panic=abort add.rs
	local object expected
	for object in '' add.o; do
		x86_64-linux-gnu-gcc -O2 -g -ffreestanding -fno-pie -fno-stack-protector -fcf-protection=none \
			-mcmodel=kernel -nostdlib -static -Wl,-n,-z,noexecstack,--defsym=BASE=0xffffffff81000000 \
			-T "$SAMPLES/src/vmlinux.lds" -o vmlinux ${object:+"$object"} \
			"$SAMPLES"/src/{core,open,read_write,string}.c
		probegen -k vmlinux -D 'do_sys_open $params' -D 'vfs_read file->f_mode count'
		assert_prints "${expected:=$output}"
		assert_output_has ' do_sys_open+0 dfd=%di:s32 filename=%si:x64 '
	done
	probegen -k vmlinux -D 'rust_add left right'
	assert_prints 'p:probe/rust_add rust_add+0 left=%di:s32 right=%si:s64'
}

@test "g++: a variable of a namespace serves its own functions, and others only if it is alone" {
	cd "$BATS_TEST_TMPDIR" || return
	cat >a.cc <<-'EOF'
		namespace shop { int total = 5, alone = 6; extern int far; int add(int n) { return n + total + far; } }
		int main() { return shop::alone; }
	EOF
	echo 'int total = 1, far = 2; namespace shop { int far = 3; }' >b.cc
	g++ -g -O2 -no-pie -o program a.cc b.cc
	probegen -x program -D 'shop::add total' -D 'main alone'
	assert_output_has "total=@0x$(nm program | sed -n 's/^0*\(.*\) D _ZN4shop5totalE/\1/p'):s32"
	assert_output_has "alone=@0x$(nm program | sed -n 's/^0*\(.*\) D _ZN4shop5aloneE/\1/p'):s32"
	probegen -x program -D 'main total'
	assert_fails 1 "each have a 'total'"
	probegen -x program -D 'shop::add far'
	assert_fails 1 "no variable 'far'"
}
