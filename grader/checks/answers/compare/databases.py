"""Running an untrusted query on a private copy of some tables, read-only and within limits."""

import sqlite3
from collections.abc import Mapping
from contextlib import closing
from dataclasses import dataclass
from typing import Any

from grader.checks.answers.compare.reading import is_frame

MAX_STEPS = 30_000_000
"""Of SQLite's virtual machine. They are counted, so a busy computer cannot change a mark."""
MAX_ROWS = 50_000
MAX_QUERY = 20_000
MAX_VALUE = 20_000
MAX_RESULT = 4_000_000
_STEPS_A_TICK = 10_000
_READING = (sqlite3.SQLITE_SELECT, sqlite3.SQLITE_READ, sqlite3.SQLITE_RECURSIVE)
_BARRED_FUNCTIONS = ("load_extension", "fts3_tokenizer", "random", "randomblob")


class Refused(Exception):
    """The query gave no result. The text follows "it"."""


class TooMuch(Refused):
    """It went over a limit."""


@dataclass(frozen=True)
class Rows:
    columns: list[str]
    rows: list[tuple[Any, ...]]
    reads_a_table: bool


def run_query(sql: str, tables: Any) -> Rows:
    """`tables` is an open connection, a script that makes them, or DataFrames by name."""
    if len(sql) > MAX_QUERY:
        raise Refused(f"is longer than {MAX_QUERY:,} characters")
    with closing(sqlite3.connect(":memory:")) as database:
        _fill(database, tables)
        guard = _Guard()
        database.text_factory = lambda data: data.decode(errors="replace")
        database.setlimit(sqlite3.SQLITE_LIMIT_LENGTH, MAX_VALUE)
        database.setlimit(sqlite3.SQLITE_LIMIT_ATTACHED, 0)
        database.set_authorizer(guard.authorize)
        database.set_progress_handler(guard.tick, _STEPS_A_TICK)
        try:
            cursor = database.execute(sql)
            if cursor.description is None:
                raise Refused("holds no query")
            return Rows([each[0] for each in cursor.description], _fetch(cursor), guard.has_read)
        except (sqlite3.Error, ValueError) as error:
            if guard.steps > MAX_STEPS:
                raise TooMuch(
                    "does far too much work. Look for a join with no condition, or a recursion "
                    "that never ends"
                ) from None
            raise Refused(guard.refusal or f"does not run in SQLite: {str(error)[:200]}") from None


def _fill(database: sqlite3.Connection, tables: Any) -> None:
    if isinstance(tables, sqlite3.Connection):
        database.deserialize(tables.serialize())
    elif isinstance(tables, str):
        database.executescript(tables)
    elif isinstance(tables, Mapping) and all(map(is_frame, tables.values())):
        for name, table in tables.items():
            table.to_sql(name, database, index=False)
    else:
        raise TypeError(
            "the tables must be a dictionary of DataFrames, a script that makes them, or an open "
            "sqlite3 connection"
        )


def _fetch(cursor: sqlite3.Cursor) -> list[tuple[Any, ...]]:
    rows, size = [], 0
    for row in cursor:
        rows.append(row)
        size += sum(len(cell) if isinstance(cell, str | bytes) else 8 for cell in row)
        if len(rows) > MAX_ROWS or size > MAX_RESULT:
            raise TooMuch("gives far too large a result. Look for a join with no condition")
    return rows


class _Guard:
    def __init__(self) -> None:
        self.steps, self.has_read, self.refusal = 0, False, ""

    def authorize(self, action: int, first: str | None, second: str | None, *_: Any) -> int:
        if action == sqlite3.SQLITE_FUNCTION:
            if second not in _BARRED_FUNCTIONS:
                return sqlite3.SQLITE_OK
            self.refusal = f"may not call {second}()"
        elif action in _READING:
            self.has_read |= action == sqlite3.SQLITE_READ
            return sqlite3.SQLITE_OK
        else:
            self.refusal = "may only read the tables, with one SELECT statement"
        return sqlite3.SQLITE_DENY

    def tick(self) -> bool:
        self.steps += _STEPS_A_TICK
        return self.steps > MAX_STEPS
