"""A course that the first release made (see make_first_release.py) opens as it was left."""

import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from grader.course.folder import Course
from grader.gradebook.book import Gradebook
from grader.gradebook.finding_words import WORDS, Review
from grader.web.app import create_app
from grader.web.settings import DEFAULT_URL, Settings
from grader.web.site import Site
from grader.web.work.renderers import Renderers
from tests.conftest import run_cli
from tests.web.campus import STAFF, TINY, Visitor

FIXTURE = Path(__file__).parents[2] / "fixtures" / "first-release"
SAID = json.loads((FIXTURE / "said.json").read_text(encoding="utf-8"))
GRADEBOOK = ".grader/gradebook.sqlite"
RESULTS = 11


@pytest.fixture
def old(tmp_path):
    shutil.unpack_archive(FIXTURE / "course.zip", root := tmp_path / "course")
    (root / ".grader/secret").chmod(0o600)
    return root


def run(root, *args):
    done = run_cli(*args, cwd=root)
    assert done.exit_code == 0, done.output
    return done.stdout


def as_then(now, then):
    """`now` without the keys that were added since."""
    if isinstance(then, dict):
        return {key: as_then(now[key], value) for key, value in then.items()}
    return now


def marks(root):
    listed = json.loads(run(root, "marks", "tiny", "--json"))
    return [as_then(now, then) for now, then in zip(listed, SAID["marks"], strict=True)]


def standings(listed):
    return {mark["student"]: (mark["status"], mark["auto"], mark["total"]) for mark in listed}


def assert_as_it_was(root):
    assert marks(root) == SAID["marks"]
    assert run(root, "history", "tiny").splitlines() == SAID["history"]


def query(file, sql):
    with closing(sqlite3.connect(file)) as connection, connection:
        return connection.execute(sql).fetchall()


def test_it_opens_with_the_same_marks_and_history(old):
    assert query(old / GRADEBOOK, "PRAGMA user_version") == [(1,)]
    assert_as_it_was(old)
    for rows in (
        "SELECT * FROM history",
        "SELECT id, owner, kind, subject, attempt, who, why, at FROM decisions",
        "SELECT value FROM decisions WHERE kind != 'resolved'",
    ):
        assert query(old / GRADEBOOK, rows) == query(old / f"{GRADEBOOK}.v1", rows)
    with pytest.raises(sqlite3.IntegrityError, match="append-only"):
        query(old / GRADEBOOK, "UPDATE decisions SET who = 'nobody'")


def test_one_damaged_result_does_not_lock_it(old):
    query(old / GRADEBOOK, "UPDATE results SET body = x'00' WHERE graded_for = 'cy'")
    assert_as_it_was(old)


def test_a_first_release_that_still_runs_cannot_put_sentences_back(old):
    marks(old)
    query(old / GRADEBOOK, "DELETE FROM results")
    with closing(sqlite3.connect(old / GRADEBOOK)) as connection:
        connection.execute("ATTACH ? AS first", (str(old / f"{GRADEBOOK}.v1"),))
        for write in (
            "INSERT INTO results SELECT * FROM first.results",
            "INSERT INTO decisions SELECT * FROM first.decisions WHERE kind = 'resolved'",
        ):
            with pytest.raises(sqlite3.IntegrityError, match="grader was upgraded"):
                connection.execute(write)


@pytest.mark.parametrize("over_the_course", [False, True])
def test_its_backup_restores(old, tmp_path, over_the_course):
    if over_the_course:
        run(old, "override", "tiny", "ann", "area", 0, "--reason", "After the backup")
        run(old, "restore", FIXTURE / "backup.zip", "--replace")
    else:
        run(tmp_path, "restore", FIXTURE / "backup.zip", "restored")
    assert_as_it_was(old if over_the_course else tmp_path / "restored")


def test_its_links_sign_in_and_its_pages_show(old):
    course = Course.open(old)
    with Gradebook.open(course.state) as book:
        app = create_app(Site(course, book, Settings(), Renderers(course.root, 0)))
        student, tutor = Visitor(app, DEFAULT_URL), Visitor(app, DEFAULT_URL)
        assert "Ann Example" in student.sign_in(SAID["student"]).text
        assert student.get(f"/staff{TINY}").status_code in (403, 404)
        assert tutor.sign_in(SAID["tutor"]).status_code == 200
        flags = "Another&#39;s file, Changed the numbers, No handout, Reviewed"
        assert flags in tutor.get(STAFF).text
        assert "cost is set again further down" in tutor.get(f"{STAFF}/review").text


def test_grade_runs_nothing_and_only_a_regrade_brings_todays_judge(old):
    # As if the first release had misjudged one answer.
    misjudge = """UPDATE results SET outline = json_set(outline, '$.parts.area[1]', 0)
        WHERE current AND graded_for = 'ann'"""
    query(old / GRADEBOOK, misjudge)
    before = marks(old)
    assert standings(before)["ann"] == ("graded", 6, 7)
    graded = run(old, "grade", "tiny")
    assert f"Ran 0; {RESULTS} already had a result" in graded and "regrade tiny --preview" in graded
    preview = run(old, "regrade", "tiny", "--preview", "--jobs", 1)
    assert "ann: area 0 -> 2, total 7 -> 9" in preview and "would move: 1." in preview
    assert "Ran 0;" in run(old, "grade", "tiny")
    assert marks(old) == before
    assert "Marks moved: 1." in run(old, "regrade", "tiny", "--jobs", 1)
    # What today's grader finds is what the tutor had resolved.
    assert standings(marks(old)) == standings(SAID["marks"])
    assert "--preview" not in run(old, "grade", "tiny")


def test_its_results_are_outdated_by_a_change_to_a_question(old):
    file = old / "solutions/basics/fence/solution.py.j2"
    file.write_text(file.read_text("utf-8").replace("perimeter * price", "1 + 0 * price"), "utf-8")
    assert "outdated: the questions changed after this was graded" in marks(old)[0]["flags"]
    assert "Ran 1; 0 already" in run(old, "grade", "tiny", "--student", "ann", "--jobs", 1)
    assert (marks(old)[0]["auto"], marks(old)[0]["flags"]) == (7, ["earlier-revision"])


def test_rewording_every_review_reopens_none(old, monkeypatch):
    for kind, words in WORDS.items():
        if isinstance(words, Review):
            monkeypatch.setitem(WORDS, kind, Review("Other words", "Other advice."))
    reworded = marks(old)
    assert standings(reworded) == standings(SAID["marks"])
    assert "reviewed: Other words. Other advice." in reworded[2]["flags"]
