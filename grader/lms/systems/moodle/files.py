"""Moodle's files: gradebook, grading worksheet, bulk download and feedback zip."""

import html
from collections.abc import Sequence
from datetime import timedelta, timezone

from grader.errors import GraderError
from grader.formats.archives import Entry
from grader.formats.tables import Cell, Table, csv_bytes
from grader.formats.times import parse_time
from grader.lms.lookup import StudentLookup
from grader.lms.model import (
    ClassList,
    Feedback,
    Grade,
    GradeColumn,
    Lms,
    Person,
    Timing,
    Upload,
    match_cell,
)
from grader.lms.systems.moodle import columns, download, lists
from grader.lms.systems.moodle.columns import COMMENTS, GRADED
from grader.lms.systems.moodle.lists import IDENTITY, title_in

_WESTMOST = timezone(timedelta(hours=-12))


class Moodle(Lms):
    name = lists.NAME
    title = "Moodle"
    imports_marks = imports_comments = takes_handouts = True
    refuses_excess = True
    feedback_advice = "In the Moodle assignment, choose Upload multiple feedback files in a zip."

    def exported(self, table: Table) -> bool:
        return columns.is_english_worksheet(table) or lists.is_english_gradebook(table)

    def has_its_shape(self, table: Table) -> bool:
        return bool(columns.worksheet_columns(table) or columns.gradebook_by_order(table))

    def class_list(self, table: Table) -> ClassList:
        return lists.read_list(table)

    def timing(self, person: Person) -> Timing:
        return lists.read_timing(person)

    def downloaded(self, name: str, lookup: StudentLookup) -> bool:
        return bool(download.ENTRY.fullmatch(name))

    def uploads(self, entries: Sequence[Entry], lookup: StudentLookup) -> list[Upload]:
        return download.read_uploads(entries, lookup)

    def is_own_address(self, address: str, person: Person) -> bool:
        name, _, rest = address.partition("_")
        return rest.startswith(f"{person.key}_") and download.is_called(name, person)

    def group_of(self, person: Person) -> str:
        return person.cells.get("Group", "")

    def is_group_address(self, address: str, group: str) -> bool:
        folder = address.partition("_")[0]
        return bool(group) and download.group_key(folder) == download.group_key(group)

    def import_file(
        self, listing: ClassList, column: GradeColumn, grades: Sequence[Grade]
    ) -> bytes:
        anyone = listing.people[0]
        rows: list[list[Cell]] = []
        if listing.per_assignment:
            titles = ["Identifier", *["Full name"] * (not listing.anonymous), "Grade", GRADED]
            header = [title_in(anyone, title) for title in titles]
            if listing.anonymous:  # The order of the ids would give the names away.
                grades = sorted(grades, key=lambda grade: int(grade.person.key))
            for grade in grades:
                participant = match_cell(grade.person.cells["Identifier"], self.title)
                name = [] if listing.anonymous else [_without_backslash(grade.person.name)]
                graded = match_cell(_last_graded(grade.person, listing), self.title)
                rows.append([participant, *name, grade.score, graded])
        else:
            fields = _identity_fields(grades)
            header = [*(title_in(anyone, title) for title in fields), column.header]
            for grade in grades:
                identity = [getattr(grade.person, field) for field in fields.values()]
                rows.append([*(match_cell(text, self.title) for text in identity), grade.score])
        # An empty cell would erase a comment, so the column is there only when all have one.
        if grades and all(grade.comment for grade in grades):
            if not title_in(anyone, COMMENTS):
                raise GraderError(
                    f"{listing.source} has no column for comments. Turn on Feedback comments in "
                    "the Moodle assignment and download it again, or leave out --comments."
                )
            header.append(title_in(anyone, COMMENTS))
            for row, grade in zip(rows, grades, strict=True):
                row.append(f"<pre>{html.escape(grade.comment or '')}</pre>".replace("\\", "&#92;"))
        return csv_bytes(header, rows)

    def import_advice(self, listing: ClassList) -> str:
        if listing.per_assignment:
            return (
                "In the Moodle assignment, choose Upload grading worksheet. If marks or feedback "
                'files were added since the worksheet was downloaded, tick "Allow updating records '
                'that have been modified more recently", or Moodle skips those rows.'
            )
        return (
            "In Moodle, open Grades > Import > CSV file. Map the first column to the user field "
            "of the same name, and the marks to the grade item."
        )

    def feedback_file(self, address: str, feedback: Feedback) -> tuple[str, bytes]:
        return f"{address}/feedback.html", feedback.html.encode()

    def handout_folder(self, person: Person) -> str:
        return download.folder_for(person.name, person.key)


def _last_graded(person: Person, listing: ClassList) -> str:
    """Moodle skips a row that changed after this time. It writes the time in the tutor's zone and
    language, but reads it in the server's zone and in English, unless it has this form."""
    cell = person.cells[GRADED] or "-"
    if (time := parse_time(cell)) is None:
        return cell
    # Without a mark to protect, take the latest moment that the clock could have meant.
    zone = listing.zone if person.cells.get("Marked") and listing.zone else _WESTMOST
    return f"{time.replace(tzinfo=time.tzinfo or zone, fold=1):%Y-%m-%d %H:%M:%S %z}"


def _identity_fields(grades: Sequence[Grade]) -> dict[str, str]:
    """The columns that identify every one of these students; Moodle aborts on an unknown user."""
    fields = {t: f for t, f in IDENTITY.items() if all(getattr(g.person, f) for g in grades)}
    if not fields:
        raise GraderError(
            "No one of ID number, Email address and Username is filled in for every student. "
            "Give the assignment's grading worksheet with --into instead."
        )
    return fields


def _without_backslash(text: str) -> str:
    """Moodle's CSV reader takes a backslash for an escape, and would swallow the next cell."""
    return text.replace("\\", "/")
