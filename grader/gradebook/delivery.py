"""What has been sent to whom, and the choices remembered for each LMS."""

from collections.abc import Mapping

from grader.gradebook.book import Gradebook
from grader.gradebook.times import now_text


def delivered(book: Gradebook, assignment: str, channel: str) -> dict[str, str]:
    """By student, the digest of what they were last sent through `channel`."""
    sql = "SELECT student, digest FROM deliveries WHERE assignment = ? AND channel = ?"
    return {row[0]: row[1] for row in book.query(sql, (assignment, channel))}


def record_delivery(
    book: Gradebook, assignment: str, channel: str, digests: Mapping[str, str]
) -> None:
    with book.transaction():
        for student, digest in digests.items():
            row = (assignment, channel, student, digest, now_text())
            book.execute("INSERT OR REPLACE INTO deliveries VALUES (?, ?, ?, ?, ?)", row)


def setting(book: Gradebook, assignment: str, name: str) -> str | None:
    """A remembered choice. The empty assignment holds those of the whole course."""
    sql = "SELECT value FROM lms_settings WHERE assignment = ? AND name = ?"
    rows = book.query(sql, (assignment, name))
    return rows[0][0] if rows else None


def save_setting(book: Gradebook, assignment: str, name: str, value: str) -> None:
    book.execute("INSERT OR REPLACE INTO lms_settings VALUES (?, ?, ?)", (assignment, name, value))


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
