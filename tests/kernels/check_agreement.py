"""Compares the verdicts of --check with those of booted kernels, on seeded lines.

Fails if a line is accepted that the kernel refuses, or if they agree on too few.
"""

import argparse
import json
import sys
from collections import Counter

from lab import probegen
from lab.guest import Guest
from lab.kernel import Kernel
from lab.random_lines import MODULE, LineSource

# The shell's echo makes one write of a line, however long.
SCRIPT = f"""insmod /modules/{MODULE}.ko* || exit
while IFS= read -r line; do
    if echo "$line" 2>/dev/null >>kprobe_events; then echo accepted; else echo refused; fi
done </in/lines"""


def ask_kernel(kernel: Kernel, lines: list[str]) -> list[bool]:
    files = {"lines": "".join(f"{line}\n" for line in lines).encode()}
    # With KASLR, the verdict on a raw address would differ from boot to boot.
    with Guest(kernel, SCRIPT, files, append="nokaslr") as guest:
        verdicts = guest.output(300 + len(lines) / 5).splitlines()
    if set(verdicts) != {"accepted", "refused"}:
        raise RuntimeError(f"{kernel.name} did not judge the lines: {verdicts[:5]}")
    return [verdict == "accepted" for verdict in verdicts]


def refusal_of(result: probegen.Record) -> probegen.Record | None:
    # The guest has loaded the module, so what is taken only before that counts as refused.
    too_late = [warning for warning in result["warnings"] if warning["reason"] == "init-text"]
    return next(iter(result["errors"] + too_late), None)


def ask_probegen(kernel: Kernel, lines: list[str]) -> list[probegen.Record | None]:
    """For each line, why it is refused; None if it is accepted."""
    done = probegen.run(kernel, "--module", str(kernel.folder / f"debug/{MODULE}.ko"),
                        "--format=json", "--quiet", "--check=-", stdin="\n".join(lines))
    return [refusal_of(result) for result in json.loads(done.stdout)["results"]]


def compare(kernel: Kernel, options: argparse.Namespace) -> bool:
    source = LineSource(kernel, options.seed)
    lines = [source.line() for _ in range(options.count)]
    verdicts = ask_kernel(kernel, lines)
    too_strict: Counter[str] = Counter()
    too_lax = 0
    for line, is_taken, error in zip(lines, verdicts, ask_probegen(kernel, lines), strict=True):
        if error and is_taken:
            too_strict[error["reason"]] += 1
            if options.verbose:
                print(f"  only the kernel accepts: {line[:150]}\n    {error['message']}")
        elif not error and not is_taken:
            too_lax += 1
            print(f"  only probegen accepts: {line[:150]}")

    agreement = 100 * (1 - (too_strict.total() + too_lax) / len(lines))
    kinds = ", ".join(f"{count} {reason}" for reason, count in too_strict.most_common())
    print(f"{kernel.name}: {agreement:.2f}% of {len(lines)} lines agree; the kernel refuses "
          f"{verdicts.count(False)}; wrongly accepted: {too_lax}; "
          f"wrongly refused: {kinds or 0}", flush=True)
    return not too_lax and agreement >= options.bar


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("kernels", nargs="+")
    parser.add_argument("--count", type=int, default=2000)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--bar", type=float, default=99.5, help="least agreement, in percent")
    parser.add_argument("--verbose", action="store_true", help="list the wrongly refused lines")
    options = parser.parse_args()
    passed = [compare(Kernel(name), options) for name in options.kernels]
    return int(not all(passed))


if __name__ == "__main__":
    sys.exit(main())
