"""Practice variants. They are kept apart from attempts, so no mark can depend on them."""

import json
import zlib
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime

from grader.course.practice_labels import new_practice_label
from grader.gradebook.book import Gradebook
from grader.gradebook.times import now_text

KEPT = 20
"""How many of a student's practice variants are kept for each assignment."""

_SELECT = "SELECT id, assignment, student, label, draws IS NOT NULL, made_at FROM web_practice"


@dataclass(frozen=True)
class Practice:
    id: int
    assignment: str
    student: str
    label: str
    drawn: bool
    made_at: datetime


def add_practice(book: Gradebook, assignment: str, student: str) -> int:
    with book.transaction():
        rows = book.query(
            "INSERT INTO web_practice (assignment, student, label, made_at) VALUES (?, ?, ?, ?) "
            "RETURNING id",
            (assignment, student, new_practice_label(), now_text()),
        )
        for old in practices_of(book, assignment, student)[KEPT:]:
            book.execute("DELETE FROM web_practice WHERE id = ?", (old.id,))
    return rows[0][0]


def find_practice(book: Gradebook, practice: int) -> Practice | None:
    return next(iter(_practices(book, "id = ?", practice)), None)


def practices_of(book: Gradebook, assignment: str, student: str) -> list[Practice]:
    """Newest first."""
    return _practices(book, "assignment = ? AND student = ? ORDER BY id DESC", assignment, student)


def save_draws(book: Gradebook, practice: int, draws: Mapping[str, tuple[str, int]]) -> None:
    """Store the numbers, unless some are stored already."""
    with book.transaction():
        sql = "UPDATE web_practice SET draws = ? WHERE id = ? AND draws IS NULL"
        book.execute(sql, (zlib.compress(json.dumps(draws).encode(), 3), practice))


def load_draws(book: Gradebook, practice: int) -> dict[str, tuple[str, int]]:
    sql = "SELECT draws FROM web_practice WHERE id = ? AND draws IS NOT NULL"
    rows = book.query(sql, (practice,))
    stored = json.loads(zlib.decompress(rows[0][0])) if rows else {}
    return {name: (text, seed) for name, (text, seed) in stored.items()}


def _practices(book: Gradebook, where: str, *values: str | int) -> list[Practice]:
    return [
        Practice(number, assignment, student, label, bool(drawn), datetime.fromisoformat(at))
        for number, assignment, student, label, drawn, at in book.query(
            f"{_SELECT} WHERE {where}", values
        )
    ]
