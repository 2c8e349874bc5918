"""Shows that the debug info states a variable's slot too low, as gcc's does on 32-bit ARM.

The distance comes from the function's stores and location lists, and not from the fetch. gdb is
then asked again with the stack pointer raised by that much. Runs inside gdb.
"""

import re
from collections import Counter
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

import gdb

from differential.disassembly import Instruction, function_around
from differential.gdb_reading import (Entry, Shown, Subject, agree, described, entries_in_force,
                                      entries_of, fetched, frame_address, select_frame, shown)
from lab.kernel import Kernel
from lab.machine import Machine

WORD = 4


class Spill(NamedTuple):
    """Where a list moves a variable from a register to the frame, and where the code does."""
    variable: str
    frame_offset: int
    stack_offset: int
    store: Instruction


def store_of(code: list[Instruction], entry: Entry) -> tuple[Instruction, int] | None:
    """The last store of the value that the entry's register has at its start, and the offset."""
    register, found = entry.registers[0], None
    for instruction in code:
        if instruction.address >= entry.end:
            break
        for name, offset in zip(instruction.registers, instruction.stored_offsets(WORD)):
            if name == register:
                found = instruction, offset
        if register in instruction.results:
            if instruction.address >= entry.start:
                break
            found = None
    return found


def lists_in(code: list[Instruction]) -> Iterator[tuple[str, list[Entry]]]:
    blocks = {(block.start, block.end): each.address for each in code
              if (block := gdb.block_for_pc(each.address))}
    scopes = (described(f"scope *{address:#x}") for address in blocks.values())
    for listing in sorted({text for scope in scopes for text in scope.split("\nSymbol ")[1:]}):
        yield listing.split()[0], entries_of(listing)


@cache
def spills_in(kernel: Kernel, start: int) -> list[Spill]:
    code = function_around(kernel, start)
    return [Spill(variable, after.frame_offsets[0], store[1], store[0])
            for variable, entries in lists_in(code) for before, after in zip(entries, entries[1:])
            if before.end == after.start and before.text.startswith("a variable in $")
            and after.frame_offsets and not after.registers and "stack_value" not in after.text
            and (store := store_of(code, before))]


def pointers_to(code: list[Instruction], offset: int) -> list[Instruction]:
    """The instructions that take the slot's address."""
    address = rf"add \w+, sp, #{offset}" if offset else r"mov \w+, sp"
    return [each for each in code if re.fullmatch(address, f"{each.mnemonic} {each.operands}")]


def uses_of(code: list[Instruction], offset: int) -> list[Instruction]:
    """The instructions that store to the slot, load it or take its address; stores first."""
    return [*(each for each in code if offset in each.stored_offsets(WORD)),
            *(each for each in code if each.stack_offset == offset), *pointers_to(code, offset)]


def shifts_shown(machine: Machine, subject: Subject) -> Iterator[tuple[int, str]]:
    """Each distance by which the code shows the variable's slot to be stated too low."""
    code = function_around(machine.kernel, subject.place.address)
    frame_size = frame_address() - machine.register("sp")
    entries = entries_in_force(subject)
    stated = [frame_size + offset for entry in entries for offset in entry.frame_offsets]
    if not stated:
        return
    spills = [(spill.stack_offset - frame_size - spill.frame_offset, spill)
              for spill in spills_in(machine.kernel, code[0].address)]
    spills.sort(key=lambda each: each[1].variable != subject.variable.name)
    for shift, spill in spills:
        if shift > 0 and frame_size + spill.frame_offset in stated:
            yield shift, (f"gdb reads sp{spill.stack_offset - shift:+}, where it has "
                          f"'{spill.variable}' after\n{spill.store}")
    # A variable's one home is stated rightly, so other slots tell only about those in a list.
    for usual, _ in Counter(shift for shift, _ in spills).most_common(1):
        spill = next(spill for shift, spill in spills if shift == usual)
        if usual > 0 and entries[0].start and (uses := uses_of(code, stated[0] + usual)):
            yield usual, (f"gdb reads sp{stated[0]:+} for the slot of\n{uses[0]}\nas it has "
                          f"'{spill.variable}' {usual} bytes too low after\n{spill.store}")
    if not uses_of(code, stated[0]) and (uses := uses_of(code, stated[0] + 2 * WORD)):
        yield 2 * WORD, f"gdb reads sp{stated[0]:+}, which no instruction names, and not\n{uses[0]}"
    if ("stack_value" in entries[0].text and not pointers_to(code, stated[0])
            and (uses := pointers_to(code, stated[0] + 2 * WORD))):
        yield 2 * WORD, f"gdb points at sp{stated[0]:+}, as no instruction does, and not\n{uses[0]}"
    earlier = [each for each in code if each.address < entries[0].start]
    if not uses_of(earlier, stated[0]) and (uses := uses_of(earlier, stated[0] + 2 * WORD)):
        yield 2 * WORD, (f"gdb reads sp{stated[0]:+}, which no instruction names before its range "
                         f"begins, and not\n{uses[0]}")


def shown_with_shift(subject: Subject, shift: int) -> Shown | None:
    gdb.newest_frame().select()
    gdb.execute(f"set $sp = $sp + {shift}")
    try:
        return shown(subject)
    finally:
        gdb.newest_frame().select()
        gdb.execute(f"set $sp = $sp - {shift}")
        select_frame(subject.place.function)


def agree_with_shift(machine: Machine, subject: Subject, shift: int) -> bool:
    ours, theirs = fetched(machine, subject), shown_with_shift(subject, shift)
    if ours is not None or theirs is not None:
        return agree(machine, subject, ours, theirs)
    # From the right slot, both may meet the same bad pointer. Then the variable itself must agree,
    # unless it is an aggregate and so has no fetch.
    root = subject._replace(expression=subject.variable.name)
    return root != subject and (not root.arguments or agree_with_shift(machine, root, shift))


def shifted_slot(machine: Machine, subject: Subject) -> str | None:
    if not gdb.selected_inferior().architecture().name().startswith("arm"):
        return None
    for shift, evidence in shifts_shown(machine, subject):
        if agree_with_shift(machine, subject, shift):
            return evidence
    return None
