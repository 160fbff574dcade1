import pytest

from grader.sandbox.local import LocalRunner
from tests.web.campus import Campus


@pytest.fixture(scope="package")
def runner():
    with LocalRunner(jobs=1) as running:
        yield running


@pytest.fixture
def campus(tmp_path, runner):
    with Campus(tmp_path / "course", runner) as made:
        yield made
