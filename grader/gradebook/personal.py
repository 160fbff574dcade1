"""Finding and removing people's data in every table, by the names of its columns."""

import sqlite3
from collections.abc import Collection, Iterator
from typing import Any

from grader.gradebook.blobs import FOLDER
from grader.gradebook.book import Gradebook
from grader.gradebook.sent_forms import forget_answers
from grader.gradebook.tasks import forget_tasks

KEPT_BETWEEN_TERMS = ("web_tutors", "web_settings", "lti_keys", "lti_platforms", "lti_teachers")


def columns_by_table(connection: sqlite3.Connection) -> dict[str, list[str]]:
    sql = "SELECT name FROM sqlite_master WHERE type = 'table' AND name NOT LIKE 'sqlite%'"
    return {
        table: [
            row[0] for row in connection.execute("SELECT name FROM pragma_table_info(?)", [table])
        ]
        for (table,) in connection.execute(sql).fetchall()
    }


def _personal_columns(book: Gradebook) -> Iterator[tuple[str, str]]:
    yield "students", "id"  # First: the history may go only once its student has.
    for table, columns in columns_by_table(book.connection).items():
        for column in ("student", "owner"):
            if column in columns:
                yield table, column


def rows_about(book: Gradebook, owner: str, assignment: str | None = None) -> dict[str, list[Any]]:
    """By table, the rows of a student, or those of a group in one assignment."""
    found: dict[str, list[Any]] = {}
    for table, where, params in _selections(book, owner, assignment):
        for row in book.query(f'SELECT * FROM "{table}" {where}', params):
            found.setdefault(table, []).append(dict(row))
    return found


def delete_rows_about(book: Gradebook, owner: str, assignment: str | None = None) -> None:
    with book.transaction():
        book.execute("PRAGMA defer_foreign_keys = ON")
        for table, where, params in _selections(book, owner, assignment):
            book.execute(f'DELETE FROM "{table}" {where}', params)


def _selections(
    book: Gradebook, owner: str, assignment: str | None
) -> Iterator[tuple[str, str, list[str]]]:
    tables = columns_by_table(book.connection)
    for table, column in _personal_columns(book):
        if assignment is None:
            yield table, f"WHERE {column} = ?", [owner]
        elif "assignment" in tables[table]:
            yield table, f"WHERE {column} = ? AND assignment = ?", [owner, assignment]


def delete_term(book: Gradebook) -> None:
    """Empty every table but those about staff."""
    with book.transaction():
        book.execute("PRAGMA defer_foreign_keys = ON")
        tables = set(columns_by_table(book.connection)) - {"students", *KEPT_BETWEEN_TERMS}
        # Children first, or each student's row would scan them for its cascade.
        for table in (*sorted(tables - {"history"}), "students", "history"):
            book.execute(f'DELETE FROM "{table}"')


def blobs_in_use(connection: sqlite3.Connection) -> Collection[str]:
    digests = {row[0] for row in connection.execute("SELECT digest FROM attempt_files")}
    for table, columns in columns_by_table(connection).items():
        if "blob" in columns:
            sql = f'SELECT blob FROM "{table}" WHERE blob IS NOT NULL'
            digests |= {row[0] for row in connection.execute(sql)}
    return digests


def shred_leftovers(book: Gradebook) -> None:
    """Remove the files that no row names, and the traces of deleted rows."""
    with book.transaction():
        forget_answers(book)
        forget_tasks(book)
        in_use = blobs_in_use(book.connection)
        for file in (book.state / FOLDER).glob("*/*"):
            if file.name not in in_use and not file.name.startswith("."):
                file.unlink()
    book.execute("VACUUM")
    book.query("PRAGMA wal_checkpoint(TRUNCATE)")
