"""Tutors' sheets with a row for each student: extensions, excusals, times and groups."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from grader.errors import GraderError
from grader.formats.tables import Row, Table, read_table
from grader.gradebook.book import Gradebook
from grader.gradebook.students import all_aliases, list_students
from grader.lms.lookup import StudentLookup

STUDENT = (
    "student",
    "id",
    "student id",
    "sis user id",
    "id number",
    "username",
    "email",
    "email address",
)
_SHOWN_PROBLEMS = 20


@dataclass(frozen=True)
class Entry:
    student: str
    value: str
    reason: str
    line: int


@dataclass(frozen=True)
class StudentSheet:
    source: str
    entries: list[Entry]
    notes: list[str]


def read_student_sheet(
    book: Gradebook, path: Path, value: Sequence[str] = (), *, keep_empty: bool = False
) -> StudentSheet:
    """`value` holds the spellings of the one other column that is needed, if any. A row
    with nothing in it is skipped and noted, unless `keep_empty`."""
    table = read_table(path, STUDENT, *([value] if value else []))
    column, reason = table.find(*value), table.find("reason", "why", "note", "notes", "comment")
    identify = _identifier(book, table)
    entries: dict[str, Entry] = {}
    problems, empty = [], []
    for row in table.rows:
        if value and not row[column] and not keep_empty:
            empty.append(str(row.line))
            continue
        try:
            entry = Entry(identify(row), row[column], row[reason], row.line)
        except GraderError as error:
            problems.append(f"line {row.line}: {error}")
            continue
        first = entries.setdefault(entry.student, entry)
        if first.value != entry.value:
            problems.append(f"line {row.line}: {entry.student} is on line {first.line} too.")
    refuse_if_any(table.source, problems)
    if not entries:
        raise GraderError(f"{table.source} has no filled rows.")
    if empty:
        table.notes.append(f"{table.source}: no {value[0]} on line {', '.join(empty[:30])}.")
    return StudentSheet(table.source, list(entries.values()), table.notes)


def apply_sheet(book: Gradebook, sheet: StudentSheet, act: Callable[[Entry], object]) -> None:
    """Act on every row, or on none: a sheet that is half applied is hard to mend."""
    problems = []
    with book.transaction():
        for entry in sheet.entries:
            try:
                act(entry)
            except GraderError as error:
                problems.append(f"line {entry.line}: {error}")
        refuse_if_any(sheet.source, problems)


def refuse_if_any(source: str, problems: Sequence[str]) -> None:
    if problems:
        lines = list(problems[:_SHOWN_PROBLEMS])
        if more := len(problems) - len(lines):
            lines.append(f"and {more} more.")
        raise GraderError("\n  ".join([f"Nothing was changed. Mend {source}:", *lines]))


def _identifier(book: Gradebook, table: Table) -> Callable[[Row], str]:
    lookup, aliases = StudentLookup(), all_aliases(book)
    for student in list_students(book, include_left=True):
        lookup.add_student(student.id, student.name, student.email)
        lookup.add(student.id, "number", student.id.lstrip("0") if student.id.isdigit() else "")
        known: Mapping[str, str] = aliases.get(student.id, {})
        for system in ("id", "username"):
            lookup.add(student.id, f"alias {system}", known.get(system, ""))
    # Canvas's "ID" is its own number, which might be another student's id here.
    names = [name for name in STUDENT if not (name == "id" and table.has("sis user id"))]
    columns = [column for name in names if (column := table.find(name)) is not None]

    def identify(row: Row) -> str:
        cells = [row[column] for column in columns if row[column]]
        if not cells:
            raise GraderError("there is no student on this row.")
        systems = ("id", "alias id", "alias username", "email", "number")
        found = {
            student
            for cell in cells
            for student in ([cell] if cell in lookup.names else lookup.find_any(cell, systems))
        }
        if len(found) > 1:
            raise GraderError(f"this row fits {' and '.join(sorted(found))}. Give one exact id.")
        if not found:
            raise GraderError(f"no student has the id, username or email {cells[0][:100]!r}.")
        return found.pop()

    return identify
