"""Everything held about one student: handing it to them, and erasing it."""

import io
import json
import re
import shutil
import zipfile
import zlib
from dataclasses import asdict
from pathlib import Path
from typing import Any

from grader.course.folder import Course
from grader.gradebook import groups, intakes, personal
from grader.gradebook.attempts import (
    assignments_with_work,
    attempts_of,
    intact_files,
    pass_attempts_on,
)
from grader.gradebook.book import Gradebook
from grader.gradebook.decisions import is_released
from grader.gradebook.lti.people import enrolments
from grader.gradebook.marks.derive import student_mark
from grader.gradebook.presence import FILE_NAME
from grader.gradebook.results import latest_result
from grader.gradebook.students import get_student
from grader.tutor.safekeeping.backup_file import ARCHIVE, REPLACED, is_backup
from grader.tutor.safekeeping.leftovers import clear_leftovers, course_paths

_NOT_THEIRS = ("answer_keys",)
"""A cache of the hidden tests, which says nothing about the student."""
_SECRET_COLUMN = re.compile("token|hash|seed|password")


def export_student(course: Course, book: Gradebook, student: str) -> bytes:
    """A zip of their records, their marks and results, and every file that they handed in.
    Parameters and expected answers are in it only where solutions are released."""
    get_student(book, student)
    output = io.BytesIO()
    with book.snapshot(), zipfile.ZipFile(output, "w", zipfile.ZIP_DEFLATED) as archive:
        records = personal.rows_about(book, student)
        for assignment, group in groups.groups_of(book, student).items():
            for table, rows in personal.rows_about(book, group, assignment).items():
                records.setdefault(table, []).extend(rows)
        for draw in records.get("draws", ()):
            # Parameters that the handout does not print may give an answer away.
            if is_released(book, draw["assignment"], "solutions"):
                draw["params"] = json.loads(zlib.decompress(draw["params"]))
        shown = {
            t: list(map(_readable, rows)) for t, rows in records.items() if t not in _NOT_THEIRS
        }
        archive.writestr("records.json", _json({"format": 1, "student": student, **shown}))
        for name in assignments_with_work(book):
            released = is_released(book, name, "solutions")
            owner = groups.owner_of(book, name, student)
            for attempt in attempts_of(book, name, owner, withdrawn=True):
                folder = f"{name}/attempt-{attempt.id}"
                files, lost = intact_files(book, attempt)
                if lost:
                    archive.writestr(f"{folder}/lost.txt", "\n".join(lost) + "\n")
                for file, content in safely_named(files).items():
                    archive.writestr(f"{folder}/files/{file}", content)
                if result := latest_result(book, attempt):
                    parts = [asdict(part) for part in result.parts]
                    for part in () if released else parts:
                        del part["expected"], part["detail"], part["hint"]
                    archive.writestr(f"{folder}/result.json", _json(parts))
            if name in course.assignment_names():
                mark = student_mark(course, book, course.assignment(name), student)
                archive.writestr(f"{name}/mark.json", _json(mark.as_json()))
    return output.getvalue()


def safely_named(files: dict[str, bytes]) -> dict[str, bytes]:
    """The same files under names that stay inside whichever folder they are put in."""
    named: dict[str, bytes] = {}
    for name, content in files.items():
        pieces = [re.sub(r"[\x00-\x1f:]", "_", piece) for piece in re.split(r"[/\\]", name)]
        safe = "/".join(piece for piece in pieces if piece.strip(".")) or "file"
        while safe in named:
            safe = f"_{safe}"
        named[safe] = content
    return named


def _readable(row: dict[str, Any]) -> dict[str, Any]:
    return {k: v for k, v in row.items() if not (isinstance(v, bytes) or _SECRET_COLUMN.search(k))}


def _json(value: Any) -> str:
    return json.dumps(value, indent=1, default=str) + "\n"


def erase_student(course: Course, book: Gradebook, student: str) -> list[str]:
    """Remove them for good, from a gradebook that was opened `alone`. Returns a note on each
    place where something of theirs may remain."""
    get_student(book, student)
    notes = []
    if any(each[2] == student for each in enrolments(book)):
        notes.append("The connected LMS has their marks, and adds them again while it lists them.")
    with book.transaction():
        intakes.forget_student(book, student)
        for assignment, group in groups.groups_of(book, student).items():
            partners = [one for one in groups.members(book, assignment, group) if one != student]
            if not partners:
                personal.delete_rows_about(book, group, assignment)
                continue
            pass_attempts_on(book, assignment, student, partners[0])
            notes.append(f"The work of {group} for {assignment} is kept for {', '.join(partners)}.")
        personal.delete_rows_about(book, student)
    notes += [f"Not cleared: {path}, left by a killed command" for path in clear_leftovers(course)]
    personal.shred_leftovers(book)
    build = course.root / "build"
    for folder in build.iterdir() if build.is_dir() else ():
        for kind in ("students", "staff"):
            shutil.rmtree(folder / kind / student, ignore_errors=True)
        if folder.is_dir():
            (folder / "feedback" / f"{student}.html").unlink(missing_ok=True)
    return notes + [f"Not searched: {path.relative_to(course.root)}" for path in _elsewhere(course)]


def _elsewhere(course: Course) -> list[Path]:
    own = ("students", "staff", "feedback")
    built = (path for path in course.root.glob("build/*/*") if path.name not in own)
    made = [path for path in built if path.suffix != ".made"]  # Those hold only hashes.
    kept = [course.state / ARCHIVE, course.state / REPLACED, *course.state.glob(f"{FILE_NAME}.v*")]
    backups = [
        path
        for path in course_paths(course)
        if path.suffix == ".zip"
        and not (path.is_relative_to(course.state) or path.is_relative_to(course.root / "build"))
        and is_backup(path)
    ]
    return sorted(path for path in (*made, *kept, *backups) if path.exists())
