"""What each download brought, so that taking it in can be undone."""

import json
import sqlite3
from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime

from grader.gradebook.attempts import Attempt, storable
from grader.gradebook.book import Gradebook
from grader.gradebook.times import now_text

_CHANGED_SOMETHING = (
    "(EXISTS (SELECT 1 FROM held_uploads WHERE intake = intakes.id) OR EXISTS (SELECT 1 FROM "
    "intake_attempts WHERE intake = intakes.id AND (made OR gave_time OR upload_before NOT NULL)))"
)


@dataclass(frozen=True)
class Intake:
    id: int
    source: str
    at: datetime


def begin(book: Gradebook, assignment: str, source: str, begun: int | None = None) -> int:
    """The intake that was `begun`, unless another command has ended it. Otherwise a new one, or
    the last one if that was of the same source and was cut short."""
    source = storable(source)
    with book.transaction():
        if begun and book.query("SELECT 1 FROM intakes WHERE id = ?", (begun,)):
            return begun
        sql = "SELECT * FROM intakes WHERE assignment = ? ORDER BY id DESC LIMIT 1"
        for last in book.query(sql, (assignment,)):
            if last["source"] == source and not last["finished"]:
                return last["id"]
        sql = "INSERT INTO intakes VALUES (NULL, ?, ?, ?, 0) RETURNING id"
        return book.query(sql, (assignment, source, now_text()))[0][0]


def finish(book: Gradebook, intake: int) -> None:
    """The same download again changes nothing, and so leaves nothing to undo."""
    with book.transaction():
        book.execute("UPDATE intakes SET finished = 1 WHERE id = ?", (intake,))
        book.execute(f"DELETE FROM intakes WHERE id = ? AND NOT {_CHANGED_SOMETHING}", (intake,))


def recording(
    book: Gradebook, intake: int, student: str, lms: str, store: Callable[[], Attempt]
) -> Attempt:
    """Call `store`, and note what it changed about the student's attempts."""
    sql = (
        "SELECT a.id, a.stated_at, u.stamp, u.return_address FROM intakes i "
        "JOIN attempts a ON a.assignment = i.assignment AND a.student = ? "
        "LEFT JOIN uploads u ON u.attempt = a.id AND u.lms = ? WHERE i.id = ?"
    )

    def known() -> dict[int, tuple[str | None, ...]]:
        return {row[0]: tuple(row[1:]) for row in book.query(sql, (student, lms, intake))}

    with book.transaction():
        before = known()
        attempt = store()
        after = known()[attempt.id]
        time, *upload = before.get(attempt.id, after)
        upload_before = None if upload == list(after[1:]) else json.dumps([lms, *upload])
        book.execute(
            "INSERT INTO intake_attempts VALUES (?, ?, ?, ?, ?) ON CONFLICT DO UPDATE SET "
            "made = made OR excluded.made, gave_time = gave_time OR excluded.gave_time",
            (intake, attempt.id, attempt.new, time != after[0], upload_before),
        )
    return attempt


def undoable(book: Gradebook, assignment: str) -> list[Intake]:
    """Latest first."""
    sql = f"SELECT * FROM intakes WHERE assignment = ? AND {_CHANGED_SOMETHING} ORDER BY id DESC"
    rows = book.query(sql, (assignment,))
    return [Intake(row["id"], row["source"], datetime.fromisoformat(row["at"])) for row in rows]


def undo(book: Gradebook, intake: int) -> tuple[int, int]:
    """Returns how many attempts were withdrawn, and how many unmatched uploads were dropped."""
    with book.transaction():
        rows = book.query("SELECT * FROM intake_attempts WHERE intake = ?", (intake,))
        withdrawn = sum(_undo_attempt(book, row) for row in rows)
        sql = "DELETE FROM held_uploads WHERE intake = ? RETURNING files NOT NULL"
        dropped = sum(row[0] for row in book.query(sql, (intake,)))
        book.execute("DELETE FROM intakes WHERE id = ?", (intake,))
    return withdrawn, dropped


def _undo_attempt(book: Gradebook, row: sqlite3.Row) -> bool:
    attempt = row["attempt"]
    # What a later download brought too stays, and becomes that one's doing.
    if book.execute(
        "UPDATE intake_attempts SET made = made OR :made, gave_time = gave_time OR :gave_time, "
        "upload_before = coalesce(:upload_before, upload_before) WHERE attempt = :attempt AND "
        "intake = (SELECT min(intake) FROM intake_attempts WHERE attempt = :attempt "
        "AND intake > :intake)",
        dict(row),
    ).rowcount:
        return False
    if row["gave_time"]:
        book.execute("UPDATE attempts SET stated_at = NULL WHERE id = ?", (attempt,))
    if row["made"]:
        book.execute("UPDATE attempts SET withdrawn = 1 WHERE id = ?", (attempt,))
        book.execute("DELETE FROM uploads WHERE attempt = ?", (attempt,))
    elif row["upload_before"]:
        lms, stamp, address = json.loads(row["upload_before"])
        if stamp is None:
            book.execute("DELETE FROM uploads WHERE attempt = ? AND lms = ?", (attempt, lms))
        else:
            sql = "UPDATE uploads SET stamp = ?, return_address = ? WHERE attempt = ? AND lms = ?"
            book.execute(sql, (stamp, address, attempt, lms))
    return bool(row["made"])


def forget_student(book: Gradebook, student: str) -> None:
    """Before an erase: the name of a download that held only their work may well be theirs."""
    book.execute(
        "UPDATE intakes SET source = '' WHERE id IN (SELECT intake FROM intake_attempts JOIN "
        "attempts a ON a.id = attempt GROUP BY intake HAVING min(a.student = ?))",
        (student,),
    )
