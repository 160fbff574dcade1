"""Linux namespaces: a second wall, where the system allows them."""

import fcntl
import os
import socket
import struct
from collections.abc import Iterable
from pathlib import Path

from grader.sandbox.confinement.libc import call
from grader.sandbox.confinement.scratch import MAX_FILES

MOUNTS, IPC, USER, PIDS, NETWORK = 0x20000, 0x8000000, 0x10000000, 0x20000000, 0x40000000

_READ_ONLY, _NO_SUID_OR_DEVICES, _BIND, _ALL_PRIVATE = 1, 6, 0x1000, 0x44000
_SET_INTERFACE_FLAGS, _UP = 0x8914, 1


def enter(kinds: int) -> bool:
    """Move this process, which must have one thread, into new namespaces if it may."""
    for flags in (kinds | MOUNTS, kinds | MOUNTS | USER):
        # Tried in a child first: Ubuntu lets a process in, and then refuses it everything.
        if (trial := os.fork()) == 0:
            try:
                _unshare(flags)
                _mount("tmpfs", "/", "tmpfs", 0)
                os._exit(0)
            finally:
                os._exit(1)
        if os.waitpid(trial, 0)[1] == 0:
            _unshare(flags)
            return True
    return False


def _unshare(flags: int) -> None:
    user, group = os.geteuid(), os.getegid()
    call("unshare", flags)
    if flags & USER:
        maps = {"setgroups": "deny", "uid_map": f"{user} {user} 1", "gid_map": f"{group} {group} 1"}
        for name, text in maps.items():
            Path("/proc/self", name).write_text(text, encoding="ascii")
    _mount("none", "/", "", _ALL_PRIVATE)


def _mount(source: str, target: str | Path, kind: str, flags: int, options: str = "") -> None:
    call("mount", os.fsencode(source), os.fsencode(target), kind.encode(), flags, options.encode())


def cover(folders: Iterable[Path]) -> None:
    """Make folders look empty, so that even the names in them are hidden."""
    for folder in folders:
        if folder.is_dir():
            _mount("tmpfs", folder, "tmpfs", _READ_ONLY, "size=4k")


def mount_scratch(folder: str, size: int, files: int) -> None:
    """Give this process a folder of its own, in memory, which vanishes with it."""
    call("unshare", MOUNTS)
    options = f"size={size},nr_inodes={MAX_FILES + 2 * files},mode=700"
    _mount("tmpfs", folder, "tmpfs", _NO_SUID_OR_DEVICES, options)


def share_memory_in(folder: str) -> None:
    """Let `multiprocessing` keep its locks in `folder`."""
    _mount(folder, "/dev/shm", "", _BIND)


def show_cores(count: int, file: str) -> None:
    """Have the C library count no more cores than this. `file` is ours to write."""
    if os.sysconf("SC_NPROCESSORS_ONLN") > count:
        Path(file).write_text(f"0-{count - 1}\n", encoding="ascii")
        _mount(file, "/sys/devices/system/cpu/online", "", _BIND)


def mount_own_processes() -> None:
    _mount("proc", "/proc", "proc", _NO_SUID_OR_DEVICES | 8)


def raise_loopback() -> None:
    with socket.socket() as handle:
        fcntl.ioctl(handle, _SET_INTERFACE_FLAGS, struct.pack("16sH22x", b"lo", _UP))
