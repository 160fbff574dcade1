"""A limit on time and memory inside stock otter's kernel, which has no sandbox to give one."""

import os
import pickle
import select
import signal
import sys
from collections.abc import Callable
from typing import TypeVar

T = TypeVar("T")


def within_limits(action: Callable[[], T], seconds: float, memory_mb: float) -> T | None:
    """What `action` returns in a copy of this process, or None if it fails or is stopped."""
    if not hasattr(os, "fork"):
        return action()
    ours, theirs = os.pipe()
    if (pid := os.fork()) == 0:
        try:
            _set_limits(seconds, memory_mb)
            with open(theirs, "wb") as pipe:
                pipe.write(pickle.dumps(action()))
        finally:
            os._exit(0)
    os.close(theirs)
    with open(ours, "rb") as pipe:
        # The limit is on processor time. This one is for code that sleeps, on a busy machine.
        data = pipe.read() if select.select([pipe], [], [], 5 * seconds)[0] else b""
    os.kill(pid, signal.SIGKILL)
    os.waitpid(pid, 0)
    return pickle.loads(data) if data else None


def _set_limits(seconds: float, memory_mb: float) -> None:
    import resource

    signal.signal(signal.SIGPROF, signal.SIG_DFL)
    signal.setitimer(signal.ITIMER_PROF, seconds)
    used = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    hard = resource.getrlimit(resource.RLIMIT_DATA)[1]
    if sys.platform == "linux" and hard == resource.RLIM_INFINITY:
        # Threads reserve much that they never touch, so the room is generous.
        room = 4 * (used * 1024 + int(memory_mb) * 2**20)
        resource.setrlimit(resource.RLIMIT_DATA, (room, hard))
