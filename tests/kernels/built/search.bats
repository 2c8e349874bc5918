#!/usr/bin/env bats
# The name prefilter on a real kernel from clang with LTO.
load ../kernels

@test "the fast search equals the plain walk on a clang kernel" {
	"$BUILD/tests/unit/search_test" "$(kernel_folder arm64-clang)/vmlinux" "${COUNT:-2000}"
}
