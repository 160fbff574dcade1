"""A lost gradebook, secret or stored file is named, and costs nothing that was still good."""

import os
import shutil
import sqlite3
import zipfile

import pytest

from grader.course.folder import Course
from grader.gradebook.attempts import add_attempt, attempt_files, list_files
from grader.gradebook.blobs import blob_path
from grader.gradebook.book import Gradebook
from grader.gradebook.presence import MARKER
from grader.tutor.safekeeping.health import check_data
from tests.gradebook.marks.staged import UNMARKED, Staged
from tests.lms.school import read_zip, write_zip

WHY = ("--reason", "agreed")


@pytest.fixture
def saved(term):
    """Two students' work, a backup of it, and the files of Ann's."""
    term.run("build", "tiny", "--jobs", 1)
    term.anns = term.hand_in("ann", why=UNMARKED)
    term.hand_in("bob", why=UNMARKED)
    term.file_of_ann = blob_path(term.book, list_files(term.book, term.anns)[0].digest)
    term.run("override", "tiny", "ann", "area", 1, *WHY)
    term.backup = term.root.parent / "backup.zip"
    term.run("backup", term.backup)
    term.book.close()
    return term


def problems(term):
    return {
        each.subject: " ".join(each.problems) for each in check_data(term.course) if each.problems
    }


def marks(term):
    return term.run("marks", "tiny", "--json")


def cut_to(size):
    return lambda path: os.truncate(path, size if size >= 0 else path.stat().st_size + size)


def zeroed(path):
    path.write_bytes(bytes(path.stat().st_size))


def blank_database(path):
    path.unlink()
    connection = sqlite3.connect(path)
    connection.execute("VACUUM")
    connection.close()


HARMS = [os.unlink, zeroed, blank_database, *map(cut_to, (0, 1, 100, 4096, -4096, -10))]


def test_a_lost_gradebook_is_never_made_anew(saved):
    before, backup = marks(saved), saved.backup.read_bytes()
    for harm in HARMS:
        harm(saved.book.path)
        for command in (("marks", "tiny"), ("backup", saved.backup), ("rollover",)):
            assert "grader restore" in saved.run(*command, code=1)
        assert "gradebook" in problems(saved)
        assert saved.backup.read_bytes() == backup
        saved.run("restore", saved.backup, "--replace")
        assert marks(saved) == before and not problems(saved)


@pytest.mark.parametrize("sign", ["files", "build"])
def test_nor_in_a_course_of_the_first_release_which_has_no_marker(saved, sign):
    (saved.course.state / MARKER).unlink()
    shutil.rmtree(saved.root / "build" if sign == "files" else saved.course.state / "files")
    saved.book.path.unlink()
    assert "is missing" in saved.run("marks", "tiny", code=1)
    assert not saved.book.path.exists()


def test_nor_when_it_held_only_the_class(term):
    term.book.close()
    term.book.path.unlink()
    assert "is missing" in term.run("marks", "tiny", code=1)


def test_damage_deep_in_the_gradebook_stops_a_backup(saved):
    with Gradebook.open(saved.course.state) as book:
        page = book.query("SELECT rootpage FROM sqlite_master WHERE name = 'history'")[0][0]
    with open(saved.book.path, "r+b") as file:
        file.seek((page - 1) * 4096)
        file.write(bytes(4096))
    backup = saved.backup.read_bytes()
    assert "damaged" in saved.run("backup", saved.backup, code=1)
    assert "damaged" in saved.run("history", "tiny", code=1)
    assert saved.backup.read_bytes() == backup and "gradebook" in problems(saved)


def test_a_fresh_clone_starts_and_a_lost_state_is_mentioned(saved):
    shutil.rmtree(saved.course.state)
    roster = saved.sheet("id\ndan\n")
    assert "is missing, though build/" in saved.run("roster", roster)
    shutil.rmtree(saved.course.state)
    shutil.rmtree(saved.root / "build")
    assert check_data(saved.course) == []
    assert "missing" not in saved.run("roster", roster)
    assert not problems(saved)


def test_with_no_backup_a_course_can_start_afresh_on_the_same_numbers(saved):
    assert "sound" in saved.run("restore", "--afresh", code=1)
    handout = saved.root / "build/tiny/students/ann/tiny.py"
    before = handout.read_bytes()
    saved.book.path.write_bytes(b"ruined")
    saved.run("restore", "--afresh")
    assert [f.read_bytes() for f in saved.course.state.glob("replaced/*/*/*.sqlite")] == [b"ruined"]
    saved.run("roster", saved.sheet("id,name\nann,Ann\n"))
    saved.run("build", "tiny")
    assert handout.read_bytes() == before
    backup = saved.backup.read_bytes()
    assert "attempts: 2" in saved.run("backup", saved.backup, code=1)
    assert saved.backup.read_bytes() == backup


def test_a_backup_replaces_no_later_one_and_none_of_another_course(saved, tmp_path):
    saved.run("override", "tiny", "bob", "area", 1, *WHY)
    saved.run("backup", "later.zip")
    saved.run("restore", saved.backup, "--replace")
    assert "decisions: 1" in saved.run("backup", "later.zip", code=1)
    saved.run("override", "tiny", "bob", "area", 0, *WHY)
    assert "decisions: 1" in saved.run("backup", "later.zip", code=1)
    other = Staged(tmp_path / "other")
    assert "this course lacks" in other.run("backup", saved.backup, code=1)
    other.book.close()


def test_a_nightly_backup_goes_on_through_an_erase_and_a_rollover(saved):
    saved.run("student", "erase", "bob", "--yes")
    saved.run("backup", saved.backup)
    assert b"bob@" not in read_zip(saved.backup)[".grader/gradebook.sqlite"]
    last_of_term = saved.backup.read_bytes()
    saved.run("rollover")
    assert "another term" in saved.run("backup", saved.backup)
    saved.run("backup", saved.backup)
    assert [f.read_bytes() for f in saved.backup.parent.glob("backup-*")] == [last_of_term]


def test_a_backup_with_a_question_that_is_gone_is_kept(saved):
    shutil.rmtree(saved.root / "solutions/basics/fence")
    assert "fence" in saved.run("backup", saved.backup)
    assert "solutions/basics/fence/question.py" in read_zip(
        saved.backup.with_stem("backup-earlier-1")
    )


@pytest.mark.parametrize("harm", [os.unlink, cut_to(0), zeroed])
def test_a_lost_file_names_its_student_and_costs_nobody_else(saved, harm):
    harm(saved.file_of_ann)
    assert "work.py of ann" in problems(saved)["stored files"]
    for command in (("feedback", "tiny"), ("packs", "tiny", "tom"), ("backup", "new.zip")):
        said = saved.run(*command)
        assert "work.py of ann" in said and "bob" not in said
    assert len(list(saved.root.glob("build/tiny/feedback/*.html"))) == 3
    pack = (saved.root / "build/tiny/marking/round-1/tom/why.html").read_text("utf-8")
    assert "Bob" in pack and "Ann" not in pack
    assert not any(saved.file_of_ann.name in name for name in read_zip(saved.root / "new.zip"))
    saved.run("report", "tiny", "-o", "report.html")
    saved.run("student", "export", "ann", "-o", "ann.zip")
    assert b"work.py" in read_zip(saved.root / "ann.zip")["tiny/attempt-1/lost.txt"]


def test_a_backup_keeps_its_good_copies_and_mends_the_course(saved):
    secret, work = saved.course.secret, saved.file_of_ann.read_bytes()
    saved.run("override", "tiny", "bob", "area", 1, *WHY)
    before = marks(saved)
    zeroed(saved.file_of_ann)
    (saved.course.state / "secret").unlink()
    assert "keeps its good copy" in saved.run("backup", saved.backup)
    saved.run("restore", saved.backup, "--mend")
    assert (saved.course.secret, saved.file_of_ann.read_bytes()) == (secret, work)
    assert marks(saved) == before and not problems(saved)


def test_restore_checks_hashes_and_puts_no_bad_file_over_a_good_one(saved, tmp_path):
    name = saved.file_of_ann.relative_to(saved.root).as_posix()
    bad = write_zip(tmp_path / "bad.zip", read_zip(saved.backup) | {name: b"rot"})
    assert "work.py of ann" in saved.run("restore", bad, tmp_path / "copy")
    assert not (tmp_path / "copy" / name).exists()
    assert len(list(tmp_path.glob("copy/.grader/files/*/*"))) == 1
    assert "damaged" not in saved.run("restore", bad, "--replace")
    assert not problems(saved)


def test_the_same_work_again_mends_its_file(saved):
    work = {"work.py": saved.file_of_ann.read_bytes()}
    zeroed(saved.file_of_ann)
    with Gradebook.open(saved.course.state) as book:
        assert attempt_files(book, add_attempt(book, "tiny", "ann", work)) == work


@pytest.mark.parametrize("harm", [os.unlink, cut_to(0), cut_to(40)])
def test_without_the_secret_the_marks_are_still_saved(saved, tmp_path, harm):
    before, secret = marks(saved), saved.course.secret
    harm(saved.course.state / "secret")
    assert list(problems(saved)) == ["secret"]
    assert "secret is missing" in saved.run("backup", tmp_path / "new.zip")
    assert "secret was lost" in saved.run("restore", tmp_path / "new.zip", tmp_path / "copy")
    saved.root = tmp_path / "copy"
    assert marks(saved) == before
    saved.run("restore", saved.backup, "--mend")
    assert Course(saved.root).secret == secret


def test_last_terms_secret_is_not_taken_for_this_ones(saved):
    saved.run("rollover")
    saved.run("roster", saved.sheet("id\nann\n"))
    saved.run("build", "tiny")
    (saved.course.state / "secret").unlink()
    assert "another course or term" in saved.run("restore", saved.backup, "--mend", code=1)
    saved.run("backup", saved.backup)
    assert ".grader/secret" not in zipfile.ZipFile(saved.backup).namelist()
    assert "secret is new" in saved.run("restore", "--afresh")
    assert not problems(saved)


def test_doctor_is_not_ready_with_lost_data(saved):
    (saved.course.state / "secret").unlink()
    zeroed(saved.file_of_ann)
    said = saved.run("doctor", code=1)
    assert "work.py of ann" in said and "Not ready to grade: mend the secret" in said
