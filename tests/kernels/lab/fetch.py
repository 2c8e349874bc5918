"""Runs a numeric fetch argument as the kernel would. It shares no code with probegen."""

import re
from typing import Protocol


class Machine(Protocol):
    word_size: int
    # Of symbols.
    addresses: dict[str, int]

    def register(self, name: str) -> int: ...

    def load(self, address: int, size: int) -> int: ...


def fetch_word(machine: Machine, text: str, size: int) -> int:
    """Only the outermost load has the size of the type; inner ones read a word."""
    word = machine.word_size
    if load := re.fullmatch(r"([+-])u?(\w+)\((.*)\)", text):
        return machine.load(fetch_word(machine, load[3], word) + int(load[1] + load[2], 0), size)
    if data := re.fullmatch(r"@([A-Za-z_][\w.]*)([+-]\w+)?", text):
        return machine.load(machine.addresses[data[1]] + int(data[2] or "0", 0), size)
    if slot := re.fullmatch(r"\$stack(\d+)", text):
        return machine.load(machine.register("sp") + int(slot[1]) * word, word)
    if text == "$stack":
        return machine.register("sp")
    if text[0] == "%":
        return machine.register(text[1:])
    if text[0] == "@":
        return machine.load(int(text[1:], 0), size)
    if text[0] == "\\":
        return int(text[1:], 0) % 256**word
    raise ValueError(f"unknown fetch {text}")


def evaluate(machine: Machine, argument: str) -> int:
    """The number that a trace would show for FETCH:TYPE."""
    text, _, kind = argument.partition(":")
    if field := re.fullmatch(r"b(\d+)@(\d+)/(\d+)", kind):
        width, shift, container = map(int, field.groups())
        return (fetch_word(machine, text, container // 8) >> shift) % 2**width
    bits = int(kind[1:])
    value = fetch_word(machine, text, bits // 8) % 2**bits
    return value - 2**bits if kind[0] == "s" and value >> (bits - 1) else value
