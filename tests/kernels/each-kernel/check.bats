#!/usr/bin/env bats
# `make check-agreement` runs the same comparison on more lines, against a higher bar.

@test "--check accepts no random line that the kernel refuses, and agrees on 99%" {
	python3 -m check_agreement "$KERNEL" --count 500 --bar 99 --verbose
}
