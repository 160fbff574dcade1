"""What a job may read, in the layouts that tutors have."""

import sys
from pathlib import Path

import pytest

from grader.runner.sandbox import macos, paths


@pytest.fixture
def course(tmp_path, monkeypatch):
    """A course folder that holds the virtual environment, with the wheel installed in it."""
    site = tmp_path / "course/.venv/lib/python3/site-packages"
    for name in ("numpy/a.py", "grader/_bundled/solutions/s.py", "../../../../solutions/s.py"):
        (site / name).parent.mkdir(parents=True, exist_ok=True)
        (site / name).touch()
    monkeypatch.setattr(sys, "prefix", str(site.parents[2]))
    monkeypatch.setattr(sys, "path", [str(tmp_path / "course"), str(site)])
    monkeypatch.setattr(paths, "PACKAGE", site / "grader")
    return tmp_path / "course"


def readable(view, folder):
    pieces = list(view.pieces())
    files = (file for file in folder.resolve().rglob("*.py"))
    return sorted(file.parent.name for file in files if any(map(file.is_relative_to, pieces)))


def test_only_the_libraries_of_a_course_folder_can_be_read(course):
    assert readable(paths.readable_view([str(course)]), course) == ["numpy"]


def test_a_declared_library_cannot_open_a_hidden_folder(course):
    view = paths.readable_view([str(course)], [str(course / "solutions")])
    assert readable(view, course) == ["numpy"]
    view = paths.readable_view([str(course)], [str(course.parent)])
    assert readable(view, course) == ["numpy"]


def test_the_macos_profile_denies_by_default_and_quotes_paths():
    view = paths.View((Path("/x/lib"),), (Path('/x/lib/a "b"'),))
    rules = macos.profile(view, "/x/scratch").splitlines()
    assert rules[1] == "(deny default)"
    hole = rules.index('(deny file-read* (subpath "/x/lib/a \\"b\\""))')
    assert '(subpath "/x/lib")' in rules[hole - 1]
    assert not [rule for rule in rules if "network" in rule or "fork" in rule]
    assert "(deny file-read*" not in macos.profile(paths.View((), ()), "/x/scratch")
