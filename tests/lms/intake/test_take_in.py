from dataclasses import replace
from datetime import UTC, datetime, timedelta

import pytest

from grader.errors import GraderError
from grader.formats.archives import REFUSED_NOTE
from grader.gradebook.groups import set_group
from grader.lms.intake import held
from grader.lms.intake.take_in import take_in
from tests.lms import school
from tests.lms.office import Office
from tests.lms.school import ABSENT, ACCENTED, CLASS, LATE, NAMESAKE, RESUBMITTER, TIMES, Work

WORKS = [Work(pupil, at, pupil.id.encode()) for pupil, at in TIMES.items()]


def contents(office):
    return {
        owner: [sorted(files.values()) for files, _, _ in attempts]
        for owner, attempts in office.attempts().items()
    }


def labels(report):
    return [upload.label for upload in report.unmatched]


def everyone(*pupils):
    return {pupil.id: [[pupil.id.encode()]] for pupil in pupils or TIMES}


@pytest.mark.parametrize("wrapper", ["", "Week 1/all/"])
def test_the_plain_layouts(course_dir, wrapper):
    office = Office(course_dir, school.canvas_export())
    files = {
        f"{ACCENTED.id}/src/main.py": b"a",
        f"{ACCENTED.id}/index.html": b"b",
        f"{LATE.id}.ipynb.json": b"c",
        f"{RESUBMITTER.id}.zip": b"PK d",
        "S_LEE.py": b"e",
        "lee.sam.py": b"f",
        f"{ABSENT.id} final.py": b"g",
        "__MACOSX/._x": b"",
    }
    report = office.take_in({wrapper + name: content for name, content in files.items()})
    assert {owner: attempts[0][0] for owner, attempts in office.attempts().items()} == {
        ACCENTED.id: {"src/main.py": b"a", "index.html": b"b"},
        LATE.id: {f"{LATE.id}.ipynb.json": b"c"},
        RESUBMITTER.id: {f"{RESUBMITTER.id}.zip": b"PK d"},
        NAMESAKE.id: {"S_LEE.py": b"e"},
    }
    assert labels(report) == [f"{ABSENT.id} final.py", "lee.sam.py"]
    assert f"    grader assign tiny '{ABSENT.id} final.py' STUDENT" in report.lines()


def test_changed_files_are_a_new_attempt_with_no_invented_time(course_dir):
    office = Office(course_dir, school.plain_roster())
    for content, added in ((b"one", 1), (b"one", 0), (b"two", 1), (b"one", 0)):
        office.file(f"in/{LATE.id}/work.py", content)
        with office.opened() as opened:
            report = take_in(*opened, office.root / "in")
        assert len(report.added) == added
    assert "a later one is already stored" in report.notes[0]
    assert office.attempts()[LATE.id] == [
        ({"work.py": b"one"}, None, False),
        ({"work.py": b"two"}, None, False),
    ]


def test_one_students_own_zip(course_dir):
    office = Office(course_dir, school.plain_roster())
    office.take_in({"work/tiny.py": b"x"}, name=f"{LATE.id}.zip")
    assert contents(office) == {LATE.id: [[b"x"]]}


def test_a_refused_file_does_not_make_its_author_missing(course_dir):
    office = Office(course_dir, school.plain_roster())
    office.take_in({f"{LATE.id}/../../out.py": b"x", f"{ABSENT.id}.py": b"y"})
    assert b"outside the archive" in office.attempts()[LATE.id][0][0][REFUSED_NOTE]
    assert contents(office)[ABSENT.id] == [[b"y"]]


@pytest.mark.parametrize(
    ("lms", "files"),
    [
        ("canvas", school.canvas_download(WORKS)),
        ("moodle", school.moodle_download(WORKS)),
        ("moodle", school.moodle_download(WORKS, joint="_")),
        ("moodle", school.moodle_download(WORKS, joint="_/")),
        ("blackboard", school.blackboard_download(WORKS)),
        ("gradescope", school.gradescope_download(WORKS)),
    ],
)
def test_a_download_is_matched_by_id_and_adds_nothing_the_second_time(course_dir, lms, files):
    office = Office(course_dir, school.EXPORTS[lms]())
    assert office.take_in(files).lms == lms
    again = office.take_in({f"unzipped/{name}": content for name, content in files.items()})
    assert (len(again.added), len(again.unchanged), again.unmatched) == (0, 4, [])
    assert contents(office) == everyone()
    assert (
        office.attempts()[LATE.id][0][1:]
        == {
            "canvas": (None, True),
            "moodle": (datetime(2027, 2, 6, 1, 25), True),
            "blackboard": (TIMES[LATE], False),
            "gradescope": (datetime(2027, 2, 6, 0, 25, 30, tzinfo=UTC), False),
        }[lms]
    )


def test_a_file_name_cannot_speak_for_another_student(course_dir):
    office = Office(course_dir, school.canvas_export())
    office.take_in(
        {
            "leesam_603_9001_604_9002_tiny-1.py": b"a",
            "leesam_604_9003_tiny-2.py": b"b",
            "leesam_604_9004_lab-1.py": b"c",
            "team_7_602_9005_x_801_assignsubmission_file_y.py": b"d",
            "stranger_777_9006_601_9007_tiny.py": b"e",
            "陈美玲_605_text.html": b"f",
        }
    )
    assert {owner: list(attempts[0][0]) for owner, attempts in office.attempts().items()} == {
        RESUBMITTER.id: ["604_9002_tiny-1.py"],
        NAMESAKE.id: ["lab-1.py", "tiny.py"],
        LATE.id: ["x_801_assignsubmission_file_y.py"],
        ABSENT.id: ["text.html"],
    }


def test_anonymous_canvas_work_is_listed(course_dir):
    office = Office(course_dir, school.canvas_export([replace(LATE, number=60000)]))
    report = office.take_in({"anon_60600_9001_tiny.py": b"a", "LATE_anon_Qx7Kp_9002_tiny.py": b"b"})
    assert labels(report) == ["anon_60600", "anon_Qx7Kp"] and not office.attempts()
    assert "anonymous" in report.unmatched[0].problem


@pytest.mark.parametrize("side_files", [True, False])
def test_a_blackboard_username_that_ends_in_another(course_dir, side_files):
    office = Office(course_dir, school.blackboard_export([ACCENTED, LATE, RESUBMITTER]))
    files = school.blackboard_download(WORKS)
    report = office.take_in({k: v for k, v in files.items() if side_files or k.endswith(".py")})
    assert contents(office) == everyone(ACCENTED, LATE, RESUBMITTER)
    assert len(report.unmatched) == 1 and labels(report)[0].endswith("s_lee")


def test_an_older_attempt_that_comes_later_does_not_count(course_dir):
    office = Office(course_dir, school.blackboard_export())
    office.take_in(school.blackboard_download([Work(LATE, TIMES[LATE], b"new")]))
    office.take_in(school.blackboard_download([Work(LATE, school.FIRST_TRY, b"old")]))
    assert contents(office)[LATE.id] == [[b"old"], [b"new"]]


@pytest.mark.parametrize("joint", ["/", " - "])
def test_brightspace_namesakes_wait_for_the_tutor_once(course_dir, joint):
    office = Office(course_dir, school.brightspace_export())
    report = office.take_in(school.brightspace_download(WORKS, joint))
    assert labels(report) == ["503", "504"]
    assert contents(office) == everyone(ACCENTED, LATE)
    assert office.attempts()[ACCENTED.id][0][1] == datetime(2027, 2, 5, 13, 11)
    with office.opened() as (_, book, assignment):
        held.assign(book, assignment, "503", RESUBMITTER.id)
    later = Work(RESUBMITTER, TIMES[RESUBMITTER] + timedelta(minutes=1), b"again")
    assert labels(office.take_in(school.brightspace_download([*WORKS, later], joint))) == ["504"]
    assert contents(office)[RESUBMITTER.id] == [[RESUBMITTER.id.encode()], [b"again"]]


def test_a_name_must_be_unique_in_the_download_too(course_dir):
    office = Office(course_dir, school.brightspace_export(CLASS[:3]))
    assert labels(office.take_in(school.brightspace_download(WORKS))) == ["503", "504"]


def test_a_brightspace_site_that_adds_usernames_tells_namesakes_apart(course_dir):
    office = Office(course_dir, school.brightspace_export())
    office.take_in({"504-71 - s_lee Sam Lee - Feb 5, 2027 12_30 PM - a - b.py": b"x"})
    assert office.attempts()[NAMESAKE.id] == [
        ({"a - b.py": b"x"}, datetime(2027, 2, 5, 12, 30), False)
    ]


def test_a_download_of_two_assignments_is_refused(course_dir):
    office = Office(course_dir, school.blackboard_export())
    files = school.blackboard_download(WORKS)
    with pytest.raises(GraderError, match="mixes the assignments"):
        office.take_in(files | {k.replace("Week_1", "Week_2"): v for k, v in files.items()})
    assert not office.attempts()


def test_moodle_without_a_worksheet_matches_only_unique_names(course_dir):
    office = Office(course_dir, school.moodle_gradebook())
    assert labels(office.take_in(school.moodle_download(WORKS))) == ["803", "804"]
    assert office.attempts()[LATE.id][0][1] is None
    office.roster(school.moodle_worksheet())
    assert labels(office.take_in(school.moodle_download(WORKS))) == []
    assert contents(office) == everyone()
    assert office.attempts()[LATE.id][0][1] == datetime(2027, 2, 6, 1, 25)


def test_an_old_worksheet_does_not_date_new_work(course_dir):
    office = Office(course_dir, school.moodle_worksheet())
    office.take_in(school.moodle_download(WORKS))
    newer = school.moodle_download([Work(ACCENTED, datetime(2027, 2, 9, 10, 0), b"new")])
    assert "time is unknown" in office.take_in(newer).notes[0]
    assert office.attempts()[ACCENTED.id][1][1] is None
    office.roster(school.moodle_worksheet({ACCENTED: datetime(2027, 2, 9, 10, 0)}))
    office.take_in(newer)
    assert [at.day for _, at, _ in office.attempts()[ACCENTED.id]] == [5, 9]


def test_a_moodle_draft_waits_and_a_group_number_is_no_participant(course_dir):
    office = Office(course_dir, school.moodle_worksheet(status={LATE: "Draft (not submitted)"}))
    with office.opened() as (_, book, _):
        set_group(book, "tiny", [RESUBMITTER.id, NAMESAKE.id], "group-team-7")
    files = {
        "Participant_802_assignsubmission_file/tiny.py": b"draft",
        "Team 7_801_assignsubmission_file/tiny.py": b"team",
        "Team 8_805_assignsubmission_file/tiny.py": b"other",
    }
    assert labels(office.take_in(files)) == ["802", "805"]
    assert contents(office) == {"group-team-7": [[b"team"]]}


def test_gradescope_work_whose_id_and_email_disagree_is_not_guessed(course_dir):
    office = Office(course_dir, school.gradescope_roster())
    files = school.gradescope_download([Work(replace(LATE, id=ABSENT.id), TIMES[LATE], b"x")])
    assert office.take_in(files).unmatched[0].problem == f"could be {LATE.id} or {ABSENT.id}"
    for broken, cause in ((b"[" * 200, "nested"), (b"a: [", "damaged"), (b"", "no submissions")):
        with pytest.raises(GraderError, match=cause):
            office.take_in(files | {"assignment_71_export/submission_metadata.yml": broken})


def test_unmatched_work_is_kept_and_each_decision_holds_for_those_files_only(course_dir):
    office = Office(course_dir, school.plain_roster())
    office.take_in({"work.py": b"one", "notes.txt": b"notes"})
    office.run("assign", "tiny", "work.py", "--save", "copy.zip")
    assert school.read_zip(office.root / "copy.zip") == {"work.py": b"one"}
    assert "No student" in office.run("assign", "tiny", "work.py", "nobody", status=1)
    assert "Waiting: notes.txt, work.py" in office.run("assign", "tiny", "x", LATE.id, status=1)
    office.run("assign", "tiny", "notes.txt", "--ignore")
    with office.opened() as (_, book, assignment):
        held.assign(book, assignment, "work.py", LATE.id)
    assert labels(office.take_in({"work.py": b"one", "notes.txt": b"notes"})) == []
    assert labels(office.take_in({"work.py": b"two"})) == ["work.py"]
    assert len(set(labels(office.take_in({"work.py": b"three"})))) == 2
    assert contents(office) == {LATE.id: [[b"one"]]}


def test_a_file_that_the_tutor_renames_stops_waiting(course_dir):
    office = Office(course_dir, school.plain_roster())
    office.take_in({"work.py": b"one"})
    assert labels(office.take_in({f"{LATE.id}.py": b"one"})) == []


def test_a_wrong_assignment_can_be_taken_back_with_all_that_followed_it(course_dir):
    office = Office(course_dir, school.brightspace_export())
    office.take_in(school.brightspace_download(WORKS))
    with office.opened() as (_, book, assignment):
        held.assign(book, assignment, "503", NAMESAKE.id)
    later = school.brightspace_download([Work(RESUBMITTER, school.DUE, b"again")])
    office.take_in(later)
    office.run("assign", "tiny", "503", "--undo")
    assert labels(office.take_in(later)) == ["503", "503", "504"]
    with office.opened() as (_, book, assignment):
        held.assign(book, assignment, "503", RESUBMITTER.id)
    assert contents(office) == everyone(ACCENTED, LATE) | {
        RESUBMITTER.id: [[b"8870003"], [b"again"]]
    }
    assert "Nothing called '504'" in office.run("assign", "tiny", "504", "--undo", status=1)


def test_anonymous_work_stops_waiting_once_it_comes_with_names(course_dir):
    office = Office(course_dir, school.canvas_export())
    office.take_in({"anon_Qx7Kp_9001_tiny.py": LATE.id.encode()})
    assert labels(office.take_in(school.canvas_download(WORKS))) == []


def test_a_folder_that_holds_just_the_download(course_dir):
    office = Office(course_dir, school.canvas_export())
    (office.root / "in").mkdir()
    school.write_zip(office.root / "in/submissions.zip", school.canvas_download(WORKS))
    with office.opened() as opened:
        take_in(*opened, office.root / "in")
    assert contents(office) == everyone()


def test_the_wrong_folder_is_refused_whole(course_dir):
    office = Office(course_dir, school.plain_roster())
    with pytest.raises(GraderError, match="Nothing in download.zip is named after anyone"):
        office.take_in({f"holiday {n}.jpg": b"x" for n in range(30)})
    assert "holds the course itself" in office.run("grade", "tiny", ".", status=1)
    assert "Nothing is unmatched" in office.run("assign", "tiny")


def test_an_older_canvas_download_does_not_displace_a_newer_one(course_dir):
    office = Office(course_dir, school.canvas_export())
    old, new = {"leesam_603_9001_tiny.py": b"old"}, {"leesam_603_9002_tiny-1.py": b"new"}
    office.take_in(new)
    assert labels(office.take_in(old)) == ["603"]
    assert contents(office) == {RESUBMITTER.id: [[b"new"]]}
