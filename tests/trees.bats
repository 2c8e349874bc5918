#!/usr/bin/env bats
# --module DIR. What a tree gives is compared with what its files give one by one.
# shellcheck disable=SC2016,SC2154  # specs hold a literal $; bats sets $output

load helpers

KERNEL=$SAMPLES/vmlinux-x86_64
RELEASE=6.1.0-sample

objcopy() {
	x86_64-linux-gnu-objcopy "$@"
}

# build NAME OUTPUT [FLAG...]: the module of drivers/NAME/main.c.
build() {
	mkdir -p "$(dirname "$2")"
	# A debug-only file tells its module by the name of this source.
	echo 'const char marker = 1;' >"$1.mod.c"
	x86_64-linux-gnu-gcc -O2 -g -ffreestanding -fno-pie -fno-stack-protector -mcmodel=kernel \
		-fcf-protection=none -nostdlib -r -Wl,--build-id=sha1 -I "$SAMPLES/src" -I include \
		-DNAME="\"$1\"" -DBUILT_FOR="\"${BUILT_FOR:-$RELEASE}\"" "${@:3}" -o "$2" \
		"drivers/$1/main.c" "$1.mod.c"
}

setup_file() {
	cd "$BATS_FILE_TMPDIR" || return
	mkdir -p include drivers/{alpha,beta,gamma}
	cat >include/shared.h <<-'C'
		#include "kernel.h"
		static const char modinfo[] in_section(".modinfo") =
			"name=" NAME "\0vermagic=" BUILT_FOR " SMP mod_unload ";
		static always_inline long shared_step(long step)
		{
			return consume(step) + 1;
		}
	C
	cat >drivers/alpha/main.c <<-'C'
		#include "shared.h"
		long alpha_total;
		static long level in_section(".data");
		static unchanged long reset(long depth) { return consume(depth + level) + 1; }
		long alpha_open(long mode)
		{
			alpha_total += consume(mode);
			return shared_step(mode) + reset(mode);
		}
	C
	cat >drivers/beta/main.c <<-'C'
		#include "shared.h"
		long beta_total = 1;
		static long level in_section(".data");
		static unchanged long reset(long width) { return consume(width + level) + 2; }
		static unchanged long vfs_llseek(long by) { return consume(by) + 3; }
		long beta_open(long mode) { return reset(mode) + vfs_llseek(mode); }
	C
	cat >drivers/gamma/main.c <<-'C'
		#include "shared.h"
		static always_inline long only_inlined(long count) { return consume(count) + 4; }
		static always_inline long tip(long count) { return consume(count) + 5; }
		long gamma_open(long mode) { return only_inlined(mode) + shared_step(mode) + tip(mode); }
	C
	build alpha plain/kernel/z/first.ko
	build beta plain/kernel/beta.ko -gdwarf-4
	build gamma plain/extra/deep/gamma.ko
}

setup() {
	cd "$BATS_TEST_TMPDIR" || return
	cp -r "$BATS_FILE_TMPDIR"/{plain,drivers,include} .
	ALPHA=plain/kernel/z/first.ko BETA=plain/kernel/beta.ko GAMMA=plain/extra/deep/gamma.ko
}

in_tree() {
	probegen -k "$KERNEL" -m "${TREE:-plain}" "$@"
}

# as_in FILE ARGUMENT...: the tree gives what that file gives, and has nothing to say.
as_in() {
	local expected
	expected=$("$PROBEGEN" -k "$KERNEL" -m "$@")
	[[ $expected ]]
	in_tree "${@:2}"
	assert_prints "$expected" && assert_no_stderr
}

finds_everything() {
	as_in "$ALPHA" -D 'alpha_open mode'
	as_in "$GAMMA" -D 'only_inlined count'
	as_in "$BETA" -D 'drivers/beta/main.c:6 mode'
	as_in "$ALPHA" -D 'drivers/alpha/main.c:8'
}

# The modules that the lines name, with "-" for the kernel.
assert_modules() {
	assert_status 0
	[[ $(awk '{ print $2 ~ /:/ ? substr($2, 1, index($2, ":") - 1) : "-" }' <<<"$output" | uniq |
		xargs) == "$*" ]] || fail "expected probes in: $*"
}

build_id() {
	readelf -n "$1" | sed -n 's/.*Build ID: //p'
}

# split_tree STRIPPED DEBUG ENDING
split_tree() {
	local file
	for file in "$ALPHA" "$BETA" "$GAMMA"; do
		mkdir -p "$1/$(dirname "${file#plain/}")" "$2/$(dirname "${file#plain/}")"
		objcopy --only-keep-debug "$file" "$2/${file#plain/}$3"
		objcopy --strip-debug "$file" "$1/${file#plain/}"
	done
}

# Leaves the section headers whole, so that only a reader of the DWARF can tell.
spoil_dwarf() {
	yes | head -c 300 >junk
	objcopy --update-section .debug_info=junk --remove-relocations=.debug_info "$1"
}

@test "a name is found in whichever file has it" {
	finds_everything
	as_in "$GAMMA" -D tip
	as_in "$ALPHA" -D 'alpha_open%return $retval' -D alpha_open:2 -D 'alpha_*'
	as_in "$GAMMA" -D 'only_inl*'
	in_tree -D 'vfs_read count'
	assert_prints "$("$PROBEGEN" -k "$KERNEL" -D 'vfs_read count')"
	printf '%s\n' beta_open vfs_read alpha_open >specs
	TREE=plain/ in_tree --from-file specs
	assert_modules beta - alpha
	probegen -m plain -D 'gamma_open mode'
	assert_prints 'p:probe/gamma_open gamma:gamma_open+0 mode=%di:s64'
}

@test "the DWARF of the other modules is not read" {
	spoil_dwarf "$BETA"
	spoil_dwarf "$GAMMA"
	as_in "$ALPHA" -D 'alpha_open mode' -D drivers/alpha/main.c:8
	in_tree -D beta_open
	assert_fails 2 "cannot read the debug info of $BETA"
	in_tree -D reset
	assert_modules alpha
	assert_stderr_has 'one file is left out: in the module beta: cannot read'
}

@test "a name that several files have means all of them" {
	in_tree -D reset
	assert_prints 'p:probe/reset alpha:reset+0' 'p:probe/reset beta:reset+0'
	in_tree -D 'reset depth'
	assert_prints 'p:probe/reset alpha:reset+0 depth=%di:s64' 'p:probe/reset_1 beta:reset+0'
	assert_stderr_has "'depth' is left out at reset+0 [beta]"
	in_tree -D 'reset height'
	assert_fails 1 height
	in_tree -D '*_open'
	assert_modules - alpha beta gamma
	as_in "$BETA" -D reset@beta/main.c
	in_tree -D reset+4
	assert_fails 1 "'reset' is in alpha, beta, and an offset fits only one"
	in_tree --max-probes=1 -D reset
	assert_fails 1 'limit of 1 probes'
}

@test "a header's function is probed in each module that inlines it" {
	local spec
	for spec in shared_step 'shared_st*' shared_step:2 shared.h:6 '*@include/*'; do
		in_tree -D "$spec"
		assert_modules alpha gamma
	done
	# Here one module has a symbol of it, and the others have none.
	echo 'long (*beta_hook)(long) = shared_step;' >>drivers/beta/main.c
	build beta "$BETA" "-fdebug-prefix-map=$PWD=$BATS_FILE_TMPDIR"
	in_tree -D shared_step
	assert_modules alpha beta gamma
}

@test "a module that calls a header's function is still searched for inlined copies" {
	cat >>include/shared.h <<-'C'
		extern always_inline __attribute__((gnu_inline)) long either(long step)
		{
			return consume(step) + 6;
		}
	C
	echo 'long either(long step) { return consume(step) + 6; }' >>include/either.h
	printf '#include "either.h"\n' >>drivers/alpha/main.c
	echo 'long (*hook)(long) = either; long beta_run(long by) { return either(by) * 3; }' >>drivers/beta/main.c
	build alpha "$ALPHA"
	build beta "$BETA"
	in_tree -D either
	assert_modules alpha beta
}

@test "a warning that several modules share is given once" {
	local name
	for name in alpha beta; do
		echo 'in_section(".init.text") long start(void) { return consume(1) + 1; }' >>"drivers/$name/main.c"
	done
	build alpha "$ALPHA"
	build beta "$BETA"
	in_tree -D start
	assert_modules alpha beta
	assert_stderr_has 'in 2 files, such as alpha: it is in __init code'
	[[ $(grep -c warning: <<<"$stderr") == 1 ]]
}

@test "no line counts on a name that another module has too" {
	in_tree -D vfs_llseek
	assert_modules - beta
	assert_output_has ' _stext+'
	printf 'CONFIG_%s=y\n' X86_64 KALLSYMS KALLSYMS_ALL KPROBE_EVENTS >config
	probegen -k "$KERNEL" --config config -m "$BETA" -D 'beta_open level'
	assert_output_has '=@level'
	in_tree --config config -D 'beta_open level'
	assert_output_has '=@beta_total'
}

@test "files and folders of the source" {
	in_tree -D '*@drivers/*'
	assert_modules alpha beta gamma
	as_in "$BETA" -D '*@drivers/beta/*'
	as_in "$BETA" -D 'res*@drivers/b*'
	as_in "$ALPHA" -F '*@drivers/alpha/'
	in_tree -D main.c:4
	assert_fails 1 "3 files end in 'main.c'"
	in_tree -D nowhere.c:4
	assert_fails 1 "no code in $KERNEL or the modules of plain comes from a file 'nowhere.c'"
	in_tree -D '*@sound/*'
	assert_fails 1 "only those defined in 'sound/*' count"
}

@test "a line of an oops chooses its module" {
	local size
	# The kernel prints the distance to the next symbol.
	size=$(nm -n "$BETA" | awk '$2 !~ /[tT]/ { next } start != "" { print "0x" $1 "-0x" start; exit }
		$3 == "reset" { start = $1 "" }')
	size=$(printf '%#x' $((size)))
	in_tree -q -D "reset+0x0/$size [beta]" --format=sh
	assert_output_has ' beta:reset+0'
	refute_output_has alpha
	assert_output_has "$(build_id "$BETA")"
	in_tree -D "reset+0x0/0x777 [beta]"
	assert_fails 1 'from another build'
	in_tree -D "reset+0x0/$size [delta]"
	assert_fails 1 "the module 'delta', which is not in plain"
}

@test "an unknown name gets a suggestion from the kernel or any module" {
	in_tree -D gamma_opne
	assert_fails 1 "no function 'gamma_opne' in $KERNEL or the modules of plain"
	assert_stderr_has "did you mean 'gamma_open'?"
	in_tree -D vfs_raed
	assert_fails 1 "did you mean 'vfs_read'?"
	in_tree -D alpha_total
	assert_fails 1 "'alpha_total' is data"
	in_tree -D alpha_open@beta/main.c
	assert_fails 1 'drivers/alpha/main.c'
}

@test "the listings" {
	as_in "$GAMMA" -s . -L only_inlined
	as_in "$ALPHA" -s . -L drivers/alpha/main.c:5-8
	in_tree -s . -L reset
	assert_output_has 'long depth'
	assert_stderr_has "there is another 'reset' in"
	in_tree -V reset
	assert_prints 'Available variables at reset' $'\t@<reset+0> [alpha]' $'\t\tlong int\tdepth' \
		$'\t@<reset+0> [beta]' $'\t\tlong int\twidth'
	in_tree -F '*a_open | reset | vfs_read'
	assert_prints alpha_open beta_open gamma_open reset reset vfs_read
	probegen -m plain --info
	assert_output_has "$RELEASE"
	grep -x 'modules: *3' <<<"$output"
}

@test "-L marks a header's line that has code in any module" {
	cat >>include/shared.h <<-'C'
		static always_inline long either(int is_first)
		{
			if (is_first)
				return consume(1) + 1;
			return consume(2) + 2;
		}
	C
	echo 'long alpha_either(void) { return either(1); }' >>drivers/alpha/main.c
	echo 'long beta_either(void) { return either(0); }' >>drivers/beta/main.c
	build alpha "$ALPHA"
	build beta "$BETA"
	rm "$GAMMA"
	local range
	for range in either include/shared.h:8-13; do
		probegen -m "$ALPHA" -s . -L "$range"
		[[ $(grep -cE '^ +[0-9]+ .*consume' <<<"$output") == 1 ]]
		in_tree -s . -L "$range"
		[[ $(grep -cE '^ +[0-9]+ .*consume' <<<"$output") == 2 ]]
	done
}

@test "--check reads the modules that a line names" {
	printf '%s\n' 'p:a alpha:reset' 'p:b gamma_open' 'p:c beta:reset' 'p:d vfs_read' >lines
	in_tree --check lines
	assert_status 0 && assert_no_stderr
	in_tree --check - <<<'p gamma:reset'
	assert_fails 1 "the module gamma has no symbol 'reset'"
	in_tree --check - <<<'p vfs_llseek'
	assert_status 0 && assert_stderr_has "the module beta has a symbol 'vfs_llseek' too"
	in_tree --check - <<<'p delta:reset'
	assert_status 0 && assert_stderr_has 'was not checked'
}

@test "the installer and JSON have the builds of just the probed modules" {
	in_tree -D reset -D alpha_open --format=sh
	[[ $(grep $'^\tcheck_module' <<<"$output" | tr -d "\t'") == \
		"check_module alpha $(build_id "$ALPHA")"$'\n'"check_module beta $(build_id "$BETA")" ]]
	in_tree -D reset -D gamma_open -D vfs_read --format=json
	"$ROOT/tests/cli/validate.py" <<<"$output"
	jq -e --arg id "$(build_id "$GAMMA")" '.images[1].module_count == 3 and
		[.results[].module] == [null, "gamma", null] and .results[1].images[0].build_id == $id and
		[.results[0].probes[].position.module] == ["alpha", "beta"]' <<<"$output"
}

@test "a report tells apart the modules of one event" {
	cat >drivers/alpha/main.c <<-'C'
		#include "shared.h"
		enum state { IDLE = 1 };
		long twin(enum state state) { return consume(state) + 1; }
	C
	sed s/IDLE/BUSY/ drivers/alpha/main.c >drivers/beta/main.c
	build alpha "$ALPHA"
	build beta "$BETA"
	printf ' sh-1 [000] ..... 1.000000: twin: (twin+0x0/0x20 [%s]) state=1\n' beta alpha >trace
	in_tree -D 'twin state' --report trace --format=json
	[[ $(jq -r '.values[0].value' <<<"$output" | xargs) == *BUSY*IDLE* ]] || fail 'wrong types'
}

@test "compressed modules and sections" {
	cp -r plain packed
	xz packed/kernel/beta.ko
	zstd -q --rm packed/kernel/z/first.ko
	objcopy --compress-debug-sections=zlib packed/extra/deep/gamma.ko
	gzip packed/extra/deep/gamma.ko
	TREE=packed finds_everything
}

@test "an inlined function of a module with split DWARF" {
	build gamma "$GAMMA" -gsplit-dwarf
	as_in "$GAMMA" -D 'only_inlined count'
}

@test "stripped modules, with their debug files under --symfs, beside them or among them" {
	local modules=lib/modules/$RELEASE
	split_tree "root/$modules" "root/usr/lib/debug/$modules" ''
	find root/lib -name '*.ko' -exec xz {} +
	TREE=root/$modules finds_everything
	TREE=root/$modules/kernel as_in "$BETA" -D 'beta_open mode'
	TREE=root finds_everything
	cp -r root/lib/modules all
	cp -r "root/$modules" one
	TREE=all as_in "$BETA" --symfs root -D 'beta_open mode'
	TREE=one as_in "$BETA" --symfs root/usr/lib/debug -D 'beta_open mode'

	split_tree stripped symbols .debug
	TREE=stripped in_tree -D only_inlined
	assert_fails 1 '3 of the modules have no debug info'
	TREE=stripped as_in "$GAMMA" --symfs symbols -D 'only_inlined count'
	cp -r symbols/* stripped
	TREE=stripped finds_everything

	TREE=root/usr/lib/debug/$modules in_tree -D alpha_open
	assert_modules alpha
	assert_stderr_has 'holds no code'
}

@test "a packed module is not unpacked while its debug file has the symbols" {
	split_tree stripped symbols ''
	xz stripped/kernel/beta.ko
	truncate -s 100 stripped/kernel/beta.ko.xz
	TREE=stripped as_in "$ALPHA" --symfs symbols -D 'alpha_open mode'
	TREE=stripped in_tree --symfs symbols -D beta_open
	assert_fails 2 'beta.ko.xz: the compressed data is truncated or damaged'
}

@test "a debug file of another build is refused" {
	split_tree stripped symbols ''
	build alpha symbols/kernel/z/first.ko -O1
	TREE=stripped in_tree --symfs symbols -D alpha_open
	assert_fails 1 'a debug file of another build'
}

@test "links to folders are not followed, and links to files are" {
	mkdir -p outside/inner
	build alpha outside/inner/alpha.ko -O1
	ln -s ../outside plain/build
	ln -s /nowhere plain/source
	ln -s .. plain/kernel/loop
	mv "$GAMMA" outside/gamma.ko
	ln -s "$PWD/outside/gamma.ko" "$GAMMA"
	finds_everything
	ln -s ../outside plain/more
	in_tree -D alpha_open
	assert_modules alpha
	assert_stderr_has 'plain/more is a link to a folder, which is not followed'
}

@test "bad files and other kernels' modules are left out, with a warning" {
	head -c 200 "$BETA" >plain/cut.ko
	: >plain/empty.ko
	mkfifo plain/pipe.ko
	ln -s self.ko plain/self.ko
	BUILT_FOR=5.10.0-other build beta "$BETA"
	cp "$SAMPLES/module-arm.ko" plain
	in_tree -D reset
	assert_modules alpha
	assert_stderr_has '4 files are left out of the tree; for one: plain/cut.ko is truncated'
	assert_stderr_has "2 modules are left out of the tree; for one: $BETA is for another build"
	in_tree --strict -D reset
	assert_fails 1 'left out of the tree'
	probegen -m plain -D reset
	assert_fails 2 'modules of different kernels'
	probegen -k "$SAMPLES/vmlinux-s390x" -m plain -D reset
	assert_fails 2 'no module in plain can be used'
	mkdir empty
	TREE=empty in_tree -D vfs_read
	assert_fails 2 'empty is a directory without modules'
}

@test "of two builds of a module, that in updates/ or that given as a file is taken" {
	build alpha plain/updates/alpha.ko -Dalpha_open=updated_open
	in_tree -D updated_open
	assert_modules alpha
	assert_stderr_has "$ALPHA is the module 'alpha', as is plain/updates/alpha.ko"
	build alpha own.ko -Dalpha_open=own_open
	probegen -k "$KERNEL" -m own.ko -m plain -D own_open
	assert_modules alpha
}

@test "many modules need few descriptors, and a common word does not open them all" {
	local number name
	mkdir many
	for number in {10..49}; do
		name=m0$number
		LC_ALL=C sed "s/name=beta/name=$name/" "$BETA" >"many/$((59 - number)).ko"
	done
	# With the three streams and the vmlinux, that leaves one.
	run --separate-stderr bash -c 'exec 3>&- 4>&-; ulimit -n 5; exec "$@"' - \
		"$PROBEGEN" -k "$KERNEL" -m many -D 'reset width'
	assert_modules m0{10..49}
	TREE=many in_tree -D width
	assert_fails 1 '8 more modules have that word'
}

@test "a folder deeper than the limit is left out, with a warning" {
	local deep
	deep=plain$(printf '/d%.0s' {1..33})
	mkdir -p "$deep"
	mv "$BETA" "$deep"
	in_tree -D reset
	assert_modules alpha
	assert_stderr_has 'deeper than the limit of 32 folders'
	mv "$deep"/*.ko "$deep/.."
	in_tree -D reset
	assert_modules alpha beta
}

@test "a tree alone takes no address, and the limit of places counts all of its modules" {
	probegen -m plain -D 0xffffffff81000000
	assert_fails 1 'no addresses until it is loaded'
	in_tree --max-probes=2 -D reset
	assert_modules alpha beta
	in_tree --max-probes=1 -D reset
	assert_fails 1 --max-probes
}

@test "the tracepoints of a tree's modules are listed and probed, but not at boot" {
	cat >>drivers/beta/main.c <<-'C'
		struct class { const char *system; };
		static struct class class = {"hub"};
		static struct event { void *list[2]; struct class *class; } event_plug = {.class = &class};
		static __attribute__((used)) struct event *__event_plug = &event_plug;
		long __traceiter_plug(void *__data, long port) { return consume(port) + 9; }
	C
	build beta "$BETA"
	in_tree -F 'hub:*'
	assert_prints hub:plug
	in_tree -D 'hub:plug port'
	assert_prints 'p:probe/plug beta:__traceiter_plug+0 port=%si:s64'
	in_tree --bootconfig -D hub:plug
	assert_fails 1 'cannot enable a tracepoint of a module'
}
