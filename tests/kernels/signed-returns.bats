#!/usr/bin/env bats
# Call chains on a processor that signs return addresses.

load kernels

@test "a chain passes through signed return addresses on arm64" {
	use_kernel arm64
	cd "$BATS_TEST_TMPDIR"
	local probe=(-k "$VMLINUX" --call-graph=2048 -D inode_init_owner)
	"$PROBEGEN" "${probe[@]}" >lines
	in_guest arm64 --cpu=max,pauth-impdef=on lines >output <<-'SCRIPT'
		echo "@@section features"
		grep Features /proc/cpuinfo
		echo "@@section trace"
		mount -t tmpfs none /tmp
		cat /in/lines >>kprobe_events
		echo 1 >events/probe/enable
		mkdir /tmp/a
		cat trace
	SCRIPT
	section features output | grep -w paca
	section trace output | "$PROBEGEN" "${probe[@]}" --format=folded --report - | tee /dev/stderr |
		grep '^mkdir;el0t_64_sync;.*;do_mkdirat;vfs_mkdir;shmem_mkdir;shmem_mknod;.*;inode_init_owner 1$'
}
