import subprocess
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from otter.test_files import ExceptionTestFile

from grader import Mistake, Verdict, number
from grader.course.folder import Course
from grader.errors import GraderError
from grader.grading.otter import test_files
from grader.grading.otter.points import score_part
from tests.conftest import TINY

COURSE = Course(TINY)


@settings(derandomize=True, deadline=None, max_examples=40)
@given(
    st.sampled_from([0.1, 0.3, 1, 2, 2.5, 7]),
    st.lists(st.sampled_from([0, 0.1, 0.25, 1 / 3, 0.5, 0.7, 0.9]), max_size=4),
)
def test_otter_adds_the_steps_up_to_points_times_credit(points, credits):
    mistakes = [Mistake(lambda v: 0, feedback="", credit=credit) for credit in credits]
    part = number("x", points=points, mistakes=mistakes)
    tests = ExceptionTestFile.from_string(test_files.test_file_source(COURSE, part))
    assert round(tests.possible, 9) == points
    assert all(case.hidden for case in tests.test_cases)
    for credit in (0, *credits, 1):
        assert score_part(COURSE, part, Verdict("partial", credit)) == round(points * credit, 9)


def test_scoring_loads_little_of_otter_and_leaves_the_rest_usable(course_dir):
    script = """
import sys
from pathlib import Path
from grader import Verdict, number
from grader.course.folder import Course
from grader.grading.otter.points import score_part
assert score_part(Course(Path.cwd()), number("x", points=3), Verdict("correct", 1)) == 3
assert "nbconvert" not in sys.modules
import otter
assert otter.Notebook and otter.api.grade_submission
assert score_part(Course(Path.cwd()), number("y", points=2), Verdict("correct", 1)) == 2
"""
    subprocess.run([sys.executable, "-c", script], check=True, cwd=course_dir)


def test_a_test_file_that_otter_finds_empty_is_no_zero(course_dir):
    template = course_dir / "templates/otter/test.py.j2"
    template.parent.mkdir(parents=True)
    template.write_text('OK_FORMAT = False\nname = "{{ name }}"\n', encoding="utf-8")
    with pytest.raises(GraderError, match="no points for a right answer"):
        score_part(Course(course_dir), number("x"), Verdict("correct", 1))
