# shellcheck shell=bash disable=SC2154  # bats sets $output

# expect_verdicts VMLINUX [OPTION...] <TABLE
# Each row is a verdict and a line. The verdict is the reason for a refusal, or "ok" followed by
# "+REASON" for each warning.
expect_verdicts() {
	local table expected
	table=$(cat)
	expected=$(awk '{ print $1 }' <<<"$table")
	probegen --vmlinux "$@" --format=json --check <(sed -E 's/^[^ ]+ +//' <<<"$table")
	output=$(jq -r '.results[] | .errors[0].reason // (["ok", .warnings[].reason] | join("+"))' \
		<<<"$output")
	[[ $output == "$expected" ]] || fail "on $1, expected:"$'\n'"$table"
}
