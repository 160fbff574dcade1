"""The open gradebook: connections and transactions."""

import sqlite3
import threading
import time
import weakref
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any, Self

from grader.errors import GraderError
from grader.gradebook.locks import lock_state
from grader.gradebook.migrations import checked_version, migrate, newest_version
from grader.gradebook.presence import FILE_NAME, LostGradebook, ensure_gradebook

WAIT_SECONDS = 60.0

Parameters = Sequence[Any] | Mapping[str, Any]

_TROUBLES = {
    sqlite3.SQLITE_BUSY: "is busy: another command is writing to it. Try again when that ends",
    sqlite3.SQLITE_FULL: "cannot grow: its disk is full. Free some space and try again",
    sqlite3.SQLITE_READONLY: "cannot be written. Check its permissions",
    sqlite3.SQLITE_CANTOPEN: "cannot be opened. Check its permissions and the free space there",
    sqlite3.SQLITE_IOERR: "cannot be read or written. Check its disk and the free space there",
}


def trouble_with(path: Path, error: sqlite3.Error) -> GraderError | None:
    """The message for a failure of the file or its disk. None for a mistake in our SQL."""
    code = getattr(error, "sqlite_errorcode", 0) & 0xFF
    if code in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB):
        return LostGradebook(path, "is damaged")
    return GraderError(f"The gradebook {path} {_TROUBLES[code]}.") if code in _TROUBLES else None


@contextmanager
def naming_trouble(path: Path) -> Iterator[None]:
    try:
        yield
    except sqlite3.Error as error:
        if trouble := trouble_with(path, error):
            raise trouble from error
        raise


class _Connection(sqlite3.Connection):
    """A subclass, so that it can be held weakly and close when its thread ends."""


class Gradebook:
    """Safe to share between threads, each of which gets its own connection."""

    def __init__(self, state: Path, lock: ExitStack) -> None:
        self.state = state
        self.path = state / FILE_NAME
        self._lock = lock
        self._local = threading.local()
        self._connections: weakref.WeakSet[_Connection] = weakref.WeakSet()
        # SQLite's own waiting is by sleeping, which starves threads in a rush.
        self._writer = threading.RLock()

    @classmethod
    def open(cls, state: Path, *, alone: bool = False) -> Self:
        """Open the gradebook in `state`, or make the first. `alone` shuts out other commands."""
        with naming_trouble(state / FILE_NAME):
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
        self._lock.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        self.close()
        # Damage may show only when a row is fetched, long after `execute` has returned.
        if isinstance(error, sqlite3.Error) and (trouble := trouble_with(self.path, error)):
            raise trouble from error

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
            if trouble := trouble_with(self.path, error):
                raise trouble from error
            raise

    def query(self, sql: str, params: Parameters = ()) -> list[sqlite3.Row]:
        return self.execute(sql, params).fetchall()

    def stop_waiting_for_disk(self) -> None:
        """A power cut may then undo this thread's last transactions, though each only whole."""
        self.execute("PRAGMA synchronous = NORMAL")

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
    def light_transaction(self) -> Iterator[None]:
        """Does not wait for the disk. The next ordinary transaction takes it there too."""
        before = self.query("PRAGMA synchronous")[0][0]
        self.stop_waiting_for_disk()
        try:
            with self.transaction():
                yield
        finally:
            self.execute(f"PRAGMA synchronous = {before}")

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
        ensure_gradebook(self.state)
        version = checked_version(self.connection, self.path)
        if not version:
            raise LostGradebook(self.path, "has been emptied")
        self.query("SELECT 1 FROM sqlite_master LIMIT 1")  # Fails if whole pages are cut off.
        self._use_write_ahead_log()
        if version < newest_version():
            with self.transaction():
                migrate(self.connection, self.path)

    def _use_write_ahead_log(self) -> None:
        # SQLite does not wait for the lock that this takes on a new file.
        for _ in range(100):
            try:
                self.connection.execute("PRAGMA journal_mode = WAL").fetchall()
            except sqlite3.OperationalError as error:
                if error.sqlite_errorcode & 0xFF != sqlite3.SQLITE_BUSY:
                    raise
                time.sleep(0.05)
            else:
                return
        self.query("PRAGMA journal_mode = WAL")
