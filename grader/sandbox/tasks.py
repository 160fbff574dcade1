"""Calling a function of ours in the sandbox, where it can run an author's code under limits."""

import dataclasses
import io
import pickle
import secrets
from collections.abc import Callable, Sequence
from typing import Any, TypeVar

from grader.errors import GraderError
from grader.sandbox.job import Job, Limits, Task
from grader.sandbox.replay import run_job
from grader.sandbox.task_home import living

T = TypeVar("T")
_TOTAL_SECONDS = 3600
"""Each piece of an author's code has a limit of its own. This one is for all of them together."""
_PLAIN = {"collections.Counter", "pathlib.PosixPath", "pathlib._local.PosixPath"}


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
    report, _ = run_job(Job((), limits=limits, seed=secrets.randbits(63), task=task), living)
    if report.fault:
        raise GraderError(f"The question's code could not be run: {report.fault}.")
    result = _PlainUnpickler(io.BytesIO(report.result)).load()
    if isinstance(result, GraderError):
        raise result
    return result[0]


def get_ready(warm_up: Callable[[], object]) -> None:
    """Start loading, without waiting for it."""
    living().foretell(Task(b"", pickle.dumps(warm_up), ()).welcome)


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
