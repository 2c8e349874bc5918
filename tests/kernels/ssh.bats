#!/usr/bin/env bats
# --run with real ssh, to a server in a guest.
# shellcheck disable=SC2016,SC2034 # specs and commands hold $; the helpers read $stderr

load ../helpers
load kernels

on_board() {
	ssh -q -F "$BATS_FILE_TMPDIR/ssh/config" board "$@"
}

await() {
	local deadline=$((SECONDS + 300))
	until "$@"; do
		((SECONDS < deadline)) || fail "still not so: $*"
		sleep 0.2
	done
}

snapshot() {
	on_board 'cd /sys/kernel/tracing && cat dynamic_events trace_clock set_event set_event_pid \
		events/mine/*/trigger; ls instances /run; ps | grep -c "[d]d if="; true'
}

is_as_before() {
	[[ $(snapshot) == "$(<"$BATS_FILE_TMPDIR/before")" ]]
}

has_booted() {
	[[ -e $BATS_FILE_TMPDIR/ssh/config || ! -e /proc/$SERVER/fd/1 ]]
}

setup_file() {
	use_kernel x86_64
	"$KERNEL_TOOLS/ssh-board" "$BATS_FILE_TMPDIR/ssh" 3>&- &
	export SERVER=$! SSH="ssh -F '$BATS_FILE_TMPDIR/ssh/config' board"
	await has_booted
	on_board 'cd /sys/kernel/tracing && echo "p:mine/mine do_mkdirat" >>kprobe_events &&
		echo hist:keys=common_pid >>events/mine/mine/trigger && echo 1 >events/mine/enable'
	snapshot >"$BATS_FILE_TMPDIR/before"
	grep -q hist:keys=common_pid "$BATS_FILE_TMPDIR/before"
}

teardown_file() {
	[[ -z ${SERVER-} ]] || kill "$SERVER"
}

setup() {
	cd "$BATS_TEST_TMPDIR" || return
}

CALL='do_mkdirat%return name->name:string $retval $duration'

# start TRANSPORT OPTION...: in a process group of its own, as on a terminal.
start() {
	# The background job empties the file too late to hide an earlier run's line from the wait.
	: >said
	setsid env --default-signal=INT "$PROBEGEN" -k "$VMLINUX" --format=json --run="$1" "${@:2}" \
		>out 2>said 3>&- &
	tracer=$!
	await grep -q '^probegen: tracing' said
}

finish() {
	status=0
	wait "$tracer" || status=$?
	output=$(<out) stderr=$(<said)
}

names() {
	jq -r '.values[0].value' <<<"$output" | tr -d '"' | xargs
}

@test "an event shows while the trace runs, and Ctrl-C leaves tracefs as it was" {
	start "$SSH" -D "$CALL"
	on_board mkdir /tmp/first
	await grep -q /tmp/first out
	kill -INT -- "-$tracer"
	finish
	assert_status 0
	assert_stderr_has 'do_mkdirat__return: 1 hits, 0 missed, 0 dropped'
	is_as_before
}

@test "Ctrl-C gives the summary, also through a terminal" {
	start "$SSH -tt" -D 'do_mkdirat mode' --by=mode
	on_board 'mkdir /tmp/a /tmp/b /tmp/c'
	kill -INT -- "-$tracer"
	finish
	assert_status 0
	[[ $(jq -c '[.rows[].count]' out) == '[3]' ]]
	is_as_before
}

@test "a connection that is killed at either end leaves tracefs as it was" {
	start "echo \$\$ >client; exec $SSH" -D "$CALL"
	kill -KILL "$(<client)"
	finish
	assert_fails 3 'connection to the target was lost'
	await is_as_before

	start "$SSH 'echo \$PPID >/tmp/server; exec'" -D "$CALL" --histogram=duration
	on_board 'kill -KILL $(cat /tmp/server)'
	finish
	assert_status 3
	await is_as_before
}

@test "--pid has the children that a process has and those that it gets, and no others" {
	local pid
	on_board 'cat >/tmp/family' <<-'SCRIPT'
		(until [ -e /tmp/go ]; do sleep 0.2; done; exec mkdir /tmp/by-old) &
		echo $$ >/tmp/pid
		wait
		mkdir /tmp/by-new
		true
	SCRIPT
	pid=$(on_board 'setsid sh /tmp/family </dev/null >/dev/null 2>&1 &
		until [ -s /tmp/pid ]; do sleep 0.2; done; cat /tmp/pid')
	start "$SSH" -D 'do_mkdirat name->name:string' --pid="$pid"
	on_board 'mkdir /tmp/by-stranger; : >/tmp/go'
	await grep -q by-new out
	kill "$tracer"
	finish
	assert_status 0
	[[ $(names) == '/tmp/by-old /tmp/by-new' ]]
	is_as_before
}

@test "a terminal with a banner gives the same rows, of the command alone" {
	local flag
	for flag in -T -tt; do
		probegen -k "$VMLINUX" --format=json --run="$SSH $flag" -D 'do_sys_openat2 filename:ustring' \
			--command=': </dev/zero; echo "one"; (: </dev/full)'
		assert_status 0
		[[ $(names) == '/dev/zero /dev/full' ]]
		assert_stderr_has $'\none\n'
	done
}

@test "tracing the writes does not feed on its own output" {
	probegen -k "$VMLINUX" --run="$SSH" -D vfs_write --seconds=2
	assert_prints ''
	assert_stderr_has 'leaving out dropbear'
}
