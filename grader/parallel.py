"""Spreading trusted, CPU-bound work over processes."""

import itertools
import multiprocessing
import os
import signal
import threading
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from typing import TypeVar

from grader.errors import GraderError

T = TypeVar("T")
R = TypeVar("R")

_WORTH_STARTING_SECONDS = 4.0
_CHUNK_SECONDS = 0.2


def available_cores() -> int:
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def map_in_order(
    work: Callable[[T], R], items: Iterable[T], count: int, jobs: int | None = None
) -> Iterator[R]:
    """`map` over `count` items, which moves to worker processes once they would repay their start.

    `work` and the items must pickle. Only a few results are held at a time.
    """
    jobs, remaining, spent = jobs or available_cores(), iter(items), 0.0
    for done, item in enumerate(remaining):
        started = time.perf_counter()
        result = work(item)
        # The first item pays for imports, so it says nothing of the others.
        spent += time.perf_counter() - started if done else 0
        yield result
        if jobs > 1 and done and spent / done * (count - done - 1) > _WORTH_STARTING_SECONDS:
            yield from _in_workers(work, remaining, jobs, int(_CHUNK_SECONDS * done / spent) + 1)


def _in_workers(work: Callable[[T], R], items: Iterator[T], jobs: int, size: int) -> Iterator[R]:
    context = multiprocessing.get_context("spawn")
    pool = ProcessPoolExecutor(jobs, mp_context=context, initializer=follow_parent)
    pending: deque[Future[list[R]]] = deque()
    try:
        while chunk := list(itertools.islice(items, size)):
            pending.append(pool.submit(_work_chunk, work, chunk))
            if len(pending) > 3 * jobs:
                yield from pending.popleft().result()
        while pending:
            yield from pending.popleft().result()
    except BrokenProcessPool as error:
        raise GraderError(
            "A worker process died, perhaps for lack of memory. Run the command again with "
            "--jobs 1; finished work is kept."
        ) from error
    finally:
        pool.shutdown(cancel_futures=True)


def _work_chunk(work: Callable[[T], R], chunk: list[T]) -> list[R]:
    return [work(item) for item in chunk]


def follow_parent() -> None:
    """Leave Ctrl-C to the parent, and end when it does, even if it is killed."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)

    def wait() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    threading.Thread(target=wait, daemon=True).start()
