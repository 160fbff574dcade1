"""Canvas's files: gradebook export and import, bulk download and feedback re-upload."""

import json
import re
import unicodedata
from collections.abc import Sequence
from dataclasses import replace

from grader.formats.archives import Entry
from grader.formats.tables import Cell, Row, Table, Verbatim, column_key, csv_bytes
from grader.formats.zips import zip_bytes
from grader.lms.lookup import ID, StudentLookup
from grader.lms.model import (
    ClassList,
    Feedback,
    Grade,
    GradeColumn,
    Lms,
    Person,
    Upload,
    identifier,
    one_line,
    points_in,
)

_COLUMN = re.compile(r"(.+?)\s*[(（](\d+)[)）]")
_TAIL = r"(?:(?P<attachment>\d{1,18})_(?P<file>[^/]+)|(?P<typed>(?:text|link)\.html))"
_NAMED = re.compile(rf"(?P<name>[^/ ]*?)_(?P<late>(?:LATE|late)_)?(?P<user>\d+)_{_TAIL}")
# A group called "Team 7" may leave digits just before the user's id.
_NUMBERED = re.compile(rf"(?P<name>[^/ ]*?_\d{{1,3}})_(?P<late>LATE_)?(?P<user>\d+)_{_TAIL}")
_ANONYMOUS = re.compile(rf"(?P<late>LATE_)?anon_(?P<user>[0-9A-Za-z]{{5}})_{_TAIL}")
_COPY_SUFFIX = re.compile(r"-(\d+|[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12})(?=\.|$)")
_DROPPED_ON_IMPORT = re.compile(r"(Current|Final) (Score|Points|Grade)")


class Canvas(Lms):
    name = "canvas"
    title = "Canvas"
    imports_marks = imports_excusals = True
    feedback_advice = "On the Canvas assignment's page, choose Re-Upload Submissions."

    def exported(self, table: Table) -> bool:
        if table.has("SIS User ID", "SIS Login ID"):
            return True
        has_assignment = any(_COLUMN.fullmatch(title) for title in table.header)
        return has_assignment and table.has("ID") and table.has("Section")

    def class_list(self, table: Table) -> ClassList:
        user, sis = table.require("ID"), table.find("SIS User ID")
        login, section = table.find("SIS Login ID"), table.find("Section")
        student, last, first = (table.find(t) for t in ("Student", "LastName", "FirstName"))
        items = {n: m for n, title in enumerate(table.header) if (m := _COLUMN.fullmatch(title))}
        headers = {n: f"{found[1]} ({found[2]})" for n, found in items.items()}
        people, points = list[Person](), Row(0, ())
        for row in table.rows:
            sortable = one_line(row[student] or f"{row[last]}, {row[first]}").strip(", ")
            key = identifier(table, row, user)
            if not (key or row[sis] or row[login]):
                # The points row's label is translated, and the posting row has none.
                if any(points_in(row[n]) for n in range(len(row.raw))) and not people:
                    points = row
                if not people or not sortable or column_key(sortable) == "pointspossible":
                    continue
            if not key.isdigit():
                raise table.error(row, f"ID is {key!r}, not Canvas's number. Export it again.")
            if not row[sis] and _is_test_student(sortable, row[login]):
                continue
            person = canvas_person(key, identifier(table, row, sis), row[login], sortable)
            excused = [header for n, header in headers.items() if row[n].upper() == "EX"]
            people.append(
                replace(person, section=row[section], line=row.line, excused_from=excused)
            )
        columns = [GradeColumn(items[n][1], headers[n], points_in(points[n])) for n in items]
        return ClassList(self.name, table.source, people, columns)

    def downloaded(self, name: str, lookup: StudentLookup) -> bool:
        return bool(_ANONYMOUS.fullmatch(name) or _NAMED.fullmatch(name))

    def uploads(self, entries: Sequence[Entry], lookup: StudentLookup) -> list[Upload]:
        uploads: dict[str, Upload] = {}
        for entry in entries:
            found = _parse(entry.name, lookup)
            key = f"anon_{found['user']}" if found.re is _ANONYMOUS else found["user"]
            if key not in uploads:
                uploads[key] = _upload(key, found, lookup)
            upload = uploads[key]
            upload.late |= bool(found["late"])
            upload.files.append(replace(entry, name=found["file"] or found["typed"]))
            if found["file"] and _rank(entry.name) > _rank(upload.return_address):
                upload.return_address = entry.name
        handed_in = {entry.name for upload in uploads.values() for entry in upload.files}
        for upload in uploads.values():
            upload.files = restore_names(upload.files, lookup.expected_files | handed_in)
        return list(uploads.values())

    def is_older(self, address: str, other: str) -> bool:
        one, two = _NAMED.fullmatch(address), _NAMED.fullmatch(other)
        return bool(one and two and int(one["attachment"]) < int(two["attachment"]))

    def import_file(
        self, listing: ClassList, column: GradeColumn, grades: Sequence[Grade]
    ) -> bytes:
        # Canvas matches on the trailing id, and drops a column whose title looks like a total.
        title = _DROPPED_ON_IMPORT.sub(lambda total: total.group().lower(), column.header)
        rows: list[list[Cell]] = [["    Points Possible", "", "", "", "", column.points]]
        rows += [
            [
                grade.person.cells["Student"],
                Verbatim(grade.person.key),
                grade.person.id,
                grade.person.username,
                grade.person.section,
                "EX" if grade.score is None else grade.score,
            ]
            for grade in grades
        ]
        header = ["Student", "ID", "SIS User ID", "SIS Login ID", "Section", title]
        return csv_bytes(header, rows, bom=False)

    def import_advice(self, listing: ClassList) -> str:
        return "In Canvas, open Grades and choose Import."

    def feedback_file(self, address: str, feedback: Feedback) -> tuple[str, bytes]:
        # Canvas shows the file under the name of the student's upload, so it must be of that type.
        name = re.sub(r"_(?=link[^_]*$)", "_feedback-", address)  # or Canvas ignores it
        if address.lower().endswith(".ipynb"):
            cell = {"cell_type": "raw", "metadata": {}, "source": feedback.text}
            notebook = {"nbformat": 4, "nbformat_minor": 4, "metadata": {}, "cells": [cell]}
            return name, json.dumps(notebook).encode()
        if address.lower().endswith(".zip"):
            return name, zip_bytes({"feedback.html": feedback.html.encode()})
        if address.lower().endswith((".html", ".htm")):
            return name, feedback.html.encode()
        return name, "".join(f"# {line}\n" for line in feedback.text.splitlines()).encode()


def canvas_person(user_id: str, sis_id: str, login: str, sortable_name: str) -> Person:
    last, comma, first = sortable_name.partition(", ")
    name = f"{first} {last}" if comma else sortable_name
    email = login if "@" in login else ""
    return Person(sis_id, name, email, login, key=user_id, cells={"Student": sortable_name})


def restore_names(files: Sequence[Entry], expected: set[str]) -> list[Entry]:
    """Undo the `-1` that Canvas adds to a name it has seen, where that gives an expected name."""
    taken, restored = {entry.name for entry in files}, []
    for entry in files:
        original = _COPY_SUFFIX.sub("", entry.name)
        if original in expected and original not in taken:
            taken.add(original)
            entry = replace(entry, name=original)
        restored.append(entry)
    return restored


def _is_test_student(name: str, login: str) -> bool:
    return name in ("Student, Test", "Test Student") or bool(re.fullmatch("[0-9a-f]{40}", login))


def _parse(name: str, lookup: StudentLookup) -> re.Match[str]:
    if anonymous := _ANONYMOUS.fullmatch(name):
        return anonymous
    named, numbered = _NAMED.fullmatch(name), _NUMBERED.fullmatch(name)
    assert named
    if numbered and numbered.end("name") == named.end("user"):
        known = [m for m in (named, numbered) if lookup.find(Canvas.name, m["user"])]
        if known == [numbered] or (len(known) == 2 and not _is_named(named, lookup)):
            return numbered
    return named


def _is_named(found: re.Match[str], lookup: StudentLookup) -> bool:
    """Whether the name in a file's path is that of the student whom its number points to."""

    def letters(text: str) -> list[str]:
        return sorted(c for c in unicodedata.normalize("NFKD", text.lower()) if c.isalpha())

    students = lookup.find_any(found["user"], (Canvas.name, ID))
    return any(letters(lookup.names[s]) == letters(found["name"]) != [] for s in students)


def _upload(key: str, found: re.Match[str], lookup: StudentLookup) -> Upload:
    if found.re is _ANONYMOUS:
        return Upload(
            key,
            problem="is anonymous, so it cannot be joined to the class. Turn off anonymous "
            "grading in Canvas and download again",
        )
    upload = Upload(key, found["name"], key_lasts=True)
    students = lookup.find(Canvas.name, key)
    if not students and _is_named(found, lookup):
        students = lookup.find(ID, key)
    upload.identify(
        students,
        "has a Canvas id that is not in the class. Run `grader roster` on Canvas's gradebook "
        "export and grade again",
    )
    return upload


def _rank(name: str) -> int:
    """How well an upload's type can carry feedback."""
    types = (".zip", ".py", ".ipynb", ".html")
    return next((n + 2 for n, end in enumerate(types) if name.lower().endswith(end)), bool(name))
