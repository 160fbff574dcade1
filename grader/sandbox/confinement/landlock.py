"""Landlock: the kernel's list of the files that a process may touch. Needs no privilege."""

import os
import stat
import struct
from collections.abc import Iterable
from pathlib import Path

from grader.sandbox.confinement.libc import call

_CREATE, _ADD_RULE, _RESTRICT = 444, 445, 446  # the same on every architecture

_EXECUTE, _WRITE_FILE, _READ_FILE, LIST = 1, 2, 4, 8
_MAKE_DEVICES = 1 << 6 | 1 << 11
_FOR_FILES = _EXECUTE | _WRITE_FILE | _READ_FILE | 1 << 14 | 1 << 15
READ = _EXECUTE | _READ_FILE | LIST
DEVICE = _READ_FILE | _WRITE_FILE | 1 << 14
OWN = (1 << 17) - 1 & ~_MAKE_DEVICES

SCOPES_SIGNALS = 6
"""The first version that stops signals to processes outside."""

# How many file rights each version knows.
_RIGHTS_SINCE = {1: 13, 2: 14, 3: 15, 5: 16, 9: 17}

Rule = tuple[str | Path, int]


def version() -> int:
    """0 where the kernel has no Landlock."""
    try:
        return call("syscall", _CREATE, None, 0, 1)
    except OSError:
        return 0


def make_ruleset(abi: int, rules: Iterable[Rule], *, tcp: bool = False) -> int:
    """A descriptor for `restrict` that allows `rules` and nothing else."""
    known = (1 << max(count for since, count in _RIGHTS_SINCE.items() if since <= abi)) - 1
    network = 3 if abi >= 4 and not tcp else 0
    scopes = 3 if abi >= SCOPES_SIGNALS else 0
    ruleset = call("syscall", _CREATE, struct.pack("QQQ", known, network, scopes), 24, 0)
    for path, rights in rules:
        try:
            target = os.open(path, os.O_PATH)
        except OSError:
            continue  # what cannot be reached needs no rule
        try:
            if not stat.S_ISDIR(os.fstat(target).st_mode):
                rights &= _FOR_FILES
            call("syscall", _ADD_RULE, ruleset, 1, struct.pack("=Qi", rights & known, target), 0)
        finally:
            os.close(target)
    return ruleset


def restrict(ruleset: int) -> None:
    """Bind this process and its descendants. Each further ruleset can only narrow the last."""
    call("syscall", _RESTRICT, ruleset, 0)
    os.close(ruleset)
