# shellcheck shell=bash disable=SC2154  # bats sets $status, $output and $stderr
# Shared by the bats files: `load helpers`, or `load ../helpers` from a subfolder.

bats_require_minimum_version 1.5.0

ROOT=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
SAMPLES=$ROOT/testdata/vmlinux-samples
PROBEGEN=${PROBEGEN:-$ROOT/build/probegen}

# probegen ARGUMENT...: runs the program and sets $status, $output, $lines and $stderr.
probegen() {
	run --separate-stderr "$PROBEGEN" "$@"
}

# on ARCH ARGUMENT...: likewise, on the sample vmlinux of that architecture.
on() {
	probegen --vmlinux "$SAMPLES/vmlinux-$1" "${@:2}"
}

# fail MESSAGE: fails the test, and shows the last run.
fail() {
	printf '%s\n-- status: %s\n-- stdout:\n%s\n-- stderr:\n%s\n' \
		"$1" "${status-}" "${output-}" "${stderr-}" >&2
	return 1
}

assert_status() {
	[[ $status == "$1" ]] || fail "expected status $1"
}

# assert_output LINE...: stdout is exactly these lines.
assert_output() {
	local IFS=$'\n'
	[[ $output == "$*" ]] || fail "expected on stdout:"$'\n'"$*"
}

# assert_line LINE: stdout has exactly this line, among others.
assert_line() {
	[[ $'\n'$output$'\n' == *$'\n'"$1"$'\n'* ]] || fail "expected the line: $1"
}

assert_output_has() {
	[[ $output == *"$1"* ]] || fail "expected in stdout: $1"
}

refute_output_has() {
	[[ $output != *"$1"* ]] || fail "not expected in stdout: $1"
}

assert_stderr_has() {
	[[ $stderr == *"$1"* ]] || fail "expected in stderr: $1"
}

refute_stderr_has() {
	[[ $stderr != *"$1"* ]] || fail "not expected in stderr: $1"
}

assert_no_stderr() {
	[[ -z $stderr ]] || fail 'expected nothing on stderr'
}

# assert_prints LINE...: the run succeeded with exactly these lines.
assert_prints() {
	assert_status 0 && assert_output "$@"
}

# assert_fails STATUS TEXT: the run ended so, printed nothing, and said TEXT.
assert_fails() {
	assert_status "$1" && assert_output '' && assert_stderr_has "$2"
}
