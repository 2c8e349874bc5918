"""Writes a C program whose every variable holds a known number, and says which."""

import random
from dataclasses import dataclass, field

LINKAGES = {
    "global": "__attribute__((noinline))",
    "variadic": "__attribute__((noinline))",
    # The compiler makes clones of these, or changes their convention in place.
    "static": "static __attribute__((noinline))",
    "inline": "static inline __attribute__((always_inline))",
}

# The widths of scalars; 0 is a word.
SCALARS = {"signed char": 8, "unsigned char": 8, "short": 16, "unsigned short": 16, "int": 32,
           "unsigned": 32, "long": 0, "unsigned long": 0, "long long": 64,
           "unsigned long long": 64, "void *": 0}
STRUCTS = {
    "struct byte": ["unsigned char"],
    "struct half": ["short"],
    "struct three": ["unsigned char"] * 3,
    "struct id": ["unsigned"],
    "struct halves": ["short", "unsigned short"],
    "struct six": ["short"] * 3,
    "struct ints": ["int", "int"],
    "struct wide": ["long long"],
    "struct word": ["unsigned long"],
    "struct words": ["void *", "long"],
    "struct twelve": ["int", "unsigned char", "int"],
    "struct mixed": ["int", "long long"],
    "struct large": ["long"] * 5,
    "struct bits": ["unsigned:3", "unsigned:9", "unsigned:17"],
}

SUPPORT = """
volatile long long last;
long long pass(long long value) { return value; }
void use(long long value) { last = value; }
void finish(void) { for (;;) last = 0; }
void *memcpy(void *to, const void *from, __SIZE_TYPE__ size)
{
    while (size--)
        ((volatile char *)to)[size] = ((const char *)from)[size];
    return to;
}
void *memset(void *to, int byte, __SIZE_TYPE__ size)
{
    while (size--)
        ((volatile char *)to)[size] = byte;
    return to;
}
"""

# C expressions, and the number that each is.
Values = dict[str, int]


@dataclass
class Line:
    number: int
    runs: int
    values: Values


@dataclass
class Function:
    name: str
    linkage: str
    calls: int
    parameter_types: list[str]
    result_type: str
    parameters: Values = field(default_factory=dict)
    result: Values = field(default_factory=dict)
    lines: list[Line] = field(default_factory=list)
    used: set[str] = field(default_factory=set)


class Program:
    def __init__(self, seed: int, count: int, word_size: int) -> None:
        self.random, self.word_bits = random.Random(seed), 8 * word_size
        self.header = ["long long pass(long long);", "void use(long long);", "void finish(void);"]
        for name, members in STRUCTS.items():
            fields = (f"{kind.partition(':')[0]} m{index}{''.join(kind.partition(':')[1:])};"
                      for index, kind in enumerate(members))
            self.header.append(f"{name} {{ {' '.join(fields)} }};")
        self.callees, self.callers = ['#include "program.h"'], ['#include "program.h"']
        self.functions = [self.add_function(f"f{index}") for index in range(count)]
        calls = " ".join(f"call_{function.name}();" for function in self.functions)
        self.callers.append(f"void _start(void) {{ {calls} finish(); use(0); }}")

    def files(self) -> dict[str, str]:
        texts = {"program.h": self.header, "callees.c": self.callees, "callers.c": self.callers}
        return {name: "\n".join(lines) + "\n" for name, lines in texts.items()} | {
            "support.c": SUPPORT}

    def value(self, kind: str, name: str, values: Values, is_hidden: bool) -> str:
        """An initializer, which the compiler cannot see through if it is hidden."""
        if kind in STRUCTS:
            members = (self.value(member, f"{name}.m{index}", values, is_hidden)
                       for index, member in enumerate(STRUCTS[kind]))
            return f"({kind}){{{', '.join(members)}}}"
        kind, _, width = kind.partition(":")
        bits = int(width or SCALARS[kind] or self.word_bits)
        is_signed = not kind.startswith(("unsigned", "void"))
        values[name] = self.random.randrange(2, 2**bits - 1) - is_signed * 2**(bits - 1)
        number = f"{values[name] % 2**64:#x}ull"
        cast = "(void *)(long)" if kind == "void *" else f"({kind})"
        return cast + (f"pass({number})" if is_hidden else number)

    def any_type(self, struct_share: float) -> str:
        is_struct = self.random.random() < struct_share
        return self.random.choice(list(STRUCTS) if is_struct else list(SCALARS))

    def add_function(self, name: str) -> Function:
        draw = self.random
        linkage = draw.choice(["global", *LINKAGES])
        share = draw.choice([0, 0.2, 0.5])
        kinds = [self.any_type(share) for _ in range(draw.choice([1, 2, 3, 4, 6, 9, 11]))]
        if linkage == "variadic":
            kinds.append("long")
        function = Function(name, linkage, draw.choice([1, 2]) if linkage == "inline" else 1, kinds,
                            self.any_type(0.4))
        is_local = linkage in ("static", "inline")
        arguments = [self.value(kind, f"{name}_{index}", function.parameters,
                                is_local and draw.random() < 0.8)
                     for index, kind in enumerate(kinds)]
        parameters = [f"{kind} {name}_{index}" for index, kind in enumerate(kinds)]
        if linkage == "variadic":
            parameters.append("...")
            arguments.append("1L")
        head = f"{LINKAGES[linkage]} {function.result_type} {name}({', '.join(parameters)})"
        self.callees += [head, "{"]
        self.add_body(function)

        self.header += [f"void call_{name}(void);", *([] if is_local else [f"{head};"])]
        part = ".m0" if function.result_type in STRUCTS else ""
        call = f"\tuse((long){name}({', '.join(arguments)}){part});"
        (self.callees if is_local else self.callers).extend(
            [f"{LINKAGES['global']} void call_{name}(void)", "{", *[call] * function.calls,
             '\t__asm__ volatile("");', "}"])
        return function

    def add_body(self, function: Function) -> None:
        draw = self.random
        known = dict(function.parameters)

        def statement(text: str, runs: int = 1) -> None:
            self.callees.append(f"\t{text}")
            function.lines.append(Line(len(self.callees), runs * function.calls, dict(known)))

        def assign(declaration: str, kind: str, name: str) -> None:
            text = self.value(kind, name, known, draw.random() < 0.7)
            self.callees.append(f"\t{declaration} {name} = {text};")

        def use(name: str, runs: int = 1) -> None:
            cast = "(long)" if known[name] < 2**self.word_bits and known[name] > 0 else ""
            statement(f"use({cast}{name});", runs)
            function.used.add(name)

        if function.linkage == "variadic":
            last = f"{function.name}_{len(function.parameter_types) - 1}"
            self.callees.append(f"\t__builtin_va_list rest; __builtin_va_start(rest, {last}); "
                                "use(__builtin_va_arg(rest, long));")
        kind, other = self.any_type(0), self.any_type(0.5)
        assign(kind, kind, "local")
        assign(other, other, "other")
        names = [name for name in known if draw.random() < 0.8]
        for name in draw.sample(names, min(len(names), 6)):
            use(name)

        outer = known["local"]
        self.callees.append(draw.choice(["\t{", "\tif (pass(1)) {"]))
        assign("long", "long", "local")
        statement("use(1);")
        if draw.random() < 0.7:
            use("local")
        self.callees.append("\t}")
        known["local"] = outer
        use("local")
        assign("", kind, "local")
        self.callees.append("\tfor (int turn = 0; turn < pass(2); turn++)")
        use("local", runs=2)
        result = self.value(function.result_type, "$retval", function.result, True)
        self.callees += [f"\treturn {result};", "}"]
