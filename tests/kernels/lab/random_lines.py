"""Seeded kprobe_events lines for one kernel, of which it should refuse about half.

Nothing here knows which lines are good: the kernel says. The tables only keep the draw near the
edges of what it accepts.
"""

import random
import subprocess
from collections import Counter
from itertools import pairwise

from lab.kernel import Kernel

MODULE = "fat"

REGISTERS = {
    "arm": "r0 r1 r4 r10 fp ip sp lr pc cpsr ORIG_r0",
    "arm64": "x0 x1 x8 x29 x30 sp lr pc pstate",
    "i386": "ax dx cx bx sp bp ip flags fs orig_ax",
    "mips64el": "r0 r4 r29 r31 hi lo c0_status c0_epc",
    "mipsel": "r0 r4 r29 r31 hi lo c0_status c0_epc",
    "ppc64be": "gpr0 gpr3 gpr31 r3 link ctr nip msr softe",
    "ppc64le": "gpr0 gpr3 gpr31 r3 link ctr nip msr softe",
    "riscv64": "ra sp a0 a7 s0 s11 t6 epc orig_a0",
    "s390x": "r0 r2 r14 r15",
    "x86_64": "ax di si sp r8 r15 ip flags cs orig_ax",
}
ANY_REGISTERS = " ".join([*REGISTERS.values(), "rdi eax w0 x31 r11 r16 r32 zero f0 AX ds"]).split()
NUMBER_TYPES = [f"{sign}{bits}" for sign in "usx" for bits in (8, 16, 32, 64)]
ODD_TYPES = ("string ustring symbol symstr char %pd %pD u128 x24 int S32 u08 b1@0/8 b8@24/32 "
             "b9@24/32 b0@0/8 b4@4/12 b4/32 b64@0/64 u8[1] x16[64] u8[65] u8[0] u8[ u8[2]x "
             "s32[0x10] string[2] ustring[3] symstr[2] symbol[2] char[4] b2@2/8[2]").split() + [""]
ODD_NUMBERS = ("0 010 08 0x 0x1f 0X1F 1k 2147483647 2147483648 4294967295 4294967296 "
               "9223372036854775807 9223372036854775808 18446744073709551616").split()
ODD_SOURCES = ["$retval", "$comm", "$COMM", '\\"text"', '\\""', '\\"open', '\\"a:b"', '\\"a=b"',
               "$arg0", "$arg1", "$arg3", "$arg9", "$arg2048", "$arg2049", "$arg", "$arg*",
               "$stack2048", "$stack2049", "$stack-1", "$stack0x1", "$bogus", "@+8", "@", "\\",
               "%", "$", "", "file", "file->f_mode", "inode->i_sb->s_id", "dev->kobj.name",
               "dev", "flags", "$retval->flags", "+(%sp)", "+8(%sp", "+8%sp", "8(%sp)"]
ODD_NAMES = ["", "9lives", "a.b", "a-b", "_", "common_pid", "common_type", "__probe_ip", "arg1",
             "arg2", "v0", "n" * 32, "n" * 33]
ODD_HEADS = ["p", "r", "p:", "p:/e", "p:g/", "p:g/e/f", "p:g.e", "p:g-1/e", "p:g/e-1", "p:1g/e",
             "p:g/1e", "probe:e", "P:e", "x:e", "p5:e", "r0:e", "r1:e", "r4096:f", "r4097:f",
             "r0x10:f", "r1x:f", "p:" + "e" * 63, "p:" + "e" * 64, "p:" + "g" * 63 + "/e",
             "p:" + "g" * 64 + "/e", "p:sched/sched_switch", "p:sched/mine", "p:ftrace/print",
             "p:syscalls/sys_enter_openat", "p:irq/sched_switch"]


class LineSource:
    def __init__(self, kernel: Kernel, seed: int):
        self.random = random.Random(seed)
        self.kernel = kernel
        self.registers = REGISTERS[kernel.name.split("-")[0]].split()
        self.alignment = {"x86_64": 1, "i386": 1, "s390x": 2, "riscv64": 2, "arm-thumb2": 2}.get(
            kernel.name.removesuffix("-6.12"), 4)
        self.text_start, self.text_end = kernel.addresses["_stext"], kernel.addresses["_etext"]
        self.functions = [
            (name, max(after[0] - address, 1))
            for (address, kind, name), after in pairwise(kernel.symbols)
            if kind in "tTW" and self.text_start <= address < self.text_end
            and not name.startswith("__pfx_")]
        counts = Counter(name for _, _, name in kernel.symbols)
        self.repeated = [name for name, _ in self.functions if counts[name] > 1]
        listing = subprocess.check_output(
            ["nm", "-S", "--defined-only", kernel.folder / f"debug/{MODULE}.ko"], text=True)
        self.module_symbols = [(row[3], int(row[1], 16)) for row in map(str.split,
                               listing.splitlines()) if len(row) == 4 and row[2] in "tTdD"]
        self.defined: list[list[str]] = []
        self.count = 0

    def chance(self, percent: float) -> bool:
        return self.random.random() * 100 < percent

    def offset(self, size: int) -> int:
        return self.random.randrange(0, size, 1 if self.chance(5) else self.alignment)

    def plain_place(self) -> str:
        return self.random.choice(self.functions)[0]

    def place(self) -> str:
        pick = self.random.choice
        name, size = pick(self.functions)
        module_name, module_size = pick(self.module_symbols)
        in_text = self.offset(self.text_end - self.text_start)
        places = {
            name: 15,
            f"{name}+{self.offset(size)}": 30,
            f"{name}+{self.offset(24):#x}": 12,
            f"_stext+{in_text}": 20,
            f"{pick(self.kernel.symbols)[2]}+0": 5,
            pick(self.repeated): 2,
            f"{MODULE}:{module_name}+{self.offset(module_size)}": 7,
            pick([module_name, f"{MODULE}:{module_name}", f"{MODULE}:{name}", f"absent:{name}"]): 3,
            f"{pick([self.text_start + in_text, self.random.getrandbits(32)]):#x}": 2,
            name + pick(["%return", "+0%return", "+4%return", "%ret", "+", "-4", "-0", "_x", "/:0",
                         f"+{pick(ODD_NUMBERS)}"]): 4,
        }
        return self.random.choices(list(places), list(places.values()))[0]

    def plain_fetch(self) -> str:
        pick = self.random.choice
        source = pick([f"%{pick(self.registers)}", f"%{pick(self.registers)}", "$stack",
                       f"$stack{self.random.randrange(20)}", f"\\{self.random.randint(-9, 99)}",
                       f"@_stext+{self.random.randrange(4096)}"])
        for _ in range(pick([0, 0, 1, 1, 2, 3])):
            source = f"{self.random.randint(-16, 200):+}({source})"
        return source + pick(["", f":{pick(NUMBER_TYPES)}"])

    def odd_fetch(self) -> str:
        pick = self.random.choice
        number, register = pick(ODD_NUMBERS), f"%{pick(self.registers)}"
        source = pick([f"%{pick(ANY_REGISTERS)}", pick(ODD_SOURCES), pick(ODD_SOURCES), register,
                       register, "$stack", f"\\{pick(['', '-', '+'])}{number}", f"@{number}",
                       f"@{pick(self.kernel.symbols)[2]}", f"@_stext{pick('+-')}{number}",
                       f"{pick('+-')}{number}({register})"])
        for _ in range(pick([0, 0, 0, 1, 1, 2, self.random.randint(10, 16)])):
            source = f"{pick(['+', '+', '+', '+', '-', '+u'])}0({source})"
        return source + pick(["", f":{pick(NUMBER_TYPES)}", f":{pick(ODD_TYPES)}"])

    def plain_arguments(self) -> list[str]:
        return [f"v{i}={self.plain_fetch()}" for i in range(self.random.randrange(3))]

    def at_a_limit(self) -> list[str]:
        pick, register = self.random.choice, f"%{self.registers[0]}"
        return pick([
            [register] * self.random.randint(126, 130),
            ["+0($stack):x64[64]"] * 5 + [f"+0($stack):x64[{pick([63, 64])}]"]
            + [f"{register}:u8"] * pick([0, 1, 8, 9]),
            [f"+{'0' * self.random.randint(48, 53)}($stack):u8"],
            [f"{'n' * 28}{i:03}={register}" for i in range(self.random.randint(105, 120))],
        ])

    def reuse(self) -> list[str]:
        """An append, a clash or a removal."""
        pick = self.random.choice
        head, place, *arguments = pick(self.defined[-8:])
        names = head[2:]
        group, _, event = names.partition("/")
        return pick([
            [head, place, *arguments],
            [head, self.plain_place(), *arguments],
            [head, self.plain_place(), *arguments],
            [head, self.plain_place(), *self.plain_arguments()],
            [head, self.plain_place(), *(word.replace(":x", ":u") for word in arguments)],
            [f"{pick('pr')}:{names}", self.plain_place(), *arguments],
            [f"-:{names}"],
            [f"-:{pick([event, group + '/', names + 'x', ''])}"],
            [f"-:{names}", pick([place, place + "+0", self.plain_place()]), *arguments[:1]],
        ])

    def line(self) -> str:
        pick = self.random.choice
        self.count += 1
        head = f"{'r' if self.chance(12) else 'p'}:g{self.count // 20}/e{self.count}"
        aspect = self.random.choices(["plain", "place", "fetch", "name", "head", "limit", "reuse"],
                                     [12, 43, 22, 3, 4, 2, 14 if self.defined else 0])[0]
        if aspect == "reuse":
            return " ".join(self.reuse())
        words = [pick(ODD_HEADS) if aspect == "head" else head,
                 self.place() if aspect == "place" or self.chance(10) else self.plain_place(),
                 *(self.at_a_limit() if aspect == "limit" else self.plain_arguments())]
        if aspect == "fetch":
            words.append(pick(["", "odd="]) + self.odd_fetch())
        if aspect == "name":
            words += [f"{pick(ODD_NAMES)}={self.plain_fetch()}", self.plain_fetch()]
        if aspect == "plain":
            self.defined.append(words)
        return pick([" ", " ", " ", "\t", "  "]).join(words) + pick([""] * 20 + [" # note", "#"])
