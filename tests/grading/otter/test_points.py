from hypothesis import given, settings
from hypothesis import strategies as st
from otter.test_files import ExceptionTestFile

from grader import Mistake, Verdict, number
from grader.course.folder import Course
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
