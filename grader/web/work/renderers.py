"""Processes that make pages and downloads which need the author's code, maths or plots."""

import multiprocessing
import os
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import cache, partial
from importlib import import_module
from pathlib import Path
from typing import Any, Concatenate, ParamSpec, TypeVar

from werkzeug.exceptions import ServiceUnavailable

from grader.course.folder import course_at
from grader.formats.parallel import WorkerDied, Workers
from grader.gradebook.book import Gradebook
from grader.tutor.facade import OpenAssignment, OpenCourse

P = ParamSpec("P")
R = TypeVar("R")

WAITING_ROOM = 16
"""How many requests may wait here. The server's other threads stay free for uploads."""
WAIT_SECONDS = 120
_BUSY = "The server is busy making other pages. Try again in a few seconds; uploads still work."


class Renderers:
    def __init__(self, root: Path, processes: int) -> None:
        """With no processes, the work is done in the thread that asks."""
        self._workers = Workers(processes, _load, root) if processes else None
        # These threads wait for the workers, so that a request can give up on a slow page.
        self._threads = ThreadPoolExecutor(max(processes, 1))
        self._room = threading.BoundedSemaphore(WAITING_ROOM)

    def call(
        self,
        work: Callable[Concatenate[OpenAssignment, P], R],
        assignment: OpenAssignment,
        /,
        *args: P.args,
        **kwargs: P.kwargs,
    ) -> R:
        """`work(assignment, ...)`. It, its other arguments and its result must pickle."""
        if not self._room.acquire(blocking=False):
            raise ServiceUnavailable(_BUSY, retry_after=5)
        try:
            if self._workers is None:
                return work(assignment, *args, **kwargs)
            job = (assignment.course.root, assignment.name, assignment.who, work, args, kwargs)
            future = self._threads.submit(partial(self._workers.call, _run, *job))
            try:
                return future.result(WAIT_SECONDS)
            except (TimeoutError, WorkerDied):
                future.cancel()
                raise ServiceUnavailable(_BUSY, retry_after=5) from None
        finally:
            self._room.release()

    def close(self) -> None:
        self._threads.shutdown(wait=False, cancel_futures=True)
        if self._workers:
            self._workers.close()


@cache
def _book_at(root: Path) -> Gradebook:
    return Gradebook.open(course_at(root).state)


def _load(root: Path) -> None:
    os.nice(2)
    # Grading a repaired copy may start workers, which a daemon is not allowed to.
    multiprocessing.current_process().daemon = False
    for module in ("grader.documents.pages.feedback", "grader.tutor.marking.shown_answers"):
        import_module(module)
    _book_at(root)


def _run(root: Path, name: str, who: str, work: Any, args: Any, kwargs: Any) -> Any:
    return work(OpenCourse(course_at(root), _book_at(root), who).assignment(name), *args, **kwargs)
