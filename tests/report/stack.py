"""The stack of a made-up stop in a sample, laid out by what binutils says of its code."""

import re
import subprocess
from pathlib import Path


def output_of(*command: str | Path) -> str:
    return subprocess.check_output(command, text=True)


class Image:
    def __init__(self, path: Path):
        self.path = path
        self.word_size = 4 * path.read_bytes()[4]
        self.code = output_of("objdump", "-d", "--no-show-raw-insn", path)
        self.labels = [(int(address, 16), name) for address, name
                       in re.findall(r"^(\w+) <\.?(\w[\w.]*)>:$", self.code, re.MULTILINE)]
        self.rules = output_of("readelf", "--debug-dump=frames-interp", path).split("\n\n")

    def address_of(self, name: str) -> int:
        return next(address for address, label in self.labels if label.split(".")[0] == name)

    def local_entry(self, name: str) -> int:
        """Where powerpc's kernel puts a probe on the function's start."""
        found = re.search(rf"<localentry>: (\d+)\].* {name}$",
                          output_of("readelf", "-Ws", self.path), re.MULTILINE)
        return int(found[1]) if found else 0

    def symbol(self, address: int) -> str:
        """As the kernel's %pS prints it."""
        start, name = max(label for label in self.labels if label[0] <= address)
        end = min((other for other, _ in self.labels if other > start), default=start + 0x100)
        return f"{name}+{address - start:#x}/{end - start:#x}"

    def return_address(self, caller: str, callee: str) -> int:
        """Of the first such call."""
        body = re.findall(rf"<\.?{caller}[.a-z0-9]*>:\n(.*?)(?:\n\n|$)", self.code, re.DOTALL)[0]
        rows = body.splitlines()
        index = next(index for index, row in enumerate(rows)
                     if re.search(rf"<\.?{callee}[.a-z0-9]*(\+0x8)?>", row))
        has_slot = "mips" in self.path.name
        return int(rows[index + (2 if has_slot else 1)].partition(":")[0], 16)

    def rule(self, address: int) -> tuple[int, int | None]:
        """From the stack pointer to the frame's address, and to a saved return address."""
        table = next(table for table in self.rules if " CIE " in table)
        for candidate in self.rules:
            span = re.search(r"pc=(\w+)\.\.(\w+)", candidate)
            if span and int(span[1], 16) <= address < int(span[2], 16) and "LOC" in candidate:
                table = candidate
        columns, *rows = (row.split() for row in table.strip().splitlines()[1:])
        row = dict(zip(columns, [row for row in rows if int(row[0], 16) <= address][-1]))
        size = int(row["CFA"].partition("+")[2])
        place = row.get("ra", "")
        return size, size + int(place[1:]) if place.startswith("c") else None


def lay_out(image: Image, probed: int, returns: list[int]) -> tuple[dict[int, int], int]:
    """Where the return addresses are: by offset from the stack pointer, and as the link."""
    at_entry, pushed = image.rule(0)
    words, link, base = {}, 0, 0
    for code, returns_to in zip([probed, *(address - 1 for address in returns)], returns):
        size, place = image.rule(code)
        if place is None:
            link = returns_to
        else:
            words[base + place] = returns_to
        base += size - (at_entry if pushed is None else 0)
    return words, link
