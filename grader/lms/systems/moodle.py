"""Moodle's files: gradebook, grading worksheet, bulk download and feedback zip."""

import html
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from grader.errors import GraderError
from grader.formats.archives import Entry
from grader.formats.tables import Cell, Table, csv_bytes
from grader.formats.times import parse_time
from grader.lms.lookup import StudentLookup, name_key
from grader.lms.model import (
    ClassList,
    Feedback,
    Grade,
    GradeColumn,
    Lms,
    Person,
    Upload,
    full_name,
    identifier,
    match_cell,
    points_in,
)

_ITEM = re.compile(r"(?:[^:]+: )?(.+?)\s*[(（](?:Real|Percentage|Letter)[)）]", re.IGNORECASE)
_ENTRY = re.compile(
    r"(?P<name>[^/]*?)_(?:(?P<id>\d+)_)?assignsubmission_[a-z]+(?:_?/|_)(?P<file>.+)"
)
_SUBMITTED, _GRADED = "Last modified (submission)", "Last modified (grade)"
_NEEDS_WORKSHEET = "Run `grader roster` on this assignment's grading worksheet and grade again"


class Moodle(Lms):
    name = "moodle"
    title = "Moodle"
    imports_marks = imports_comments = takes_handouts = True
    refuses_excess = True
    feedback_advice = "In the Moodle assignment, choose Upload multiple feedback files in a zip."

    def exported(self, table: Table) -> bool:
        return (
            _is_worksheet(table)
            or table.has("Last downloaded from this course")
            or (table.has("ID number", "Email address") and any(map(_ITEM.fullmatch, table.header)))
        )

    def class_list(self, table: Table) -> ClassList:
        number, username = table.find("ID number"), table.find("Username")
        email, group = table.find("Email address", "Email"), table.find("Group", "Groups")
        if number is email is username is None:
            raise GraderError(
                f"{table.source} has no ID number, email or username, so its rows cannot be "
                "joined to students. If marking is anonymous, reveal the identities in Moodle and "
                "download it again."
            )
        suspended = table.find("Suspended")
        people = [
            Person(
                identifier(table, row, number),
                full_name(table, row),
                row[email],
                row[username],
                row[group],
                active=row[suspended].casefold() != "yes",
                line=row.line,
            )
            for row in table.rows
        ]
        if _is_worksheet(table):
            return self._worksheet(table, people)
        items = {
            found[1]: found.group() for t in table.header[::-1] if (found := _ITEM.fullmatch(t))
        }
        columns = [
            GradeColumn(title, header, None)
            for title, header in reversed(items.items())
            if not title.casefold().endswith(" total")
        ]
        return ClassList(self.name, table.source, people, columns)

    def _worksheet(self, table: Table, people: Sequence[Person]) -> ClassList:
        participant, maximum = table.require("Identifier"), table.find("Maximum grade")
        kept = {title: table.find(title) for title in ("Status", _SUBMITTED, _GRADED, "Group")}
        participants = []
        for row, person in zip(table.rows, people, strict=True):
            found = re.search(r"\d+$", row[participant])
            if not found:
                raise table.error(
                    row, f"Identifier is {row[participant]!r}, not like 'Participant 7301'."
                )
            cells = {title: row[column] for title, column in kept.items()}
            cells |= {"Identifier": row.raw[participant].strip(), "Full name": person.name}
            participants.append(replace(person, key=found.group(), cells=cells))
        maxima = {points_in(row[maximum]) for row in table.rows}
        column = GradeColumn("Grade", "Grade", maxima.pop() if len(maxima) == 1 else None)
        return ClassList(self.name, table.source, participants, [column], per_assignment=True)

    def downloaded(self, name: str, lookup: StudentLookup) -> bool:
        return bool(_ENTRY.fullmatch(name))

    def uploads(self, entries: Sequence[Entry], lookup: StudentLookup) -> list[Upload]:
        uploads: dict[tuple[str, str], Upload] = {}
        for entry in entries:
            found = _ENTRY.fullmatch(entry.name)
            assert found
            key, name = found["id"] or found["name"], found["name"]
            upload = uploads.setdefault((key, name), Upload(key, name))
            upload.files.append(replace(entry, name=found["file"]))
            upload.return_address = _folder_for(name, key) if found["id"] else ""
        has_worksheet = any((self.name, key) in lookup.cells for key, _ in uploads)
        namesakes = Counter(name_key(name) for _, name in uploads)
        for upload in uploads.values():
            if has_worksheet:
                _match_participant(upload, lookup)
            else:
                _match_name(upload, lookup, namesakes[name_key(upload.shown_as)] > 1)
        return list(uploads.values())

    def import_file(
        self, listing: ClassList, column: GradeColumn, grades: Sequence[Grade]
    ) -> bytes:
        rows: list[list[Cell]] = []
        if listing.per_assignment:
            header = ["Identifier", "Full name", "Grade", _GRADED]
            for grade in grades:
                cells = grade.person.cells
                participant = match_cell(cells["Identifier"], self.title)
                name, graded = _without_backslash(grade.person.name), cells[_GRADED] or "-"
                rows.append([participant, name, grade.score, match_cell(graded, self.title)])
        else:
            fields = _identity_fields(grades)
            header = [*fields, column.header]
            for grade in grades:
                identity = [getattr(grade.person, field) for field in fields.values()]
                rows.append([*(match_cell(text, self.title) for text in identity), grade.score])
        # An empty cell would erase a comment, so the column is there only when all have one.
        if grades and all(grade.comment for grade in grades):
            header.append("Feedback comments")
            for row, grade in zip(rows, grades, strict=True):
                row.append(f"<pre>{html.escape(grade.comment or '')}</pre>".replace("\\", "&#92;"))
        return csv_bytes(header, rows)

    def import_advice(self, listing: ClassList) -> str:
        if listing.per_assignment:
            return (
                "In the Moodle assignment, choose Upload grading worksheet. If marks were entered "
                'since the worksheet was downloaded, tick "Allow updating records that have been '
                'modified more recently", or Moodle skips those rows.'
            )
        return (
            "In Moodle, open Grades > Import > CSV file. Map the first column to the user field "
            "of the same name, and the marks to the grade item."
        )

    def feedback_file(self, address: str, feedback: Feedback) -> tuple[str, bytes]:
        return f"{address}/feedback.html", feedback.html.encode()

    def handout_folder(self, person: Person) -> str:
        return _folder_for(person.name, person.key)


def _folder_for(name: str, participant: str) -> str:
    """The folder of a feedback zip whose files Moodle gives to this participant."""
    plain = re.sub(r"""[&<>"`|':\\/*?\x00-\x1f]""", "", name.replace("_", " ")).lstrip(".~ ")
    return f"{plain or 'Participant'}_{participant}_assignsubmission_file"


def _is_worksheet(table: Table) -> bool:
    return table.has("Identifier") and table.has(_GRADED, "Grade can be changed", "Maximum grade")


def _identity_fields(grades: Sequence[Grade]) -> dict[str, str]:
    """The columns that identify every one of these students; Moodle aborts on an unknown user."""
    known = {"ID number": "id", "Email address": "email", "Username": "username"}
    fields = {t: f for t, f in known.items() if all(getattr(g.person, f) for g in grades)}
    if not fields:
        raise GraderError(
            "No one of ID number, Email address and Username is filled in for every student. "
            "Give the assignment's grading worksheet with --into instead."
        )
    return fields


def _without_backslash(text: str) -> str:
    """Moodle's CSV reader takes a backslash for an escape, and would swallow the next cell."""
    return text.replace("\\", "/")


def _match_participant(upload: Upload, lookup: StudentLookup) -> None:
    cells = lookup.cells.get((Moodle.name, upload.key))
    if cells is None or not _is_called(upload.shown_as, cells["Full name"], cells["Identifier"]):
        # A group's number can equal a participant's, so the number alone proves nothing.
        upload.key_lasts = cells is None
        _match_group(upload, lookup)
        return
    upload.identify(lookup.find(Moodle.name, upload.key), "is not in the class")
    status = cells["Status"].casefold()
    if status.startswith("draft"):
        upload.problem = (
            f"is a draft that {' '.join(upload.students)} had not submitted when the worksheet "
            "was downloaded. Import a newer worksheet, or assign it to count it"
        )
    upload.late = bool(re.search(r"\blate\b", status))
    upload.submitted_at, upload.time_is_from_list = parse_time(cells[_SUBMITTED]), True
    if upload.submitted_at is None:
        upload.note = f"The worksheet has no readable time for some work. {_NEEDS_WORKSHEET}."


def _is_called(shown: str, name: str, participant: str) -> bool:
    """Allows for a site that adds the username, and for anonymous marking."""
    words = set(name_key(shown).split())
    return words >= set(name_key(name).split()) or words <= set(name_key(participant).split())


def _match_group(upload: Upload, lookup: StudentLookup) -> None:
    if upload.key_lasts and (assigned := lookup.find(Moodle.name, upload.key)):
        upload.identify(assigned, "")
        return
    upload.students = lookup.group_called(upload.shown_as)
    if not upload.students:
        upload.problem = f"is not a participant or group that is known here. {_NEEDS_WORKSHEET}"


def _match_name(upload: Upload, lookup: StudentLookup, has_namesake: bool) -> None:
    upload.key_lasts = upload.key.isdigit()
    named = lookup.named(upload.shown_as)
    if lookup.find(Moodle.name, upload.key) or not named:
        _match_group(upload, lookup)
    elif has_namesake or len(named) > 1:
        upload.problem = f"shares a name ({' or '.join(named)}). {_NEEDS_WORKSHEET}"
    else:
        upload.identify(named, "")
    upload.note = (
        "No grading worksheet covers this download, so it has no times and only names that are "
        f"unique in the class were matched. {_NEEDS_WORKSHEET}."
    )
