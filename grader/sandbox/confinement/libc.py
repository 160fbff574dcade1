"""Linux calls that the standard library lacks."""

import ctypes
import os
from typing import Any

PR_SET_PDEATHSIG = 1
PR_SET_CHILD_SUBREAPER = 36
PR_SET_NO_NEW_PRIVS = 38

_CAP_DAC_READ_SEARCH = 1 << 2
_CAPABILITY_VERSION = 0x20080522
_libc = ctypes.CDLL(None, use_errno=True)


def call(function: str, *arguments: Any) -> int:
    """Call a C function, raising `OSError` when it fails."""
    widened = [ctypes.c_long(each) if isinstance(each, int) else each for each in arguments]
    result = getattr(_libc, function)(*widened)
    if result < 0:
        code = ctypes.get_errno()
        raise OSError(code, f"{function}: {os.strerror(code)}")
    return result


def prctl(option: int, value: int) -> None:
    call("prctl", option, value, 0, 0, 0)


def drop_privileges() -> None:
    """Give up root's powers for good, except reading libraries that another user installed."""
    prctl(PR_SET_NO_NEW_PRIVS, 1)
    header, sets = _Header(_CAPABILITY_VERSION, 0), _Sets()
    call("capget", header, sets)
    kept = sets[1] & _CAP_DAC_READ_SEARCH if os.getuid() == 0 else 0
    call("capset", header, _Sets(kept, kept))


_Header = ctypes.c_uint32 * 2
_Sets = ctypes.c_uint32 * 6
