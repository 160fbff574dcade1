"""Bringing a gradebook's schema up to date. Version N is the files of schema/vN, in name order."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

from grader.errors import GraderError
from grader.gradebook.first_findings import SQL_FUNCTIONS

SCHEMA = Path(__file__).with_name("schema")


def newest_version() -> int:
    return max(int(folder.name[1:]) for folder in SCHEMA.glob("v[0-9]*"))


def checked_version(connection: sqlite3.Connection, path: Path) -> int:
    """The file's schema version. Refuses one from a later release, before anything is written."""
    version: int = connection.execute("PRAGMA user_version").fetchone()[0]
    if version > newest_version():
        raise GraderError(
            f"{path} was written by a newer grader (schema {version}; this one knows "
            f"{newest_version()}). It was left untouched. Upgrade grader to open it."
        )
    return version


def migrate(connection: sqlite3.Connection, path: Path) -> None:
    """Apply every missing version. The caller holds a transaction, so it is all or nothing."""
    version = checked_version(connection, path)
    if 0 < version < newest_version():
        _keep_copy(path, path.with_name(f"{path.name}.v{version}"))
    for function in SQL_FUNCTIONS:
        connection.create_function(function.__name__, 1, function)
    for step in range(version + 1, newest_version() + 1):
        for script in sorted((SCHEMA / f"v{step}").glob("*.sql")):
            for statement in _statements(script.read_text(encoding="utf-8")):
                connection.execute(statement)
        connection.execute(f"PRAGMA user_version = {step}")


def _keep_copy(path: Path, copy: Path) -> None:
    with closing(sqlite3.connect(path)) as source, closing(sqlite3.connect(copy)) as target:
        source.backup(target)


def _statements(script: str) -> Iterator[str]:
    # executescript() would commit the caller's transaction.
    statement = ""
    for line in script.splitlines(keepends=True):
        statement += line
        if sqlite3.complete_statement(statement):
            yield statement
            statement = ""
    yield statement
