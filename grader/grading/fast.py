"""The default engine: observe in the sandboxed runner, judge here."""

from collections.abc import Callable

from grader.course.folder import Course
from grader.grading.attempt import begin_grading
from grader.grading.engine import Run, Submission
from grader.runner.job import Runner


class FastEngine:
    name = "fast"

    def __init__(self, course: Course, runner: Runner | Callable[[], Runner]) -> None:
        """A runner stays its owner's to close. One made by a function is made late, and closed."""
        self._course, self._given = course, runner
        self._runner: Runner | None = None

    def start(self) -> int:
        return self._started().capacity

    def begin(self, submission: Submission) -> Run:
        return begin_grading(self._course, submission, self._started())

    def close(self) -> None:
        runner, self._runner = self._runner, None
        if runner is not None and runner is not self._given:
            runner.close()

    def _started(self) -> Runner:
        if self._runner is None:
            self._runner = self._given() if callable(self._given) else self._given
        return self._runner
