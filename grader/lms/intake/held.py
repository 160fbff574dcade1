"""Work that matched nobody, or several students. It is kept until a tutor says whose it is."""

import io
import json
import sqlite3
import zipfile
from dataclasses import dataclass
from datetime import datetime

from grader.course.assignment import Assignment
from grader.errors import GraderError
from grader.formats.wording import some
from grader.formats.zips import zip_bytes
from grader.gradebook import uploads
from grader.gradebook.attempts import Attempt, attempt_files, get_attempt
from grader.gradebook.book import Gradebook
from grader.gradebook.students import drop_alias, get_student, set_alias
from grader.lms.intake.arrivals import Arrival, store_arrival
from grader.lms.model import Upload

_DETAILS = ("shown_as", "problem", "key_lasts", "late", "return_address")


@dataclass(frozen=True)
class Unmatched:
    label: str
    """What `assign` takes: the LMS's id of its author, or the name of its file or folder."""
    shown_as: str
    problem: str
    files: tuple[str, ...]
    submitted_at: datetime | None

    def describe(self) -> str:
        when = f"{self.submitted_at:%Y-%m-%d %H:%M}" if self.submitted_at else ""
        files = some(self.files, 3) if self.files != (self.label,) else ""
        about = "; ".join(filter(None, (self.shown_as, files, when)))
        return f"{self.label}{f' ({about})' if about else ''} {self.problem}."


def hold(book: Gradebook, assignment: str, arrival: Arrival, intake: int | None) -> None:
    details = {name: getattr(arrival.upload, name) for name in _DETAILS}
    details |= {"source": arrival.source, "files": list(arrival.files)}
    # Members are numbered, so that no name from a download is ever a path in our own zip.
    packed = zip_bytes({str(n): content for n, content in enumerate(arrival.files.values())})
    origin = arrival.origin(assignment)
    uploads.hold(book, origin, arrival.stamp, json.dumps(details), packed, intake)


def waiting(book: Gradebook, assignment: str) -> list[Unmatched]:
    rows = sorted(uploads.waiting(book, assignment), key=lambda row: row["key"])
    held = []
    for row, label in zip(rows, _labels(rows), strict=True):
        details = json.loads(row["details"])
        files = tuple(details["files"])
        held.append(Unmatched(label, details["shown_as"], details["problem"], files, _time(row)))
    return held


def _labels(rows: list[sqlite3.Row]) -> list[str]:
    """Two different files that came under one meaningless name may be two students' work."""
    keys = [row["key"] for row in rows]
    return [
        row["key"]
        if keys.count(row["key"]) == 1 or json.loads(row["details"])["key_lasts"]
        else f"{row['key']}:{row['id']}"
        for row in rows
    ]


def _time(row: sqlite3.Row) -> datetime | None:
    return datetime.fromisoformat(row["stamp"]) if row["stamp"] else None


def held_files(book: Gradebook, assignment: str, label: str) -> dict[str, bytes]:
    """The files of the latest upload that waits under `label`, for a tutor to look at."""
    return dict(_arrival(book, _waiting_ids(book, assignment, label)[-1]).files)


def assign(book: Gradebook, assignment: Assignment, label: str, student: str) -> list[Attempt]:
    """Make the work under `label` this student's. An LMS's own id for them is remembered."""
    attempts = []
    with book.transaction():
        get_student(book, student)
        for held_id in _waiting_ids(book, assignment.name, label):
            arrival = _arrival(book, held_id)
            intake = uploads.settle(book, held_id, student)
            attempts.append(store_arrival(book, assignment, student, arrival, intake))
            if arrival.upload.key_lasts:
                set_alias(book, student, arrival.lms, arrival.upload.key)
    return attempts


def ignore(book: Gradebook, assignment: str, label: str) -> None:
    """Stop listing the work under `label`. The same files are passed over in later downloads."""
    with book.transaction():
        for held_id in _waiting_ids(book, assignment, label):
            uploads.settle(book, held_id, None)


def undo(book: Gradebook, assignment: str, label: str) -> None:
    """Take back `assign` or `ignore`. Assigned work leaves its student and waits again."""
    with book.transaction():
        rows = uploads.unsettle(book, assignment, label)
        if not rows:
            raise GraderError(f"Nothing called {label!r} was assigned or ignored in {assignment}.")
        for row in rows:
            _take_back(book, row)


def _take_back(book: Gradebook, decided: sqlite3.Row) -> None:
    student, lms, key = decided["student"], decided["lms"], decided["key"]
    # Under a remembered id, later uploads went to the same student without anyone being asked.
    lasts = drop_alias(book, student, lms, key)
    for row in uploads.uploads_by(book, decided["assignment"], lms, key):
        if row["student"] != student or not (lasts or row["digest"] == decided["digest"]):
            continue
        attempt = get_attempt(book, row["attempt"])
        upload = Upload(key, problem=f"was taken back from {student}", key_lasts=lasts)
        upload.submitted_at, upload.late = _time(row), attempt.late
        upload.return_address = row["return_address"]
        files = attempt_files(book, attempt)
        hold(
            book, attempt.assignment, Arrival(lms, attempt.source, upload, files), decided["intake"]
        )
        uploads.delete_upload(book, attempt.id, lms)


def _waiting_ids(book: Gradebook, assignment: str, label: str) -> list[int]:
    rows = uploads.waiting(book, assignment)
    labels = _labels(rows)
    found = [
        row["id"]
        for row, own in zip(rows, labels, strict=True)
        if label in (own, f"{row['key']}:{row['id']}")
    ]
    if not found:
        others = f"Waiting: {some(sorted(set(labels)))}." if labels else "Nothing is waiting."
        raise GraderError(f"No unmatched work of {assignment} is called {label!r}. {others}")
    return found


def _arrival(book: Gradebook, held_id: int) -> Arrival:
    row = uploads.held_upload(book, held_id)
    details = json.loads(row["details"])
    upload = Upload(row["key"], submitted_at=_time(row), **{key: details[key] for key in _DETAILS})
    with zipfile.ZipFile(io.BytesIO(row["files"])) as archive:
        files = {name: archive.read(str(n)) for n, name in enumerate(details["files"])}
    return Arrival(row["lms"], details["source"], upload, files)
