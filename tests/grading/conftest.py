import pytest

from grader.sandbox.local import LocalRunner


@pytest.fixture(scope="module")
def runner():
    with LocalRunner(jobs=2) as made:
        yield made
