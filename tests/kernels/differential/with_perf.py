"""Puts the same random specs to probegen and perf probe, and names every difference."""

import argparse
import re
import sys
from collections import Counter

from differential.perf_answers import ask_perf, draw_specs, perf_sees_tracefs
from differential.perf_kinds import Comparison, Kind, Line
from lab import probegen, tap
from lab.guest import refused_lines
from lab.kernel import Kernel

SAME_LISTINGS = (("-V", "do_filp_open"), ("-F", "tcp_v4_c*"))


def in_group(group: str, line: str) -> str:
    """So that the guest keeps each tool's answer to each spec apart."""
    return re.sub(r":\w+/", f":{group}/", line, count=1)


def compare(kernel: Kernel, specs: list[str]) -> list[Comparison]:
    # Each spec has a run of its own, as with perf, so that event names do not depend on the others.
    results = [probegen.define(kernel, [spec])[spec] for spec in specs]
    answers = [ask_perf(kernel, "--definition", spec).splitlines() for spec in specs]
    texts = {f"perf{number}": lines for number, lines in enumerate(answers)}
    texts |= {f"ours{number}": result["lines"] for number, result in enumerate(results)}
    refused = refused_lines(kernel, [in_group(group, line) for group, lines in texts.items()
                                     for line in lines])

    def parsed(group: str) -> list[Line]:
        return [Line.parse(kernel, text, in_group(group, text) in refused) for text in texts[group]]

    return [Comparison(kernel, result, parsed(f"ours{number}"), parsed(f"perf{number}"))
            for number, result in enumerate(results)]


def check(kernel: Kernel, args: argparse.Namespace) -> dict[str, str]:
    tally: Counter[Kind] = Counter()
    unknown = []
    for comparison in compare(kernel, draw_specs(kernel, args.count, args.seed)):
        differences = list(comparison.differences())
        tally.update({kind for kind, _ in differences})
        for kind, detail in differences:
            if kind == Kind.UNKNOWN:
                unknown.append(f"'{comparison.result['spec']}': {detail}")
            elif args.verbose and detail:
                print(f"# {kind.name.lower()}: '{comparison.result['spec']}': {detail}")
    print(f"# {kernel.name}: {args.count} specs, of which each can show several kinds")
    for kind in Kind:
        print(f"# {tally[kind]:7} {kind.value}", flush=True)

    complaints = {f"every difference on {kernel.name} is of a known kind": "\n".join(unknown)}
    for listing in SAME_LISTINGS if kernel.name == "arm" else ():
        ours, theirs = probegen.run(kernel, *listing).stdout, ask_perf(kernel, *listing)
        complaints[f"{' '.join(listing)} on arm is perf's to the byte"] = (
            "" if theirs and ours == theirs else f"ours:\n{ours}perf's:\n{theirs}")
    return complaints


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("kernels", nargs="+")
    parser.add_argument("--count", type=int, default=300, help="specs for each kernel")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--verbose", action="store_true", help="list each difference")
    args = parser.parse_args()
    if not perf_sees_tracefs():
        parser.error("perf writes for the oldest kernels unless it can read this machine's "
                     "/sys/kernel/tracing/README; run as root, with tracefs mounted")
    return tap.report({name: complaint for kernel in args.kernels
                       for name, complaint in check(Kernel(kernel), args).items()})


if __name__ == "__main__":
    sys.exit(main())
