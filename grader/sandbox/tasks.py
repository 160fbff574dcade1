"""Calling a function of ours in the sandbox, where it can run an author's code under limits.

Tasks have a warm process of their own. It loads the questions, so no student's job may come
from it.
"""

import atexit
import dataclasses
import io
import pickle
import secrets
import threading
from collections.abc import Callable, Sequence
from typing import Any, TypeVar

from grader.errors import GraderError
from grader.formats.parallel import forks_safely
from grader.sandbox.job import Job, Limits, Task
from grader.sandbox.local import ALL_LAYERS
from grader.sandbox.replay import run_job
from grader.sandbox.warm import WarmProcess

T = TypeVar("T")
_TOTAL_SECONDS = 3600
"""Each piece of an author's code has a limit of its own. This one is for all of them together."""
_PLAIN = {"collections.Counter", "pathlib.PosixPath", "pathlib._local.PosixPath"}

_lock = threading.Lock()
_warm: list[WarmProcess] = []


def run_task(
    call: Callable[[Any], T],
    warm_up: Callable[[], object],
    readable: Sequence[str],
    limits: Limits,
    shares: bool = False,
) -> T:
    """`call(host)`, run in a new sandboxed process that may also read the paths in `readable`.

    `warm_up()` is called once in the warm process, to load what such tasks need. Both must
    pickle. Only plain values, our dataclasses and `GraderError`s can come back.
    """
    task = Task(pickle.dumps(call), pickle.dumps(warm_up), tuple(readable), shares)
    limits = dataclasses.replace(limits, total_seconds=_TOTAL_SECONDS)
    report, _ = run_job(Job((), limits=limits, seed=secrets.randbits(63), task=task), _living)
    if report.fault:
        raise GraderError(f"The question's code could not be run: {report.fault}.")
    result = _PlainUnpickler(io.BytesIO(report.result)).load()
    if isinstance(result, GraderError):
        raise result
    return result[0]


def get_ready(warm_up: Callable[[], object]) -> None:
    """Start loading, without waiting for it."""
    _living().foretell(Task(b"", pickle.dumps(warm_up), ()).welcome)


@atexit.register
def close() -> None:
    """End every task. The next one starts a new warm process."""
    with _lock:
        while _warm:
            _warm.pop().close()


def _living() -> WarmProcess:
    with _lock:
        if _warm and not _warm[0].is_alive():
            _warm.pop().close()
        if not _warm:
            _warm.append(WarmProcess((), (), ALL_LAYERS, not forks_safely(), trusted=True))
        return _warm[0]


class _PlainUnpickler(pickle.Unpickler):
    """A check reads what a student wrote, so even a task's result may run no code here."""

    def find_class(self, module: str, name: str) -> Any:
        if f"{module}.{name}" in _PLAIN:
            return super().find_class(module, name)
        if module.startswith("grader.") and name.isidentifier() and "__main__" not in module:
            found = super().find_class(module, name)
            if isinstance(found, type) and (
                dataclasses.is_dataclass(found) or issubclass(found, GraderError)
            ):
                return found
        raise GraderError(f"A question's code gave a {name}, which cannot leave the sandbox.")
