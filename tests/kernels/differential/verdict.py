"""What can come of comparing one expression at one place with gdb."""

from enum import Enum
from typing import NamedTuple


class Verdict(Enum):
    SAME = "same value"
    DIFFERENT = "DIFFERENT VALUE"
    EARLIER_VIEW = "gdb shows a later statement at the same address"
    UNWRITTEN_SLOT = "gdb reads a stack slot before it is written"
    REFUSED = "gdb shows it and probegen refuses"
    ONLY_OURS = "probegen reads it and gdb cannot"
    NEITHER = "neither can read it"
    NO_SCOPE = "gdb has no such scope at the address"


class Finding(NamedTuple):
    verdict: Verdict
    kind_of_place: str
    spec: str
    address: int
    # The evidence or, for a refusal, its reason code.
    detail: str
