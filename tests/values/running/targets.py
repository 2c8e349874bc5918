"""How to build and run a program for each architecture, with a kernel's calling convention."""

from typing import NamedTuple


class Target(NamedTuple):
    qemu: str
    word_size: int
    big_endian: bool
    # The words of the gdb stub's register packet, by the kernel's names.
    registers: list[str]
    # What the kernel's $retval reads.
    result: str
    # The prefix of the GNU tools, which also link for clang unless lld can.
    triple: str
    flags: str
    # None where clang is not tried.
    clang: str | None


def numbered(prefix: str, count: int, first: int = 0) -> list[str]:
    return [f"{prefix}{number}" for number in range(first, first + count)]


X86_64 = [*"ax bx cx dx si di bp sp".split(), *numbered("r", 8, 8), "pc"]
I386 = "ax cx dx bx sp bp si di pc".split()
ARM = [*numbered("r", 11), "fp", "ip", "sp", "lr", "pc"]
ARM64 = [*numbered("x", 31), "sp", "pc"]
MIPS = [*numbered("r", 32), "", "lo", "hi", "", "", "pc"]
RISCV = ["", "ra", "sp", "gp", "tp", *numbered("t", 3), "s0", "s1", *numbered("a", 8),
         *numbered("s", 10, 2), *numbered("t", 4, 3), "pc"]
S390 = ["", "pc", *numbered("r", 16)]
SH = [*numbered("r", 16), "pc", "pr", "gbr", "", "mach", "macl"]
SPARC = [*(name for bank in "goli" for name in numbered(bank, 8)), *[""] * 32, "pc"]
# "cr" always has 32 bits.
PPC = [*numbered("gpr", 32), "pc", "", "cr", "link", "ctr"]

X86_FLAGS = "-mno-sse -mno-red-zone -fcf-protection=none"
ARM_FLAGS = "-march=armv7-a -mfloat-abi=soft"
MIPS_FLAGS = "-mno-abicalls -fno-pic -G0 -msoft-float"
MIPS64_FLAGS = f"{MIPS_FLAGS} -march=mips64r2 -mabi=64"
PPC_FLAGS = "-msoft-float -mno-altivec -mno-vsx"

TARGETS = {
    "x86_64": Target("x86_64", 8, False, X86_64, "ax", "x86_64-linux-gnu", X86_FLAGS, "x86_64"),
    "i386": Target("i386", 4, False, I386, "ax", "i686-linux-gnu",
                   f"{X86_FLAGS} -mregparm=3 -freg-struct-return", "i386"),
    "arm": Target("arm", 4, False, ARM, "r0", "arm-linux-gnueabihf", f"{ARM_FLAGS} -marm", "arm"),
    "thumb2": Target("arm", 4, False, ARM, "r0", "arm-linux-gnueabihf", f"{ARM_FLAGS} -mthumb",
                     "arm"),
    "armeb": Target("armeb", 4, True, ARM, "r0", "arm-linux-gnueabihf",
                    f"{ARM_FLAGS} -marm -mbig-endian", None),
    "arm64": Target("aarch64", 8, False, ARM64, "x0", "aarch64-linux-gnu", "-mgeneral-regs-only",
                    "aarch64"),
    "arm64be": Target("aarch64_be", 8, True, ARM64, "x0", "aarch64-linux-gnu",
                      "-mgeneral-regs-only -mbig-endian", "aarch64_be"),
    "ppc32": Target("ppc", 4, True, PPC, "gpr3", "powerpc-linux-gnu", PPC_FLAGS, "powerpc"),
    "ppc64": Target("ppc64", 8, True, PPC, "gpr3", "powerpc64-linux-gnu",
                    f"{PPC_FLAGS} -mabi=elfv1", None),
    "ppc64-elfv2": Target("ppc64", 8, True, PPC, "gpr3", "powerpc64-linux-gnu",
                          f"{PPC_FLAGS} -mabi=elfv2", "powerpc64"),
    "ppc64le": Target("ppc64le", 8, False, PPC, "gpr3", "powerpc64-linux-gnu",
                      f"{PPC_FLAGS} -mabi=elfv2 -mlittle-endian", "powerpc64le"),
    "s390x": Target("s390x", 8, True, S390, "r2", "s390x-linux-gnu",
                    "-msoft-float -mpacked-stack", "s390x"),
    "mips": Target("mips", 4, True, MIPS, "r2", "mips-linux-gnu", MIPS_FLAGS, "mips"),
    "mipsel": Target("mipsel", 4, False, MIPS, "r2", "mips-linux-gnu", f"{MIPS_FLAGS} -EL",
                     "mipsel"),
    "mips64": Target("mips64", 8, True, MIPS, "r2", "mips-linux-gnu", MIPS64_FLAGS, "mips64"),
    "mips64el": Target("mips64el", 8, False, MIPS, "r2", "mips-linux-gnu", f"{MIPS64_FLAGS} -EL",
                       "mips64el"),
    "riscv32": Target("riscv32", 4, False, RISCV, "a0", "riscv64-linux-gnu",
                      "-march=rv32imac -mabi=ilp32 -mno-relax", "riscv32"),
    "riscv64": Target("riscv64", 8, False, RISCV, "a0", "riscv64-linux-gnu",
                      "-march=rv64imac -mabi=lp64 -mno-relax", "riscv64"),
    "sh": Target("sh4", 4, False, SH, "r0", "sh4-linux-gnu", "", None),
    "sparc64": Target("sparc64", 8, True, SPARC, "o0", "sparc64-linux-gnu", "-mcmodel=medlow",
                      None),
}
