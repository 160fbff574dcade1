"""No LMS: a table with an id column, and files or folders named by those ids."""

import re
from collections.abc import Sequence
from dataclasses import replace

from grader.errors import GraderError
from grader.formats.archives import Entry
from grader.formats.tables import Table
from grader.lms.lookup import StudentLookup
from grader.lms.model import ClassList, Lms, Person, Upload, full_name, identifier, one_line

_IDS = (
    *("id", "student id", "student number", "student no", "id number", "sid", "sis id"),
    *("matriculation number", "candidate number", "registration number", "roll number"),
)
_USERNAMES = ("username", "login", "login id", "netid", "user id")
_EMAILS = ("email", "email address", "student email", "mail")
_SECTIONS = ("section", "sections", "tutorial", "tutorial group", "lab section")
_STAFF = {"instructor", "teacher", "ta", "tutor", "reader", "staff", "observer", "designer"}


class Plain(Lms):
    name = "plain"
    title = "plain"

    def __init__(self, id_column: str | None = None) -> None:
        self.id_column = id_column

    def exported(self, table: Table) -> bool:
        if self.id_column:
            return table.has(self.id_column)
        # A line of export details such as "Student: 400" or "ID,7" is no header.
        return table.has(*_IDS, "student", *_USERNAMES) and not (
            len(table.header) > 1 and (table.header[0].endswith(":") or table.header[1].isdigit())
        )

    def class_list(self, table: Table) -> ClassList:
        ids = self._id_column(table)
        email, username = table.find(*_EMAILS), table.find(*_USERNAMES)
        section, role, student = table.find(*_SECTIONS), table.find("role"), table.find("student")
        people, notes = [], []
        for row in table.rows:
            name = full_name(table, row) or (one_line(row[student]) if student != ids else "")
            if row[role].casefold() in _STAFF:
                notes.append(f"Skipped {name or row[ids]}, whose role is {row[role]}.")
                continue
            own_id = identifier(table, row, ids)
            if not own_id and self.name == Plain.name:
                raise table.error(
                    row, f"{table.header[ids]} is empty. Fill it in, or delete the row."
                )
            people.append(
                Person(own_id, name, row[email], row[username], row[section], line=row.line)
            )
        return ClassList(self.name, table.source, people, notes=notes)

    def _id_column(self, table: Table) -> int:
        if self.id_column:
            return table.require(self.id_column)
        found = [table.require(name) for name in _IDS if table.has(name)]
        if len({tuple(row[column] for row in table.rows) for column in found}) > 1:
            titles = " and ".join(repr(table.header[column]) for column in found)
            raise GraderError(
                f"{table.source} has the columns {titles}, and either could be the student's id. "
                "Name one with --id-column."
            )
        student = table.find("student")
        if not found and student is not None and not any(" " in r[student] for r in table.rows):
            return student
        return found[0] if found else table.require(*_IDS, *_USERNAMES)

    def downloaded(self, name: str, lookup: StudentLookup) -> bool:
        return bool(_author(name, lookup))

    def uploads(self, entries: Sequence[Entry], lookup: StudentLookup) -> list[Upload]:
        uploads: dict[tuple[str, ...], Upload] = {}
        for entry in entries:
            key = _author(entry.name, lookup)
            found = lookup.find_any(key)
            upload = uploads.setdefault(tuple(found) or (key,), Upload(key))
            if found:
                upload.identify(found, "")
            else:
                upload.students = lookup.groups[key]
            upload.files.append(replace(entry, name=entry.name.split("/", 1)[-1]))
        return list(uploads.values())


def _author(path: str, lookup: StudentLookup) -> str:
    """The id that a path begins with: its folder, or its name without extensions."""
    top, slash, _ = path.partition("/")
    # Only known extensions may be stacked, or `ann.lee.py` would be given to `ann`.
    once = re.sub(r"\.\w+$", "", top)
    stems = [top] if slash else [once, re.sub(r"(?i)\.(ipynb|py|tar)$", "", once)]
    for stem in map(str.strip, stems):
        if lookup.find_any(stem) or stem in lookup.groups:
            return stem
    return ""


def stray_uploads(entries: Sequence[Entry], lookup: StudentLookup) -> list[Upload]:
    """Files in no known form, grouped by their top folder, for a tutor to assign."""
    uploads: dict[str, Upload] = {}
    for entry in entries:
        top = entry.name.split("/")[0] or entry.name
        if top not in uploads:
            words = re.split(r"[^\w@]+|_", top)
            hinted = sorted({student for word in words for student in lookup.find_any(word)})
            hint = f" (its name mentions {' and '.join(hinted)})" if hinted else ""
            uploads[top] = Upload(top, problem=f"is not named after anyone in the class{hint}")
        uploads[top].files.append(replace(entry, name=entry.name.split("/", 1)[-1]))
    return list(uploads.values())
