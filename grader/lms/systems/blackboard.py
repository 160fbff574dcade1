"""Blackboard Learn's files: Grade Center download and upload, and the assignment download."""

import os
import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import datetime

from grader.errors import GraderError
from grader.formats.archives import ArchiveError, Entry
from grader.formats.tables import Cell, Table, csv_bytes
from grader.formats.text import decode
from grader.lms.lookup import ID, USERNAME, StudentLookup
from grader.lms.model import (
    ClassList,
    Grade,
    GradeColumn,
    Lms,
    Person,
    Upload,
    full_name,
    identifier,
    match_cell,
    points_in,
    says_no,
)

_COLUMN = re.compile(r"(?P<title>.*?)\s*(?:[\[［](?P<about>[^\[\]]*)[\]］])?\s*\|\d+")
_ENTRY = re.compile(
    r"(?P<prefix>[^/_]*_[^/]+?)_(?P<word>[^\d_/]{1,30})_(?P<stamp>\d{4}(?:-\d\d){5})"
    r"(?:\.txt|_(?P<file>.+))"
)
_IDENTITY = ["Last Name", "First Name", "Username", "Student ID"]
_BY_USERNAME = ("blackboard", USERNAME, ID)
_FEEDBACK = ["Grading Notes", "Notes Format", "Feedback to Learner", "Feedback Format"]


class Blackboard(Lms):
    name = "blackboard"
    title = "Blackboard"
    imports_marks = imports_comments = True

    def exported(self, table: Table) -> bool:
        if len(table.header) > 3 and any(map(_COLUMN.fullmatch, table.header)):
            return True
        return table.has("Username") and table.has("Last Access", "Availability")

    def class_list(self, table: Table) -> ClassList:
        username, number, available, last, first = _identity_columns(table)
        section = table.find("Child Course ID")
        titles = {} if table.has("Username") else {"titles": "\n".join(table.header[:4])}
        people = []
        for row in table.rows:
            if not row[username]:
                raise table.error(row, "Username is empty. Download the file again.")
            if not row[username].endswith("_previewuser"):
                person = Person(
                    identifier(table, row, number),
                    full_name(table, row),
                    username=row[username],
                    section=row[section],
                    active=not says_no(row[available]),
                    key=row[username],
                    cells={"Last Name": row[last], "First Name": row[first], **titles},
                    line=row.line,
                )
                people.append(person)
        columns = [
            GradeColumn(found["title"], title, _points(found["about"] or ""))
            for title in table.header
            if (found := _COLUMN.fullmatch(title)) and "up to" not in (found["about"] or "").lower()
        ]
        return ClassList(self.name, table.source, people, columns)

    def downloaded(self, name: str, lookup: StudentLookup) -> bool:
        if not (found := _ENTRY.fullmatch(name)):
            return False
        # The word is translated. Any word would fit others' file names, but not with a username.
        words = found["prefix"].split("_")
        usernames = ("_".join(words[n:]) for n in range(1, len(words)))
        return found["word"] == "attempt" or any(
            lookup.find_any(username, _BY_USERNAME) for username in usernames
        )

    def uploads(self, entries: Sequence[Entry], lookup: StudentLookup) -> list[Upload]:
        uploads: dict[tuple[str, str], Upload] = {}
        side_files: dict[tuple[str, str], Entry] = {}
        for entry in entries:
            found = _ENTRY.fullmatch(entry.name)
            assert found
            attempt = found["prefix"], found["stamp"]
            upload = uploads.setdefault(attempt, Upload(found["prefix"]))
            if found["file"]:
                upload.files.append(replace(entry, name=found["file"]))
            else:
                side_files[attempt] = entry
        shared = os.path.commonprefix([prefix for prefix, _ in uploads])
        titles = set()
        for (prefix, stamp), upload in uploads.items():
            side_file = side_files.get((prefix, stamp))
            _identify(upload, _stated_username(side_file, prefix), shared, lookup)
            if upload.key_lasts:
                titles.add(prefix.removesuffix(f"_{upload.key}"))
            with suppress(ValueError):
                upload.submitted_at = datetime.strptime(stamp, "%Y-%m-%d-%H-%M-%S")
            if side_file and not upload.files:  # typed into the text box
                upload.files.append(replace(side_file, name="submission.txt"))
        if len(titles) > 1:
            raise GraderError(
                f"This download mixes the assignments {' and '.join(map(repr, sorted(titles)))}. "
                "Give the files of one assignment at a time."
            )
        return list(uploads.values())

    def import_file(
        self, listing: ClassList, column: GradeColumn, grades: Sequence[Grade]
    ) -> bytes:
        has_comments = bool(grades) and all(grade.comment for grade in grades)
        titles = listing.people[0].cells.get("titles")
        if titles and has_comments:
            raise GraderError(
                f"{listing.source} is not in English, and the titles of Blackboard's feedback "
                "columns are known only in English. Leave out --comments, or download it again "
                "with Blackboard set to English."
            )
        header = [*(titles.split("\n") if titles else _IDENTITY), column.header]
        rows: list[list[Cell]] = [
            [
                grade.person.cells["Last Name"],
                grade.person.cells["First Name"],
                match_cell(grade.person.key, self.title),
                grade.person.id,
                grade.score,
                *(["", "", _as_text(grade.comment), "SMART_TEXT"] if has_comments else []),
            ]
            for grade in grades
        ]
        return csv_bytes(header + _FEEDBACK * has_comments, rows, quote_all=True)

    def import_advice(self, listing: ClassList) -> str:
        return "In Blackboard's gradebook, choose Upload (in Original: Work Offline > Upload)."


def _identity_columns(table: Table) -> tuple[int | None, ...]:
    """Username, id, availability, last and first name. Other languages keep the English order."""
    first_grade = next((n for n, title in enumerate(table.header) if _COLUMN.fullmatch(title)), 0)
    if table.has("Username") or first_grade < len(_IDENTITY):
        others = ("Student ID", "Availability", "Last Name", "First Name")
        return table.require("Username"), *map(table.find, others)
    return 2, 3, 5 if first_grade > 5 else None, 0, 1


def _points(about: str) -> float | None:
    number = re.search(r"\d[\d.,]*", about)
    return points_in(re.sub(r",(?=\d{3}\b)", "", number.group())) if number else None


def _as_text(comment: str | None) -> str:
    """Smart Text renders HTML tags."""
    return (comment or "").replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")


def _stated_username(side_file: Entry | None, prefix: str) -> str:
    """From the side file's first line, `Name: First Last (username)`."""
    try:
        lines = decode(side_file.read())[0][:2000].splitlines() if side_file else []
    except ArchiveError:
        return ""
    found = re.search(r"\(([^()]+)\)\s*$", lines[0]) if lines else None
    return found[1] if found and prefix.endswith(f"_{found[1]}") else ""


def _identify(upload: Upload, stated: str, shared: str, lookup: StudentLookup) -> None:
    # Title and username may both hold "_", but the title is the same in every file's name.
    cuts = [n for n, char in enumerate(upload.key) if char == "_"]
    cuts = [n for n in cuts if n < len(shared)] or cuts
    usernames = [stated] if stated else [upload.key[n + 1 :] for n in cuts]
    known = {name: found for name in usernames if (found := lookup.find_any(name, _BY_USERNAME))}
    if len(known or usernames) == 1:
        upload.key, upload.key_lasts = next(iter(known or usernames)), True
    upload.identify(
        sorted({student for found in known.values() for student in found}),
        "has a username that is not in the class. Run `grader roster` on Blackboard's gradebook "
        "download and grade again",
    )
