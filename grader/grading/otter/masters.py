"""Otter's own rules for a master notebook's cells. Each raises `ValueError` for a faulty one."""

import ast
import re
from collections.abc import Callable, Sequence
from typing import Any

from otter.assign import solutions, tests_manager
from otter.assign.utils import str_to_doctest
from otter.test_files.abstract_test import TestCase, TestFile


def without_ignored(source: str) -> str:
    return _by_lines(solutions.remove_ignored_lines, source)


def stub_of(source: str) -> str:
    return _by_lines(lambda lines: solutions.replace_solutions(lines, "python"), source)


def _by_lines(rule: Callable[[list[str]], list[str]], source: str) -> str:
    try:
        return "\n".join(rule(source.split("\n")))
    except AssertionError as error:
        problem = str(error).partition(" in [")[0]
        raise ValueError(f"{problem}. Close each block that is opened.") from error


def split_test(source: str) -> tuple[str, str]:
    """A test cell's settings, as YAML, and its code."""
    lines = source.split("\n")
    if re.match(tests_manager.BEGIN_TEST_CONFIG_REGEX, lines[0], re.IGNORECASE):
        for at, line in enumerate(lines):
            if re.match(tests_manager.END_TEST_CONFIG_REGEX, line, re.IGNORECASE):
                return "\n".join(lines[1:at]), "\n".join(lines[at + 1 :])
    return "", source


def doctest_of(body: Sequence[ast.stmt], output: str) -> str:
    lines = [line for each in body for line in ast.unparse(each).split("\n") if line]
    return "\n".join([*str_to_doctest(lines, []), output])


def points_of(total: Any, stated: Sequence[Any]) -> list[float]:
    """Each test's points, from the question's and from those that the tests state."""
    cases = [TestCase("", "", False, points, None, None) for points in stated]
    try:
        if isinstance(total, dict):
            total = total.get("each", 1) * len(cases)
        points = [
            float(case.points or 0) for case in TestFile.resolve_test_file_points(total, cases)
        ]
    except (TypeError, ValueError, AssertionError) as error:
        raise ValueError(f"its points do not fit its tests. {error}.") from error
    if not all(0 <= each < float("inf") for each in points):
        raise ValueError("points must be 0 or more.")
    return points
