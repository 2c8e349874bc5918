#!/usr/bin/env bats
# `make check-agreement` runs the same comparison on more lines, against a higher bar.

@test "--check accepts no random line that the kernel refuses, and seldom refuses a good one" {
	local bar=99
	# That kernel takes a probe in the middle of an instruction, which --check refuses.
	[[ $KERNEL != arm-thumb2 ]] || bar=90
	python3 -m check_agreement "$KERNEL" --count 500 --bar "$bar" --verbose
}
