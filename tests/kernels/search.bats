#!/usr/bin/env bats
# The name prefilter on real kernels, from gcc and from clang with LTO.
load kernels

@test "the fast search equals the plain walk on a gcc kernel" {
	use_kernel x86_64
	run "$BUILD/tests/unit/search_test" "$VMLINUX" "${COUNT:-2000}"
	[[ $status == 0 && $output =~ and\ [1-9][0-9]*\ the\ tail\ of\ another ]]
}

@test "the fast search equals the plain walk on a clang kernel" {
	use_kernel arm64-clang
	"$BUILD/tests/unit/search_test" "$VMLINUX" "${COUNT:-2000}"
}
