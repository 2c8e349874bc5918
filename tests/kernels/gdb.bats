#!/usr/bin/env bats
# A small run of what `make check-gdb` does at length.

load kernels

@test "fetches read what gdb shows on x86_64" {
	use_kernel x86_64
	python3 -m differential.with_gdb x86_64 --count 60
}

@test "fetches read what gdb shows on arm" {
	use_kernel arm
	python3 -m differential.with_gdb arm --count 60
}
