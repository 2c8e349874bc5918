# shellcheck shell=dash
# Keeps a guest busy in many parts of the kernel, the same way in every round. A debugger knows the
# end of a round by the only call of sync.
cd /tmp || exit
mkdir point
echo "@@busy"
while :; do
	{
		mount -t tmpfs -o size=1m none point
		mkdir -p point/a/b
		dd if=/dev/zero of=point/a/file bs=3000 count=3
		ln -s ../file point/a/b/link
		mv point/a/file point/a/moved
		chmod 600 point/a/moved
		chown 12:34 point/a/moved
		truncate -s 5000000000 point/a/moved
		find point | sort
		rm -r point/a
		umount point
		cat /proc/self/maps /proc/self/status /proc/meminfo /proc/mounts /sys/kernel/uevent_seqnum
		sleep 5 &
		kill $!
		wait
		usleep 2000
	} >/dev/null 2>&1
	sync
done
