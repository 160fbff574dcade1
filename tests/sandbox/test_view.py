"""What a job may read, in the layouts that tutors have."""

import mimetypes
import sys
from pathlib import Path

import pytest

from grader.sandbox.confinement import macos, paths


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


def install(prefix, recorded=(), unrecorded=()):
    for name in (*recorded, *unrecorded):
        (prefix / name).parent.mkdir(parents=True, exist_ok=True)
        (prefix / name).touch()
    (prefix / "pyvenv.cfg").touch()
    about = prefix / "lib/python3/site-packages/maps-1.dist-info"
    about.mkdir()
    (about / "RECORD").write_text("".join(f"../../../{name},,\n" for name in recorded))


def test_data_folders_can_be_read_but_not_a_course_or_tokens_among_them(course):
    prefix = course / ".venv"
    data = ["share/maps/a.py", "etc/fonts/a.py", "nltk_data/words/a.py"]
    private = ["share/term/a.py", "etc/conda/env/a.py", "etc/jupyter/lab_config.py", "own/a.py"]
    install(prefix, ["tables/a.py"], [*data, *private])
    view = paths.readable_view([str(course), str(prefix / "share/term")])
    assert readable(view, course) == ["fonts", "maps", "numpy", "tables", "words"]


@pytest.mark.parametrize("role", ["course", "home"])
def test_in_a_prefix_that_is_private_only_installed_data_can_be_read(course, monkeypatch, role):
    prefix = course / ".venv"
    install(prefix, ["share/maps/a.py"], ["share/answers/a.py", "etc/keys/a.py"])
    if role == "home":
        monkeypatch.setenv("HOME", str(prefix))
    view = paths.readable_view([str(prefix)] if role == "course" else [])
    assert readable(view, prefix) == ["maps", "numpy"]
    assert prefix / "share/maps" in view.roots  # whole, so that it can be listed


def test_a_linked_package_can_be_read_unless_it_is_in_the_course(course, tmp_path):
    (tmp_path / "cache/linked").mkdir(parents=True)
    (tmp_path / "cache/linked/a.py").touch()
    for target in (tmp_path / "cache/linked", course / "solutions"):
        Path(sys.path[1], target.name).symlink_to(target)
    assert set(readable(paths.readable_view([str(course)]), tmp_path)) == {"linked", "numpy"}


def test_the_macos_profile_lets_mimetypes_read_what_it_can_see(tmp_path, monkeypatch):
    (known := tmp_path / "mime.types").touch()
    monkeypatch.setattr(mimetypes, "knownfiles", [str(known)])
    rules = macos.profile(paths.readable_view([]), "/x/scratch").splitlines()
    assert [rule for rule in rules if rule.startswith("(allow file-read*") and str(known) in rule]


def test_the_macos_profile_denies_by_default_and_quotes_paths():
    view = paths.View((Path("/x/lib"),), (Path('/x/lib/a "b"'),))
    rules = macos.profile(view, "/x/scratch").splitlines()
    assert rules[1] == "(deny default)"
    hole = rules.index('(deny file-read* (subpath "/x/lib/a \\"b\\""))')
    assert '(subpath "/x/lib")' in rules[hole - 1]
    assert not [rule for rule in rules if "network" in rule or "fork" in rule]
    assert "(deny file-read*" not in macos.profile(paths.View((), ()), "/x/scratch")


def test_fewer_folders_hold_no_more_of_what_is_kept_apart(tmp_path):
    scratch, library = tmp_path.resolve() / "scratch", tmp_path.resolve() / "venv/lib"
    scratch.mkdir()
    roots = [Path("/opt/one/lib"), Path("/opt/two"), library]
    assert set(paths.fewer_folders(roots, apart_from=[scratch])) == {"/opt", str(library)}
