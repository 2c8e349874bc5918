"""A program under qemu-user, stepped through QEMU's gdb stub."""

import socket
import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from running.targets import Target

PAGE = 256


class Process:
    def __init__(self, target: Target, stub: socket.socket, addresses: dict[str, int]) -> None:
        self.target, self.stub = target, stub
        self.word_size, self.addresses = target.word_size, addresses
        self.state = b""
        self.pages: dict[int, bytes] = {}
        self.offsets: dict[str, int] = {}
        offset = 0
        for name in target.registers:
            self.offsets[name] = offset
            offset += 4 if name == "cr" else target.word_size

    def ask(self, request: str) -> str:
        self.stub.sendall(f"+${request}#{sum(request.encode()) % 256:02x}".encode())
        reply = b""
        while reply[-3:-2] != b"#":
            if not (more := self.stub.recv(8192)):
                raise EOFError("QEMU has ended")
            reply += more
        return reply[reply.index(b"$") + 1:-3].decode()

    def steps(self) -> Iterator[int]:
        """Stops before each instruction, and gives its address."""
        # A stub that was never asked for its description sends registers in an obsolete layout.
        self.ask("qXfer:features:read:target.xml:0,100")
        while True:
            self.state, self.pages = bytes.fromhex(self.ask("g")), {}
            yield self.register("pc")
            if not (stop := self.ask("s")).startswith(("T05", "S05")):
                raise RuntimeError(f"the program stopped with {stop} at {self.register('pc'):#x}")

    def number(self, data: bytes) -> int:
        return int.from_bytes(data, "big" if self.target.big_endian else "little")

    def register(self, name: str) -> int:
        offset = self.offsets[name]
        return self.number(self.state[offset:offset + self.word_size])

    def page(self, number: int) -> bytes:
        if number not in self.pages:
            reply = self.ask(f"m{number * PAGE:x},{PAGE:x}")
            if len(reply) != 2 * PAGE:
                raise LookupError(f"no memory at {number * PAGE:#x}")
            self.pages[number] = bytes.fromhex(reply)
        return self.pages[number]

    def load(self, address: int, size: int) -> int:
        number, offset = divmod(address % 256**self.word_size, PAGE)
        data = self.page(number) + (self.page(number + 1) if offset + size > PAGE else b"")
        return self.number(data[offset:offset + size])


@contextmanager
def started(target: Target, program: Path, addresses: dict[str, int]) -> Iterator[Process]:
    path = program.with_suffix(".socket")
    path.unlink(missing_ok=True)
    with (subprocess.Popen([f"qemu-{target.qemu}", "-g", path, program]) as qemu,
          socket.socket(socket.AF_UNIX) as stub):
        try:
            while stub.connect_ex(str(path)):
                if qemu.poll() is not None:
                    raise RuntimeError(f"QEMU cannot run {program}")
                time.sleep(0.005)
            yield Process(target, stub, addresses)
        finally:
            qemu.kill()
