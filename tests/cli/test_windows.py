"""Windows is simulated: the modules and calls that it lacks are taken away."""

import json
import os
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

from grader.cli.main import cli
from grader.errors import GraderError
from grader.gradebook.book import Gradebook
from tests.tutor.work import Tutor

WHY = "--reason agreed"
WORKS = f"""
--help
init ../other
roster more.csv --add
build tiny --staff
build tiny --original
print tiny --student ann
new basics/extra
preview basics/rectangle
edit basics/rectangle
regrade tiny
hand-out tiny
links export --url http://127.0.0.1:8000 -o links.csv
reissue tiny
groups tiny
marks tiny --json
assign tiny
packs tiny
merge tiny build/tiny/marking/round-1/tutor/marks-tutor.xlsx
rubric tiny why
override tiny ann area 1 {WHY}
amend tiny cost --drop {WHY}
extend tiny ann 1d {WHY}
accommodate ann 1d {WHY}
waive tiny ann {WHY}
excuse tiny bob {WHY}
explain tiny ann
history tiny
feedback tiny
report tiny -o report.html
export tiny --lms csv -o marks.csv --auto-only --partial
release tiny marks
publish tiny
tutors add Tom
gradescope tiny -o gradescope.zip
student export ann -o ann.zip
backup ../backup.zip
restore ../backup.zip ../copy
restore ../backup.zip --replace
restore ../backup.zip --mend
student erase bob --yes
grade tiny --undo
rollover --name one
""".strip().splitlines()
NEEDS_SANDBOX = """
doctor
demo ../demo
grade tiny week1
grade tiny --force
grade tiny --engine otter
verify tiny
serve --port 0
otter gradescope.zip week1
""".strip().splitlines()


@pytest.fixture(scope="module")
def on_windows(tmp_path_factory):
    tutor = Tutor(tmp_path_factory.mktemp("windows") / "course", {"ann": "A", "bob": "A"})
    tutor.grade("week1", {student: tutor.work(student) for student in ("ann", "bob")})
    tutor.write("more.csv", "id,name\ncat,Cat Example\n")
    tutor.write("gradescope.zip", "")
    settings = tutor.root / "assignments/tiny/assignment.toml"
    policy = '\n[policy]\ndue = 2020-03-06T17:00:00\ntimezone = "Europe/London"\n'
    settings.write_text(settings.read_text("utf-8") + policy, "utf-8")
    helps = [f"{name} --help" for name in cli.list_commands(None)]
    lines = [*helps, *NEEDS_SANDBOX, *WORKS]
    commands = json.dumps([[str(tutor.root), *shlex.split(line)] for line in lines])
    script = Path(__file__).with_name("as_windows.py")
    environment = os.environ | {"GRADER_USER": "tutor", "PYTHONPATH": str(script.parents[2])}
    done = subprocess.run(
        [sys.executable, script, commands], capture_output=True, text=True, env=environment
    )
    assert done.returncode == 0, done.stderr
    return tutor.root, dict(zip(lines, json.loads(done.stdout), strict=True))


def test_every_command_that_runs_no_student_code_works(on_windows):
    root, results = on_windows
    failed = {c: said for c, (code, said) in results.items() if code and c not in NEEDS_SANDBOX}
    assert not failed, "\n".join(f"{line}: {said[-900:]}" for line, said in failed.items())
    assert "ann" in (root / "marks.csv").read_text("utf-8")
    assert (root / ".grader/archive/one-build/tiny/students/cat/tiny.ipynb").exists()


@pytest.mark.parametrize("line", NEEDS_SANDBOX)
def test_the_rest_say_what_to_do(on_windows, line):
    root, results = on_windows
    code, said = results[line]
    assert code == 1 and "wsl --install" in said, said
    assert not (root.parent / "demo").exists()


def test_doctor_still_checks_the_data(on_windows):
    assert "stored files  ok" in on_windows[1]["doctor"][1]


def test_the_lock_is_shared_or_held_alone_without_fcntl(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "fcntl", None)
    with (
        Gradebook.open(tmp_path),
        Gradebook.open(tmp_path),
        pytest.raises(GraderError, match="Another grader command"),
    ):
        Gradebook.open(tmp_path, alone=True)
    with Gradebook.open(tmp_path, alone=True), pytest.raises(GraderError, match="A restore"):
        Gradebook.open(tmp_path)
    Gradebook.open(tmp_path, alone=True).close()


def test_elsewhere_the_lock_is_the_one_that_the_first_release_takes(tmp_path):
    import fcntl

    handle = os.open(tmp_path, os.O_RDONLY)
    fcntl.flock(handle, fcntl.LOCK_SH)
    with pytest.raises(GraderError, match="Another grader command"):
        Gradebook.open(tmp_path, alone=True)
    os.close(handle)
