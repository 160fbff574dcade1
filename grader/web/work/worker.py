"""One worker of the queue. It has one thread, and keeps its sandbox warm between jobs."""

import logging
import math
import os
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import asdict
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import Any

from grader.course.assignment import Assignment
from grader.course.folder import Course
from grader.errors import GraderError
from grader.gradebook import jobs
from grader.gradebook.attempts import attempt_files, get_attempt
from grader.gradebook.book import Gradebook
from grader.gradebook.groups import members, owner_of
from grader.gradebook.papers import stored_paper
from grader.gradebook.practice import find_practice
from grader.grading.outcomes import cause_of
from grader.grading.runners import course_runner
from grader.grading.self_checks import run_self_checks
from grader.sandbox.job import Runner
from grader.sandbox.local import LocalRunner
from grader.tutor.availability import is_published
from grader.tutor.facade import OpenAssignment

IDLE_SECONDS = 0.1
WARM_RUNNERS = 2
WARM_UP_SECONDS = 2
LOOK_SECONDS = 3

log = logging.getLogger("grader.web")


def work_forever(root: Path, max_rank: int, unsafe: bool) -> None:
    for module in ("grader.grading.batch", "grader.tutor.practice"):
        import_module(module)  # Now, so that the first upload does not wait for them.
    course = Course(root)
    with Gradebook.open(course.state) as book:
        # Uploads wait while we hold the write lock, so we do not wait for the disk with it. A power
        # cut can then undo a job only together with the note that it was done.
        book.stop_waiting_for_disk()
        worker = Worker(course, book, partial(course_runner, course, jobs=1, unsafe=unsafe))
        try:
            while True:
                if not worker.step(max_rank):
                    worker.warm_up()
                    worker.retry_after_edits()
                    time.sleep(IDLE_SECONDS)
        finally:
            worker.close()


class Worker:
    def __init__(
        self, course: Course, book: Gradebook, new_runner: Callable[[Sequence[str]], Runner]
    ) -> None:
        self._course, self._book, self._new_runner = course, book, new_runner
        self._runners: dict[tuple[str, ...], Runner] = {}
        self._warm_up_at = self._look_at = 0.0
        self._failed_on: dict[str, Assignment | None] = {}

    def warm_up(self) -> None:
        """Have a sandbox ready for the first upload, and say early if there can be none."""
        if self._runners or time.monotonic() < self._warm_up_at:
            return
        self._warm_up_at = time.monotonic() + WARM_UP_SECONDS
        names = [name for name in self._course.assignment_names() if is_published(self._book, name)]
        for name in names[-WARM_RUNNERS:]:
            try:
                if isinstance(runner := self._runner(self._course.assignment(name)), LocalRunner):
                    runner.ready()
            except GraderError as error:
                log.error("Uploads to %s will be kept, but cannot be graded yet: %s", name, error)
                self._warm_up_at = math.inf

    def retry_after_edits(self, pause: float = LOOK_SECONDS) -> None:
        """What failed under an author's half-made edit is tried again after their next one."""
        if time.monotonic() < self._look_at + pause:
            return
        self._look_at = time.monotonic()
        for name, broken in list(self._failed_on.items()):
            with suppress(GraderError):
                if self._course.assignment(name) is not broken:
                    jobs.requeue(self._book, "failed", name)
                    del self._failed_on[name]

    def step(self, max_rank: int = max(jobs.RANKS.values())) -> bool:
        """Do one job. False if none was waiting."""
        if (job := jobs.claim(self._book, os.getpid(), max_rank)) is None:
            return False
        spec = None
        try:
            spec = self._course.assignment(job.assignment)
            outcome = self._do(job, spec)
        except Exception as error:
            self._failed_on[job.assignment] = spec
            cause = cause_of(error)
            log.error("Job %s (%s, %s) failed: %s", job.id, job.kind, job.assignment, cause)
            jobs.give_back(self._book, os.getpid(), cause)
            self.close()  # A runner remembers what it lacked, which may be mended by the next try.
        else:
            jobs.finish(self._book, job, outcome)
        return True

    def close(self) -> None:
        while self._runners:
            self._runners.popitem()[1].close()

    def _do(self, job: jobs.QueuedJob, spec: Assignment) -> Any:
        assignment, book = OpenAssignment(self._course, self._book, spec, "grader"), self._book
        owner = owner_of(book, spec.name, job.student)
        if job.kind == "check":
            return self._check(job, assignment, owner)
        if job.kind == "grade":
            assignment.grade_class(owners=[owner], runner=self._runner(spec), who=assignment.who)
        elif job.kind == "draw":
            assignment.issue_paper(owner)
        elif job.kind == "shrink":
            for note in assignment.shrink_failures([job.student], runner=self._runner(spec)):
                log.warning("%s", note)
        elif practice := find_practice(book, job.practice or 0):
            if job.kind == "practice-mark":
                files = jobs.job_files(book, job)
                return assignment.mark_practice(practice, files, self._runner(spec))
            assignment.draw_practice(practice)
        return None

    def _check(self, job: jobs.QueuedJob, assignment: OpenAssignment, owner: str) -> dict[str, Any]:
        book, spec = self._book, assignment.spec
        paper = stored_paper(book, spec, owner) or assignment.issue_paper(owner)
        files = attempt_files(book, get_attempt(book, job.attempt or 0))
        team = members(book, spec.name, owner)
        checks = run_self_checks(self._course, paper, files, self._runner(spec), team)
        return {**asdict(checks), "rows": [row._asdict() for row in checks.rows]}

    def _runner(self, assignment: Assignment) -> Runner:
        libraries = assignment.config.libraries
        runner = self._runners.pop(libraries, None)
        if runner is None:
            if len(self._runners) >= WARM_RUNNERS:
                self._runners.pop(next(iter(self._runners))).close()
            runner = self._new_runner(libraries)
        self._runners[libraries] = runner
        return runner
