from dataclasses import replace

import openpyxl
import pytest

from grader.gradebook.delivery import save_setting
from grader.lms.recognise import read_class_list
from tests.lms import school
from tests.lms.school import ABSENT, ACCENTED, CLASS, LATE, NAMESAKE, RESUBMITTER

WEEK = ("--column", "Week 1")


def canvas_marks(office, *options):
    return {row[2]: row[5] for row in office.export("canvas", *WEEK, *options)[2:]}


def test_a_refusal_says_who_and_why_and_each_option_lifts_its_own_part(graded):
    graded.grade(
        {f"{LATE.id}.py": graded.answer(LATE, written=True), f"{NAMESAKE.id}.pdf": b"%PDF"}
    )
    refusal = graded.refused_export("csv")
    assert f"{LATE.id}: unmarked: why" in refusal and NAMESAKE.id in refusal and "PDF" in refusal
    assert LATE.id not in graded.refused_export("csv", "--auto-only")
    assert canvas_marks(graded, "--partial") == {ACCENTED.id: "20", RESUBMITTER.id: "15"}
    assert canvas_marks(graded, "--partial", "--auto-only") == {
        ACCENTED.id: "25",
        LATE.id: "25",
        RESUBMITTER.id: "18.75",
    }


def test_missing_and_excused_work(graded):
    assert ABSENT.id not in canvas_marks(graded)
    graded.run("excuse", "tiny", LATE.id, "--reason", "ill")
    marks = canvas_marks(graded, "--missing-as-zero")
    assert (marks[ABSENT.id], marks[LATE.id]) == ("0", "EX")
    into = graded.file("m.csv", school.moodle_worksheet())
    assert len(graded.export("moodle", "--into", into)) == 4  # Moodle would read EX as 0
    assert f"exempt them in Moodle: {LATE.id}" in graded.said


def test_only_changed_marks(graded):
    assert len(canvas_marks(graded, "--changed")) == 4
    assert canvas_marks(graded, "--changed") == {}
    graded.run("override", "tiny", LATE.id, "area", "0.33", "--reason", "appeal")
    assert len(graded.export("csv", "--changed")) == 5  # each destination has its own record
    assert canvas_marks(graded, "--changed") == {LATE.id: "15.83"}  # 15.825, rounded up


def test_an_export_that_was_not_written_does_not_count_as_sent(graded):
    graded.run("export", "tiny", "--lms", "csv", "-o", "class.csv/out.csv", status=1)
    assert len(graded.export("csv", "--changed")) == 5


def test_the_column_is_never_guessed_but_is_remembered(graded):
    assert "It has: 'Quiz', 'Week 1'" in graded.refused_export("canvas")
    assert "no grade column called 'Week'" in graded.refused_export("canvas", "--column", "Week")
    assert "not 30" in graded.refused_export("canvas", *WEEK, "--out-of", "30")
    twins = graded.file("twins.csv", school.canvas_export().replace(b"Quiz", b"Week 1"))
    assert "2 columns called" in graded.refused_export("canvas", "--into", twins, *WEEK)
    assert graded.export("canvas", "--column", "Quiz")[2][5] == "4"
    assert graded.export("canvas")[0][5] == "Quiz (70)"
    new = graded.export("canvas", "--new-column", "--column", "Final Score")
    assert [row[5] for row in new[:3]] == ["final score", "10", "8"]


def test_an_only_column_is_not_guessed_and_an_old_guess_is_not_kept(graded):
    midterm = graded.file("midterm.csv", school.canvas_export().replace(b"Week 1 (71)", b"Notes"))
    assert "It has: 'Quiz'" in graded.refused_export("canvas", "--into", midterm)
    with graded.opened() as (_, book, _):
        save_setting(book, "tiny", "canvas.column", "Quiz")
    graded.roster(school.canvas_export().replace(b"Week 1", b"Three small questions"))
    assert "last went to 'Quiz'" in graded.refused_export("canvas")
    graded.export("canvas", "--column", "Quiz")
    assert graded.export("canvas")[0][5] == "Quiz (70)"


def test_a_worksheet_that_the_work_does_not_bear_out_is_not_used(graded):
    graded.roster(school.moodle_worksheet({LATE: school.DUE}))
    assert "--into FILE" in graded.refused_export("moodle")


def test_blackboard_in_french(graded):
    english = school.blackboard_export().decode("utf-16")
    titles = [
        "Nom",
        "Prénom",
        "Nom d'utilisateur",
        "Code Étudiant",
        "Dernier accès",
        "Disponibilité",
    ]
    rows = [line.replace('"', "").split("\t") for line in english.splitlines()]
    rows[0][:6], rows[-1][5] = titles, "Non"
    assert "1 left" in graded.roster(school.table(rows))
    files = school.blackboard_download([school.Work(LATE, school.FIRST_TRY, b"x")])
    report = graded.take_in({n.replace("attempt", "Tentative"): c for n, c in files.items()})
    assert [(a.student, a.submitted_at) for a in report.added] == [(LATE.id, school.FIRST_TRY)]
    written = graded.export("blackboard", *WEEK, "--partial")
    assert written[0][:4] == titles[:4] and written[1][2:] == ["ipena", "0070001", "20"]


def test_the_wrong_file_is_refused(graded):
    other = graded.file("other.csv", school.blackboard_export())
    assert "is a Blackboard list" in graded.refused_export("canvas", "--into", other)
    assert "--into FILE" in graded.refused_export("blackboard")
    strangers = school.canvas_export([school.Pupil("1", "A", "B", "ab", 50)])
    assert "Nobody" in graded.refused_export("canvas", "--into", graded.file("s.csv", strangers))
    said = graded.run("export", "tiny", "--lms", "canvas", "--into", other, "-o", other, status=1)
    assert "would overwrite" in said


def test_a_marked_student_whom_the_export_lacks_is_named(graded):
    into = graded.file("old.csv", school.canvas_export(CLASS[1:]))
    assert ACCENTED.id not in canvas_marks(graded, "--into", into)
    assert f"has no row for them: {ACCENTED.id}" in graded.said


@pytest.mark.parametrize("lms", ["canvas", "moodle", "blackboard", "brightspace", "plain"])
def test_a_name_like_a_formula_stays_text_and_its_row_still_matches(graded, lms):
    odd = [
        replace(p, first=f"{sign}A1", last=f"{sign}B(1)")
        for p, sign in zip(CLASS, "=+-@=", strict=True)
    ]
    graded.roster(export := school.EXPORTS[lms](pupils=odd))
    if lms == "plain":
        graded.run("export", "tiny", "--lms", "xlsx", "-o", "out.xlsx")
        sheet = openpyxl.load_workbook(graded.root / "out.xlsx").active
        assert [(c.value, c.data_type) for c in sheet[2][:2]] == [
            ("0070001", "s"),
            ("=A1 =B(1)", "s"),
        ]
        assert sheet["E2"].value == 8
    rows = graded.export("csv") if lms == "plain" else graded.export(lms, *WEEK)
    cells = {cell for row in rows for cell in row} - {"-"}  # Moodle's own sign for "never"
    assert not [cell for cell in cells if cell.startswith(tuple("=+-@"))]
    if lms == "moodle":
        assert [row[0] for row in rows[1:]] == [f"Participant {n}" for n in range(801, 805)]
    else:
        sent = read_class_list((graded.root / "out.csv").read_bytes(), "out.csv").people
        known = read_class_list(export, "class.csv").people[:4]
        assert [(p.id, p.key) for p in sent] == [(p.id, p.key) for p in known]


def test_a_username_is_never_escaped_because_blackboard_matches_on_it(graded):
    into = graded.file("b.xls", school.blackboard_export([replace(LATE, username="-sean")]))
    assert graded.export("blackboard", "--into", into, *WEEK)[1][2] == "-sean"
    into = graded.file("b.xls", school.blackboard_export([replace(LATE, username="=A1()")]))
    assert "formula" in graded.refused_export("blackboard", "--into", into, *WEEK)


def test_an_excusal_made_in_canvas_is_not_overwritten(graded):
    graded.roster(school.canvas_export().replace(b"mchen,Lab A,4.00,", b"mchen,Lab A,4.00,EX"))
    assert ABSENT.id not in canvas_marks(graded, "--missing-as-zero")
    assert f"left so: {ABSENT.id}" in graded.said


def test_bonus_goes_above_full_marks_except_where_the_lms_would_lose_the_mark(graded):
    for question, part in (("spread", '"spread", points=2'), ("rectangle", '"area", points=2')):
        file = graded.root / f"solutions/basics/{question}/question.py"
        file.write_text(file.read_text("utf-8").replace(part, f"{part}, bonus=True"), "utf-8")
    assert canvas_marks(graded)[ACCENTED.id] == "33.33"  # 8 out of 6, on a column of 25
    assert "Above full marks" in graded.said
    header, *rows = graded.export(
        "moodle", "--into", graded.file("m.csv", school.moodle_worksheet())
    )
    grades = [float(row[header.index("Grade")]) for row in rows]
    assert f"Moodle takes no more, so they get {max(grades):g}." in graded.said
