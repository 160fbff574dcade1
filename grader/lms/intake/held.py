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
from grader.gradebook.attempts import Attempt, attempt_files, get_attempt
from grader.gradebook.book import Gradebook
from grader.gradebook.students import get_student, set_alias
from grader.lms.intake.arrivals import Arrival, store_arrival
from grader.lms.model import Upload

_DETAILS = ("shown_as", "problem", "key_lasts", "late", "return_address")
_SAME = "assignment = ? AND lms = ? AND key = ? AND digest = ?"


@dataclass(frozen=True)
class Held:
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
    book.execute(
        "INSERT INTO held_uploads VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, NULL, ?) "
        "ON CONFLICT DO UPDATE SET details = excluded.details, files = excluded.files",
        (*_identity(assignment, arrival), arrival.stamp, json.dumps(details), packed, intake),
    )


def earlier_decision(book: Gradebook, assignment: str, arrival: Arrival) -> str | None:
    """The student to whom a tutor gave this very upload; "" if they ignored it."""
    sql = f"SELECT student FROM held_uploads WHERE {_SAME} AND files IS NULL"
    rows = book.query(sql, _identity(assignment, arrival))
    return (rows[0][0] or "") if rows else None


def release(book: Gradebook, assignment: str, arrival: Arrival) -> None:
    """Forget a waiting copy of work that has now been matched, as after it was renamed."""
    book.execute(
        "DELETE FROM held_uploads WHERE assignment = ?1 AND digest = ?4 AND files IS NOT NULL "
        "AND ((lms = ?2 AND key = ?3) OR (?5 AND NOT json_extract(details, '$.key_lasts')))",
        (*_identity(assignment, arrival), _is_only_copy(book, assignment, arrival)),
    )


def _is_only_copy(book: Gradebook, assignment: str, arrival: Arrival) -> bool:
    sql = "SELECT 1 FROM uploads WHERE assignment = ? AND digest = ?"
    return not book.query(sql, (assignment, arrival.digest))


def _identity(assignment: str, arrival: Arrival) -> tuple[str, str, str, str]:
    return assignment, arrival.lms, arrival.upload.key, arrival.digest


def waiting(book: Gradebook, assignment: str) -> list[Held]:
    rows = book.query(
        "SELECT id, key, stamp, details FROM held_uploads WHERE assignment = ? "
        "AND files IS NOT NULL ORDER BY key, stamp, id",
        (assignment,),
    )
    held = []
    for row, label in zip(rows, _labels(rows), strict=True):
        details = json.loads(row["details"])
        files = tuple(details["files"])
        held.append(Held(label, details["shown_as"], details["problem"], files, _time(row)))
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
            sql = "UPDATE held_uploads SET files = NULL, details = '{}', student = ? WHERE id = ?"
            intake = book.query(f"{sql} RETURNING intake", (student, held_id))[0][0]
            attempts.append(store_arrival(book, assignment, student, arrival, intake))
            if arrival.upload.key_lasts:
                set_alias(book, student, arrival.lms, arrival.upload.key)
    return attempts


def ignore(book: Gradebook, assignment: str, label: str) -> None:
    """Stop listing the work under `label`. The same files are passed over in later downloads."""
    with book.transaction():
        for held_id in _waiting_ids(book, assignment, label):
            sql = "UPDATE held_uploads SET files = NULL, details = '{}' WHERE id = ?"
            book.execute(sql, (held_id,))


def undo(book: Gradebook, assignment: str, label: str) -> None:
    """Take back `assign` or `ignore`. Assigned work leaves its student and waits again."""
    sql = "SELECT * FROM held_uploads WHERE assignment = ?1 AND files IS NULL "
    with book.transaction():
        rows = book.query(f"{sql} AND ?2 IN (key, key || ':' || id)", (assignment, label))
        if not rows:
            raise GraderError(f"Nothing called {label!r} was assigned or ignored in {assignment}.")
        for row in rows:
            book.execute("DELETE FROM held_uploads WHERE id = ?", (row["id"],))
        for row in rows:
            _take_back(book, row)


def _take_back(book: Gradebook, decided: sqlite3.Row) -> None:
    student, lms, key = decided["student"], decided["lms"], decided["key"]
    sql = "DELETE FROM aliases WHERE student = ? AND system = ? AND alias = ?"
    # Under a remembered id, later uploads went to the same student without anyone being asked.
    lasts = book.execute(sql, (student, lms, key)).rowcount > 0
    uploads = book.query(
        "SELECT * FROM uploads WHERE assignment = ? AND student = ? AND lms = ? AND key = ? "
        "AND (digest = ? OR ?)",
        (decided["assignment"], student, lms, key, decided["digest"], lasts),
    )
    for row in uploads:
        attempt = get_attempt(book, row["attempt"])
        upload = Upload(key, problem=f"was taken back from {student}", key_lasts=lasts)
        upload.submitted_at, upload.late = _time(row), attempt.late
        upload.return_address = row["return_address"]
        files = attempt_files(book, attempt)
        hold(
            book, attempt.assignment, Arrival(lms, attempt.source, upload, files), decided["intake"]
        )
        book.execute("DELETE FROM uploads WHERE attempt = ? AND lms = ?", (attempt.id, lms))
        book.execute(
            "DELETE FROM attempts WHERE id = ? AND id NOT IN (SELECT attempt FROM uploads)",
            (attempt.id,),
        )


def _waiting_ids(book: Gradebook, assignment: str, label: str) -> list[int]:
    rows = book.query(
        "SELECT id, key, details FROM held_uploads WHERE assignment = ? AND files IS NOT NULL "
        "ORDER BY stamp, id",
        (assignment,),
    )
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
    row = book.query("SELECT * FROM held_uploads WHERE id = ?", (held_id,))[0]
    details = json.loads(row["details"])
    upload = Upload(row["key"], submitted_at=_time(row), **{key: details[key] for key in _DETAILS})
    with zipfile.ZipFile(io.BytesIO(row["files"])) as archive:
        files = {name: archive.read(str(n)) for n, name in enumerate(details["files"])}
    return Arrival(row["lms"], details["source"], upload, files)
