"""The append-only log of what people decided. The last word on each matter stands."""

import json
import sqlite3
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime
from typing import Any, Literal

from grader.errors import GraderError
from grader.gradebook.book import Gradebook
from grader.gradebook.times import now_text

MAX_TEXT = 10_000

Kind = Literal[
    # About one attempt
    "override",  # subject: part; value: score
    "written",  # subject: part; value: {"items" or "score", "comment"}
    "dispute",  # subject: part; value: each marker's marking. A later marking settles it.
    "floor",  # subject: part; value: the score that a raise-only regrade kept
    "resolved",  # value: the findings that a tutor has looked at
    "time",  # value: the time that a tutor gave
    "repair",  # value: the attempt that this copy stands for
    # About one owner
    "counts",  # value: the attempt that counts, whatever the policy says
    "extension",  # value: a time or a length
    "accommodation",  # for every assignment; value: a length
    "lms-due",  # value: the student's due time in the LMS
    "excused",
    "waiver",  # lateness costs nothing
    "group",  # value: the group joined
    "numbers",  # value: the earlier owner whose variant this one took over
    # About everyone
    "accepted",  # subject: part; value: expressions that also earn full marks
    "ruling",  # subject: part; value: "dropped" or "credited"
    "rubric",  # subject: part; value: {item key: {"text", "points"}}
    "release",  # subject: "marks" or "solutions"
    # These move no mark
    "policy",  # a record that assignment.toml was changed on a page; value: its [policy]
    "line",  # a comment on a line of code; subject: the line's key; value: see `LineComment`
    "request",  # a student's request for a regrade; subject: part; value: its text
    "reply",  # subject: part; value: {"to": the request's id, "text"}
    "published",  # students see the assignment on the server
    "export",  # subject: the LMS; value: how many marks
]


class Stale(GraderError):
    """What the caller went by has changed since they looked."""


class Conflict(Stale):
    """Someone else decided the same matter after the caller last looked."""

    def __init__(self, theirs: "Decision") -> None:
        super().__init__(
            f"{theirs.who} changed this at {theirs.at:%Y-%m-%d %H:%M} UTC, after you opened it. "
            "Nothing was saved: look at their decision, then decide again."
        )
        self.theirs = theirs


@dataclass(frozen=True, slots=True)
class Decision:
    id: int
    assignment: str
    owner: str
    kind: Kind
    subject: str
    attempt: int | None
    value: Any
    """None withdraws the decision before it."""
    who: str
    why: str
    at: datetime


def decide(
    book: Gradebook,
    assignment: str,
    kind: Kind,
    value: Any,
    *,
    owner: str = "",
    subject: str = "",
    attempt: int | None = None,
    who: str,
    why: str = "",
    seen: int | None = None,
) -> Decision:
    """Append a decision. `seen` is the id of the one that the caller saw on this matter, or 0
    for none; if another has come since, this raises `Conflict`."""
    who, why = checked_text(who, "A name"), checked_text(why, "A reason")
    with book.transaction():
        last = last_decision(book, assignment, kind, owner=owner, subject=subject, attempt=attempt)
        if seen is not None and last is not None and last.id != seen:
            raise Conflict(last)
        stored = None if value is None else json.dumps(value, allow_nan=False)
        rows = book.query(
            "INSERT INTO decisions (assignment, owner, kind, subject, attempt, value, who, why, at)"
            " VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?) RETURNING *",
            (assignment, owner, kind, subject, attempt, stored, who, why, now_text()),
        )
    return _decision(rows[0])


def checked_text(text: str, what: str) -> str:
    if len(text) > MAX_TEXT:
        raise GraderError(f"{what} may have {MAX_TEXT:,} characters, not {len(text):,}.")
    return text.encode("utf-8", "backslashreplace").decode().strip()


def last_decision(
    book: Gradebook,
    assignment: str,
    kind: Kind,
    *,
    owner: str = "",
    subject: str = "",
    attempt: int | None = None,
) -> Decision | None:
    """The last word on one matter, which may be a withdrawal."""
    rows = book.query(
        "SELECT * FROM decisions INDEXED BY decisions_by_owner WHERE assignment = ? AND owner = ? "
        "AND kind = ? AND subject = ? AND attempt IS ? ORDER BY id DESC LIMIT 1",
        (assignment, owner, kind, subject, attempt),
    )
    return _decision(rows[0]) if rows else None


def decision_log(
    book: Gradebook, assignment: str, owners: Iterable[str] | None = None
) -> list[Decision]:
    """Oldest first, with those that hold for every assignment. The owner "" is everyone."""
    sql = "SELECT * FROM decisions WHERE assignment IN (?, '')"
    if owners is None:
        rows = book.query(sql, (assignment,))
    else:
        sql += " AND owner = ?"
        rows = [row for owner in set(owners) for row in book.query(sql, (assignment, owner))]
    return sorted(map(_decision, rows), key=lambda decision: decision.id)


def standing(log: Iterable[Decision]) -> list[Decision]:
    """The decisions of a log that were neither replaced nor withdrawn, oldest first."""
    last = {(d.assignment, d.owner, d.kind, d.subject, d.attempt): d for d in log}
    return sorted((d for d in last.values() if d.value is not None), key=lambda d: d.id)


def accepted_answers(book: Gradebook, assignment: str) -> dict[str, tuple[str, ...]]:
    """By part, the Python expressions over the variant that also earn full marks."""
    decided = standing(decision_log(book, assignment, [""]))
    return {d.subject: tuple(d.value) for d in decided if d.kind == "accepted"}


def last_acceptance(book: Gradebook, assignment: str) -> int:
    """The id of the last change to the accepted answers, or 0."""
    sql = "SELECT max(id) FROM decisions WHERE assignment = ? AND owner = '' AND kind = 'accepted'"
    return book.query(sql, (assignment,))[0][0] or 0


def is_released(book: Gradebook, assignment: str, what: Literal["marks", "solutions"]) -> bool:
    last = last_decision(book, assignment, "release", subject=what)
    return bool(last and last.value)


def _decision(row: sqlite3.Row) -> Decision:
    value = None if row["value"] is None else json.loads(row["value"])
    return Decision(**{**dict(row), "value": value, "at": datetime.fromisoformat(row["at"])})
