"""Turning a verdict into points, by running the part's otter test file."""

import functools
import importlib.util
import sys
import threading
from typing import Any

from grader.checks.questions.answer_type import Verdict
from grader.checks.questions.model import Part
from grader.course.folder import Course
from grader.grading.otter.test_files import PLACES, test_file_source

_loading = threading.Lock()


class _Judged(dict[str, Any]):
    """An environment that carries its verdict. A kernel's globals can have no such attribute."""

    def __init__(self, credit: float) -> None:
        super().__init__()
        self.credit = credit


def score_part(course: Course, part: Part, verdict: Verdict) -> float:
    return _score(test_file_source(course, part), float(verdict.credit))


@functools.lru_cache(maxsize=4096)
def _score(source: str, credit: float) -> float:
    otter = _test_files()
    tests = otter.ExceptionTestFile.from_string(source)
    tests.run(_Judged(credit))
    return round(float(otter.GradingResults([tests]).total), PLACES)


@functools.cache
def _test_files() -> Any:
    """`otter.test_files`, without the second that `import otter` spends on its exporters."""
    with _loading:
        if "otter" in sys.modules or (spec := importlib.util.find_spec("otter")) is None:
            return importlib.import_module("otter.test_files")
        sys.modules["otter"] = importlib.util.module_from_spec(spec)
        try:
            return importlib.import_module("otter.test_files")
        finally:  # Whoever imports otter later gets the whole of it.
            for name in [name for name in sys.modules if name.partition(".")[0] == "otter"]:
                del sys.modules[name]
