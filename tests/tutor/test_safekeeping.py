"""Backup, restore, rollover, and one student's data."""

import json
import zipfile

import pytest

from grader.course.folder import Course
from grader.gradebook import personal
from grader.gradebook.attempts import add_attempt
from grader.gradebook.students import Student, save_students
from tests.gradebook.marks.staged import DUE

WHY = ("--reason", "agreed")


@pytest.fixture
def busy(term):
    term.set_policy(f"{DUE}penalty = 10\ncutoff = 2026-03-20T17:00:00")
    term.hand_in("ann", "2026-03-07T09:00Z", area=0)
    term.hand_in("bob")
    term.run("override", "tiny", "ann", "area", 1, *WHY)
    term.run("build", "tiny", "--student", "ann")
    return term


def everything(term):
    """Ann's handout is stored; Cat's is first drawn here, from the secret."""
    term.run("build", "tiny", "--student", "ann", "--student", "cat", "--jobs", 1)
    handouts = {f.relative_to(term.root): f.read_bytes() for f in term.root.glob("build/*/*/*/*")}
    assert len(handouts) == 4
    return handouts, *(
        term.run(*args)
        for args in [("marks", "tiny", "--json"), ("history", "tiny"), ("explain", "tiny", "ann")]
    )


def test_a_restored_backup_gives_the_same_handouts_marks_and_history(busy, tmp_path):
    busy.run("marks", "tiny")
    busy.run("backup", tmp_path / "backup.zip")
    before = everything(busy)
    busy.run("restore", tmp_path / "backup.zip", tmp_path / "copy")
    busy.root = tmp_path / "copy"
    assert everything(busy) == before
    busy.run("explain", "tiny", "ann", "--save", "work")
    assert (tmp_path / "backup.zip").stat().st_mode & 0o077 == 0


def test_restoring_over_a_course_needs_a_word_and_keeps_what_it_replaces(busy):
    before = everything(busy)
    busy.run("backup", "backup.zip")
    busy.set_policy("")
    assert "--replace" in busy.run("restore", "backup.zip", code=1)
    assert "Another grader command" in busy.run("restore", "backup.zip", "--replace", code=1)
    busy.book.close()
    busy.book.path.write_bytes(b"ruined")
    busy.run("restore", "backup.zip", "--replace")
    assert everything(busy) == before
    (kept,) = busy.course.state.glob("replaced/*/.grader/gradebook.sqlite")
    assert kept.read_bytes() == b"ruined"


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("solutions/../../x", b"", "no backup has"),
        ("/x/y", b"", "no backup has"),
        ("grader-backup.json", b'{"format": 2}', "newer grader"),
        ("grader-backup.json", b"[", "damaged"),
        (".grader/gradebook.sqlite", b"rot" * 100, "damaged"),
        (".grader/secret", None, "lacks"),
    ],
)
def test_a_bad_backup_is_refused_before_anything_is_written(term, tmp_path, name, content, cause):
    term.run("backup", "good.zip")
    with zipfile.ZipFile(term.root / "good.zip") as good:
        members = {each: good.read(each) for each in good.namelist()} | {name: content}
    with zipfile.ZipFile(term.root / "bad.zip", "w") as bad:
        for each in (each for each in members if members[each] is not None):
            bad.writestr(each, members[each])
    assert cause in term.run("restore", "bad.zip", tmp_path / "copy", code=1)
    assert not list(tmp_path.glob("copy/*"))


def test_a_backup_replaces_no_other_file(term):
    assert "not a backup" in term.run("backup", term.sheet("precious"), code=1)


def test_a_rollover_that_was_cut_short_is_finished_and_shifts_nothing_twice(busy, monkeypatch):
    busy.run("amend", "tiny", "cost", "--drop", *WHY)
    busy.book.close()
    secret, settings = busy.course.secret, busy.file.read_text(encoding="utf-8")
    assert "cost dropped" in busy.run("rollover", "--dry-run")
    assert (busy.course.secret, busy.file.read_text(encoding="utf-8")) == (secret, settings)

    def power_cut(*args):
        raise OSError("power cut")

    with monkeypatch.context() as patch:
        patch.setattr("pathlib.Path.rename", power_cut)
        busy.run("rollover", "--name", "one", code=1)
    busy.run("roster", busy.sheet("id,name\ndan,Dan\n"))
    busy.run("rollover", "--name", "one")
    (later,) = busy.course.state.glob("archive/one-*.zip")
    assert b"Dan" in zipfile.Path(later, ".grader/gradebook.sqlite").read_bytes()
    policy = Course.open(busy.root).assignment("tiny").config.policy
    assert (str(policy.due), str(policy.cutoff)) == ("2027-03-05 17:00:00", "2027-03-19 17:00:00")
    assert busy.course.secret != secret
    assert not list(busy.course.state.glob("files/*/*")) and not (busy.root / "build").exists()
    assert b"ann@example.edu" not in busy.book.path.read_bytes()
    busy.run("restore", ".grader/archive/one.zip", "../one")
    assert Course.open(busy.root / "../one").secret == secret
    assert "already archived" in busy.run("rollover", "--name", "one", code=1)


def test_a_rollover_keeps_the_wall_clock_and_refuses_a_time_that_will_not_exist(term):
    term.book.close()
    term.set_policy('due = 2026-03-22T01:30:00\ntimezone = "Europe/London"')
    assert "skipped or repeated" in term.run("rollover", "--weeks", 1, code=1)
    term.set_policy('due = "2026-03-22T17:00:00Z"\ntimezone = "Europe/London"')
    term.run("rollover", "--weeks", 2)
    assert "due = 2026-04-05T17:00:00+01:00" in term.file.read_text(encoding="utf-8")


def test_a_students_export_has_their_data_and_nobody_elses(busy):
    busy.run("student", "export", "ann", "-o", "ann.zip")
    with zipfile.ZipFile(busy.root / "ann.zip") as archive:
        files = {name: archive.read(name) for name in archive.namelist()}
    records = json.loads(files["records.json"])
    assert {"students", "attempts", "draws", "decisions", "history"} <= set(records)
    assert json.loads(files["tiny/mark.json"])["total"] == 6
    assert files["tiny/attempt-1/files/work.py"].startswith(b"# ")
    assert not any(b"bob" in content or b'"expected"' in content for content in files.values())
    assert b"width" not in files["records.json"]
    busy.run("release", "tiny", "solutions")
    busy.run("student", "export", "ann", "-o", "ann.zip")
    assert b"width" in zipfile.Path(busy.root / "ann.zip", "records.json").read_bytes()


def test_an_erased_student_leaves_no_trace_and_the_rest_keep_their_marks(term):
    save_students(term.book, [Student("zebedee", "Zebedee Quux", "zebedee@example.edu")])
    term.grade(add_attempt(term.book, "tiny", "zebedee", {"a.py": b"zebedee", "same.csv": b"1"}))
    term.grade(add_attempt(term.book, "tiny", "ann", {"same.csv": b"1"}))
    term.run("build", "tiny", "--student", "zebedee", "--staff")
    term.run("override", "tiny", "zebedee", "area", 1, "--reason", "Zebedee asked")
    term.run("accommodate", "zebedee", "1d", *WHY)
    term.book.close()
    term.run("student", "erase", "zebedee", input="n\n", code=1)
    term.run("student", "erase", "zebedee", "--yes")
    for path in term.root.rglob("*"):
        assert (
            b"zebedee" not in (bytes(path) + (path.read_bytes() if path.is_file() else b"")).lower()
        )
    assert "total 8 of 10" in term.run("explain", "tiny", "ann", "--save", "work")


def test_erasing_one_of_a_pair_keeps_the_partners_mark(term):
    term.run("groups", "tiny", term.sheet("student,group\nann,1\nbob,1\n"))
    term.hand_in("ann")
    term.run("override", "tiny", "ann", "area", 1, *WHY)
    term.book.close()
    assert "kept for bob" in term.run("student", "erase", "ann", "--yes")
    assert "total 7 of 10" in term.run("explain", "tiny", "bob")


def test_every_table_is_known_to_be_personal_or_not(term):
    """A new table must name its people `student` or `owner`, cascade, or be listed here."""
    impersonal = {"intakes", "lms_lists", "lms_settings", "web_tasks", *personal.KEPT_BETWEEN_TERMS}
    impersonal |= {"second_looks", "lti_invitations"}
    for table, columns in personal.columns_by_table(term.book.connection).items():
        parents = term.book.query("SELECT on_delete FROM pragma_foreign_key_list(?)", [table])
        found = {"student", "owner"} & set(columns) or any(row[0] == "CASCADE" for row in parents)
        assert found or table in ("students", *impersonal), table
