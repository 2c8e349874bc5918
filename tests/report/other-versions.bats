#!/usr/bin/env bats
# Traces of probes that this version would not make for the spec. Another spec with the same event
# name stands in for the other version.
# shellcheck disable=SC2016,SC2154  # jq has $variables; bats sets $stderr

load report

CALLERS=(do_sys_openat2 sys_open)
VALUES='select(.event) | [.values[] | "\(.name)=\(.value)"] | join(" ")'

# recorded_with BYTES SPEC VALUE...: makes `trace` of one hit, and `chain` of its frames.
recorded_with() {
	local values=("${@:3}")
	probing arm "--call-graph=$1" -D "$2"
	hit "${CALLERS[@]}" "${values[@]/#/--value=}" >trace
	assert_chains 'alloc_fd do_sys_openat2 do_sys_open sys_open: unknown-code'
}

assert_whole_chain() {
	assert_chains 'alloc_fd do_sys_openat2 do_sys_open sys_open: unknown-code'
	report --strict
	assert_status 0
	[[ $(grep -c 'recorded by another version' <<<"$stderr") == 1 ]]
}

@test "an event with a value that today's lacks is shown with it" {
	recorded_with 256 'ev=alloc_fd.constprop.0 a=%r1:s32 limit b=+0(%r2):x32[2] c=%r3:symbol' -5 64 '{0x1,0x2}' 'f+0x0/0x4'
	cat trace trace >twice && mv twice trace
	probing arm --call-graph=256 -D 'ev=alloc_fd.constprop.0 limit'
	assert_json "$VALUES" 'a=-5 limit=64 b={0x1,0x2} c=f+0x0/0x4'{,}
	report
	[[ $(grep -c 'recorded by another version' <<<"$stderr") == 1 ]]
}

@test "an event that lacks one of today's values is shown without it" {
	recorded_with 256 'ev=alloc_fd.constprop.0 limit' 64
	probing arm --call-graph=256 -D 'ev=alloc_fd.constprop.0 a=%r1:s32 limit'
	assert_json "$VALUES" limit=64
	assert_whole_chain
}

@test "a stack is joined although today's events would divide it in another way" {
	recorded_with 2048 'ev=alloc_fd.constprop.0 limit s=+0(%r1):string' 64 '"a b=c"'
	probing arm --call-graph=2048 -D 'ev=alloc_fd.constprop.0 limit'
	assert_json "$VALUES" 'limit=64 s="a b=c"'
	assert_whole_chain

	recorded_with 2048 'ev=alloc_fd.constprop.0 limit' 64
	probing arm --call-graph=2048 -D 'ev=alloc_fd.constprop.0 limit s=+0(%r1):string'
	assert_whole_chain
}

@test "an event at another place is unwound from there" {
	recorded_with 2048 'ev=alloc_fd.constprop.0+8 a=%r1:s32' 7
	probing arm --call-graph=2048 -D 'ev=alloc_fd.constprop.0 a=%r1:s32'
	assert_json "$VALUES" a=7
	assert_whole_chain
}

@test "such an event is not believed unless its checksum fits" {
	recorded_with 256 'ev=alloc_fd.constprop.0+8 a=%r1:s32' 7
	probing arm --call-graph=256 -D 'ev=alloc_fd.constprop.0 a=%r1:s32'
	sed -i 's/cg_id=0x[0-9a-f]*/cg_id=0x1234/' trace
	report
	assert_status 2
	assert_stderr_has 'not from this build'
}

@test "such an event is not taken for one that has met a condition" {
	recorded_with 256 'ev=alloc_fd.constprop.0 a=%r1:s32 limit' -5 64
	probing arm --call-graph=256 -D 'ev=alloc_fd.constprop.0 limit if limit == 1'
	report
	assert_stderr_has 'warning: trace:1: the event ev lacks its field'
	refute_stderr_has 'recorded by another version'
}
