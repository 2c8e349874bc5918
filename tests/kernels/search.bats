#!/usr/bin/env bats
# The name prefilter on a real kernel from gcc.
load kernels

@test "the fast search equals the plain walk on a gcc kernel" {
	use_kernel x86_64
	run "$BUILD/tests/unit/search_test" "$VMLINUX" "${COUNT:-2000}"
	[[ $status == 0 && $output =~ and\ [1-9][0-9]*\ the\ tail\ of\ another ]]
}
