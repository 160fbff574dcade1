"""The default engine: the stages of `stages.py`, spread over worker processes."""

import gc
from collections.abc import Callable
from contextlib import suppress
from typing import TYPE_CHECKING, Any, TypeGuard, TypeVar

from grader.checks.questions.answer_type import Verdict
from grader.course.assignment import Assignment
from grader.course.folder import Course
from grader.course.sandboxed import get_ready
from grader.errors import GraderError
from grader.formats.parallel import WorkerDied, Workers, available_cores, forks_safely
from grader.gradebook.result import Result
from grader.grading import stages
from grader.grading.engine import Submission
from grader.grading.judging import judge_reports
from grader.grading.otter.points import score_part
from grader.grading.outcomes import fault_result
from grader.grading.runners import runner_here
from grader.sandbox.job import Runner

if TYPE_CHECKING:
    from grader.sandbox.local import LocalRunner

T = TypeVar("T")
_WORTH_WORKERS = 3
"""Fewer submissions are graded on threads of the process that asks."""


class FastEngine:
    name = "fast"

    def __init__(
        self, course: Course, assignment: Assignment, runner: Runner | Callable[[], Runner]
    ) -> None:
        """A runner stays its owner's to close. One made by a function is made late, and closed."""
        self._course, self._assignment, self._given = course, assignment, runner
        self._runner: Runner | None = None
        self._workers: Workers | None = None
        self._here: Runner | None = None

    def start(self, count: int) -> int:
        runner = self._runner = self._given() if callable(self._given) else self._given
        get_ready(self._assignment, judge_reports)
        # Otter is loaded while the sandboxes start, and once for all the workers.
        with suppress(GraderError):  # it comes again with the first result, as a fault
            score_part(self._course, next(iter(self._assignment.parts.values())), Verdict("blank"))
        if count < _WORTH_WORKERS:
            return runner.capacity
        cores = available_cores()
        stages.load_ahead(self._course)
        if _is_local(runner):
            runner.ready()
            # Some submissions are read or judged while others run, so that no core waits.
            spare = min(2 * runner.capacity, cores) + 2 if forks_safely() else 0
            cores = max(runner.capacity, spare)
        elif any(p.follows or p.type.one_edit for p in self._assignment.parts.values()):
            self._here = runner_here(self._course, self._assignment.config.libraries, runner)
        local = runner if _is_local(runner) else self._here
        gc.freeze()  # or a worker's first collection would copy every page of the libraries
        self._workers = Workers(min(cores, count), _settle_in, self._course, local, fork=True)
        return max(cores + 1, runner.capacity)

    def grade(self, submission: Submission) -> Result:
        assert self._runner
        if self._workers is None:
            return stages.grade(self._course, submission, self._runner)
        try:
            if _is_local(self._runner):
                return self._in_worker(submission, _grade)
            # A cluster is sent only the jobs, which hold no secret and no expected value.
            planned = self._in_worker(submission, _read_and_plan)
            if isinstance(planned, Result):
                return planned
            reports = stages.observe(planned.runs, self._runner)
            return self._workers.call(_judge_and_score, planned, reports)
        except WorkerDied:
            cause = "its worker process died twice, perhaps for lack of memory"
            return fault_result(submission.paper.assignment, cause)

    def close(self) -> None:
        if self._workers:
            self._workers.close()
            gc.unfreeze()
        if self._here:
            self._here.close()
        if self._runner is not None and self._runner is not self._given:
            self._runner.close()

    def _in_worker(self, submission: Submission, stage: Callable[[Submission], T]) -> T:
        assert self._workers
        outcome, saved = self._workers.call(_with_keys, stage, submission)
        submission.paper.saved.update(saved)
        return outcome


_worker: dict[str, Any] = {}


def _settle_in(course: Course, runner: Runner | None) -> None:
    _worker.update(course=course, runner=runner)


def _with_keys(
    stage: Callable[[Submission], T], submission: Submission
) -> tuple[T, dict[str, str]]:
    """Also brings back the answer keys that had to be worked out, for the coordinator to store."""
    return stage(submission), submission.paper.save_new_keys()


def _grade(submission: Submission) -> Result:
    return stages.grade(_worker["course"], submission, _worker["runner"])


def _read_and_plan(submission: Submission) -> stages.Planned | Result:
    return stages.read_and_plan(_worker["course"], submission)


def _judge_and_score(planned: stages.Planned, reports: list[Any]) -> Result:
    return stages.judge_and_score(_worker["course"], planned, reports, _worker["runner"])


def _is_local(runner: Runner) -> TypeGuard["LocalRunner"]:
    from grader.sandbox.local import LocalRunner  # Not at the top: it cannot load on Windows.

    return isinstance(runner, LocalRunner)
