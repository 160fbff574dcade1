"""Whether a gradebook is sound, and whether it holds all that an earlier copy of it held."""

import sqlite3
from contextlib import closing
from pathlib import Path

from grader.gradebook.book import Gradebook
from grader.gradebook.migrations import checked_version

# Their ids are never used twice, and the time of a row never changes.
_LOGS = {"attempts": "received_at", "decisions": "at", "history": "at"}
_NOUNS = {"attempts": "attempts", "decisions": "tutors' decisions", "history": "changes of marks"}


def damage(connection: sqlite3.Connection, path: Path) -> str:
    """What is wrong with the file, or nothing. This reads all of it."""
    try:
        if not checked_version(connection, path):
            return "it is empty"
        verdict = connection.execute("PRAGMA integrity_check(1)").fetchone()[0]
    except sqlite3.DatabaseError as error:
        if error.sqlite_errorcode & 0xFF not in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB):
            raise
        verdict = str(error)
    return "" if verdict == "ok" else " ".join(verdict.split())


def open_copy(path: Path) -> closing[sqlite3.Connection]:
    """A gradebook's copy, such as a backup's, as it is: with no lock and no migration."""
    return closing(sqlite3.connect(path))


def copy_gradebook(book: Gradebook, target: Path) -> None:
    """One moment of the gradebook as a single file, while other commands write."""
    with open_copy(target) as copy:
        book.connection.backup(copy)
        copy.execute("PRAGMA journal_mode = DELETE")


def records_lacking(current: sqlite3.Connection, earlier: sqlite3.Connection) -> str:
    """What `earlier` holds that `current` never has, in words, or nothing. A row that was
    removed on purpose, as by an erase, does not count: its id has been used here."""
    lacking = []
    used = dict(map(tuple, current.execute("SELECT name, seq FROM sqlite_sequence")))
    for table, time in _LOGS.items():
        sql = f"SELECT id, {time} FROM {table}"
        ours = dict(map(tuple, current.execute(sql)))
        rows = earlier.execute(sql)
        if count := sum(n > used.get(table, 0) or ours.get(n, at) != at for n, at in rows):
            lacking.append(f"{_NOUNS[table]}: {count}")
    return ", ".join(lacking)


def student_ids(connection: sqlite3.Connection) -> set[str]:
    return {row[0] for row in connection.execute("SELECT id FROM students")}


def is_same_term(current: sqlite3.Connection, earlier: sqlite3.Connection) -> bool:
    """Whether `current` grew from `earlier` with no rollover between them."""
    if records_lacking(current, earlier):
        return False
    # Something that only this term can have: a drawn seed, the time of a record, or the class.
    for sql in (
        "SELECT assignment, owner, name, seed FROM draws",
        " UNION ".join(f"SELECT {time} FROM {table}" for table, time in _LOGS.items()),
        "SELECT id FROM students",
    ):
        if theirs := set(map(tuple, earlier.execute(sql))):
            return not theirs.isdisjoint(map(tuple, current.execute(sql)))
    return True
