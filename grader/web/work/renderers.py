"""Processes that make pages and downloads which need the author's code, maths or plots."""

import multiprocessing
import threading
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import Any, Concatenate, ParamSpec, TypeVar

from werkzeug.exceptions import ServiceUnavailable

from grader.course.assignment import Assignment
from grader.course.folder import Course, course_at
from grader.gradebook.book import Gradebook
from grader.web.work.children import settle_in

P = ParamSpec("P")
R = TypeVar("R")

WAITING_ROOM = 16
"""How many requests may wait here. The server's other threads stay free for uploads."""
WAIT_SECONDS = 120
_BUSY = "The server is busy making other pages. Try again in a few seconds; uploads still work."


class Renderers:
    def __init__(self, course: Course, book: Gradebook, processes: int) -> None:
        """With no processes, the work is done in the thread that asks."""
        self._course, self._book, self._processes = course, book, processes
        self._pool: ProcessPoolExecutor | None = None
        self._lock = threading.Lock()
        self._room = threading.BoundedSemaphore(WAITING_ROOM)

    def call(
        self,
        work: Callable[Concatenate[Course, Gradebook, Assignment, P], R],
        assignment: Assignment,
        /,
        *args: P.args,
        **kwargs: P.kwargs,
    ) -> R:
        """`work(course, book, assignment, ...)`. It, its arguments and its result must pickle."""
        if not self._room.acquire(blocking=False):
            raise ServiceUnavailable(_BUSY, retry_after=5)
        try:
            if not self._processes:
                return work(self._course, self._book, assignment, *args, **kwargs)
            return self._in_pool(_run, self._course.root, assignment.name, work, args, kwargs)
        finally:
            self._room.release()

    def warm_up(self) -> None:
        for _ in range(self._processes):
            self._current_pool().submit(_load, self._course.root)

    def close(self) -> None:
        if self._pool is not None:
            self._pool.shutdown(wait=False, cancel_futures=True)

    def _in_pool(self, *call: Any) -> Any:
        pool = self._current_pool()
        try:
            future = pool.submit(*call)
            return future.result(WAIT_SECONDS)
        except BrokenProcessPool:
            with self._lock:
                self._pool = None if self._pool is pool else self._pool
        except TimeoutError:
            future.cancel()
        raise ServiceUnavailable(_BUSY, retry_after=5)

    def _current_pool(self) -> ProcessPoolExecutor:
        with self._lock:
            if self._pool is None:
                context = multiprocessing.get_context("spawn")
                self._pool = ProcessPoolExecutor(self._processes, context, settle_in, (2,))
            return self._pool


@cache
def _book_at(root: Path) -> Gradebook:
    return Gradebook.open(course_at(root).state)


def _load(root: Path) -> None:
    for module in ("grader.documents.pages.feedback", "grader.tutor.marking.shown_answers"):
        import_module(module)

    _book_at(root)


def _run(root: Path, name: str, work: Any, args: Any, kwargs: Any) -> Any:
    course = course_at(root)
    return work(course, _book_at(root), course.assignment(name), *args, **kwargs)
