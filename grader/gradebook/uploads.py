"""Where in an LMS's download each attempt came from, and the uploads that wait for a tutor."""

import sqlite3

from grader.gradebook.book import Gradebook

Origin = tuple[str, str, str, str]
"""The assignment, the LMS, its key for the author, and the digest of the files."""


def record_upload(
    book: Gradebook, attempt: int, student: str, origin: Origin, stamp: str, return_address: str
) -> None:
    book.execute(
        "INSERT INTO uploads VALUES (?1, ?3, ?2, ?4, ?5, ?6, ?7, ?8) ON CONFLICT DO UPDATE "
        "SET stamp = max(stamp, ?7), return_address = iif(?8 = '', return_address, ?8)",
        (attempt, student, *origin, stamp, return_address),
    )


def uploads_from(book: Gradebook, assignment: str, lms: str) -> list[sqlite3.Row]:
    """Oldest first."""
    sql = "SELECT * FROM uploads WHERE assignment = ? AND lms = ? ORDER BY stamp, attempt"
    return book.query(sql, (assignment, lms))


def uploads_by(book: Gradebook, assignment: str, lms: str, key: str) -> list[sqlite3.Row]:
    sql = "SELECT * FROM uploads WHERE assignment = ? AND lms = ? AND key = ?"
    return book.query(sql, (assignment, lms, key))


def delete_upload(book: Gradebook, attempt: int, lms: str) -> None:
    """The attempt goes too, unless it also came through another LMS."""
    book.execute("DELETE FROM uploads WHERE attempt = ? AND lms = ?", (attempt, lms))
    sql = "DELETE FROM attempts WHERE id = ? AND id NOT IN (SELECT attempt FROM uploads)"
    book.execute(sql, (attempt,))


def assignments_in_an_lms(book: Gradebook) -> list[str]:
    sql = "SELECT assignment FROM uploads UNION SELECT assignment FROM lms_settings"
    return [row[0] for row in book.query(sql)]


def hold(
    book: Gradebook, origin: Origin, stamp: str, details: str, files: bytes, intake: int | None
) -> None:
    book.execute(
        "INSERT INTO held_uploads VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, NULL, ?) "
        "ON CONFLICT DO UPDATE SET details = excluded.details, files = excluded.files",
        (*origin, stamp, details, files, intake),
    )


def release(book: Gradebook, origin: Origin) -> None:
    """Forget a waiting copy of work that has now been matched, as after it was renamed."""
    book.execute(
        "DELETE FROM held_uploads WHERE assignment = ?1 AND digest = ?4 AND files IS NOT NULL "
        "AND ((lms = ?2 AND key = ?3) OR (NOT json_extract(details, '$.key_lasts') "
        "AND NOT EXISTS (SELECT 1 FROM uploads WHERE assignment = ?1 AND digest = ?4)))",
        origin,
    )


def waiting(book: Gradebook, assignment: str) -> list[sqlite3.Row]:
    """Oldest first, and without their files."""
    sql = "SELECT id, key, stamp, details FROM held_uploads WHERE assignment = ? AND files NOT NULL"
    return book.query(f"{sql} ORDER BY stamp, id", (assignment,))


def held_upload(book: Gradebook, held_id: int) -> sqlite3.Row:
    return book.query("SELECT * FROM held_uploads WHERE id = ?", (held_id,))[0]


def settle(book: Gradebook, held_id: int, student: str | None) -> int | None:
    """Note whose a waiting upload is, or with None that it is ignored. Returns its intake."""
    sql = "UPDATE held_uploads SET files = NULL, details = '{}', student = ? WHERE id = ?"
    return book.query(f"{sql} RETURNING intake", (student, held_id))[0][0]


def settled_on(book: Gradebook, origin: Origin) -> str | None:
    """The student to whom a tutor gave this very upload; "" if they ignored it."""
    sql = "SELECT student FROM held_uploads WHERE (assignment, lms, key, digest) = (?, ?, ?, ?)"
    rows = book.query(f"{sql} AND files IS NULL", origin)
    return (rows[0][0] or "") if rows else None


def settled(book: Gradebook, assignment: str) -> list[sqlite3.Row]:
    """Those that a tutor gave to a student, or ignored."""
    sql = "SELECT id, key, student FROM held_uploads WHERE assignment = ? AND files IS NULL"
    return book.query(f"{sql} ORDER BY id", (assignment,))


def unsettle(book: Gradebook, assignment: str, label: str) -> list[sqlite3.Row]:
    """Forget what tutors said about the uploads under `label`, and return it."""
    sql = "DELETE FROM held_uploads WHERE assignment = ? AND files IS NULL"
    return book.query(f"{sql} AND ? IN (key, key || ':' || id) RETURNING *", (assignment, label))


def addresses_used(book: Gradebook, lms: str) -> list[sqlite3.Row]:
    """In any assignment, oldest first."""
    sql = "SELECT student, key, return_address FROM uploads WHERE lms = ? ORDER BY attempt"
    return book.query(sql, (lms,))
