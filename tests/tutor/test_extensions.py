from datetime import UTC, datetime, timedelta

import pytest

from grader.course.policy import Policy, read_time
from grader.formats.tables import write_table
from grader.gradebook.decisions import is_released
from grader.gradebook.students import Student, save_students
from grader.lms.intake.due_times import set_lms_due_times
from tests.gradebook.marks.staged import DUE

WHY = ("--reason", "agreed")


@pytest.fixture
def late(term):
    """Everyone hands in full marks (8) on the third day."""
    term.set_policy(f"{DUE}penalty = 10")
    for student in ("ann", "bob", "cat"):
        term.hand_in(student, "2026-03-09T09:00Z")
    return term


def totals(term):
    return [term.mark(student).total for student in ("ann", "bob", "cat")]


def test_an_extension_replaces_the_last_and_adds_to_an_accommodation(late):
    late.run("accommodate", "ann", "1d", *WHY)
    assert totals(late) == [6, 5, 5]
    for when, total in (
        ("1d", 7),
        ("48h", 8),
        ("2026-03-07 09:00", 6),
        ("2026-03-08T10:00+01:00", 7),
    ):
        late.run("extend", "tiny", "ann", when, *WHY)
        assert totals(late) == [total, 5, 5]
    late.run("extend", "tiny", "ann", "--remove", *WHY)
    late.run("accommodate", "ann", "--remove", *WHY)
    assert totals(late) == [5, 5, 5]


def test_a_due_time_from_the_lms_is_not_added_to_an_accommodation(late):
    late.run("accommodate", "ann", "1d", *WHY)
    dues = dict.fromkeys(["ann", "bob"], datetime(2026, 3, 7, 17, tzinfo=UTC))
    assert len(set_lms_due_times(*late.facts, dues, who="canvas")) == 1
    assert totals(late) == [6, 6, 5]


@pytest.mark.parametrize(
    ("when", "cause"),
    [
        ("2026-03-09", "not a date and time"),
        ("09/03/2026 17:00", "day first or month first"),
        ("2", "not a length"),
        ("2025-03-09 17:00", "before the class"),
        ("2026-03-29 01:30", "skipped or repeated"),
    ],
)
def test_an_extension_that_could_be_misread_is_refused(late, when, cause):
    assert cause in late.run("extend", "tiny", "ann", when, *WHY, code=1)


@pytest.mark.parametrize(
    "when",
    [
        "2026/03/14 17:00",
        "14.03.2026 17:00",
        "14/03/2026 17:00:00",
        "3/14/2026 5:00 PM",
        "Mar 14, 2026 5:00pm",
    ],
)
def test_a_time_is_read_as_spreadsheets_save_it(when):
    assert read_time(Policy(timezone="Europe/Paris"), when) == datetime(2026, 3, 14, 16, tzinfo=UTC)


def test_there_must_be_a_due_time_to_extend(term):
    assert "no due time" in term.run("extend", "tiny", "ann", "2d", *WHY, code=1)


def test_a_sheet_is_applied_whole_or_not_at_all_and_only_once(late):
    sheet = late.sheet("Email;Until;Reason\nANN@example.edu;3 days;flu\nbob@example.edu;soon;\n")
    assert "line 3" in late.run("extend", "tiny", "--sheet", sheet, code=1)
    assert totals(late) == [5, 5, 5]
    rows = [("ann", "3 days", "flu"), ("bob", "8 March 2026, 5:00 PM", ""), ("cat", "", "")]
    write_table(late.root / "sheet.xlsx", ("Student ID", "Extension", "Reason"), rows)
    for _ in range(2):
        late.run("extend", "tiny", "--sheet", "sheet.xlsx")
    assert totals(late) == [8, 7, 5]
    assert [r[0] for r in late.book.query("SELECT why FROM decisions")] == [
        "flu",
        "from sheet.xlsx",
    ]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("student,extension\nann,1d\nann,2d\n", "on line 2 too"),
        ("student,extension\nzed,1d\n", "no student"),
        ("id,email,extension\nann,bob@example.edu,1d\n", "fits ann and bob"),
        ("student,extension\n7,1d\n", "fits 007 and 07"),
    ],
)
def test_a_row_is_never_given_to_a_guess(late, text, cause):
    save_students(late.book, [Student("007"), Student("07")])
    assert cause in late.run("extend", "tiny", "--sheet", late.sheet(text), code=1)


def test_an_id_that_lost_its_zeros_is_found(late):
    save_students(late.book, [Student("0042")])
    assert "0042 is due" in late.run("extend", "tiny", "--sheet", late.sheet("id,due\n42,1d\n"))


def test_an_excused_student_has_no_total_and_holds_up_nothing(term):
    term.hand_in("ann", area=("grader-fault", None))
    term.run("excuse", "tiny", "--sheet", term.sheet("student\nann\n"))
    assert (term.mark("ann").total, term.mark("ann").unfinished()) == (None, [])
    term.run("excuse", "tiny", "ann", "--remove", *WHY)
    assert term.mark("ann").unfinished()


def test_unknown_times_are_asked_for_and_never_invented(term):
    term.set_policy(f"{DUE}penalty = 10")
    for student in ("ann", "bob"):
        term.hand_in(student, late=True)
    term.run("times", "tiny", "--ask", input="Saturday\n2026-03-07 09:00\n\n")
    assert totals(term) == [7, None, None]
    term.run("times", "tiny", "-o", "ask.csv")
    text = (term.root / "ask.csv").read_text(encoding="utf-8-sig")
    assert text == "student,name,time\nbob,Bob,\n"
    term.run("times", "tiny", "--sheet", term.sheet(f"{text.strip()}2026-03-08 09:00"))
    assert totals(term) == [7, 6, None]


def test_releasing_solutions_warns_of_open_extensions(late):
    until = f"{datetime.now(UTC) + timedelta(days=2):%Y-%m-%dT%H:%MZ}"
    late.run("extend", "tiny", "bob", until, *WHY)
    late.run("release", "tiny", "marks")
    assert "bob until" in late.run("release", "tiny", "solutions", code=1)
    assert [is_released(late.book, "tiny", what) for what in ("marks", "solutions")] == [
        True,
        False,
    ]
    assert "bob until" in late.run("release", "tiny", "solutions", "--force")
    assert is_released(late.book, "tiny", "solutions")


def test_a_sheet_in_another_encoding_can_be_named(late, tmp_path):
    sheet = tmp_path / "late.csv"
    sheet.write_bytes("student,until,reason\nann,1d,chřipka\n".encode("cp1250"))
    assert "chøipka" in late.run("extend", "tiny", "--sheet", sheet)
    sheet.write_bytes("student,until,reason\nann,2d,chřipka\n".encode("cp1250"))
    assert "not UTF-8" not in late.run("extend", "tiny", "--sheet", sheet, "--encoding", "cp1250")
    assert "chřipka" in late.run("history", "tiny", "ann")
