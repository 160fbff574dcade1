"""The open gradebook: connections, transactions and the lock on the course's state."""

import fcntl
import os
import sqlite3
import threading
import time
import weakref
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Self

from grader.errors import GraderError
from grader.gradebook.migrations import checked_version, migrate, newest_version

FILE_NAME = "gradebook.sqlite"
WAIT_SECONDS = 60.0

Parameters = Sequence[Any] | Mapping[str, Any]

_RESTORE = "is damaged. Bring back a backup with `grader restore`"
_TROUBLES = {
    sqlite3.SQLITE_BUSY: "is busy: another command is writing to it. Try again when that ends",
    sqlite3.SQLITE_CORRUPT: _RESTORE,
    sqlite3.SQLITE_NOTADB: _RESTORE,
    sqlite3.SQLITE_FULL: "cannot grow: its disk is full. Free some space and try again",
    sqlite3.SQLITE_READONLY: "cannot be written. Check its permissions",
    sqlite3.SQLITE_CANTOPEN: "cannot be opened. Check its permissions",
    sqlite3.SQLITE_IOERR: "cannot be read or written. Check its disk and the free space there",
}


class _Connection(sqlite3.Connection):
    """A subclass, so that it can be held weakly and close when its thread ends."""


class Gradebook:
    """Safe to share between threads, each of which gets its own connection."""

    def __init__(self, state: Path, lock: int) -> None:
        self.state = state
        self.path = state / FILE_NAME
        self._lock: int | None = lock
        self._local = threading.local()
        self._connections: weakref.WeakSet[_Connection] = weakref.WeakSet()
        # SQLite's own waiting is by sleeping, which starves threads in a rush.
        self._writer = threading.RLock()

    @classmethod
    def open(cls, state: Path, *, alone: bool = False) -> Self:
        """Open or create the gradebook in `state`. `alone` shuts out every other command."""
        book = cls(state, lock_state(state, alone=alone))
        try:
            book._prepare()
        except BaseException:
            book.close()
            raise
        return book

    def close(self) -> None:
        for connection in list(self._connections):
            connection.close()
        if self._lock is not None:
            os.close(self._lock)
            self._lock = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    @property
    def connection(self) -> sqlite3.Connection:
        if not hasattr(self._local, "connection"):
            connection = sqlite3.connect(
                self.path,
                timeout=WAIT_SECONDS,
                isolation_level=None,
                check_same_thread=False,
                factory=_Connection,
            )
            self._connections.add(connection)
            connection.row_factory = sqlite3.Row
            for setting in ("foreign_keys = ON", "synchronous = FULL", "secure_delete = ON"):
                connection.execute(f"PRAGMA {setting}")
            self._local.connection = connection
        return self._local.connection

    def execute(self, sql: str, params: Parameters = ()) -> sqlite3.Cursor:
        """Run one statement. Outside a transaction it commits at once."""
        try:
            return self.connection.execute(sql, params)
        except sqlite3.DatabaseError as error:
            trouble = _TROUBLES.get(getattr(error, "sqlite_errorcode", 0) & 0xFF)
            if trouble is None:
                raise
            raise GraderError(f"The gradebook {self.path} {trouble}.") from error

    def query(self, sql: str, params: Parameters = ()) -> list[sqlite3.Row]:
        return self.execute(sql, params).fetchall()

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """All or nothing, with no other writer meanwhile. An inner one can fail alone."""
        with self._writer:
            inner = self.connection.in_transaction
            self.execute("SAVEPOINT nested" if inner else "BEGIN IMMEDIATE")
            try:
                yield
                self.execute("RELEASE nested" if inner else "COMMIT")
            except BaseException:
                if self.connection.in_transaction:
                    self.execute("ROLLBACK TO nested" if inner else "ROLLBACK")
                    if inner:
                        self.execute("RELEASE nested")
                raise

    @contextmanager
    def snapshot(self) -> Iterator[None]:
        """Reads inside see one moment, and hold up no writer. Do not write inside."""
        if self.connection.in_transaction:
            yield
            return
        self.execute("BEGIN")
        try:
            yield
        finally:
            self.connection.rollback()

    def _prepare(self) -> None:
        self.query("PRAGMA user_version")  # Names the trouble if this is no database.
        version = checked_version(self.connection, self.path)
        self._use_write_ahead_log()
        if version < newest_version():
            with self.transaction():
                migrate(self.connection, self.path)

    def _use_write_ahead_log(self) -> None:
        # SQLite does not wait for the lock that this takes on a new file.
        for _ in range(100):
            try:
                self.connection.execute("PRAGMA journal_mode = WAL").fetchall()
            except sqlite3.OperationalError:
                time.sleep(0.05)
            else:
                return
        self.query("PRAGMA journal_mode = WAL")


def lock_state(state: Path, *, alone: bool) -> int:
    """Lock the state folder, shared or alone, until the returned descriptor is closed."""
    try:
        state.mkdir(mode=0o700, parents=True, exist_ok=True)
        handle = os.open(state, os.O_RDONLY)
    except OSError as error:
        raise GraderError(f"Cannot open {state}: {error.strerror}.") from error
    try:
        fcntl.flock(handle, (fcntl.LOCK_EX if alone else fcntl.LOCK_SH) | fcntl.LOCK_NB)
    except BlockingIOError:
        os.close(handle)
        other = "Another grader command, or `grader serve`," if alone else "A restore or rollover"
        raise GraderError(f"{other} is using this course. Try again when it has ended.") from None
    return handle
