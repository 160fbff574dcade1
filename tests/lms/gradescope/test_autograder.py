"""The zip, unpacked and run as Gradescope's specification says."""

import json
import os
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

from grader.course.folder import Course
from grader.lms.systems.gradescope import autograde as on_gradescope
from tests.authors import enrol, read
from tests.conftest import make_course, run_cli


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    root = make_course(tmp_path_factory.mktemp("gradescope") / "course")
    enrol(root, "0012", "s2", "s3")
    assert "grader build" in run_cli("gradescope", "tiny", cwd=root).stderr
    run_cli("build", "tiny", "--staff", cwd=root)
    assert run_cli("gradescope", "tiny", "-o", "class.zip", cwd=root).exit_code == 0
    return root


def unpack(course, root, users, work):
    with zipfile.ZipFile(course / "class.zip") as archive:
        archive.extractall(root / "source")
        assert archive.getinfo("run_autograder").external_attr >> 16 & 0o111
    shutil.copy(root / "source/run_autograder", root)
    (root / "run_autograder").chmod(0o755)
    for folder in ("submission", "results"):
        (root / folder).mkdir()
    (root / "submission/work.py").write_text(work, encoding="utf-8")
    (root / "submission_metadata.json").write_text(json.dumps({"id": 1, "users": users}))


def autograde(course, root, users, work):
    unpack(course, root, users, work)
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    done = subprocess.run(
        ["./run_autograder"], cwd=root, env={"PATH": path}, capture_output=True, text=True
    )
    results = root / "results/results.json"
    return done, json.loads(read(results)) if results.exists() else None


def solution(course, student):
    return read(course / f"build/tiny/staff/{student}/solution.py")


def test_two_students_get_the_marks_that_grade_gives(course, tmp_path):
    works = {
        "0012": solution(course, "0012"),
        "s2": solution(course, "s2").replace("2 * (width + height)", "width + height"),
    }
    users = {"0012": {"sid": "0012", "email": "x@y"}, "s2": {"sid": "", "email": "S2@example.edu"}}
    (course / "in").mkdir()
    for student, work in works.items():
        (course / f"in/{student}.py").write_text(work, encoding="utf-8")
    run_cli("grade", "tiny", "in", cwd=course)
    marks = json.loads(run_cli("marks", "tiny", "--json", cwd=course).stdout)
    assert [mark["auto"] for mark in marks] == [8, 6.5, None]
    for mark in marks[:2]:
        student = mark["student"]
        done, results = autograde(course, tmp_path / student, [users[student]], works[student])
        assert done.returncode == 0, done.stderr
        assert results["score"] == mark["auto"]
        assert all(t["score"] == mark["parts"][t["name"]]["score"] for t in results["tests"])


@pytest.mark.parametrize(
    ("users", "cause"),
    [
        ([{"sid": "12", "email": "stranger@example.edu"}], "is not in the class"),
        ([{"sid": "s3", "email": "s2@example.edu"}], "exactly one variant"),
        ([{"sid": "s2"}], "stamped for another student"),
    ],
)
def test_a_doubtful_submitter_gets_an_error_and_no_score(course, tmp_path, users, cause):
    done, results = autograde(course, tmp_path, users, solution(course, "s3"))
    assert done.returncode == 1 and results is None
    assert cause in done.stderr and "Traceback" not in done.stderr


@pytest.mark.parametrize(
    ("users", "owner"), [([{"sid": None, "email": "tutor@example.edu"}], "s3"), ([], "original")]
)
def test_a_tutors_trial_is_graded_on_the_numbers_of_its_handout(course, tmp_path, users, owner):
    if owner == "original":
        run_cli("build", "tiny", "--staff", "--original", cwd=course)
    done, results = autograde(course, tmp_path, users, solution(course, owner))
    assert done.returncode == 0, done.stderr
    assert results["score"] == 8 and "trial run" in results["output"]


def test_classmates_variants_are_gone_before_the_runner_starts(course, tmp_path, monkeypatch):
    def list_variants(*args, **kwargs):
        raise LookupError(len(list(tmp_path.glob("source/class/*"))))

    unpack(course, tmp_path, [{"sid": "s2"}], solution(course, "s2"))
    assert len(list(tmp_path.glob("source/class/*"))) == 4
    monkeypatch.setattr(on_gradescope, "LocalRunner", list_variants)
    with pytest.raises(LookupError, match="^0$"):
        on_gradescope.autograde(tmp_path)


def test_the_zip_holds_no_secret(course):
    secret = Course(course).secret
    with zipfile.ZipFile(course / "class.zip") as archive:
        contents = [archive.read(name) for name in archive.namelist()]
        assert {"setup.sh", "run_autograder"} <= set(archive.namelist())
    assert not any(secret in each or secret.hex().encode() in each for each in contents)
