"""The lock on a course's state: shared by ordinary commands, held alone by those that replace."""

import os
import sqlite3
from contextlib import ExitStack
from pathlib import Path

from grader.errors import GraderError


def lock_state(state: Path, *, alone: bool) -> ExitStack:
    """Lock the state folder until the result is closed, or the process ends in any way."""
    with ExitStack() as held:
        try:
            state.mkdir(mode=0o700, parents=True, exist_ok=True)
            _lock(state, alone, held)
        except BlockingIOError:
            other = (
                "Another grader command, or `grader serve`," if alone else "A restore or rollover"
            )
            raise GraderError(
                f"{other} is using this course. Try again when it has ended."
            ) from None
        except OSError as error:
            raise GraderError(f"Cannot open {state}: {error.strerror}.") from error
        return held.pop_all()


def _lock(state: Path, alone: bool, held: ExitStack) -> None:
    try:
        import fcntl
    except ImportError:
        _lock_through_sqlite(state / "lock", alone, held)
        return
    # Every release locks the folder itself, so two releases shut each other out too.
    handle = os.open(state, os.O_RDONLY)
    held.callback(os.close, handle)
    fcntl.flock(handle, (fcntl.LOCK_EX if alone else fcntl.LOCK_SH) | fcntl.LOCK_NB)


def _lock_through_sqlite(file: Path, alone: bool, held: ExitStack) -> None:
    """Python has no shared lock on Windows. SQLite has: an open read of an empty database."""
    connection = sqlite3.connect(file, timeout=0, isolation_level=None, check_same_thread=False)
    held.callback(connection.close)
    try:
        connection.execute("BEGIN EXCLUSIVE" if alone else "BEGIN")
        connection.execute("SELECT * FROM sqlite_master").fetchall()
    except sqlite3.OperationalError as error:
        if error.sqlite_errorcode == sqlite3.SQLITE_BUSY:
            raise BlockingIOError from error
        raise
