import pytest

from grader.course.folder import Course
from grader.course.variants.drawing import original_paper
from grader.course.worksheet import make_worksheet
from tests.conftest import make_course


@pytest.fixture(scope="session")
def worksheet(tmp_path_factory):
    course = Course.open(make_course(tmp_path_factory.mktemp("worksheet")))
    return make_worksheet(course, original_paper(course.assignment("tiny")))
