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

find_receipt() {
	for directory in /run /dev /tmp; do
		receipt=$directory/probegen-$(set_id)
		[ ! -f "$receipt" ] || return 0
	done
	for directory in /run /dev /tmp; do
		receipt=$directory/probegen-$(set_id)
		[ ! -w "$directory" ] || return 0
	done
}

# Runs the awk statements $1 on each definition, with these set:
#   event             its GROUP/EVENT
#   is_first          whether it is the first definition of that event
#   listed[event]     the lines that the kernel has for the event
#   ours[event]       those of them that the receipt holds
#   is_intact         whether the event is just as the receipt says
each_definition() {
	definitions | awk -v receipt="$receipt" '
		function event_of(line) {
			sub(/ .*/, "", line)
			sub(/^[^:]*:/, "", line)
			return line
		}
		BEGIN {
			while ((getline line < receipt) > 0) {
				is_recorded[line] = 1
				recorded[event_of(line)] = recorded[event_of(line)] line "\n"
			}
			while ((getline line < "kprobe_events") > 0) {
				event = event_of(line)
				listed[event] = listed[event] line "\n"
				if (line in is_recorded)
					ours[event] = ours[event] line "\n"
			}
		}
		{
			event = event_of($0)
			is_first = !seen[event]++
			is_intact = listed[event] == recorded[event]
			'"$1"'
		}'
}

# Replaces the receipt with the lines that the awk expression $1 gives for each event.
write_receipt() {
	lines=$(each_definition "if (is_first) printf \"%s\", $1") || return
	rm -f "$receipt"
	[ -z "$lines" ] || (set -C && emit "$lines" >"$receipt")
}

# ---- Adding and removing

# Reads lines of GROUP/EVENT, or of GROUP/EVENT PLACE for one probe of an event that others share.
remove_events() {
	result=0
	while read -r event place; do
		[ "$event" ] || continue
		[ "$place" ] || echo 0 2>/dev/null >"events/$event/enable"
		write_line "-:$event${place:+ $place}" && continue
		say "error: cannot remove $event: a trace instance, a trigger or perf is using it"
		result=1
	done
	return "$result"
}

# Removes what this run has added, as far as it got.
take_back() {
	{
		emit "$added"
		echo
		cat kprobe_events
	} | awk '
		!NF { is_listing = 1; next }
		{ sub(/^[^:]*:/, "") }
		!is_listing { is_added[$1] = 1 }
		is_listing && is_added[$1] { is_added[$1] = 0; print $1 }' | remove_events
	result=$?
	# An event that could not be removed stays on the receipt, for a later "remove".
	write_receipt 'listed[event]' && return "$result"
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

# Leaves the lines that were not there yet in $added, which the exit takes back while it is set.
install_probes() {
	check_builds
	clashes=$(each_definition 'if (is_first && listed[event] && !is_intact) printf " %s", event') ||
		fail 'cannot compare the probes with kprobe_events' 'this needs awk'
	[ -z "$clashes" ] || fail "someone else has made or changed these events:$clashes" \
		'remove them, or make this script again with --group NAME'

	added=$(each_definition 'if (!listed[event]) print') || exit 1
	[ "$added" ] || return 0
	add_lines <<-END || fail 'no probe was added'
		$added
	END
	write_receipt 'listed[event]' ||
		fail "cannot write $receipt, so no probe was added" \
			'one of /run, /dev and /tmp must be writable'
}

remove_probes() {
	others=$(each_definition 'if (is_first && listed[event] != ours[event]) printf " %s", event') ||
		fail 'cannot compare the probes with kprobe_events' 'this needs awk'
	[ -z "$others" ] || say "warning: probes that this script did not add stay in:$others"
	each_definition '
		if (is_first && ours[event] && ours[event] == listed[event]) {
			print event
		} else if (is_first) {
			for (n = split(ours[event], own, "\n") - 1; n > 0; n--) {
				split(own[n], words, " ")
				print event, words[2]
			}
		}' | remove_events
	result=$?
	write_receipt 'ours[event]' && return "$result"
}

# ---- Tracing, in an instance of its own so that other people's traces go on undisturbed

enable_events() {
	while read -r event; do
		echo 1 >"$instance/events/$event/enable" && continue
		say "error: cannot enable $event"
		return 1
	done
}

# The reader and the timer end the wait with SIGALRM.
start_reader() {
	(
		cat "$instance/trace_pipe" &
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
	events=$(each_definition 'if (is_first) print event')
	[ "$events" ] || fail 'there are no probes to trace'
	enable_events <<-END || exit 1
		$events
	END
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
	[ -z "$added" ] || take_back || status=1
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
	action='' seconds='' force='' added='' instance='' reader='' timer=''
	parse_arguments "$@"
	export LC_ALL=C
	trap clean_up EXIT
	trap 'exit 129' HUP
	trap 'exit 130' INT
	trap 'exit 131' QUIT
	trap 'exit 143' TERM
	# With the connection gone, a message must not end the script before it has cleaned up.
	trap '' PIPE

	open_tracefs
	find_receipt
	case $action in
	remove) remove_probes ;;
	trace) trace_probes ;;
	*) install_probes && added= ;;
	esac
}

# Nothing runs until the whole script has arrived, and nothing reads the stdin that it may be on.
{ main "$@" </dev/null; }
