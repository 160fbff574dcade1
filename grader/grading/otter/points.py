"""Turning a verdict into points, by running the part's otter test file."""

import functools
import sys
import threading
from importlib import import_module
from importlib.util import find_spec, module_from_spec
from typing import Any

from grader.checks.questions.answer_type import Verdict
from grader.checks.questions.model import Part
from grader.course.folder import Course
from grader.errors import GraderError
from grader.grading.otter.test_files import PLACES, test_file_source

_loading = threading.Lock()


class _Judged(dict[str, Any]):
    """An environment that carries its verdict. A kernel's globals can have no such attribute."""

    def __init__(self, credit: float) -> None:
        super().__init__()
        self.credit = credit


def score_part(course: Course, part: Part, verdict: Verdict) -> float:
    source = test_file_source(course, part, verdict.credit)
    # Otter gives 0, and no error, for a file in which it finds no test.
    if part.points and not _score(source, 1.0):
        raise GraderError(f"otter gives no points for a right answer to {part.name}")
    return _score(source, float(verdict.credit))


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
        if (
            "otter" in sys.modules
            or not (spec := find_spec("otter"))
            or not (loader := spec.loader)
        ):
            return import_module("otter.test_files")
        package = sys.modules["otter"] = module_from_spec(spec)
        test_files = import_module("otter.test_files")

    def load_the_rest(name: str) -> Any:
        del vars(package)["__getattr__"]
        loader.exec_module(package)
        return getattr(package, name)

    vars(package)["__getattr__"] = load_the_rest
    return test_files
