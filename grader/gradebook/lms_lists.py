"""The class lists that LMSs exported. Their columns and people are stored as JSON."""

import sqlite3

from grader.gradebook.book import Gradebook

_ALL_ROWS = (
    "(SELECT list, key, person FROM lms_rows UNION ALL "
    "SELECT list, key, person FROM lms_anonymous_rows)"
)


def add_list(book: Gradebook, lms: str, per_assignment: bool, source: str, columns: str) -> int:
    sql = "INSERT INTO lms_lists VALUES (NULL, ?, ?, ?, ?) RETURNING id"
    return book.query(sql, (lms, per_assignment, source, columns))[0][0]


def update_list(book: Gradebook, list_id: int, source: str, columns: str, *, empty: bool) -> None:
    sql = "UPDATE lms_lists SET source = ?, columns = ? WHERE id = ?"
    book.execute(sql, (source, columns, list_id))
    if empty:
        book.execute("DELETE FROM lms_rows WHERE list = ?", (list_id,))


def save_person(book: Gradebook, list_id: int, student: str, key: str, person: str) -> None:
    row = (list_id, student, key, person)
    book.execute("INSERT OR REPLACE INTO lms_rows VALUES (?, ?, ?, ?)", row)
    book.execute("DELETE FROM lms_anonymous_rows WHERE list = ? AND key = ?", (list_id, key))


def save_anonymous(book: Gradebook, list_id: int, key: str, person: str) -> None:
    book.execute("DELETE FROM lms_rows WHERE list = ? AND key = ?", (list_id, key))
    sql = "INSERT OR REPLACE INTO lms_anonymous_rows VALUES (?, ?, ?)"
    book.execute(sql, (list_id, key, person))


def anonymous_rows(book: Gradebook, list_id: int | None = None) -> list[sqlite3.Row]:
    sql = "SELECT lms, key, person FROM lms_anonymous_rows JOIN lms_lists ON id = list"
    return book.query(f"{sql} WHERE ?1 IS NULL OR list = ?1", (list_id,))


def rows_of_assignments(book: Gradebook, lms: str) -> list[sqlite3.Row]:
    sql = f"SELECT key, list, person FROM {_ALL_ROWS} JOIN lms_lists ON id = list"
    return book.query(f"{sql} WHERE lms = ? AND per_assignment ORDER BY list", (lms,))


def list_ids(book: Gradebook, lms: str, *, per_assignment: bool) -> list[int]:
    """Newest first."""
    sql = (
        "SELECT id FROM lms_lists WHERE lms = ? AND per_assignment = ? "
        f"AND id IN (SELECT list FROM {_ALL_ROWS}) ORDER BY id DESC"
    )
    return [row[0] for row in book.query(sql, (lms, per_assignment))]


def list_with_keys(book: Gradebook, lms: str, keys: set[str]) -> int | None:
    """The per-assignment list that these participants are on."""
    for list_id in list_ids(book, lms, per_assignment=True):
        rows = book.query(f"SELECT key FROM {_ALL_ROWS} WHERE list = ?", (list_id,))
        if not keys.isdisjoint(row[0] for row in rows):
            return list_id
    return None


def get_list(book: Gradebook, list_id: int) -> tuple[sqlite3.Row, list[sqlite3.Row]]:
    """The list, and each student with their row of it."""
    stored = book.query("SELECT * FROM lms_lists WHERE id = ?", (list_id,))[0]
    return stored, book.query("SELECT student, person FROM lms_rows WHERE list = ?", (list_id,))


def everyone_listed(book: Gradebook) -> list[sqlite3.Row]:
    return book.query("SELECT lms, student, key, person FROM lms_rows JOIN lms_lists ON id = list")
