"""The warm process that starts tasks. It loads the questions, so no student's job may come from it.

This module loads quickly, so that a command can start the process before it loads anything else.
"""

import atexit
import threading

from grader.formats.parallel import forks_safely
from grader.sandbox.platforms import ALL_LAYERS
from grader.sandbox.warm import WarmProcess

_lock = threading.Lock()
_warm: list[WarmProcess] = []


def living() -> WarmProcess:
    with _lock:
        if _warm and not _warm[0].is_alive():
            _warm.pop().close()
        if not _warm:
            _warm.append(WarmProcess((), (), ALL_LAYERS, not forks_safely(), trusted=True))
        return _warm[0]


@atexit.register
def close() -> None:
    """End every task. The next one starts a new warm process."""
    with _lock:
        while _warm:
            _warm.pop().close()
