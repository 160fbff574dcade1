"""What Moodle says of groups, extensions, lateness and anonymity, in English and otherwise."""

import shutil
from datetime import datetime, timedelta

import pytest

from grader.formats.times import parse_length, parse_time
from grader.lms.recognise import read_class_list
from grader.lms.registry import SYSTEMS
from tests.lms import school
from tests.lms.office import POLICY, Office
from tests.lms.school import ABSENT, ACCENTED, CLASS, DUE, LATE, NAMESAKE, RESUBMITTER, TIMES

TEAMS = {ACCENTED: "Pair A", LATE: "Pair A", RESUBMITTER: "Team_C", NAMESAKE: "Team_C"}
TEAM_TIMES = {p: TIMES[LATE if team == "Pair A" else NAMESAKE] for p, team in TEAMS.items()}
GERMAN = ["ID", "Vollständiger Name", "ID-Nummer", "E-Mail-Adresse", "Status", "Bewertung"]
GERMAN += ["Bestwertung", "Bewertung kann geändert werden", "Zuletzt geändert (Abgabe)"]
GERMAN += ["Zuletzt geändert (Bewertung)", "Feedback als Kommentar"]


def edited(worksheet, change):
    return school.table([change(n, row) for n, row in enumerate(school.rows_of(worksheet))])


def group_worksheet(first):
    teams = ["Group", *TEAMS.values()]
    sheet = school.moodle_worksheet(TEAM_TIMES, list(TEAMS), first)
    return edited(sheet, lambda n, row: [*row[:5], teams[n], *row[5:]])


def german_worksheet():
    rows = [GERMAN]
    for p in CLASS:
        at, state = TIMES.get(p), "Zur Bewertung abgegeben"
        state = {LATE: f"{state} - 8 Stunden 25 Minuten später", ABSENT: "Keine Abgabe"}.get(
            p, state
        )
        when = f"{at.day}. Februar 2027, {at:%H:%M}" if at else "-"
        graded = "Montag, 1. Februar 2027, 09:30"
        identity = [f"Teilnehmer/in{800 + p.number}", p.name, p.id, p.email]
        rows.append([*identity, state, "", "25,00", "Ja", when, graded, ""])
    return school.table(rows)


def marks(rows):
    return {row[0].split()[-1]: row[-2] for row in rows[1:]}


@pytest.fixture(scope="module")
def _week(tmp_path_factory):
    office = Office(tmp_path_factory.mktemp("moodle") / "course", school.moodle_worksheet())
    office.set_policy()
    office.grade(school.moodle_download(office.works()))
    return office.root


@pytest.fixture
def week(_week, tmp_path):
    return Office(shutil.copytree(_week, tmp_path / "course"))


def test_an_extension_lifts_the_penalty_until_it_is_withdrawn(week):
    state = (
        "Submitted for grading - Graded - Extension granted until: Monday, 8 February 2027, 5:00 PM"
    )
    extended = school.moodle_worksheet(status={LATE: state})
    assert f"{LATE.id} until 2027-02-08 17:00 CET" in week.roster(extended)
    assert marks(week.export("moodle"))["802"] == "20"
    assert "withdrawn" in week.roster(school.moodle_worksheet())
    assert marks(week.export("moodle"))["802"] == "17.5"
    assert marks(week.export("moodle", "--into", week.file("new.csv", extended)))["802"] == "20"


@pytest.mark.parametrize(
    ("due", "held"), [("2027-02-06T02:00", LATE), ("2027-02-05T13:00", ACCENTED)]
)
def test_a_zone_that_the_worksheet_contradicts_holds_marks_back(week, due, held):
    week.set_policy(POLICY.replace("2027-02-05T17:00", due))
    said = week.refused_export("csv")
    assert held.id in said and "`timezone`" in said and NAMESAKE.id not in said
    assert ("9h before" if held is LATE else "4h after") in said
    said = week.run("release", "tiny", "marks", "--force", status=1)
    assert "not released" in said and held.id in said and NAMESAKE.id not in said
    week.set_policy()
    assert marks(week.export("moodle"))["802"] == "17.5" and "timezone" not in week.said
    week.run("release", "tiny", "marks", "--force")
    week.set_policy(POLICY.replace("2027-02-05T17:00", due))
    assert "students see those in doubt" in week.roster(school.moodle_worksheet())


def test_the_same_work_from_worksheets_in_two_zones_is_held_back(week):
    week.roster(school.moodle_worksheet({**TIMES, LATE: TIMES[LATE] - timedelta(hours=9)}))
    week.export("moodle")
    assert f"another time than the stored work of {LATE.id}" in week.said
    week.run("grade", "tiny", "download.zip")
    assert f"{LATE.id}: The same files are stored with a later time" in week.refused_export("csv")


def test_a_due_time_moved_by_days_is_followed_aloud(week):
    week.set_policy(POLICY.replace("02-05", "02-08"))
    assert marks(week.export("moodle"))["802"] == "20" and "3d before" in week.said


def test_a_german_worksheet_gets_a_german_file_with_times_that_any_server_reads(week):
    marked = edited(german_worksheet(), lambda n, r: [*r[:5], r[5] or "3,00" * (n == 2), *r[6:]])
    assert "0 joined, 0 left" in week.roster(marked)
    assert "0 new attempts" in week.run("grade", "tiny", "download.zip")
    header, first, late, *_ = week.export("moodle", "--comments")
    assert header == [GERMAN[n] for n in (0, 1, 5, 9, 10)]
    assert first[:4] == ["Teilnehmer/in801", ACCENTED.name, "20", "2027-02-01 09:30:00 -1200"]
    assert late[2:4] == ["17.5", "2027-02-01 09:30:00 +0100"]


def test_columns_are_found_among_those_that_settings_add():
    dates = ["1. Februar 2027, 09:00", "5. Februar 2027, 17:00", ""]
    titles = ["Abteilung", "Von", "Bis", "Letzter Termin", "Gruppe", "Prüfer", "Ablauf", "Text"]

    def widen(n, r):
        extra = titles if n == 0 else ["Informatik", *dates, f"G{n % 2}", "", "Offen", ""]
        return [*r[:4], extra[0], r[4], *extra[1:6], *r[5:7], extra[6], *r[7:9], extra[7], *r[9:]]

    listing = read_class_list(edited(german_worksheet(), widen), "w.csv")
    person = listing.people[1]
    assert (person.id, person.email, person.section) == (LATE.id, LATE.email, "G0")
    timing = SYSTEMS["moodle"].timing(person)
    assert (timing.due, timing.late_by[0]) == (DUE, timedelta(hours=8, minutes=25))
    assert listing.columns[0].points == 25


def test_a_dash_that_an_editor_lengthened_still_sets_off_the_lateness():
    sheet = school.moodle_worksheet(status={LATE: "Submitted for grading \u2013 10 mins late"})
    timing = SYSTEMS["moodle"].timing(read_class_list(sheet, "w.csv").people[1])
    assert timing.late_by[0] == timedelta(minutes=10)


def test_a_translated_gradebook():
    header = ["Nombre", "Apellido(s)", "Número de ID", "Correo", "Cuestionario:Quiz (Real)"]
    header += ["Tarea:Week 1 (Real)", "Total del curso (Real)", "Última descarga"]
    listing = read_class_list(
        edited(school.moodle_gradebook(), lambda n, r: r if n else header), "g"
    )
    assert [column.title for column in listing.columns] == ["Quiz", "Week 1"]
    assert [(p.id, p.name) for p in listing.people] == [(p.id, p.name) for p in CLASS]


def test_dates_and_lengths_in_words():
    for text in (
        "piątek, 6 marca 2026, 13:11",
        "2026年 03月 6日(金曜日) 13:11",
        "6 mars 2026 13h11",
    ):
        assert parse_time(text) == datetime(2026, 3, 6, 13, 11)
    assert parse_time("03/06/2026 1:00 PM") is parse_time("6 März 2026") is None
    assert parse_length("2 días 3 horas tarde") == (timedelta(hours=51), timedelta(hours=52))


def test_late_groups_whose_numbers_are_last_weeks_participants(course_dir):
    office = Office(course_dir, school.moodle_worksheet(first=0))
    office.set_policy()
    office.roster(group_worksheet(20))
    office.run("groups", "tiny", "class.csv")
    said = office.run("hand-out", "tiny", "--lms", "moodle", "--into", "class.csv", status=1)
    assert "post the class page" in said
    folders = ["Pair A_1_assignsubmission_file", "Team C_3_assignsubmission_file"]
    work = [office.answer(LATE), office.answer(NAMESAKE)]
    office.grade({f"{folder}/tiny.py": one for folder, one in zip(folders, work, strict=True)})
    expected = {"21": "17.5", "22": "17.5", "23": "20", "24": "20"}
    assert marks(office.export("moodle")) == expected
    assert marks(office.export("moodle", "--into", "class.csv")) == expected

    assert "Not reached" not in office.run(
        "return-feedback", "tiny", "--lms", "moodle", "-o", "f.zip"
    )
    pages = school.read_zip(office.root / "f.zip")
    assert list(pages) == [f"{folder}/feedback.html" for folder in folders]
    assert b"Feedback for Pair A<" in pages[f"{folders[0]}/feedback.html"]
    office.run("hand-out", "tiny", "--lms", "moodle", "-o", "h.zip")
    assert {name.split("/")[0] for name in school.read_zip(office.root / "h.zip")} == set(folders)


def test_groups_whose_names_a_folder_spoils_or_that_differ_only_in_order(course_dir):
    names = {"Pair A": "R&D: 1 / 2", "Team_C": "R&D: 2 / 1"}
    sheet = edited(group_worksheet(20), lambda n, r: [names.get(cell, cell) for cell in r])
    office = Office(course_dir, sheet)
    office.run("groups", "tiny", "class.csv")
    work = {"1  2_1": office.answer(LATE), "2  1_3": office.answer(NAMESAKE, "area")}
    office.grade({f"Ramp;D {n}_assignsubmission_file/a.py": one for n, one in work.items()})
    assert marks(office.export("moodle")) == {"21": "20", "22": "20", "23": "15", "24": "15"}
    office.run("return-feedback", "tiny", "--lms", "moodle", "-o", "f.zip")
    pages = school.read_zip(office.root / "f.zip")
    assert b"for R&amp;D: 2 / 1<" in pages["Ramp;D 2  1_3_assignsubmission_file/feedback.html"]


def test_one_of_two_group_worksheets_is_not_guessed(course_dir):
    office = Office(course_dir, group_worksheet(20))
    office.set_policy()
    office.roster(group_worksheet(30))
    office.run("groups", "tiny", "class.csv")
    files = {"Pair A_1_assignsubmission_file/tiny.py": office.answer(LATE)}
    assert "--for" in office.grade(files)
    assert "--into FILE" in office.refused_export("moodle")
    assert "has no time here" in office.refused_export("moodle", "--into", "class.csv")
    office.roster(group_worksheet(30), "--for", "tiny")
    office.grade(files)
    assert marks(office.export("moodle")) == {"31": "17.5", "32": "17.5"}


def test_anonymous_marking_names_nobody(course_dir):
    office = Office(course_dir, school.plain_roster())
    office.set_policy()
    assert "5 anonymous" in office.roster(
        edited(school.moodle_worksheet(), lambda n, r: r[:1] + r[4:])
    )
    authors = {801: ACCENTED, 802: LATE, 803: RESUBMITTER, 804: RESUBMITTER}
    files = {
        f"Participant_{n}_assignsubmission_file/a.py": office.answer(p) for n, p in authors.items()
    }
    said = office.grade(files)
    assert "803 (Participant; a.py; 2027-02-05 16:58) was done on the same handout" in said
    assert office.export("moodle") == [
        ["Identifier", "Grade", "Last modified (grade)"],
        ["Participant 801", "20", "-"],
        ["Participant 802", "17.5", "-"],
    ]
    office.run("return-feedback", "tiny", "--lms", "moodle", "-o", "f.zip")
    page = school.read_zip(office.root / "f.zip")[
        "Participant_802_assignsubmission_file/feedback.html"
    ]
    assert b"Feedback for Participant 802" in page
    assert not any(word in text for word in (LATE.id, LATE.first) for text in (said, page.decode()))
    assert "No mark is known for participant-803, participant-804" in office.said
    assert list(office.marks())[:2] == ["participant-801", "participant-802"]
    said = office.run("override", "tiny", "participant-802", "area", "1", "--reason", "Units")
    said += office.run("marks", "tiny") + office.run("grade", "tiny")
    assert "participant-802:" in said and LATE.id not in said and LATE.first not in said
    assert office.marks()["participant-802"]["parts"]["area"]["score"] == 1
    assert LATE.id in office.run("marks", "tiny", "--names")

    swap = {"Participant 801": "Participant 805", "Participant 805": "Participant 801"}
    office.roster(edited(school.moodle_worksheet(), lambda n, r: [swap.get(r[0], r[0]), *r[1:]]))
    assert f"gives to {ABSENT.id} is stored as {ACCENTED.id}'s" in office.refused_export("moodle")


def test_anonymous_rows_with_no_work_get_zeros_only_if_all_of_them_do(course_dir):
    office = Office(course_dir, school.plain_roster())
    sheet = school.moodle_worksheet({ACCENTED: TIMES[ACCENTED]})
    office.roster(edited(sheet, lambda n, r: r[:1] + r[4:]))
    office.grade({"Participant_801_assignsubmission_file/a.py": office.answer(ACCENTED)})
    zeros = dict.fromkeys(["802", "803", "804", "805"], "0")
    assert marks(office.export("moodle", "--missing-as-zero")) == {"801": "20", **zeros}
    office.run("excuse", "tiny", ABSENT.id, "--reason", "Ill")
    assert marks(office.export("moodle", "--missing-as-zero")) == {"801": "20"}
    assert "4 students. Enter those marks in Moodle" in office.said


def test_anonymous_groups_are_joined_by_their_names(course_dir):
    office = Office(course_dir, school.plain_roster())
    office.set_policy()
    office.roster(edited(group_worksheet(20), lambda n, r: r[:1] + r[4:]), "--for", "tiny")

    def grade_with(teams):
        rows = [["student", "group"], *([p.id, team] for p, team in teams.items())]
        office.run("groups", "tiny", office.file("groups.csv", school.table(rows)), "--force")
        work = {"Pair A_1": office.answer(LATE), "Team C_3": office.answer(NAMESAKE, "area")}
        return office.grade({f"{n}_assignsubmission_file/a.py": one for n, one in work.items()})

    said = grade_with({ACCENTED: "Pair A", LATE: "Pair A", ABSENT: "Pair A"})
    assert "has 2 members in Moodle and 3 here" in said and "no group here has its name" in said
    assert "2 new attempts" in grade_with({**TEAMS, ABSENT: ""})
    assert marks(office.export("moodle")) == {"21": "17.5", "22": "17.5", "23": "15", "24": "15"}
    assert list(office.marks()) == [*(f"participant-2{n}" for n in "1234"), ABSENT.id]
    office.run("return-feedback", "tiny", "--lms", "moodle", "-o", "f.zip")
    page = school.read_zip(office.root / "f.zip")["Pair A_1_assignsubmission_file/feedback.html"]
    assert b"Feedback for Pair A<" in page

    office.run("override", "tiny", LATE.id, "area", "0", "--alone", "--reason", "Absent")
    assert marks(office.export("moodle")) == {"23": "15", "24": "15"}
    assert "marks differ and class.csv does not say who is who: Pair A" in office.said


def test_the_groups_of_one_assignment_move_nobody_out_of_their_section(course_dir):
    rows = [["id", "name", "section"], *([p.id, p.name, "Monday"] for p in TEAMS)]
    office = Office(course_dir, school.table(rows))
    office.roster(group_worksheet(20), "--for", "tiny")
    assert {mark["section"] for mark in office.marks().values()} == {"Monday"}


def test_a_locked_mark_is_named(week):
    week.roster(
        edited(german_worksheet(), lambda n, r: [*r[:7], "Nein" if n == 2 else r[7], *r[8:]])
    )
    week.export("moodle")
    assert f"marks of {LATE.name} cannot be changed" in week.said


def test_the_class_page_asks_for_an_email_where_those_are_the_ids(course_dir):
    sheet = edited(school.moodle_worksheet(pupils=[LATE]), lambda n, r: r[:2] + r[3:])
    office = Office(course_dir, sheet)
    office.run("hand-out", "tiny", "-o", "page.html")
    assert "Your email address</label>" in (office.root / "page.html").read_text("utf-8")
