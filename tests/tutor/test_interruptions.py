"""Ctrl-C, a kill and a full disk, at each step of the commands that keep a course."""

import itertools
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from grader.course.folder import Course
from grader.gradebook import personal
from grader.tutor.safekeeping.health import check_data
from tests.conftest import run_cli
from tests.gradebook.marks.staged import DUE, UNMARKED
from tests.lms.school import read_zip

CHECKOUT = str(Path(__file__).parents[2])


@pytest.fixture
def busy(term):
    term.set_policy(DUE)
    term.run("build", "tiny", "--student", "ann")
    term.hand_in("ann", why=UNMARKED)
    term.hand_in("bob", why=UNMARKED)
    term.run("marks", "tiny")
    term.book.close()
    return term


def fail_at_step(patch, step, failure):
    """Raise just before, and on the next step just after, each call that changes the course."""
    steps = itertools.count()

    def guarded(function):
        def call(*args, **options):
            if next(steps) == step:
                raise failure
            result = function(*args, **options)
            if next(steps) == step:
                raise failure
            return result

        return call

    for owner, name in (
        (os, "replace"),
        (Path, "rename"),
        (os, "fsync"),
        (personal, "delete_term"),
        (personal, "shred_leftovers"),
    ):
        patch.setattr(owner, name, guarded(getattr(owner, name)))


def test_a_rollover_resumes_from_every_step(busy, tmp_path, monkeypatch):
    secret = (busy.course.state / "secret").read_bytes()
    for step in itertools.count():
        root = shutil.copytree(busy.root, tmp_path / f"step-{step}")
        with monkeypatch.context() as patch:
            fail_at_step(patch, step, KeyboardInterrupt())
            stopped = run_cli("rollover", "--name", "one", cwd=root)
        if stopped.exit_code == 0:
            break
        assert "Aborted" in stopped.output
        again = run_cli("rollover", "--name", "one", cwd=root)
        assert again.exit_code == 0, (step, again.output)
        course = Course(root)
        assert str(course.assignment("tiny").config.policy.due) == "2027-03-05 17:00:00"
        for archive in map(read_zip, course.state.glob("archive/*.zip")):
            assert archive[".grader/secret"] == secret
            assert b"ann@example.edu" in archive[".grader/gradebook.sqlite"]
        assert (course.state / "archive/one.zip").exists() and not (root / "build").exists()
        assert (course.state / "secret").read_bytes() != secret
        assert b"ann@example.edu" not in (course.state / "gradebook.sqlite").read_bytes()
        assert not any(check.problems for check in check_data(course))
    assert step > 20


KILLED = """
import os, sys
from grader.cli.main import main
ending = sys.argv.pop(1)
def die(name, args):
    if name == "os.rename" and ending in str(args[1]):
        os.kill(os.getpid(), 9)
sys.addaudithook(die)
main()
"""


def hidden(folder):
    return [path for path in folder.rglob(".*") if path.name not in (".grader", ".gitignore")]


def test_what_killed_commands_leave_is_ignored_by_git_and_cleared_by_erase(busy, tmp_path):
    busy.run("backup", "good.zip")
    (tmp_path / "outside").mkdir()
    for ending, *command in (
        ("out.zip", "backup", tmp_path / "outside/out.zip"),
        ("gradebook.sqlite", "restore", "good.zip", "--replace"),
        ("bob", "build", "tiny", "--student", "bob"),
        ("round-1", "packs", "tiny"),
        ("ann.html", "feedback", "tiny"),
        ("ann.zip", "student", "export", "ann", "-o", tmp_path / "outside/ann.zip"),
        ("m.csv", "export", "tiny", "--lms", "csv", "--auto-only", "-o", "m.csv"),
        ("in.zip", "backup", "in.zip"),
    ):
        before = set(hidden(tmp_path))
        run = subprocess.run(
            [sys.executable, "-c", KILLED, ending, *command],
            cwd=busy.root,
            env=os.environ | {"PYTHONPATH": CHECKOUT},
        )
        assert run.returncode == -9 and set(hidden(tmp_path)) - before, command
        git = ["git", f"--git-dir={tmp_path}-git", f"--work-tree={tmp_path}"]
        subprocess.run([*git, "init", "-q"], check=True)
        listed = subprocess.check_output([*git, "ls-files", "-o", "--exclude-standard"], text=True)
        assert ".part" not in listed and "good.zip" in listed
    said = busy.run("student", "erase", "ann", "--yes")
    assert hidden(tmp_path) == [] and not list(busy.course.state.glob("drafts/*"))
    assert "Not searched: good.zip" in said


def test_erase_clears_the_first_releases_leftovers_and_nothing_of_the_tutors(busy):
    left = [
        ".backup-k3j_9a0x/gradebook.sqlite",
        "copies/.backup-00aa11bb/backup.zip",
        ".restore-k3j_9a0x/.grader/gradebook.sqlite",
        "build/tiny/marking/.k3j_9a0x/tom/why.html",
        ".grader/files/ab/.0123456789abcdef.part",
    ]
    own = [".backup-20260101/notes.txt", ".notes.part"]
    for name in left + own:
        (busy.root / name).parent.mkdir(parents=True, exist_ok=True)
        (busy.root / name).write_bytes(b"ann")
    busy.run("student", "erase", "ann", "--yes")
    assert [name for name in left + own if (busy.root / name).exists()] == own


SMALL_DISK = """
import os, shutil, subprocess, sys
from tests.conftest import run_cli
source, disk = sys.argv[1:]
subprocess.run(["mount", "-t", "tmpfs", "-o", "size=6m", "tmpfs", disk], check=True)
root, filler = os.path.join(disk, "course"), os.path.join(disk, "filler")
for command in (
    "backup good.zip", "rollover --name one", "restore good.zip --replace",
    "restore good.zip ../copy", "student erase bob --yes", "build tiny --student ann",
    "override tiny ann area 1 --reason why", "feedback tiny", "packs tiny", "init ../new",
):
    refusals = 0
    for room in (0, 4, 36, 64, 200, 330, 450, 700):
        for name in os.listdir(disk):
            path = os.path.join(disk, name)
            shutil.rmtree(path) if os.path.isdir(path) else os.unlink(path)
        shutil.copytree(source, root)
        with open(filler, "wb") as file:
            file.write(bytes(shutil.disk_usage(disk).free - 1024 * room))
        result = run_cli(*command.split(), cwd=root)
        os.unlink(filler)
        if result.exit_code == 0:
            break
        refusals += 1
        assert "space" in result.output, (command, room, result.output)
        with open(f"{source}/good.zip", "rb") as old, open(f"{root}/good.zip", "rb") as new:
            assert old.read() == new.read()
        if "erase" not in command:  # which may have erased, and then found no room to compact
            again = run_cli(*command.split(), cwd=root)
            assert again.exit_code == 0, (command, room, again.output)
    assert refusals, command
"""


def test_a_really_full_disk_gives_a_message_and_the_command_can_be_run_again(busy, tmp_path):
    private = ["unshare", "--user", "--map-root-user", "--mount"]
    if not shutil.which("unshare") or subprocess.run([*private, "true"]).returncode:
        pytest.skip("a small disk is mounted in a namespace, which is not allowed here")
    busy.run("backup", "good.zip")
    (tmp_path / "disk").mkdir()
    script = [sys.executable, "-c", SMALL_DISK, busy.root, tmp_path / "disk"]
    run = subprocess.run([*private, *script], capture_output=True, text=True, cwd=CHECKOUT)
    assert run.returncode == 0, run.stderr[-3000:]
