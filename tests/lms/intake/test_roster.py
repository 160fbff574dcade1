import csv
import io

import pytest

from grader.errors import GraderError
from grader.formats.workbooks import xlsx_bytes
from grader.gradebook.book import Gradebook
from grader.gradebook.students import list_students
from grader.lms.intake.roster import import_roster
from grader.lms.recognise import read_class_list
from tests.lms import school
from tests.lms.office import Office
from tests.lms.school import ABSENT, ACCENTED, CLASS, EXPORTS, LATE, table

EXPECTED = [(pupil.id, pupil.name) for pupil in CLASS]
RESAVES = {
    "as exported": None,
    "semicolons": lambda rows: table(rows, delimiter=";", encoding="utf-8-sig"),
    "unicode text": lambda rows: table(rows, delimiter="\t", encoding="utf-16"),
    "title and gaps": lambda rows: table([["Week 1"], [], *rows[:4], [], *rows[4:], [""] * 3]),
    "capitals": lambda rows: table([[title.upper() for title in rows[0]], *rows[1:]]),
    "columns reversed": lambda rows: table([row[::-1] for row in rows]),
    "workbook": lambda rows: xlsx_bytes(["Exported today"], rows),
}


@pytest.fixture
def book(tmp_path):
    with Gradebook.open(tmp_path / "state") as book:
        yield book


def enrolled(book):
    return [(student.id, student.name) for student in list_students(book)]


@pytest.mark.parametrize("resave", RESAVES)
@pytest.mark.parametrize("lms", EXPORTS)
def test_every_export_gives_the_same_class_however_it_was_saved(lms, resave):
    data = original = EXPORTS[lms]()
    if RESAVES[resave]:
        text, separator = (
            (data.decode("utf-16"), "\t")
            if lms == "blackboard"
            else (data.decode("utf-8-sig"), ",")
        )
        data = RESAVES[resave](list(csv.reader(io.StringIO(text), delimiter=separator)))
    sheet = read_class_list(data, "class")
    assert sheet.lms == lms.split()[0]
    assert [(person.id, person.name) for person in sheet.people] == EXPECTED
    assert {(column.title.casefold(), column.points) for column in sheet.columns} == {
        (column.title.casefold(), column.points) for column in read_class_list(original, "").columns
    }


def test_lists_from_every_lms_agree_on_who_is_who(book):
    reports = [import_roster(book, export(), lms) for lms, export in EXPORTS.items()]
    assert [len(report.joined) + len(report.left) for report in reports] == [5, 0, 0, 0, 0, 0, 0]
    assert enrolled(book) == EXPECTED


def test_reimporting_shows_who_joined_and_left_and_keeps_their_work(course_dir):
    office = Office(course_dir, school.plain_roster(CLASS[:4]))
    office.take_in({f"{ACCENTED.id}.py": b"work"})
    assert "dry run" in office.roster(school.plain_roster(CLASS[1:]), "--dry-run")
    said = office.roster(school.plain_roster(CLASS[1:]))
    assert f"joined   {ABSENT.id}" in said and f"left     {ACCENTED.id}" in said
    assert ACCENTED.id not in office.run("roster")
    assert "1 joined, 0 left" in office.roster(school.plain_roster([ACCENTED]), "--add")
    assert office.attempts()[ACCENTED.id][0][0] == {f"{ACCENTED.id}.py": b"work"}


def test_zeros_lost_in_a_spreadsheet_do_not_make_a_new_student(book):
    import_roster(book, school.plain_roster(), "class.csv")
    report = import_roster(book, school.plain_roster().replace(b"0070001", b"70001"), "class.csv")
    assert enrolled(book) == EXPECTED
    assert "0070001 (here 70001)" in report.lines()[-1]


def test_a_student_with_no_institutional_id_keeps_their_first_id(book):
    import_roster(book, school.canvas_export().replace(LATE.id.encode(), b""), "first")
    assert ("sdarcy", LATE.name) in enrolled(book)
    report = import_roster(book, school.canvas_export(), "second")
    assert not report.joined and not report.left


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ("a1,Ann\na1,Bo", "lines 3 and 4 have the same id"),
        ("a1,Ann\nA1,Bo", "differ only in letter case"),
        (",Ann", "line 3: id is empty"),
        ("../x,Ann", "line 3: '../x' cannot be"),
        ("a:b,Ann", "cannot be"),
        ("CON,Ann", "Windows"),
        ("a.,Ann", "Windows"),
        ("Original,Ann", "printed numbers"),
        ("2.04551E+06,Ann", "rounded the id"),
        ("#N/A,Ann", "has no id"),
    ],
)
def test_a_bad_id_is_refused_and_changes_nothing(book, rows, cause):
    import_roster(book, school.plain_roster(), "class.csv")
    with pytest.raises(GraderError, match=cause):
        import_roster(book, f"id,name\nfine,Cy\n{rows}\n".encode(), "bad.csv")
    assert enrolled(book) == EXPECTED


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("id,name\n", "lists no students"),
        ("name,email\nAnn,a@x\n", "no header row with an id column"),
        ("ID,Student number\n1,2\n", "--id-column"),
        ("Identifier,Status,Grade,Maximum grade\nParticipant 1,,,10\n", "anonymous"),
    ],
)
def test_a_list_that_names_nobody_for_certain_is_refused(book, text, cause):
    with pytest.raises(GraderError, match=cause):
        import_roster(book, text.encode(), "bad.csv")


def test_the_tutor_can_name_the_id_column(book):
    import_roster(book, b"ID,Student number,Name\n1,0042,Ann\n", "x", id_column="student number")
    assert enrolled(book) == [("0042", "Ann")]
