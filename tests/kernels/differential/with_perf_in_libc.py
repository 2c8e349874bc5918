"""Compares the text of probegen and `perf probe -x` for functions of Debian's C library."""

import argparse
import random
import re
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

from lab.kernel import HOME, Kernel
from lab.probegen import PROGRAM

UNEXPLAINED = "Unexplained"
FORMS = "{}", "{} $params", "{}%return $retval"
# An instruction that begins with VEX, EVEX or lock takes no uprobe.
REFUSED_PREFIXES = 0xc4, 0xc5, 0x62, 0xf0


def join_debug_info(folder: Path) -> Path:
    """perf finds only some of a library's functions under --symfs."""
    subprocess.run([HOME / "tools/get-kernel", "x86_64", "libc"], check=True,
                   stdout=subprocess.DEVNULL)
    root = Kernel("x86_64").folder / "libc"
    stripped, whole = root / "lib/x86_64-linux-gnu/libc.so.6", folder / "libc.so.6"
    notes = subprocess.check_output(["readelf", "-n", stripped], text=True)
    first, rest = re.findall(r"Build ID: (\w\w)(\w+)", notes)[0]
    subprocess.run(["eu-unstrip", "-o", whole, stripped,
                    root / f"usr/lib/debug/.build-id/{first}/{rest}.debug"], check=True)
    return whole


def lines_of(command: list[str]) -> list[str]:
    return subprocess.run(command, capture_output=True, text=True, check=False).stdout.splitlines()


def places_of(lines: list[str]) -> dict[int, set[str]]:
    """The arguments at each offset in the file."""
    return {int(place.rpartition(":")[2], 16): set(arguments)
            for _, place, *arguments in map(str.split, lines)}


def is_indirect(libc: str, function: str) -> bool:
    return any(line.split()[3:4] == ["IFUNC"] and line.split()[-1].split("@")[0] == function
               for line in lines_of(["readelf", "--syms", "--wide", libc]))


def outcome_of_argument(libc: str, spec: str, theirs: str, ours: set[str]) -> str:
    """For an argument that only perf has."""
    name, _, fetch = theirs.partition("=")
    if fetch.startswith(f"@{name}+"):
        return "perf reads a parameter as if it were a global"
    if theirs == "$retval" and ours & {"$retval:x8", "$retval:x16"}:
        return "perf reads a whole register for a narrow return value"
    if f"{name}_lo={fetch}" in ours:
        return "perf reads half of a wide value"
    [symbol] = re.findall(r"^\w+", spec)
    kind = lines_of(["gdb-multiarch", "-batch", "-nx", "-ex", f"ptype {symbol}::{name}", libc])
    if kind and re.fullmatch(r"type = (const )?(struct|union) .*{", kind[0]) and kind[-1] == "}":
        return "perf reads the first bytes of a struct"
    return UNEXPLAINED


def outcome_of_places(libc: str, spec: str, ours: dict[int, set[str]],
                      theirs: dict[int, set[str]]) -> str:
    code = Path(libc).read_bytes()
    if ours == theirs:
        return "The same probes in another order, or numbered differently"
    if missing := theirs.keys() - ours.keys():
        return ("The kernel refuses the instruction that perf probes"
                if all(code[offset] in REFUSED_PREFIXES for offset in missing) else UNEXPLAINED)
    kinds = {outcome_of_argument(libc, spec, argument, ours[offset])
             for offset in theirs for argument in theirs[offset] - ours[offset]}
    if UNEXPLAINED in kinds:
        return UNEXPLAINED
    return min(kinds, default="probegen finds a place or a value that perf does not")


def outcome(libc: str, spec: str, ours: list[str], theirs: list[str]) -> str:
    if not theirs:
        return "Only perf fails" if ours else "Both fail"
    if ours == theirs:
        return "The same text"
    if is_indirect(libc, re.split("[ %]", spec)[0]):
        return "perf probes the code that chooses an indirect function's body"
    if not ours and spec.endswith(" $retval"):
        bare = lines_of([PROGRAM, "-x", libc, "-D", spec.split()[0]])
        if bare == [line.removesuffix(" $retval") for line in theirs]:
            return "perf reads a result that is void or in no general register"
    return outcome_of_places(libc, spec, places_of(ours), places_of(theirs))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--count", type=int, default=100)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--verbose", action="store_true")
    args = parser.parse_args()
    draw = random.Random(args.seed)
    tally: Counter[str] = Counter()
    with tempfile.TemporaryDirectory(prefix="probegen-perf-") as folder:
        libc = str(join_debug_info(Path(folder)))
        names = lines_of([PROGRAM, "-x", libc, "-F", "!*.*"])
        for _ in range(args.count):
            spec = draw.choice(FORMS).format(draw.choice(names))
            ours = lines_of([PROGRAM, "-x", libc, "-D", spec])
            theirs = lines_of(["perf", "--buildid-dir", folder, "probe", "-x", libc, "-D", spec])
            kind = outcome(libc, spec, ours, theirs)
            tally[kind] += 1
            if kind == UNEXPLAINED or (args.verbose and ours != theirs):
                print(f"{kind}: {spec}", *ours[:4], "--", *theirs[:4], sep="\n  ")
    for kind, count in tally.most_common():
        print(f"| {kind} | {count} |")
    return int(UNEXPLAINED in tally)


if __name__ == "__main__":
    sys.exit(main())
