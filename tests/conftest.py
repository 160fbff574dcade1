import contextlib
import os
from pathlib import Path

os.environ["MPLBACKEND"] = "Agg"
for variable in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"):
    os.environ.setdefault(variable, "1")

import pytest  # noqa: E402
from click.testing import CliRunner  # noqa: E402

from grader.cli.main import cli as command_line  # noqa: E402
from grader.course.folder import Course  # noqa: E402

TINY = Path(__file__).parent / "fixtures" / "course"


def run_cli(*args, cwd, input=None):
    """Run `grader` in this process. An exception that a user would see fails the test."""
    with contextlib.chdir(cwd):
        return CliRunner().invoke(
            command_line, [str(arg) for arg in args], input=input, catch_exceptions=False
        )


def make_course(path):
    """A course with the assignment `tiny` and no roster."""
    return Course.create(path, content=TINY).root


@pytest.fixture(scope="session")
def cli():
    return run_cli


@pytest.fixture
def no_sandbox(monkeypatch):
    """Run solutions in this process, for a test of many variants that is not about running them."""
    monkeypatch.setattr("grader.checks.judge.hosts.is_sandboxed", lambda: True)


@pytest.fixture
def course_dir(tmp_path):
    return make_course(tmp_path / "course")
