"""Turning a verdict into points, by running the part's otter test file."""

import functools
from typing import Any

from grader.checks.questions.answer_type import Verdict
from grader.checks.questions.model import Part
from grader.course.folder import Course
from grader.grading.otter.test_files import PLACES, test_file_source


class _Judged(dict[str, Any]):
    """An environment that carries its verdict. A kernel's globals can have no such attribute."""

    def __init__(self, credit: float) -> None:
        super().__init__()
        self.credit = credit


def score_part(course: Course, part: Part, verdict: Verdict) -> float:
    return _score(test_file_source(course, part), float(verdict.credit))


@functools.lru_cache(maxsize=4096)
def _score(source: str, credit: float) -> float:
    from otter.test_files import ExceptionTestFile, GradingResults

    tests = ExceptionTestFile.from_string(source)
    tests.run(_Judged(credit))
    return round(float(GradingResults([tests]).total), PLACES)
