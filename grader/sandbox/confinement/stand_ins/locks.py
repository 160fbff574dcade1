"""The locks and shared memory of `multiprocessing`, where a job has no /dev/shm of its own.

The machine's /dev/shm holds other programs' data, so these use files in the scratch folder.
"""

import _multiprocessing
import _posixshmem
import ctypes
import mmap
import os
from collections.abc import Callable
from multiprocessing import heap
from typing import Any

from .job import lacks_shared_memory, shared_folder

_SIZE = 64  # room for a sem_t
_SemLock: Any = _multiprocessing.SemLock
_libc = ctypes.CDLL(None, use_errno=True)
_libc.mmap.restype = ctypes.c_void_p
_libc.mmap.argtypes = [ctypes.c_void_p, ctypes.c_size_t, *[ctypes.c_int] * 3, ctypes.c_long]


def _file_for(name: str) -> str | None:
    """None where /dev/shm serves."""
    return f"{shared_folder()}/shared-{name.lstrip('/')}" if lacks_shared_memory() else None


class _LockInFile(_SemLock):  # type: ignore[misc]
    name: str | None = None

    @classmethod
    def at(cls, path: str, kind: int, most: int, first_value: int | None = None) -> Any:
        is_new = first_value is not None
        descriptor = os.open(path, os.O_RDWR | (os.O_CREAT | os.O_EXCL if is_new else 0), 0o600)
        try:
            if is_new:
                os.write(descriptor, bytes(_SIZE))
            # Not Python's mmap, which would keep a file open for each lock.
            access = mmap.PROT_READ | mmap.PROT_WRITE
            address = _libc.mmap(None, _SIZE, access, mmap.MAP_SHARED, descriptor, 0)
        finally:
            os.close(descriptor)
        pointer = ctypes.c_void_p(address)
        if address == ctypes.c_void_p(-1).value or (
            is_new and _libc.sem_init(pointer, 1, first_value)
        ):
            raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
        # Given no name, Python takes the handle for a semaphore that is already open.
        return cls._rebuild(address, kind, most, None)

    def __del__(self, unmap: Any = _libc.munmap, pointer: Any = ctypes.c_void_p) -> None:
        unmap(pointer(self.handle), pointer(1))


class SemLock(_SemLock):  # type: ignore[misc]
    def __new__(cls, kind: int, value: int, maxvalue: int, name: str, unlink: bool) -> Any:
        if (path := _file_for(name)) is None:
            return _SemLock(kind, value, maxvalue, name, unlink)
        lock = _LockInFile.at(path, kind, maxvalue, value)
        if unlink:
            os.unlink(path)
        else:
            lock.name = name
        return lock

    @classmethod
    def _rebuild(cls, handle: int, kind: int, maxvalue: int, name: str | None) -> Any:
        if name is None or (path := _file_for(name)) is None:
            return _SemLock._rebuild(handle, kind, maxvalue, name)
        lock = _LockInFile.at(path, kind, maxvalue)
        lock.name = name
        return lock


def _redirected(usual: Callable[..., Any], on_file: Callable[..., Any]) -> Callable[..., Any]:
    def act(name: str, *arguments: Any, **options: Any) -> Any:
        path = _file_for(name)
        return on_file(path, *arguments, **options) if path else usual(name, *arguments, **options)

    return act


def install() -> None:
    vars(_multiprocessing).update(
        SemLock=SemLock, sem_unlink=_redirected(_multiprocessing.sem_unlink, os.unlink)
    )
    vars(_posixshmem).update(
        shm_open=_redirected(_posixshmem.shm_open, os.open),
        shm_unlink=_redirected(_posixshmem.shm_unlink, os.unlink),
    )
    heap.Arena._dir_candidates = []  # type: ignore[attr-defined]
