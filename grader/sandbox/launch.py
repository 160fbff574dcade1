"""Starting a fresh interpreter that inherits nothing from this one."""

import json
import os
import subprocess
import sys
from contextlib import suppress
from dataclasses import asdict, dataclass
from typing import IO

from grader.sandbox.confinement.paths import PACKAGE, library_folders
from grader.sandbox.confinement.startup import ADD_FOLDERS

_THREAD_POOLS = ("OMP", "OPENBLAS", "MKL", "NUMEXPR", "NUMBA", "BLIS", "RAYON")
# These would size a pool by the machine's cores. DuckDB takes its count from Slurm's variable.
_OTHER_POOLS = """
    VECLIB_MAXIMUM_THREADS LOKY_MAX_CPU_COUNT POLARS_MAX_THREADS TOKIO_WORKER_THREADS
    SLURM_CPUS_ON_NODE ARROW_IO_THREADS TF_NUM_INTEROP_THREADS TF_NUM_INTRAOP_THREADS
"""
_BOOTSTRAP = f"""\
import importlib, json, sys
module, parent, folders, setup = json.loads(sys.argv.pop())
{ADD_FOLDERS}
sys.path.insert(0, parent)
import grader
del sys.path[0]
importlib.import_module(module).main(setup)
"""


@dataclass(frozen=True)
class Setup:
    """All that a started process is told. It holds nothing of any job."""

    root: str
    """The folder that holds the scratch folders."""
    channel: int
    hidden: list[str]
    layers: list[str]
    preload: list[str]
    spawn: bool = False
    trusted: bool = False
    """Whether it runs tasks, which hold authors' code, and never a student's."""


def command(module: str, setup: Setup) -> list[str]:
    """The command that calls `main(setup)` of `module`, in this copy of the package."""
    settings = json.dumps([module, str(PACKAGE.parent), library_folders(), asdict(setup)])
    return [sys.executable, "-P", "-s", "-c", _BOOTSTRAP, settings]


def start(module: str, setup: Setup, log: IO[bytes], **environment: str) -> subprocess.Popen[bytes]:
    """In a session of its own, so that it outlives a kill of ours long enough to clear up."""
    return subprocess.Popen(
        command(module, setup),
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=log,
        pass_fds=[setup.channel],
        cwd="/",
        env={**clean_environment(setup.root), **environment},
        start_new_session=True,
    )


def last_line(log: IO[bytes]) -> str:
    with suppress(OSError, ValueError):
        size = os.fstat(log.fileno()).st_size
        text = os.pread(log.fileno(), 2000, max(0, size - 2000)).decode(errors="replace")
        return text.strip().rpartition("\n")[2]
    return ""


def clean_environment(home: str) -> dict[str, str]:
    needed = {name: os.environ[name] for name in ("LD_LIBRARY_PATH",) if name in os.environ}
    return {
        **needed,
        **{f"{pool}_NUM_THREADS": "1" for pool in _THREAD_POOLS},
        **dict.fromkeys(_OTHER_POOLS.split(), "1"),
        "OMP_THREAD_LIMIT": "4",
        "PATH": f"{os.path.dirname(sys.executable)}:/usr/bin:/bin",
        "HOME": home,
        "TMPDIR": home,
        "USER": "student",
        "LANG": "C.UTF-8",
        "TZ": "UTC",
        "MALLOC_ARENA_MAX": "1",
        "ARROW_DEFAULT_MEMORY_POOL": "system",  # its own reserves a gigabyte at once
        "MPLBACKEND": "Agg",
        "MPL_IGNORE_SYSTEM_FONTS": "1",
        "PIP_NO_INDEX": "1",
        "PYTHONBREAKPOINT": "0",
        "PYTHONHASHSEED": "0",
        "PYTHONUTF8": "1",
    }
