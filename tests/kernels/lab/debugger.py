"""Runs Python inside a gdb that is attached to a busy guest; lab.machine is the other half."""

import os
import pickle
import subprocess
import tempfile
from pathlib import Path
from typing import Any

from lab.guest import Guest
from lab.kernel import HOME, Kernel


def run_in_gdb(kernel: Kernel, function: str, *arguments: Any, prelude: str = "",
               seconds: float = 3600) -> Any:
    """Returns `function(machine, *arguments)`, where `function` is "MODULE:NAME".

    The guest runs the shell commands of `prelude`, then the workload for ever, without KASLR.
    """
    script = f"{prelude}\n{(HOME / 'lab/workload.sh').read_text()}"
    with tempfile.TemporaryDirectory(prefix="probegen-gdb-") as folder:
        work = Path(folder)
        (work / "request").write_bytes(pickle.dumps((kernel.name, function, arguments)))
        stub = ["-chardev", f"socket,id=stub,path={work}/socket,server=on,wait=off",
                "-gdb", "chardev:stub"]
        with Guest(kernel, script, {}, append="nokaslr", qemu_options=stub) as guest:
            # Only now is the processor in the mode that the vmlinux describes.
            guest.wait_for("@@busy")
            run = subprocess.run(
                ["gdb-multiarch", "-nx", "-batch", "-iex", "set auto-load off",
                 "-iex", "set debuginfod enabled off", "-ex", "set python print-stack full",
                 str(kernel.vmlinux), "-ex", f"target remote {work}/socket",
                 "-ex", f"python import lab.machine; lab.machine.serve({folder!r})"],
                env=os.environ | {"PYTHONPATH": str(HOME)}, stdin=subprocess.DEVNULL,
                capture_output=True, text=True, errors="replace", timeout=seconds, check=False)
        if not (work / "answer").exists():
            raise RuntimeError(f"gdb gave no answer on {kernel.name}:\n{run.stderr[-3000:]}")
        return pickle.loads((work / "answer").read_bytes())
