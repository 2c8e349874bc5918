#!/usr/bin/env python3
"""Usage: attach.py KIND COMMAND...

Runs a command on a kind of file that a shell cannot make, and exits as it does:
  terminal     stderr is a terminal; what arrives there is printed
  packets      stdout keeps its writes apart; the size and last byte of each are printed
  closed-pipe  stdout is a pipe that nobody reads
"""

import contextlib
import os
import pty
import socket
import subprocess
import sys


def terminal(command: list[str]) -> int:
    ours, theirs = pty.openpty()
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=theirs) as child:
        os.close(theirs)
        # A terminal ends with EIO.
        with contextlib.suppress(OSError):
            while data := os.read(ours, 4096):
                sys.stdout.buffer.write(data)
    return child.returncode


def packets(command: list[str]) -> int:
    ours, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
    theirs.setblocking(False)
    with subprocess.Popen(command, stdout=theirs.fileno()) as child:
        theirs.close()
        while data := ours.recv(1 << 20):
            print(len(data), data[-1])
    return child.returncode


def closed_pipe(command: list[str]) -> int:
    ours, theirs = os.pipe()
    os.close(ours)
    return subprocess.run(command, stdout=theirs, check=False).returncode


if __name__ == "__main__":
    kinds = {"terminal": terminal, "packets": packets, "closed-pipe": closed_pipe}
    sys.exit(kinds[sys.argv[1]](sys.argv[2:]))
