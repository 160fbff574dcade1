"""Keeping the queue's worker processes running."""

import logging
import multiprocessing
import os
import threading
import time
from collections.abc import Callable
from functools import partial
from multiprocessing.process import BaseProcess
from pathlib import Path

from grader.errors import GraderError
from grader.formats.parallel import follow_parent
from grader.gradebook import jobs, tasks
from grader.gradebook.book import Gradebook

RESTART_SECONDS = 2.0
_STOPPED = "The process that was doing this stopped, perhaps for lack of memory."

log = logging.getLogger("grader.web")


class QueueWorkers:
    """`graders` workers take any job. One more takes only those that a student is waiting for,
    so that slow submissions cannot hold up everybody's checks. The last one does tutors' tasks."""

    def __init__(self, root: Path, book: Gradebook, graders: int, unsafe: bool) -> None:
        self._book = book
        ranks = [jobs.RANKS["practice-mark"], *[max(jobs.RANKS.values())] * graders]
        self._works = [partial(_work, root, rank, unsafe) for rank in ranks]
        self._works.append(partial(_do_tasks, root, graders, unsafe))
        self._workers: list[BaseProcess] = []
        self._stopping = threading.Event()
        self._watcher = threading.Thread(target=self._watch, daemon=True)

    def start(self) -> None:
        """The caller holds the server's lock, so a job that is running now was cut short."""
        jobs.requeue(self._book, "running")
        jobs.requeue(self._book, "failed")
        tasks.resume(self._book)
        self._workers = [self._start_worker(work) for work in self._works]
        self._watcher.start()

    def stop(self) -> None:
        self._stopping.set()
        self._watcher.join()
        for worker in self._workers:
            worker.terminate()
        deadline = time.monotonic() + 5
        for worker in self._workers:
            worker.join(max(0, deadline - time.monotonic()))
            worker.kill()

    def _start_worker(self, work: Callable[[], None]) -> BaseProcess:
        context = multiprocessing.get_context("spawn")
        worker = context.Process(target=work)
        worker.start()
        return worker

    def _watch(self) -> None:
        while not self._stopping.wait(RESTART_SECONDS):
            for place, worker in enumerate(self._workers):
                if worker.is_alive():
                    continue
                log.warning("A worker stopped with status %s. Starting another.", worker.exitcode)
                try:
                    jobs.give_back(self._book, worker.pid or 0, _STOPPED)
                    if self._works[place].func is _do_tasks:
                        tasks.give_back(self._book, _STOPPED)
                    self._workers[place] = self._start_worker(self._works[place])
                except (GraderError, OSError) as error:
                    log.error("Could not start it: %s", error)


def _work(root: Path, rank: int, unsafe: bool) -> None:
    os.nice(5)  # Give way to the web process.
    follow_parent()
    # Imported here, so that the web process never loads the grading libraries.
    from grader.web.work.worker import work_forever

    work_forever(root, rank, unsafe)


def _do_tasks(root: Path, cores: int, unsafe: bool) -> None:
    os.nice(5)
    follow_parent()
    from grader.web.work.task_worker import work_forever

    work_forever(root, cores, unsafe)
