#!/bin/sh
# Kernel probes, made by probegen for one build of Linux. Run as root on the target:
#
#   sh SCRIPT [--force] [install]        add all of the probes, or none
#   sh SCRIPT remove                     remove those that this script added
#   sh SCRIPT [--force] trace [SECONDS]  add them, print their events, and clean up
#
# --force skips the comparison of builds. From stdin: sh -s -- remove < SCRIPT
# Exit status: 0 done, 1 failed, 2 bad usage, 128+N stopped by signal N.

# @PROBES@

emit() {
	printf '%s\n' "$1"
}

say() {
	printf 'probegen: %s\n' "$1" >&2
}

fail() {
	say "error: $1"
	[ $# -lt 2 ] || say "note: $2"
	exit 1
}

usage() {
	say 'usage: [--force] [install | remove | trace [SECONDS]]'
	exit 2
}

# ---- The right build

mismatch() {
	[ "$force" ] || fail "$1" 'probes for another build trace wrong values; --force installs anyway'
	say "warning: $1"
}

# compare_build WHAT NOTES_FILE BUILD_ID REMARK
compare_build() {
	notes=$(od -An -v -tx1 "$2" 2>/dev/null | tr -d ' \n')
	# A note of type 3, in either byte order, whose owner is "GNU".
	running=${notes#*03000000474e5500}
	[ "$running" != "$notes" ] || running=${notes#*00000003474e5500}
	if [ "$running" = "$notes" ]; then
		mismatch "cannot read the build ID of $1 from $2"
	elif [ "${running#"$3"}" = "$running" ]; then
		running=$(printf "%.${#3}s" "$running")
		mismatch "$1 has the build ID $running, but these probes are for $3$4"
	fi
}

# check_kernel RELEASE BUILD_ID, either of which may be empty
check_kernel() {
	if [ "$2" ]; then
		compare_build "the running kernel ($(uname -r))" /sys/kernel/notes "$2" "${1:+ ($1)}"
	elif [ "$1" ] && [ "$1" != "$(uname -r)" ]; then
		mismatch "the running kernel is $(uname -r), but these probes are for $1"
	else
		say 'warning: these probes do not name the build ID of a kernel, so it is not compared'
	fi
}

# check_module NAME BUILD_ID
check_module() {
	if [ ! -e "/sys/module/$1/initstate" ]; then
		say "warning: the module $1 is not loaded, so its build is not compared"
	elif [ "$2" ]; then
		compare_build "the loaded module $1" "/sys/module/$1/notes/.note.gnu.build-id" "$2" ''
	else
		say "warning: the module $1 was built without a build ID, so it is not compared"
	fi
}

# ---- tracefs

enter_tracefs() {
	for directory in /sys/kernel/tracing /sys/kernel/debug/tracing; do
		[ -e "$directory/trace_pipe" ] && cd "$directory" && return
	done
	return 1
}

open_tracefs() {
	[ -d /sys/kernel ] || mount -t sysfs sysfs /sys
	enter_tracefs ||
		{ mount -t tracefs tracefs /sys/kernel/tracing 2>/dev/null && enter_tracefs; } ||
		{ mount -t debugfs debugfs /sys/kernel/debug 2>/dev/null && enter_tracefs; } ||
		fail 'cannot find or mount tracefs' 'this needs root, and a kernel with tracing'
	[ -e kprobe_events ] || fail 'this kernel was built without CONFIG_KPROBE_EVENTS'
	[ -w kprobe_events ] || fail "cannot write $PWD/kprobe_events" 'this needs root'
}

# The kernel takes each write() as whole lines, and a shell's printf may split a long one.
write_line() {
	if [ ${#1} -lt 500 ]; then
		emit "$1"
	else
		emit "$1" | dd obs=8192
	fi 2>/dev/null >>kprobe_events
}

# ---- Whose probes are whose
#
# Anyone may use an event name. What this script added is therefore kept in a receipt, in the
# kernel's own spelling, and only a probe that the receipt lists counts as ours.

load_receipt() {
	name=probegen-$(set_id)
	receipt=/run/$name recorded=
	for directory in /tmp /dev /run; do
		[ ! -w "$directory" ] || receipt=$directory/$name
	done
	for directory in /tmp /dev /run; do
		[ ! -f "$directory/$name" ] || receipt=$directory/$name
	done
	[ ! -f "$receipt" ] || recorded=$(cat "$receipt")
}

save_receipt() {
	rm -f "$receipt"
	[ -z "$recorded" ] || (set -C && emit "$recorded" >"$receipt")
}

# Runs the awk statements $1 on each definition that is on stdin, with these set:
#   event            its GROUP/EVENT
#   is_first         whether it is the first definition of that event
#   listed[event]    the lines that the kernel has for the event
#   recorded[event]  the lines that the receipt has for it
#   ours[event]      the lines that both have
survey() {
	{
		emit "$recorded"
		echo -
		cat kprobe_events
		echo -
		cat
	} | awk '
		$0 == "-" { part++; next }
		!NF { next }
		{ event = $1; sub(/^[^:]*:/, "", event) }
		part == 0 { is_recorded[$0] = 1; recorded[event] = recorded[event] $0 "\n" }
		part == 1 { listed[event] = listed[event] $0 "\n" }
		part == 1 && ($0 in is_recorded) { ours[event] = ours[event] $0 "\n" }
		part == 2 { is_first = !seen[event]++; '"$1"' }'
}

# record listed|ours: makes those lines of our events the receipt.
record() {
	recorded=$(definitions | survey "if (is_first) printf \"%s\", ${1}[event]")
}

# ---- Adding and removing

# Removes our probes from the events of the definitions on stdin. An event that others have added
# to loses them one by one, by place.
remove_ours() {
	survey '
		if (is_first && ours[event] && ours[event] == listed[event]) {
			print event
		} else if (is_first) {
			for (n = split(ours[event], own, "\n") - 1; n > 0; n--) {
				split(own[n], words, " ")
				print event, words[2]
			}
		}' | remove_events
}

remove_events() {
	result=0
	while read -r event place; do
		[ "$place" ] || echo 0 2>/dev/null >"events/$event/enable"
		write_line "-:$event${place:+ $place}" && continue
		say "error: cannot remove $event: a trace instance, a trigger or perf is using it"
		result=1
	done
	return "$result"
}

# Removes the probes of the definitions in $1. What cannot be removed stays on the receipt.
withdraw() {
	emit "$1" | remove_ours
	result=$?
	record ours && save_receipt && return "$result"
}

# The kernel keeps its last reasons in error_log, three lines for each.
last_logged_error() {
	tail -n 3 error_log 2>/dev/null
}

add_lines() {
	earlier_error=$(last_logged_error)
	while read -r line; do
		write_line "$line" && continue
		say "error: the kernel refused: $line"
		if [ "$(last_logged_error)" = "$earlier_error" ]; then
			say 'note: error_log gives no reason; dmesg may'
		else
			last_logged_error >&2
		fi
		return 1
	done
}

# Prints the events for which the awk condition $1 holds, each after a blank.
events_where() {
	definitions | survey "if (is_first && ($1)) printf \" %s\", event"
}

# Leaves the lines that were not there yet in $added, which clean_up takes back while it is set.
install_probes() {
	check_builds
	clashes=$(events_where 'listed[event] && listed[event] != recorded[event]') || exit 1
	[ -z "$clashes" ] || fail "someone else has made or changed these events:$clashes" \
		'remove them, or make this script again with --group NAME'

	added=$(definitions | survey 'if (!listed[event]) print') || exit 1
	[ "$added" ] || return 0
	is_adding=yes
	# Not a pipe, whose subshell would put off a signal until every line is in.
	add_lines <<-END || fail 'no probe was added'
		$added
	END
	record listed || exit 1
	is_adding=
	save_receipt || fail "cannot write $receipt, so no probe was added" \
		'one of /run, /dev and /tmp must be writable'
}

remove_probes() {
	others=$(events_where 'listed[event] != ours[event]') || exit 1
	[ -z "$others" ] || say "warning: probes that this script did not add stay in:$others"
	withdraw "$(definitions)"
}

# ---- Tracing, in an instance of its own so that other people's traces go on undisturbed

# The reader and the timer end the wait with SIGALRM.
start_reader() {
	(
		# Not cat: busybox's uses sendfile(), which locks a pipe while it waits for an event.
		dd if="$instance/trace_pipe" bs=65536 2>/dev/null &
		trap 'kill $! 2>/dev/null; wait; exit' TERM
		wait $!
		kill -ALRM $$
	) &
	reader=$!
}

start_timer() {
	(
		sleep "$1" &
		trap 'kill $! 2>/dev/null; exit' TERM
		wait $! && kill -ALRM $$
	) >/dev/null 2>&1 &
	timer=$!
}

trace_probes() {
	install_probes
	mkdir "instances/probegen-$$" || fail 'cannot make a trace instance'
	instance=instances/probegen-$$
	events=$(events_where 1)
	[ "$events" ] || fail 'there are no probes to trace'
	for event in $events; do
		echo 1 >"$instance/events/$event/enable" || fail "cannot enable $event"
	done
	trap 'exit 0' ALRM
	start_reader
	[ -z "$seconds" ] || start_timer "$seconds"
	say "tracing${seconds:+ for $seconds s}"
	wait "$reader"
}

has_unread_events() {
	grep -q '^entries: [1-9]' "$instance"/per_cpu/cpu*/stats
}

# Lets the reader pass on what is left, for as long as it makes headway.
stop_reader() {
	progress=
	while sleep 1 && has_unread_events; do
		earlier_progress=$progress
		progress=$(grep '^entries' "$instance"/per_cpu/cpu*/stats)
		[ "$progress" != "$earlier_progress" ] && continue
		say 'warning: some events were not read'
		break
	done
	kill "$reader" 2>/dev/null
	wait "$reader"
}

stop_tracing() {
	echo 0 >"$instance/tracing_on"
	echo 0 >"$instance/events/enable"
	[ -z "$timer" ] || kill "$timer" 2>/dev/null
	[ -z "$reader" ] || stop_reader
	rmdir "$instance"
}

clean_up() {
	status=$?
	trap '' HUP INT QUIT TERM ALRM
	[ -z "$instance" ] || stop_tracing || status=1
	[ -z "$is_adding" ] || record listed
	[ -z "$added" ] || withdraw "$added" || status=1
	exit "$status"
}

parse_arguments() {
	for word; do
		case $action/$seconds/$word in
		*/*/--force) force=yes ;;
		//install | //remove | //trace) action=$word ;;
		trace//*[!0-9]* | trace//) usage ;;
		trace//*) seconds=$word ;;
		*) usage ;;
		esac
	done
}

main() {
	action='' seconds='' force='' added='' is_adding='' instance='' reader='' timer=''
	parse_arguments "$@"
	export LC_ALL=C
	trap clean_up EXIT
	trap 'exit 129' HUP
	trap 'exit 130' INT
	trap 'exit 131' QUIT
	trap 'exit 143' TERM
	# With the connection gone, a message must not end the script before it has cleaned up.
	trap '' PIPE

	for tool in awk cat dd grep od rm sleep tail tr uname; do
		command -v "$tool" >/dev/null || fail "this script needs $tool"
	done
	open_tracefs
	load_receipt
	case $action in
	remove) remove_probes ;;
	trace) trace_probes ;;
	*) install_probes && added= ;;
	esac
}

# Nothing runs until the whole script has arrived, and nothing reads the stdin that it may be on.
{ main "$@" </dev/null; }
