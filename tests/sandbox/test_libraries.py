"""A library that cannot work in the sandbox stops the tutor, and costs no student a mark."""

import re
import sys
from importlib.util import find_spec

import pytest

from grader.errors import GraderError
from grader.sandbox import launch
from grader.sandbox.diagnosis import try_libraries
from grader.sandbox.local import LocalRunner
from grader.sandbox.platforms import ALL_LAYERS
from grader.sandbox.program import ProgramRunner
from tests.sandbox.jobs import answers, job, read

# As on a Windows drive under WSL: the kernel takes the rule, and it has no effect.
_DEAF_LANDLOCK = """\
from grader.sandbox.confinement import landlock
usual = landlock.make_ruleset
landlock.make_ruleset = lambda abi, rules, **options: usual(
    abi, [rule for rule in rules if not str(rule[0]).startswith({folder!r})], **options
)
"""


@pytest.fixture
def site(tmp_path, monkeypatch):
    folder = tmp_path / "drive/site-packages"
    folder.mkdir(parents=True)
    (folder / "harmless.py").write_text("__all__ = ['absent']")
    monkeypatch.setattr(sys, "path", [*sys.path, str(folder)])
    return folder


@pytest.fixture
def deaf_site(site, monkeypatch):
    patch = _DEAF_LANDLOCK.format(folder=str(site))
    start = launch._BOOTSTRAP.replace("importlib.import_module", f"{patch}importlib.import_module")
    monkeypatch.setattr(launch, "_BOOTSTRAP", start)
    return site


@pytest.mark.parametrize("unsafe", [False, True])
def test_no_runner_starts_where_a_library_folder_is_denied(deaf_site, unsafe):
    cause = f"{deaf_site} cannot be read in the sandbox.*/mnt/c"
    with LocalRunner(1, allow_open=unsafe) as runner, pytest.raises(GraderError, match=cause):
        runner.run(job("a = 1"))
    with ProgramRunner(allow_open=unsafe) as programs, pytest.raises(GraderError, match=cause):
        programs.ready()


def test_doctor_and_grade_refuse_where_a_library_folder_is_denied(cli, course_dir, deaf_site):
    (course_dir / "roster.csv").write_text("id,name\ns1,Ada\n")
    (course_dir / "work").mkdir()
    (course_dir / "work/s1.py").write_text("area = 1\nperimeter = 2\ncost = 3\n")
    assert cli("roster", "roster.csv", cwd=course_dir).exit_code == 0
    for command in (["doctor"], ["grade", "tiny", "work"]):
        result = cli(*command, cwd=course_dir)
        assert result.exit_code == 1, (command, result.output)
        assert f"{deaf_site} cannot be read" in re.sub(r"\s+", " ", result.stderr)


def test_a_library_is_imported_and_used_inside_the_sandbox(site, tmp_path):
    (settings := tmp_path / "settings").touch()
    reads = f"open({str(settings)!r})"
    (site / "eager.py").write_text(reads)
    (site / "lazy.py").write_text(
        f"__all__ = ['part']\ndef __getattr__(name):\n"
        f"    if name == 'part': return {reads}\n    raise AttributeError(name)"
    )
    troubles = try_libraries(["harmless", "eager", "lazy", "absent"], [])
    assert {name: (each.loads, each.why.split(":")[0]) for name, each in troubles.items()} == {
        "absent": (False, "ModuleNotFoundError"),
        "eager": (True, "PermissionError"),
        "lazy": (True, "PermissionError"),
    }


@pytest.mark.parametrize("layers", [ALL_LAYERS, ["landlock", "seccomp"]])
def test_a_library_can_write_in_the_folders_that_it_noted_when_it_was_loaded(site, layers):
    (site / "noting.py").write_text(
        "import pathlib, tempfile\nfolders = [pathlib.Path.home(), tempfile.gettempdir()]"
    )
    source = """
    import noting
    a = [open(f"{folder}/{n}", "x").write("ok") for n, folder in enumerate(noting.folders)]
    """
    with LocalRunner(1, ["noting"], layers=layers) as runner:
        assert [answers(runner.run(job(source, read("a")))) for _ in "12"] == [{"a": [2, 2]}] * 2


def test_the_exercises_of_common_libraries_pass():
    names = [name for name in ("openpyxl", "pandas", "sklearn", "sqlite3") if find_spec(name)]
    assert try_libraries(names, []) == {}
