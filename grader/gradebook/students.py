"""The class, and what other systems call each student."""

import re
import sqlite3
from collections.abc import Iterable
from dataclasses import dataclass

from grader.errors import GraderError
from grader.gradebook.book import Gradebook

GROUP_PREFIX = "group-"
_ID = re.compile(r"[^\s/\\:*?\"<>|.][^\s/\\:*?\"<>|]*")


@dataclass(frozen=True)
class Student:
    id: str
    name: str = ""
    email: str = ""
    section: str = ""
    active: bool = True
    """False once they have left the roster. Their work is kept."""


def check_student_id(student_id: str) -> None:
    """Refuse an id that could not name a folder or stand in a handout's stamp."""
    if not (
        _ID.fullmatch(student_id) and student_id.isprintable() and len(student_id.encode()) <= 120
    ):
        raise GraderError(
            f"{student_id[:130]!r} cannot be a student's id. An id names a folder, so it has 1 to "
            '120 bytes, does not start with a dot, and has no space and none of /\\:*?"<>|.'
        )
    if student_id.lower() == "original" or student_id.lower().startswith(GROUP_PREFIX):
        raise GraderError(
            f"{student_id!r} cannot be a student's id: `original` names the printed numbers, and "
            f"ids that start with `{GROUP_PREFIX}` name groups."
        )


def save_students(book: Gradebook, students: Iterable[Student]) -> None:
    """Add or update each of them, all or none. Nobody else is touched."""
    with book.transaction():
        for student in students:
            check_student_id(student.id)
            book.execute(
                "INSERT INTO students VALUES (?1, ?2, ?3, ?4, ?5) ON CONFLICT (id) DO UPDATE "
                "SET name = ?2, email = ?3, section = ?4, active = ?5",
                (student.id, student.name, student.email, student.section, student.active),
            )


def list_students(book: Gradebook, *, include_left: bool = False) -> list[Student]:
    """The enrolled students, by id."""
    rows = book.query("SELECT * FROM students WHERE active OR ? ORDER BY id", (include_left,))
    return [_student(row) for row in rows]


def find_student(book: Gradebook, student_id: str) -> Student | None:
    if not student_id.isprintable():
        return None
    rows = book.query("SELECT * FROM students WHERE id = ?", (student_id,))
    return _student(rows[0]) if rows else None


def get_student(book: Gradebook, student_id: str) -> Student:
    student = find_student(book, student_id)
    if student is None:
        raise GraderError(
            f"No student has the id {student_id!r}. Check the id, or add them with `grader roster`."
        )
    return student


def set_alias(book: Gradebook, student_id: str, system: str, alias: str) -> None:
    """Record what `system` (such as "username" or "canvas") calls a student."""
    book.execute("INSERT OR REPLACE INTO aliases VALUES (?, ?, ?)", (student_id, system, alias))


def all_aliases(book: Gradebook) -> dict[str, dict[str, str]]:
    """Aliases by student id, then by system."""
    found: dict[str, dict[str, str]] = {}
    for student, system, alias in book.query("SELECT student, system, alias FROM aliases"):
        found.setdefault(student, {})[system] = alias
    return found


def _student(row: sqlite3.Row) -> Student:
    return Student(row["id"], row["name"], row["email"], row["section"], bool(row["active"]))


def drop_alias(book: Gradebook, student_id: str, system: str, alias: str) -> bool:
    """Returns whether they had it."""
    sql = "DELETE FROM aliases WHERE student = ? AND system = ? AND alias = ?"
    return book.execute(sql, (student_id, system, alias)).rowcount > 0
