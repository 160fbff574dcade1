"""The append-only record of every change of a mark."""

import json
from dataclasses import asdict, dataclass, field
from datetime import datetime

from grader.gradebook.book import Gradebook
from grader.gradebook.decisions import checked_text
from grader.gradebook.times import now_text


@dataclass(frozen=True)
class Standing:
    """A mark at one moment. The default is where every student starts."""

    status: str = "missing"
    total: float | None = None
    possible: float | None = None
    penalty: float = 0.0
    excused: bool = False
    attempt: int | None = None
    parts: dict[str, float] = field(default_factory=dict)
    """Only those that have a score."""


@dataclass(frozen=True)
class Change:
    student: str
    at: datetime
    who: str
    why: str
    before: Standing
    after: Standing


def last_standing(book: Gradebook, assignment: str, student: str) -> Standing:
    sql = "SELECT mark FROM history WHERE assignment = ? AND student = ? ORDER BY id DESC LIMIT 1"
    rows = book.query(sql, (assignment, student))
    return Standing(**json.loads(rows[0][0])) if rows else Standing()


def append_if_moved(
    book: Gradebook, assignment: str, student: str, mark: Standing, who: str, why: str
) -> Change | None:
    """Call inside a transaction, so that nobody else records between the look and the write."""
    before = last_standing(book, assignment, student)
    if before == mark:
        return None
    at, who, why = now_text(), checked_text(who, "A name"), checked_text(why, "A reason")
    book.execute(
        "INSERT INTO history (assignment, student, at, who, why, mark) VALUES (?, ?, ?, ?, ?, ?)",
        (assignment, student, at, who, why, json.dumps(asdict(mark))),
    )
    return Change(student, datetime.fromisoformat(at), who, why, before, mark)


def history_of(book: Gradebook, assignment: str, student: str | None = None) -> list[Change]:
    """The changes of one student's mark, or of everyone's, oldest first."""
    sql = "SELECT student, at, who, why, mark FROM history WHERE assignment = ?"
    if student is None:
        rows = book.query(f"{sql} ORDER BY id", (assignment,))
    else:
        rows = book.query(f"{sql} AND student = ? ORDER BY id", (assignment, student))
    last: dict[str, Standing] = {}
    changes = []
    for whose, at, who, why, mark in rows:
        before, last[whose] = last.get(whose, Standing()), Standing(**json.loads(mark))
        changes.append(Change(whose, datetime.fromisoformat(at), who, why, before, last[whose]))
    return changes
