"""The specs that are put to perf probe, and its answers, which are kept because it is slow."""

import hashlib
import json
import os
import random
import subprocess
import tempfile
from pathlib import Path

from lab.kernel import Kernel

# The forms that random functions do not exercise.
FIXED_SPECS = """
g:e=vfs_read
vfs_read@fs/read_write.c
vfs_*link
vfs_llseek
m_show
start_kernel
notifier_call_chain
link_path_walk
link_path_walk%return
do_sys_open $params
vfs_fallocate $params
vfs_read n=count:u16
vfs_read count:u count:s count:x
vfs_read file->f_path.dentry->d_name.len
vfs_read file->f_inode->i_nlink
vfs_read pos[-1]
vfs_read file->f_mode:b1@1/32
vfs_read $comm $stack0
vfs_read%return r=$retval:s32
do_filp_open pathname->iname[1]
do_filp_open pathname->name:string pathname->iname:string
do_filp_open pathname->iname:x8[4]
do_sys_openat2 dfd filename:ustring how->flags
nr_processes total_forks
setup_new_exec bprm->point_of_no_return
""".strip().splitlines()

FORMS = ("{function}", "{function} $params", "{function} $params", "{function}%return $retval",
         "{function}:{line}", "{function}:{line} $vars")


def draw_specs(kernel: Kernel, count: int, seed: int) -> list[str]:
    draw = random.Random(seed)
    specs = list(FIXED_SPECS)
    while len(specs) < count:
        function, _ = draw.choice(kernel.functions)
        specs.append(draw.choice(FORMS).format(function=function, line=draw.randint(2, 12)))
    return specs[:count]


def perf_sees_tracefs() -> bool:
    """Without this machine's tracefs README, perf writes for the oldest kernels."""
    return any(os.access(f"/sys/kernel/{folder}/README", os.R_OK)
               for folder in ("tracing", "debug/tracing"))


def ask_perf(kernel: Kernel, *arguments: str) -> str:
    """What `perf probe ARGUMENTS` prints; nothing where it fails."""
    image = kernel.vmlinux.stat()
    version = subprocess.check_output(["perf", "--version"], text=True)
    key = json.dumps([kernel.name, image.st_size, image.st_mtime, version, arguments])
    cache = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache"), "probegen/perf")
    answer = cache / hashlib.sha256(key.encode()).hexdigest()
    if not answer.exists():
        cache.mkdir(parents=True, exist_ok=True)
        # perf fills a cache of its own as it goes, and would answer from it.
        with tempfile.TemporaryDirectory(dir=cache) as scratch:
            run = subprocess.run(["nice", "perf", "--buildid-dir", scratch, "probe", "--vmlinux",
                                  str(kernel.vmlinux), *arguments], capture_output=True,
                                 check=False)
            Path(scratch, "answer").write_bytes(run.stdout if run.returncode == 0 else b"")
            Path(scratch, "answer").rename(answer)
    return answer.read_text()
