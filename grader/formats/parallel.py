"""Spreading work over the cores."""

import gc
import itertools
import multiprocessing
import os
import pickle
import signal
import sys
import threading
import traceback
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import closing, suppress
from multiprocessing.connection import Connection
from multiprocessing.process import BaseProcess
from queue import SimpleQueue
from typing import Any, TypeVar

from grader.errors import GraderError

T = TypeVar("T")
R = TypeVar("R")
_WORTH_A_WORKER = 8


def available_cores() -> int:
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def forks_safely() -> bool:
    """Whether a process that has loaded numpy may be copied."""
    return sys.platform == "linux"


def map_in_order(
    work: Callable[[T], R], items: Iterable[T], jobs: int | None = None
) -> Iterator[R]:
    """`map` on threads, for work that waits on a sandbox. Only a few results are held at a time."""
    jobs = jobs or available_cores()
    pool = ThreadPoolExecutor(jobs)
    pending: deque[Future[R]] = deque()
    try:
        for future in _submitted(pool, work, items):
            pending.append(future)
            if len(pending) > 2 * jobs:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    finally:
        pool.shutdown(wait=not pending, cancel_futures=True)


def _submitted(
    pool: ThreadPoolExecutor, work: Callable[[T], R], items: Iterable[T]
) -> Iterator[Future[R]]:
    """A failure to get an item waits its turn, so that the results before it are not lost."""
    try:
        yield from (pool.submit(work, item) for item in items)
    except GraderError as error:
        failed: Future[R] = Future()
        failed.set_exception(error)
        yield failed


def as_they_end(work: Callable[[T], R], items: Iterable[T], threads: int) -> Iterator[list[R]]:
    """`map` on threads, giving together the results that have ended since the last ones."""
    pool, remaining = ThreadPoolExecutor(threads), iter(items)
    running: set[Future[R]] = set()
    try:
        while True:
            more = itertools.islice(remaining, 2 * threads - len(running))
            running.update(pool.submit(work, item) for item in more)
            if not running:
                return
            ended, running = wait(running, return_when=FIRST_COMPLETED)
            yield [future.result() for future in ended]
    finally:
        pool.shutdown(wait=False, cancel_futures=True)


class WorkerDied(GraderError):
    """A call ended its process, and then the process that took it over."""


class Workers:
    """Processes that each do one call at a time, for any number of threads.

    Each begins with `start(*args)`. With `fork`, they are copies of this process where that is
    safe, so make them before any thread that holds a lock. One that dies is started afresh.
    """

    def __init__(
        self, count: int, start: Callable[..., object], *args: Any, fork: bool = False
    ) -> None:
        self._start, self._closed = (start, args), False
        self._processes: list[BaseProcess] = []
        self._idle: SimpleQueue[Connection] = SimpleQueue()
        for _ in range(count):
            self._idle.put(self._new("fork" if fork and forks_safely() else "spawn"))

    def call(self, function: Callable[..., R], *args: Any) -> R:
        """What `function(*args)` returns or raises in a worker. All of it must pickle."""
        request = pickle.dumps((function, args))
        pipe = self._idle.get()
        try:
            for _ in range(2):
                with suppress(OSError, EOFError):
                    pipe.send_bytes(request)
                    reply = pipe.recv_bytes()
                    break
                if self._closed:
                    raise GraderError("The work was stopped.")
                pipe.close()
                pipe = self._new("spawn")
            else:
                raise WorkerDied("A worker process died twice, perhaps for lack of memory.")
        finally:
            self._idle.put(pipe)
        result, error = pickle.loads(reply)
        if error:
            raise error
        return result

    def close(self) -> None:
        self._closed = True
        for process in self._processes:
            process.kill()
            process.join()

    def _new(self, method: str) -> Connection:
        context: Any = multiprocessing.get_context(method)
        ours, theirs = context.Pipe()
        with theirs:
            process = context.Process(target=_serve, args=(theirs, *self._start), daemon=True)
            process.start()
        self._processes.append(process)
        return ours


def map_in_workers(
    function: Callable[..., R],
    common: Any,
    tasks: Iterable[tuple[Any, ...]],
    count: int,
    jobs: int | None = None,
    fork: bool = True,
    heavy: bool = False,
) -> Iterator[tuple[tuple[Any, ...], R]]:
    """Each of up to `count` tasks with `function(common, *task)`, in order, on every core.

    `common` goes to each worker once. The first task is done here, so that the workers are
    copies of a process that has loaded all that they need. Turn off `fork` for a library that
    keeps threads of its own, which a copy would wait for in vain. A few `heavy` tasks are worth
    sharing out, where others must be many.
    """
    least = 2 if heavy and forks_safely() else _WORTH_A_WORKER
    cores, tasks = min(jobs or available_cores(), count // least), iter(tasks)
    for task in itertools.islice(tasks, 1) if cores > 1 else tasks:
        yield task, function(common, *task)
    if cores > 1 and (more := list(itertools.islice(tasks, 1))):
        tasks = itertools.chain(more, tasks)
        workers = Workers(cores, _keep_common, common, fork=fork and threading.active_count() == 1)
        with closing(workers):
            yield from map_in_order(
                lambda task: (task, workers.call(_with_common, function, task)), tasks, cores
            )


_common: list[Any] = []


def _keep_common(common: Any) -> None:
    _common[:] = [common]


def _with_common(function: Callable[..., R], task: tuple[Any, ...]) -> R:
    return function(_common[0], *task)


def _serve(pipe: Connection, start: Callable[..., object], args: tuple[Any, ...]) -> None:
    follow_parent()
    gc.set_threshold(50_000)  # parsing makes many small objects, and hardly any cycles
    start(*args)
    with suppress(EOFError, ConnectionError):
        while True:
            request = pipe.recv_bytes()
            try:
                function, arguments = pickle.loads(request)
                reply = pickle.dumps((function(*arguments), None))
            except Exception as error:
                error.add_note(traceback.format_exc())
                reply = pickle.dumps((None, error))
            pipe.send_bytes(reply)


def follow_parent() -> None:
    """Leave Ctrl-C to the parent, and end when it does, even if it is killed."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)

    def watch() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    threading.Thread(target=watch, daemon=True).start()
