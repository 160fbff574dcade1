"""What was last sent to each LMS, so that the next export can hold only what changed."""

from collections.abc import Mapping

from grader.gradebook.book import Gradebook
from grader.gradebook.times import now_text


def last_exported(book: Gradebook, assignment: str, target: str) -> dict[str, str]:
    """By student, the grade cell last sent to `target`."""
    sql = "SELECT student, value FROM exported_marks WHERE assignment = ? AND target = ?"
    return {row["student"]: row["value"] for row in book.query(sql, (assignment, target))}


def record_export(book: Gradebook, assignment: str, target: str, cells: Mapping[str, str]) -> None:
    """Call once the file is written: a kill between the two then repeats marks and loses none."""
    sql = "INSERT OR REPLACE INTO exported_marks VALUES (?, ?, ?, ?, ?)"
    at = now_text()
    with book.transaction():
        for student, cell in cells.items():
            book.execute(sql, (assignment, target, student, cell, at))
