import pytest

from grader.sandbox.local import LocalRunner
from tests.sandbox.jobs import job


@pytest.fixture(scope="session")
def runner():
    with LocalRunner(2) as made:
        yield made


@pytest.fixture(scope="session")
def runner_without_namespaces():
    with LocalRunner(2, layers=["landlock", "seccomp", "rlimits"]) as made:
        yield made


@pytest.fixture
def run(runner):
    return lambda *steps, **options: runner.run(job(*steps, **options))
