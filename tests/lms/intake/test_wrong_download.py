"""Another assignment's download is refused, and any intake can be undone."""

import json
import shutil
from datetime import timedelta
from pathlib import Path

import pytest

from grader.errors import GraderError
from grader.lms.intake import held, take_in
from grader.lms.intake.arrivals import return_addresses
from tests.lms import school
from tests.lms.office import Office
from tests.lms.school import ABSENT, ACCENTED, LATE, NAMESAKE, TIMES, Work
from tests.tutor.work import Tutor


def script(assignment, pupil):
    return f"# grader-stamp: assignment={assignment} for={pupil.id} revision=ab\nx = 1\n".encode()


def notebook(assignment, pupil):
    stamp = {"assignment": assignment, "owner": pupil.id, "revision": "ab"}
    return json.dumps({"cells": [], "nbformat": 4, "metadata": {"grader": stamp}}).encode()


def plain(text, pupils=TIMES):
    return {f"{pupil.id}.py": text for pupil in pupils}


def undo(office, *path, status=0):
    return office.run("grade", "tiny", *path, "--undo", status=status)


@pytest.mark.parametrize(("make", "name"), [(script, "w.py"), (notebook, "w.ipynb")])
@pytest.mark.parametrize(
    ("roster", "download"),
    [
        (school.canvas_export, school.canvas_download),
        (school.moodle_worksheet, school.moodle_download),
        (school.blackboard_export, school.blackboard_download),
        (school.gradescope_roster, school.gradescope_download),
    ],
)
def test_work_stamped_for_another_assignment_is_refused(course_dir, roster, download, make, name):
    office = Office(course_dir, roster())
    works = [Work(pupil, at, make("tiny-2", pupil), name) for pupil, at in TIMES.items()]
    works[0] = Work(ACCENTED, TIMES[ACCENTED], make("tiny", ACCENTED), name)
    with pytest.raises(GraderError, match="3 stamped for tiny-2"):
        office.take_in(download(works))
    assert office.attempts() == {} and "nothing to undo" in undo(office, status=1)
    with office.opened() as opened:
        take_in.take_in(*opened, office.root / "download.zip", ignore_stamps=True)
    assert len(office.attempts()) == 4


def test_a_few_students_wrong_files_do_not_stop_the_class(course_dir):
    office = Office(course_dir, school.plain_roster())
    files = {f"{p.id}.py": script("hw2" if p in (LATE, NAMESAKE) else "tiny", p) for p in TIMES}
    assert len(office.take_in(files).added) == 4
    assert office.take_in(plain(script("hw2", ABSENT), [ABSENT])).added
    assert office.take_in(plain(script("hw2", ABSENT), [ABSENT])).unchanged
    with pytest.raises(GraderError, match="stamped for hw2"):
        office.take_in(plain(script("hw2", ACCENTED), [ACCENTED]))


def test_undo_gives_back_the_marks_and_keeps_the_history(tmp_path):
    tutor = Tutor(tmp_path / "course", {"ann": "A", "bob": "A", "cat": "A"})
    tutor.grade("right", {student: tutor.work(student) for student in ("ann", "bob")})
    tutor.run("override", "tiny", "ann", "why", 2, "--reason", "read it")
    before = tutor.run("marks", "tiny", "--json")
    wrong = dict.fromkeys(("ann", "bob", "cat", "nobody"), '{"cells": [], "nbformat": 4}')
    tutor.grade("wrong", wrong)
    tutor.run("override", "tiny", "bob", "area", 1, "--reason", "on the wrong work")
    mistaken, history = tutor.run("marks", "tiny", "--json"), tutor.run("history", "tiny")
    tutor.grade("wrong", wrong)
    assert "3 attempts withdrawn, 1 unmatched dropped" in tutor.run("grade", "tiny", "--undo")
    assert tutor.run("marks", "tiny", "--json") == before != mistaken
    after = tutor.run("history", "tiny")
    assert after.count("was undone") == 3 and "on the wrong work" in after
    assert len(after.splitlines()) == len(history.splitlines()) + 3
    assert "earlier attempt" not in tutor.grade("right", {})
    assert tutor.run("marks", "tiny", "--json") == before
    assert "3 new attempts" in tutor.grade("wrong", {})
    assert tutor.run("marks", "tiny", "--json") == mistaken


def test_undo_goes_back_one_download_at_a_time(course_dir):
    office, states = Office(course_dir, school.plain_roster()), []
    for text in (b"one", b"two", b"six"):
        states.append(office.attempts())
        office.take_in(plain(text))
    for state in reversed(states):
        undo(office)
        assert office.attempts() == state


def test_an_earlier_download_is_undone_by_name_but_for_what_a_later_one_brought_too(course_dir):
    office = Office(course_dir, school.plain_roster())
    office.take_in(plain(b"one", [LATE, ACCENTED]), "first.zip")
    office.take_in(plain(b"one", [LATE, ABSENT]), "second.zip")
    assert "second.zip, first.zip" in undo(office, "third.zip", status=1)
    undo(office, "first.zip")
    assert set(office.attempts()) == {LATE.id, ABSENT.id}
    undo(office)
    assert office.attempts() == {}


def test_withdrawn_work_that_comes_again_is_the_latest(course_dir):
    office = Office(course_dir, school.plain_roster())
    office.take_in(plain(b"one"))
    undo(office)
    office.take_in(plain(b"two"))
    office.take_in(plain(b"one"))
    assert [[*files.values()] for files, _, _ in office.attempts()[LATE.id]] == [[b"two"], [b"one"]]


def test_undo_takes_back_times_and_addresses_given_to_earlier_work(course_dir):
    office = Office(course_dir, school.blackboard_export())
    office.take_in({f"{LATE.id}/tiny.py": b"same"})
    before = office.attempts()
    office.take_in(school.blackboard_download([Work(LATE, TIMES[LATE], b"same")]))
    assert office.attempts() != before
    undo(office)
    assert office.attempts() == before
    with office.opened() as (_, book, _):
        assert not book.query("SELECT 1 FROM uploads WHERE lms = 'blackboard'")


def test_feedback_goes_back_to_the_right_downloads_addresses(course_dir):
    office = Office(course_dir, school.brightspace_export())

    def take(content, later):
        at = TIMES[LATE] + timedelta(days=later)
        office.take_in(school.brightspace_download([Work(LATE, at, content)]))

    def addresses():
        with office.opened() as (_, book, _):
            return return_addresses(book, "tiny", "brightspace")

    take(b"right", 0)
    right = addresses()
    take(b"wrong", 7)
    assert addresses() != right
    undo(office)
    assert addresses() == right


def test_an_intake_that_was_resumed_and_work_assigned_from_it_go_in_one_step(course_dir):
    office = Office(course_dir, school.plain_roster())
    path = school.write_zip(office.root / "in.zip", plain(b"one") | {"who.py": b"mine"})

    def stop(done, total):
        if done == 2:
            raise KeyboardInterrupt

    with office.opened() as (course, book, assignment):
        with pytest.raises(KeyboardInterrupt):
            take_in.take_in(course, book, assignment, path, progress=stop)
        take_in.take_in(course, book, assignment, path)
        held.assign(book, assignment, "who.py", ABSENT.id)
    assert "5 attempts withdrawn" in undo(office)
    assert office.attempts() == {}


def test_withdrawn_work_is_still_exported_and_erased(course_dir):
    office = Office(course_dir, school.plain_roster())
    office.take_in(plain(b"withdrawn", [LATE]))
    undo(office)
    office.take_in(plain(b"kept", [LATE]), f"from-{LATE.id}.zip")
    office.run("student", "export", LATE.id, "-o", "theirs.zip")
    assert {b"withdrawn", b"kept"} <= set(school.read_zip(office.root / "theirs.zip").values())
    office.run("student", "erase", LATE.id, "--yes")
    assert not list(office.root.glob(".grader/files/*/*"))
    assert LATE.id.encode() not in (office.root / ".grader/gradebook.sqlite").read_bytes()


def test_what_the_first_release_took_in_can_be_undone_too(tmp_path):
    shutil.unpack_archive(Path(__file__).parents[2] / "fixtures/first-release/course.zip", tmp_path)
    office = Office(tmp_path)
    with office.opened() as (_, book, _):
        sql = "SELECT source, count(*) FROM attempts JOIN uploads ON id = attempt GROUP BY source"
        downloads = book.query(f"{sql} ORDER BY max(id) DESC")
    assert len(downloads) > 1
    for source, number in downloads:
        said = undo(office)
        assert f"intake of {source}," in said and f": {number} attempt" in said
    assert "nothing to undo" in undo(office, status=1)
