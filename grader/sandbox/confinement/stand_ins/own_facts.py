"""/proc/self for the processes that a job starts, such as a pool's workers.

Landlock's rules are fixed before those exist, and a rule for all of /proc would show every process
on the machine. So such a process asks the supervisor, which opens the asker's own file for it.
"""

import builtins
import ctypes
import io
import os
from typing import Any

from .job import shared_folder

FACTS = (
    *("maps", "smaps", "smaps_rollup", "stat", "statm", "status", "limits", "io"),
    *("cmdline", "comm", "auxv", "cgroup", "mountinfo", "mounts"),
)
ASK = 0x67726164
"""An option of `prctl` that the kernel lacks. Its argument is a position in `FACTS`."""

_open: Any = io.open
_libc = ctypes.CDLL(None)


class _Open:
    """Not a function, which would become a method in a class that keeps `open`."""

    __name__ = __qualname__ = "open"
    __module__ = "io"
    __wrapped__ = _open

    def __call__(self, file: Any, *arguments: Any, **options: Any) -> Any:
        try:
            return _open(file, *arguments, **options)
        except PermissionError as error:
            folder, _, name = str(error.filename).rpartition("/")
            if name not in FACTS or folder not in ("/proc/self", f"/proc/{os.getpid()}"):
                raise
            if (descriptor := _libc.prctl(ASK, ctypes.c_long(FACTS.index(name)))) < 0:
                raise
        return _open(descriptor, *arguments, **options)

    def __reduce__(self) -> str:
        return "open"


def _replace_open() -> None:
    if shared_folder():
        try:
            os.close(os.open("/proc/self/stat", os.O_RDONLY))
        except PermissionError:
            vars(builtins)["open"] = vars(io)["open"] = _Open()


def install() -> None:
    _replace_open()
    os.register_at_fork(after_in_child=_replace_open)
