#!/usr/bin/env bats
# The rows of --format=text, and `readable` in JSON.
# shellcheck disable=SC2016 # specs hold dollar signs

load report

# for_target ARCH [FLAG...]: builds readable.c for what follows.
for_target() {
	FIXTURE=$(EXTRAS=readable.c with_extras "$@")
}

with_gcc() {
	FIXTURE=$PWD/vmlinux-gcc
	s390x-linux-gnu-gcc -O2 -g3 -ffreestanding -fno-pie -nostdlib -static -I "$SAMPLES/src" \
		-Wl,-n,--build-id,--defsym=BASE=0x100000 -T "$SAMPLES/src/vmlinux.lds" -o "$FIXTURE" \
		"$SAMPLES"/src/{core,open,string}.c "$BATS_TEST_DIRNAME/readable.c"
}

# shows SPEC ROW TEXT...: with these texts in its fields, the row ends in ROW.
shows() {
	local texts=("${@:3}")
	probing "$FIXTURE" "${OPTIONS[@]}" -D "$1"
	hit sys_open+4 "${texts[@]/#/--value=}" >trace
	report --format=text
	assert_status 0
	output=${output#*  "${1%%[ %]*}"  }
	assert_output "$2"
}

# filters CONDITION FILTER: the filter ends so, after its test of the pointer.
filters() {
	probegen -k "$FIXTURE" "${OPTIONS[@]}" -D "show if $1" --format=json
	assert_status 0
	output=$(jq -r '.results[0].steps[].filter | split(" && ")[-1]' <<<"$output")
	assert_output "$2"
}

@test "a number with a byte order is the same on both kinds of target" {
	local spec='show all->port all->length all->block'
	for_target aarch64
	shows "$spec" 'port=8080 length=513 block=258' 0x901f 0x201 0x201000000000000
	filters 'all->port == 8080' "if_all_port == $((0x901f))"
	for_target aarch64_be
	shows "$spec" 'port=8080 length=513 block=258' 0x1f90 0x1020000 0x102
	filters 'all->port == 8080' 'if_all_port == 8080'
}

@test "a __be32 is an address only where its name or holder says so" {
	for_target aarch64
	shows 'show all->daddr all->local.sin_addr all->local.sin_addr.s_addr' \
		'daddr=127.1.2.3 sin_addr=10.0.2.2 s_addr=8.8.4.4' 0x302017f 0x202000a 0x4040808
	shows 'show all->seq all->addr all->peer.in6_u.u6_addr32[1] dst_ip=all->addr' \
		'seq=1 addr=0x1 u6_addr32=0x1 dst_ip=0.0.0.1' 0x1000000 0x1000000 0x1000000 0x1000000
	for_target aarch64_be
	shows 'show all->daddr all->local.sin_addr' 'daddr=127.1.2.3 sin_addr=10.0.2.2' 0x7f010203 0xa000202
}

@test "the structs of addresses are read whole" {
	local ipv6=0x20,0x1,0xd,0xb8,0x0,0x0,0x0,0x0,0x0,0x0,0x0,0x0,0x0,0x0,0x0,0x1
	for_target aarch64
	shows 'show all->peer all->local' 'peer=2001:db8::1 local=127.1.2.3:8080' "{$ipv6}" 0x302017f901f0002
	shows 'show *all->remote' 'remote=[2001:db8::1]:443' "{0xa,0x0,0x1,0xbb,0x0,0x0,0x0,0x0,$ipv6}"
	shows 'show *all->remote' 'remote=10.0.2.2:80' "{0x2,0x0,0x0,0x50,0xa,0x0,0x2,0x2,$ipv6}"
	shows 'show *all->remote' 'remote=AF_UNIX' "{0x1,0x0,0x2f,0x72,0x75,0x6e,0x0,0x0,$ipv6}"
	shows 'show all->local' 'local=AF_INET6' 0xbb01000a
	for_target aarch64_be
	shows 'show all->local all->peer.in6_u.u6_addr32' 'local=127.1.2.3:8080 u6_addr32=2001:db8::1' \
		0x21f907f010203 '{0x20010db8,0x0,0x0,0x1}'
}

@test "modes and devices" {
	for_target aarch64
	shows 'show all->mode all->dev' 'mode=S_IFBLK|0660 dev=259:300' 0x61b0 0x1030012c
	shows 'show all->mode' 'mode=04755' 0x9ed
	shows 'show all->how.mode' 'mode=0640' 0x1a0
	filters 'all->mode & (S_ISUID|S_IFDIR)' "if_all_mode & $(printf %#x 044000)"
}

@test "open flags have the architecture's values, and only where they are known to be such" {
	for_target aarch64
	shows 'show all->how.flags' 'flags=O_RDONLY|O_DIRECTORY|0x20' 0x4020
	shows 'filp_open dfd flags' 'dfd=AT_FDCWD flags=O_RDWR|O_CREAT|__FMODE_EXEC' -100 98
	shows 'path_openat flags' 'flags=0x41' 65
	shows 'show all->f_flags' 'f_flags=0x41' 65
	for_target x86_64 -mcmodel=kernel
	shows 'show all->how.flags' 'flags=O_WRONLY|O_DIRECT|0x4000000' 0x4004001
	OPTIONS=(--kernel-version=7.2)
	shows 'show all->how.flags' 'flags=O_WRONLY|O_EMPTYPATH' 0x4000001
}

@test "the names of gfp_t come from the image, or there are none" {
	for_target aarch64 -DWITH_TABLE
	shows 'show all->gfp' 'gfp=GFP_KERNEL|__GFP_ZERO|0x100' 0x134
	shows 'show all->gfp' 'gfp=__GFP_IO' 0x10
	filters 'all->gfp & __GFP_ZERO' 'if_all_gfp & 0x4'
	for_target aarch64 -DWITH_ENUM
	shows 'show all->gfp' 'gfp=__GFP_DMA|__GFP_ZERO' 0x3
	for_target aarch64
	shows 'show all->gfp' 'gfp=0xcc0' 0xcc0
	probegen -k "$FIXTURE" -D 'show if all->gfp & __GFP_ZERO' --format=json
	assert_status 1
}

@test "without macros, only the bits of fmode_t that never moved have names" {
	for_target aarch64
	shows 'show all->f_mode' 'f_mode=FMODE_READ|FMODE_WRITE|FMODE_OPENED|0x80' 0x80083
	filters 'all->f_mode & FMODE_WRITE' 'if_all_f_mode & 0x2'
	OPTIONS=(--kernel-version=4.14)
	shows 'show all->f_mode' 'f_mode=FMODE_READ|0x80000' 0x80001
}

@test "macros in the debug info name flags, and are constants" {
	local version macro
	for version in 4 5; do
		for_target aarch64 -fdebug-macro "-gdwarf-$version"
		shows 'show all->f_mode all->gfp' 'f_mode=FMODE_READ|FMODE_VENDOR gfp=__GFP_NOFAIL|0x20' 0x81 0x60
		filters 'all->flags & MY_FLAGS' 'if_all_flags & 0x102'
	done
	for macro in NARROWED OVERFLOWED ENDLESS; do
		probegen -k "$FIXTURE" -D "show if all->flags == $macro" --format=sh
		assert_fails 1 'not plainly a number'
	done
}

@test "gcc's macros serve too" {
	with_gcc
	filters 'all->f_mode & FMODE_VENDOR' 'if_all_f_mode & 0x80'
}

@test "an enum of flags is taken apart, and one that counts is not" {
	for_target aarch64
	shows 'show all->powers all->stage' 'powers=CAN_READ|CAN_SEEK|0x10 stage=5' 0x19 0x5
	shows 'show all->powers all->stage' 'powers=CAN_ALL stage=FOURTH' 0xb 0x3
	shows 'show (enum powers)all->flags' 'flags=CAN_READ|CAN_WRITE' 0x3
}

@test "sizes are decimal, an array of char is text, and a given type is kept" {
	for_target aarch64
	shows 'show all->size all->is_set all->next' 'size=4294967296 is_set=true next=NULL' 0x100000000 0x1 0x0
	shows 'show all->name' 'name="sh"' '{0x73,0x68,0x0,0x7a}'
	shows 'show all->name' 'name={0x0,0x50,0x7f,0x0}' '{0x0,0x50,0x7f,0x0}'
	shows 'show all->data' 'data="sh"' '{0x73,0x68,0x0,0x0}'
	shows 'show all->data' 'data={0x50,0x0,0x7f,0x0}' '{0x50,0x0,0x7f,0x0}'
	shows 'show all->owner all->users' 'owner=1000 users=-1' 0x3e8 0xffffffff
	shows 'show all->mode:x16 all->port:u16' 'mode=0x1a4 port=36895' 0x1a4 36895
}

@test "names lose their suffixes unless two would be the same" {
	for_target aarch64
	shows 'show all:x64 all->flags all->next->flags' 'all=0x1000 all->flags=0x1 all->next->flags=0x2' 0x1000 1 2
	shows 'show all->size all->next->flags' 'all->size=1 all->next->flags=0x2' 1 2
	shows 'show all:x64 all:u64' 'all_x64=0x10 all_u64=16' 0x10 16
	shows 'show%return $retval' 'retval=7' 0x7
}

@test "a function pointer into a module that was not given is named from kallsyms" {
	for_target aarch64
	probing "$FIXTURE" -D 'show all->callback'
	printf 'ffff800001000040 t fat_get_block\t[fat]\n' >trace
	hit --value=0xffff800001000040 >>trace
	assert_json '.values[] | .value, .readable' 0xffff800001000040 'fat_get_block[fat]'
}

@test "JSON and the default text keep the name and the value" {
	for_target aarch64
	probing "$FIXTURE" -D 'show all->port all->mode all:x64'
	hit --value=0x901f --value=0x1a4 --value=0x1000 >trace
	assert_json '.values[] | "\(.name) \(.value) \(.label) \(.readable)"' \
		'port 0x901f null 8080' 'mode 0x1a4 null 0644' 'all_x64 0x1000 all null'
	"$ROOT/tests/cli/validate.py" --report < <("$PROBEGEN" "${PROBES[@]}" --report trace --format=json)
	report
	assert_prints "$(<trace)"
}

@test "the keys of a summary are readable, and a histogram is of the number" {
	for_target aarch64
	probing "$FIXTURE" -D 'show all->port all->local all->mode'
	hit --value=0x5000 --value=0x302017f901f0002 --value=0x41ed >trace
	report --histogram=port --by=local,mode --format=json
	output=$(jq -r '.rows[] | "\(.key.local) \(.key.mode) \(.from) \(.to)"' <<<"$output")
	assert_output '127.1.2.3:8080 S_IFDIR|0755 65 128'
}

@test "an address or a text that is recorded as an array is a key too" {
	local zeros=0x0,0x0,0x0,0x0,0x0,0x0,0x0,0x0,0x0,0x0,0x0,0x0,0x0,0x0,0x0
	for_target aarch64
	echo CONFIG_{KPROBES,KPROBE_EVENTS,HIST_TRIGGERS}=y | tr ' ' '\n' >config
	probing "$FIXTURE" --config=config -D 'show *all->remote all->name'
	{
		# These two differ only in bytes that mean nothing.
		hit --value="{0x2,0x0,0x0,0x50,0xa,0x0,0x2,0x2,$zeros,0x0}" --value='{0x73,0x68,0x0,0x0}'
		hit --value="{0x2,0x0,0x0,0x50,0xa,0x0,0x2,0x2,$zeros,0x7}" --value='{0x73,0x68,0x0,0x7a}'
		hit --value="{0xa,0x0,0x1,0xbb,0x0,0x0,0x0,0x0,$zeros,0x1}" --value='{0x1,0x2,0x3,0x4}'
	} >trace
	report --by=remote,name --format=json
	output=$(jq -r '.rows[] | "\(.key.remote) \(.key.name) \(.count)"' <<<"$output")
	assert_output '10.0.2.2:80 sh 2' '[::1]:443 {0x1,0x2,0x3,0x4} 1'
	probegen "${PROBES[@]}" --by=remote --format=json
	jq -e '.results[0].needs_report' <<<"$output"
}

@test "a struct of one integer is compared as that integer" {
	for_target aarch64
	filters 'all->owner == 1000' 'if_all_owner == 1000'
	filters 'all->users == -1' 'if_all_users == -1'
}

@test "a row names its place as a spec would, and the values line up" {
	local spec specs=('vfs_read count' 'vfs_read:2 count' 'mine=vfs_read count' 'vfs_read+8' 'vfs_read%return')
	for spec in "${specs[@]}"; do
		probing arm64 -D "$spec"
		hit vfs_read+4 --value=0x10 --context='cat-93 [000] ..... 4.312702'
	done >trace
	probing arm64 "${specs[@]/#/--definition=}"
	sed -i '4s/vfs_read:/vfs_read_1:/' trace
	report --format=text
	assert_output \
		'    4.312702              cat-93      vfs_read         count=16' \
		'    4.312702              cat-93      vfs_read:2       count=16' \
		'    4.312702              cat-93      mine             count=16' \
		'    4.312702              cat-93      vfs_read+0x8' \
		'    4.312702              cat-93      vfs_read%return'
}

@test "a row of FUNC:* also has the line of the file" {
	local first
	first=$(grep -n ' vfs_read(' "$SAMPLES/src/read_write.c" | head -n 1 | cut -d: -f1)
	probing arm64 -D 'vfs_read:12'
	hit vfs_read+4 >trace
	probing arm64 -D 'vfs_read:*'
	report --format=text
	assert_output_has " vfs_read:12 (read_write.c:$((first + 12)))"
}
