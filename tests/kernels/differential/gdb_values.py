"""Judges each expression of each place against gdb's value of it. Runs inside gdb."""

import re
from collections import defaultdict
from collections.abc import Iterator

import gdb

from differential.gdb_places import (AGGREGATES, SCALARS, Place, choose_places,
                                     variables_in_scope)
from differential.verdict import Finding, Verdict
from lab.fetch import evaluate
from lab.machine import Fault, Machine
from lab.probegen import Record


def select_frame(function: str) -> bool:
    """Selects the function's frame among those, inlined or not, that share the current address."""
    frame = gdb.newest_frame()
    while (frame.name() or "").split(".")[0] != function:
        if frame.type() != gdb.INLINE_FRAME:
            return False
        frame = frame.older()
    frame.select()
    return True


def gdb_value(expression: str, variable: gdb.Symbol) -> gdb.Value | None:
    """Spares gdb's C parser, which reads every unit that has a symbol named like a member."""
    try:
        value = variable.value(gdb.selected_frame())
        for member, index in re.findall(r"(?:->|\.)(\w+)|\[(\d+)]", expression):
            value = value[member or int(index)]
        if expression.startswith("*"):
            value = value.dereference()
        value.fetch_lazy()
        text = value.format_string(format="x", max_elements=4, max_depth=1)
        return None if value.is_optimized_out or "<synthetic pointer>" in text else value
    except gdb.error:
        return None


def as_number(value: gdb.Value) -> int:
    kind = value.type.strip_typedefs()
    # gdb can print an __int128, but not convert it.
    if kind.code == gdb.TYPE_CODE_INT and kind.sizeof > 8:
        return int(value.format_string(format="x"), 16)
    if kind.code in SCALARS:
        return int(value)
    # A small struct or array, which a fetch shows as its bytes.
    unsigned = gdb.selected_inferior().architecture().integer_type(8 * kind.sizeof, False)
    return int(value.cast(unsigned) if kind.code in AGGREGATES
               else value.address.cast(unsigned.pointer()).dereference())


def agrees(machine: Machine, arguments: list[Record], value: gdb.Value) -> bool:
    fetches = [argument["fetch"] for argument in arguments]
    theirs = as_number(value)
    bits = 8 * machine.kernel.word_size
    try:
        ours = sum(evaluate(machine, fetch) << bits * half for half, fetch in enumerate(fetches))
    except Fault:
        return False
    # Halves and bitfields have no sign in a trace.
    if len(fetches) == 2:
        theirs %= 2**(2 * bits)
    elif theirs < 0 and (field := re.search(r":b(\d+)@", fetches[0])):
        theirs %= 2**int(field[1])
    elif theirs < 0 and value.type.strip_typedefs().code == gdb.TYPE_CODE_ENUM:
        return (ours - theirs) % 256**value.type.sizeof == 0
    return ours == theirs


def location_list(variable: str) -> str:
    return gdb.execute(f"info address {variable}", to_string=True)


def lists_of_outer_frames() -> Iterator[str]:
    """An implicit pointer stands for a variable of a function that this one is inlined into."""
    inner = frame = gdb.selected_frame()
    while frame.type() == gdb.INLINE_FRAME:
        frame = frame.older()
        frame.select()
        block = frame.block()
        while block:
            yield from (location_list(symbol.name) for symbol in block if symbol.needs_frame)
            block = None if block.function else block.superblock
    inner.select()


def earlier_view(machine: Machine, place: Place, variable: str, fetch: str) -> str | None:
    """The entry of the location list that ends at this very address and names our source.

    Several statements can share an address, and the list then holds an entry for each. gdb skips
    all but the last, as it ignores location views.
    """
    if place.kind == "offset":
        return None
    if register := re.search(r"%(\w+)", fetch):
        name = machine.register_names.get(register[1], register[1])
        source = rf"\${name}\b" + ("|frame base|fbreg" if "(" in fetch else "")
    else:
        source = "constant|DW_OP_(lit|const|addr|implicit_value)"
    listing = location_list(variable)
    if "implicit_pointer" in listing:
        listing += "".join(lists_of_outer_frames())
    entries = re.findall(r"(?s)Range \w+-(\w+): (.*?)(?=Range |Base address|Symbol |\Z)", listing)
    return next((" ".join(text.split()) for end, text in entries
                 if int(end, 16) == place.address and re.search(source, text)), None)


def unwritten_slot(machine: Machine, place: Place, variable: gdb.Symbol) -> str | None:
    """Where gdb reads a variable from stack that the function has yet to claim."""
    value = gdb_value(variable.name, variable)
    if value is None or value.address is None:
        return None
    depth = machine.register("sp") - int(value.address)
    return f"gdb reads {depth} bytes below the stack pointer" if 0 < depth < 4096 else None


def judge(machine: Machine, place: Place, expression: str,
          variable: gdb.Symbol) -> tuple[Verdict, str]:
    value = gdb_value(expression, variable)
    arguments = place.fetches.get(expression)
    if value is None:
        return (Verdict.ONLY_OURS if arguments else Verdict.NEITHER), ""
    if not arguments:
        if unwritten_slot(machine, place, variable):
            return Verdict.UNWRITTEN_SLOT, ""
        return Verdict.REFUSED, place.refusals.get(expression, "not-listed")
    if agrees(machine, arguments, value):
        return Verdict.SAME, ""

    fetch = " ".join(argument["fetch"] for argument in arguments)
    if view := earlier_view(machine, place, variable.name, fetch):
        return Verdict.EARLIER_VIEW, f"{fetch} is the entry that ends here: {view}"
    if slot := unwritten_slot(machine, place, variable):
        return Verdict.UNWRITTEN_SLOT, f"{fetch}; {slot}"
    return Verdict.DIFFERENT, f"{fetch} is not gdb's {as_number(value):#x}"


def judge_place(machine: Machine, place: Place) -> list[Finding]:
    variables = variables_in_scope(place)
    has_frame = bool(variables) and select_frame(place.function)
    findings = []
    for expression in sorted({*variables, *place.fetches, *place.refusals}):
        root = re.findall(r"\w+", expression)[0]
        variable = variables.get(root) or place.outer_variables.get(root)
        verdict, detail = (judge(machine, place, expression, variable)
                           if has_frame and variable else (Verdict.NO_SCOPE, ""))
        findings.append(Finding(verdict, place.kind, f"{place.point} {expression}", place.address,
                                detail))
    return findings


def compare(machine: Machine, count: int, seed: int) -> list[Finding]:
    places = defaultdict(list)
    for place in choose_places(machine.kernel, machine.executed_addresses(), count, seed):
        places[place.address].append(place)
    return [finding for address in machine.stops(places) for place in places[address]
            for finding in judge_place(machine, place)]
