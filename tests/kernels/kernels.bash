# For bats files on real kernels: `load kernels`, or `load ../kernels` from each-kernel/, whose files
# run once for each kernel with $KERNEL set. A boot takes about five seconds, so boot once in
# setup_file and let the tests read sections of its output.

KERNEL_TOOLS=$(dirname "${BASH_SOURCE[0]}")/tools

# use_kernel NAME: sets KERNEL, KERNEL_DIR and VMLINUX; tools/get-kernel says what the folder holds.
# Skips the test if `make check-kernels KERNELS=...` left that kernel out.
use_kernel() {
	kernel_is_chosen "$1" || skip "$1 is not in KERNELS"
	KERNEL_DIR=$(kernel_folder "$1")
	export KERNEL=$1 KERNEL_DIR VMLINUX=$KERNEL_DIR/vmlinux
}

kernel_is_chosen() {
	[[ " ${KERNELS:-$1} " == *" $1 "* ]]
}

kernel_folder() {
	"$KERNEL_TOOLS/get-kernel" "$1"
}

# in_guest NAME [--append=WORDS] [--initrd-tail=FILE] [--cpu=MODEL] [--seconds=N] [FILE...] <SCRIPT
# Prints what the script prints. It starts in tracefs, with each FILE in /in.
in_guest() {
	"$KERNEL_TOOLS/boot" "$1" - "${@:2}"
}

# section NAME FILE: the lines that follow a guest's `echo "@@section NAME"`, up to the next one.
section() {
	awk -v mark="@@section $1" '/^@@section / { inside = $0 == mark; found += inside; next }
		inside { print } END { exit !found }' "$2"
}
