"""When marks, feedback and backups last left the course, and which LMS it works with."""

from contextlib import suppress
from datetime import datetime

from grader.errors import GraderError
from grader.formats.files import write_atomically
from grader.gradebook.book import Gradebook

_LAST_BACKUP = "last-backup"


def marks_sent(book: Gradebook, assignment: str) -> dict[str, datetime]:
    sql = "SELECT student, max(at) FROM exported_marks WHERE assignment = ? GROUP BY student"
    return {student: datetime.fromisoformat(at) for student, at in book.query(sql, (assignment,))}


def feedback_sent(book: Gradebook, assignment: str) -> dict[str, datetime]:
    sql = (
        "SELECT student, max(at) FROM deliveries WHERE assignment = ? AND channel LIKE '%feedback' "
        "GROUP BY student"
    )
    return {student: datetime.fromisoformat(at) for student, at in book.query(sql, (assignment,))}


def note_backup(book: Gradebook, made: datetime) -> None:
    """In a file of its own, since a backup must leave the gradebook as it found it."""
    with suppress(GraderError):  # A course on a full disk can still be backed up elsewhere.
        write_atomically(
            book.state / _LAST_BACKUP, max(made, last_backup(book) or made).isoformat()
        )


def last_backup(book: Gradebook) -> datetime | None:
    try:
        return datetime.fromisoformat((book.state / _LAST_BACKUP).read_text("utf-8"))
    except (OSError, ValueError):
        return None


def lms_in_use(book: Gradebook, assignment: str) -> str | None:
    """The one that most of the work came from, or else the one of the newest class list."""
    rows = book.query(
        "SELECT lms FROM uploads WHERE assignment = ? AND lms != 'plain' "
        "GROUP BY lms ORDER BY count(*) DESC LIMIT 1",
        (assignment,),
    ) or book.query("SELECT lms FROM lms_lists ORDER BY id DESC LIMIT 1")
    return rows[0][0] if rows else None
