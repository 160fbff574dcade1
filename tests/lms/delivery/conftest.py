import shutil

import pytest

from tests.lms import school
from tests.lms.office import Office


@pytest.fixture(scope="session")
def _graded_course(tmp_path_factory):
    office = Office(tmp_path_factory.mktemp("graded") / "course", school.canvas_export())
    office.grade({f"{work.pupil.id}.py": work.content for work in school.latest(office.works())})
    return office.root


@pytest.fixture
def graded(_graded_course, tmp_path):
    """The class from Canvas's export, with marks of 8, 8, 6 and 7 out of 10, and one absent."""
    return Office(shutil.copytree(_graded_course, tmp_path / "course"))
