import re
import sys

import pytest

from grader.errors import GraderError
from grader.sandbox.local import LocalRunner


def test_doctor_tries_each_guard_and_names_a_missing_library(cli, course_dir):
    file = course_dir / "assignments/tiny/assignment.toml"
    text = re.sub(r"(?m)^libraries.*\n", "", file.read_text())
    file.write_text('libraries = ["numpy", "no_such_library"]\n' + text)
    result = cli("doctor", cwd=course_dir)
    held = re.findall(r"(?m)^(\w+) +holds", result.stdout)
    assert held == [
        "files",
        "solutions",
        "network",
        "signals",
        "time",
        "memory",
        "processes",
        "disk",
    ]
    assert result.exit_code == 1
    assert "install no_such_library for" in result.stderr


def test_windows_is_sent_to_wsl(monkeypatch):
    monkeypatch.setattr(sys, "platform", "win32")
    with pytest.raises(GraderError, match="wsl --install"):
        LocalRunner()
