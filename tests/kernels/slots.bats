#!/usr/bin/env bats
# An s390x kernel steps every probe in one page, which fills up.
# shellcheck disable=SC2154 # run sets $stderr
load ../helpers
load kernels

@test "specs and --check stop where the kernel runs out of slots" {
	use_kernel s390x
	cd "$BATS_TEST_TMPDIR" || return
	# The instruction after the ftrace site, in more functions than there are slots for.
	awk '$2 == "T" && $3 ~ /^__s390x?_/ { print $3 "+6" }' "$KERNEL_DIR/System.map" >specs
	probegen -k "$VMLINUX" -q --keep-going --from-file specs
	assert_status 1
	assert_stderr_has 'has room for probes'
	local extra
	extra=$(grep -m 1 -A 1 'has room for probes' <<<"$stderr" | tail -n 1 | xargs)

	# A taken address and an ftrace site need no slot, and a removal frees one.
	local name place
	read -r name place <<<"${lines[1]#p:}"
	printf '%s\n' "${lines[@]}" "p:a/full $extra" "p:a/same ${lines[0]#* }" 'p:a/entry vfs_read' \
		"-:$name" "p:a/freed $extra" "p:a/full_again $place" >offered
	local expected=("$((${#lines[@]} + 1))" "$((${#lines[@]} + 6))")
	in_guest s390x offered >refused <<-'SCRIPT'
		while read -r line; do
			number=$((number + 1))
			echo "$line" 2>/dev/null >>kprobe_events || echo $number
		done </in/offered
	SCRIPT
	diff refused <(printf '%s\n' "${expected[@]}")

	probegen -k "$VMLINUX" --check offered
	diff refused <(grep -a 'has room for probes' <<<"$output$stderr" | grep -o 'offered:[0-9]*' | cut -d: -f2)
}
