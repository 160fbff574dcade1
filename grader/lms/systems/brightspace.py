"""D2L Brightspace's files: grade export and import, bulk download and feedback files."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from grader.errors import GraderError
from grader.formats.archives import Entry
from grader.formats.tables import Cell, Table, csv_bytes, number_text
from grader.formats.times import parse_time
from grader.lms.lookup import ID, USERNAME, StudentLookup, name_key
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
    points_in,
)

_COLUMN = re.compile(
    r"(.+?) Points Grade(?:\s*<(?:.*?Max[ _]?Points:\s*([\d.,]+))?.*>)?", re.IGNORECASE
)
_FIELD = r"(?:(?! - )[^/]){0,30}?"
_ENTRY = re.compile(
    r"(?P<folder>(?P<user>\d+)-(?P<assignment>\d+) - (?P<who>[^/]+?) - "
    rf"(?P<stamp>{_FIELD}\b20\d\d\b{_FIELD}\d\d{_FIELD}))(?:/| - )(?P<file>.+)"
)
_END = "End-of-Line Indicator"


class Brightspace(Lms):
    name = "brightspace"
    title = "Brightspace"
    imports_marks = True
    feedback_advice = "In the Brightspace assignment's submissions, choose Add Feedback Files."

    def exported(self, table: Table) -> bool:
        return table.has("OrgDefinedId", _END)

    def class_list(self, table: Table) -> ClassList:
        table.require("OrgDefinedId", "Username")
        number, username = table.find("OrgDefinedId"), table.find("Username")
        email, section = table.find("Email"), table.find("Sections", "Section")
        people = [
            Person(
                identifier(table, row, number).removeprefix("#"),
                full_name(table, row),
                row[email],
                row[username].removeprefix("#"),
                row[section],
                line=row.line,
            )
            for row in table.rows
        ]
        columns = [
            GradeColumn(found[1], title, points_in(found[2] or ""))
            for title in table.header
            if (found := _COLUMN.fullmatch(title))
        ]
        notes = []
        if not any(person.name for person in people):
            notes.append(
                "This export has no names, and Brightspace's downloads are matched by name. "
                "Export it again with Last Name and First Name ticked."
            )
        return ClassList(self.name, table.source, people, columns, notes=notes)

    def downloaded(self, name: str, lookup: StudentLookup) -> bool:
        return bool(_ENTRY.fullmatch(name))

    def is_side_file(self, name: str) -> bool:
        return name == "index.html"

    def uploads(self, entries: Sequence[Entry], lookup: StudentLookup) -> list[Upload]:
        uploads: dict[str, Upload] = {}
        users_called: dict[str, set[str]] = defaultdict(set)
        assignments = set()
        for entry in entries:
            found = _ENTRY.fullmatch(entry.name)
            assert found
            if found["folder"] not in uploads:
                uploads[found["folder"]] = _upload(found)
            uploads[found["folder"]].files.append(replace(entry, name=found["file"]))
            users_called[name_key(found["who"])].add(found["user"])
            assignments.add(found["assignment"])
        if len(assignments) > 1:
            raise GraderError(
                f"This download mixes Brightspace's assignments {' and '.join(sorted(assignments))}"
                ". Give the files of one assignment at a time."
            )
        for upload in uploads.values():
            _identify(upload, lookup, len(users_called[name_key(upload.shown_as)]) > 1)
        return list(uploads.values())

    def new_column(self, title: str, points: float) -> GradeColumn:
        header = f"{title} Points Grade <Numeric MaxPoints:{number_text(points)}>"
        return GradeColumn(title, header, points)

    def import_file(
        self, listing: ClassList, column: GradeColumn, grades: Sequence[Grade]
    ) -> bytes:
        known = {"OrgDefinedId": "id", "Username": "username"}
        fields = {t: f for t, f in known.items() if any(getattr(p, f) for p in listing.people)}
        rows: list[list[Cell]] = []
        for grade in grades:
            identity = [getattr(grade.person, field) for field in fields.values()]
            rows.append([*(text and f"#{text}" for text in identity), grade.score, "#"])
        return csv_bytes([*fields, column.header, _END], rows)

    def import_advice(self, listing: ClassList) -> str:
        return (
            "In Brightspace, open Grades and choose Import. Marks for a linked assignment are "
            "published to students at once."
        )

    def feedback_file(self, address: str, feedback: Feedback) -> tuple[str, bytes]:
        return f"{address}/feedback.html", feedback.html.encode()


def _upload(found: re.Match[str]) -> Upload:
    upload = Upload(found["user"], found["who"], key_lasts=True, return_address=found["folder"])
    upload.submitted_at = parse_time(found["stamp"])
    if upload.submitted_at is None:
        upload.note = (
            "Some times in this download cannot be read, so neither lateness nor the order of "
            "attempts is known. Set Brightspace's language to English and download again."
        )
    return upload


def _identify(upload: Upload, lookup: StudentLookup, has_namesake: bool) -> None:
    if assigned := lookup.find(Brightspace.name, upload.key):
        upload.identify(assigned, "")
        return
    # Some sites add the username or the student number to the name.
    who = upload.shown_as
    for extra in (who.split()[0], *who.split(" - ")) if who.strip() else ():
        named = lookup.named(who.replace(extra, "", 1))
        if both := [s for s in lookup.find_any(extra, (ID, USERNAME)) if s in named]:
            upload.identify(both, "")
            return
    named = lookup.named(who)
    if both := [student for student in lookup.find(ID, upload.key) if student in named]:
        upload.identify(both, "")
    elif has_namesake and len(named) == 1:
        upload.problem = f"could be {named[0]}, but two people in the download have this name"
    else:
        upload.identify(named, "has a name that is not in the class")
