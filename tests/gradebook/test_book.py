import shutil
import sqlite3
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from datetime import UTC, datetime

import pytest

from grader.checks.probes.observation import Failure
from grader.errors import GraderError
from grader.gradebook import migrations
from grader.gradebook.attempts import add_attempt, attempt_files, attempts_of, correct_time
from grader.gradebook.book import Gradebook
from grader.gradebook.decisions import Conflict, decide
from grader.gradebook.findings import Finding
from grader.gradebook.history import history_of
from grader.gradebook.result import PartResult, Result
from grader.gradebook.results import latest_result, save_result, use_result
from grader.gradebook.students import Student, list_students, save_students


def day(number):
    return datetime(2026, 3, number, tzinfo=UTC)


@pytest.fixture
def later_release(tmp_path, monkeypatch):
    """Gives the package a second version of its schema."""

    def add(script):
        schema = shutil.copytree(migrations.SCHEMA, tmp_path / "schema")
        folder = schema / f"v{migrations.newest_version() + 1}"
        folder.mkdir()
        (folder / "step.sql").write_text(script, encoding="utf-8")
        monkeypatch.setattr(migrations, "SCHEMA", schema)

    return add


def test_a_migration_keeps_the_marks_and_a_copy_of_the_old_file(term, later_release):
    term.hand_in("ann", area=1)
    before, version = term.run("marks", "tiny", "--json"), migrations.newest_version()
    later_release(
        "ALTER TABLE students ADD pronouns TEXT;\nUPDATE students SET pronouns = 'a;b';\n"
    )
    assert term.run("marks", "tiny", "--json") == before
    assert term.book.query("SELECT pronouns FROM students")[0][0] == "a;b"
    with closing(sqlite3.connect(f"{term.book.path}.v{version}")) as copy:
        assert copy.execute("PRAGMA user_version").fetchone() == (version,)
        assert copy.execute("SELECT count(*) FROM attempts").fetchone() == (1,)


def test_a_migration_that_fails_changes_nothing(term, later_release):
    before = list(term.book.connection.iterdump())
    later_release("DELETE FROM students;\nSELECT nonsense;\n")
    with pytest.raises(sqlite3.OperationalError):
        Gradebook.open(term.course.state)
    assert list(term.book.connection.iterdump()) == before


def test_a_newer_gradebook_is_refused_untouched(term):
    term.book.execute("PRAGMA user_version = 999")
    term.book.query("PRAGMA journal_mode = DELETE")
    term.book.close()
    before = term.book.path.read_bytes()
    assert "newer grader" in term.run("marks", "tiny", code=1)
    assert term.book.path.read_bytes() == before


def test_a_damaged_gradebook_is_named_as_such(term):
    term.book.close()
    term.book.path.write_bytes(b"not a database" * 100)
    assert "grader restore" in term.run("marks", "tiny", code=1)


def test_an_inner_transaction_can_fail_alone(term):
    with term.book.transaction():
        save_students(term.book, [Student("dan")])
        with pytest.raises(GraderError):
            save_students(term.book, [Student("eve"), Student("../eve")])
    assert [s.id for s in list_students(term.book)] == ["ann", "bob", "cat", "dan"]


@pytest.mark.parametrize(
    "bad", ["", ".", "..", "a/b", "a b", "a\x00", "Original", "group-1", "x" * 121]
)
def test_an_id_that_cannot_name_a_folder_is_refused(term, bad):
    with pytest.raises(GraderError, match="cannot be a student's id"):
        save_students(term.book, [Student(bad)])


def test_the_same_download_adds_nothing_and_a_new_time_is_a_new_attempt(term):
    def add(content, *when):
        attempt = add_attempt(term.book, "tiny", "ann", {"a.py": content}, *when)
        return attempt.id, attempt.new

    assert [add(b"A"), add(b"A"), add(b"A", day(1))] == [(1, True), (1, False), (1, False)]
    assert [add(b"B", day(3)), add(b"A", day(2))] == [(2, True), (3, True)]
    assert [a.id for a in attempts_of(term.book, "tiny", "ann")] == [1, 3, 2]
    correct_time(term.book, attempts_of(term.book, "tiny", "ann")[0], day(9))
    assert add(b"A", day(1)) == (1, False)
    assert [a.id for a in attempts_of(term.book, "tiny", "ann")] == [3, 2, 1]


def test_files_come_back_byte_for_byte_or_not_at_all(term):
    files = {"a/é.py": bytes(range(256)), "empty": b""}
    attempt = add_attempt(term.book, "tiny", "ann", files)
    assert attempt_files(term.book, attempt) == files
    for blob in term.course.state.glob("files/*/*"):
        blob.write_bytes(b"rot")
    with pytest.raises(GraderError, match="damaged"):
        attempt_files(term.book, attempt)
    add_attempt(term.book, "tiny", "ann", files)
    assert attempt_files(term.book, attempt) == files


def test_results_come_back_whole_and_only_one_is_current(term):
    attempt = term.hand_in("ann", graded=False)
    failure = Failure("E", "\udc80", "cell 1", 2, "x", bases=("ValueError",))
    part = PartResult("area", "q", "error", 0, 2, failure=failure, detail={"plot": [1, 2]})
    old, new = (
        Result((part,), (Finding("put-back", names=["a"]),), (Finding("no-files"),), 0.5),
        Result(()),
    )
    save_result(term.book, attempt, "old", old)
    save_result(term.book, attempt, "new", new, current=False)
    assert latest_result(term.book, attempt) == old
    assert use_result(term.book, attempt, "new") and not use_result(term.book, attempt, "none")
    assert latest_result(term.book, attempt) == new


@pytest.mark.parametrize(
    "sql", ["UPDATE history SET who = ''", "DELETE FROM history", "UPDATE decisions SET why = ''"]
)
def test_the_history_is_append_only(term, sql):
    term.hand_in("ann")
    term.run("override", "tiny", "ann", "area", 1, "--reason", "r")
    with pytest.raises(sqlite3.IntegrityError, match="append-only"):
        term.book.execute(sql)


def test_of_eight_markers_who_saw_the_same_thing_one_wins(term):
    def mark(who):
        try:
            return decide(term.book, "tiny", "written", {}, owner="ann", who=who, seen=0).who
        except Conflict as conflict:
            return conflict.theirs.who

    with ThreadPoolExecutor(8) as threads:
        assert len(set(threads.map(mark, "abcdefgh"))) == 1


OVERRIDES = """
import sys
from grader.cli.main import cli
for n in range(15):
    score = str(float(sys.argv[1]) + n / 100)
    cli(["override", "tiny", "ann", "area", score, "--reason", "r"], standalone_mode=False)
"""


def test_commands_at_once_leave_one_unbroken_history(term):
    term.hand_in("ann")
    runs = [
        subprocess.Popen(
            [sys.executable, "-c", OVERRIDES, base], cwd=term.root, stdout=subprocess.DEVNULL
        )
        for base in ("0", "1")
    ]
    assert [run.wait() for run in runs] == [0, 0]
    decided = [float(row[0]) for row in term.book.query("SELECT value FROM decisions ORDER BY id")]
    assert len(decided) == 30
    assert [c.after.parts["area"] for c in history_of(term.book, "tiny")] == [2, *decided]
    assert term.book.query("PRAGMA integrity_check")[0][0] == "ok"


def test_a_new_gradebook_can_be_opened_by_many_at_once(tmp_path):
    def enrol(name):
        with Gradebook.open(tmp_path) as book:
            save_students(book, [Student(name)])

    with ThreadPoolExecutor(6) as threads:
        list(threads.map(enrol, "abcdef"))
    with Gradebook.open(tmp_path) as book:
        assert len(list_students(book)) == 6
