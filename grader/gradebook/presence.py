"""Telling a course that has no gradebook yet from one that has lost it."""

import os
import sqlite3
from contextlib import closing, suppress
from pathlib import Path

from grader.errors import GraderError
from grader.formats.files import draft_folder
from grader.gradebook.migrations import migrate

FILE_NAME = "gradebook.sqlite"
MARKER = "has-gradebook"
MEND = (
    "Bring back a backup with `grader restore FILE --replace`. With no backup, "
    "`grader restore --afresh` starts an empty one."
)
_PAGE_BYTES = 4096


class LostGradebook(GraderError):
    """The gradebook is missing or damaged."""

    def __init__(self, path: Path, how: str) -> None:
        super().__init__(f"The gradebook {path} {how}. {MEND}")


def ensure_gradebook(state: Path) -> None:
    """Make a course's first gradebook, and refuse one that is gone or cut short. This comes
    before SQLite sees the file, as SQLite takes either for a new one and discards its log."""
    path = state / FILE_NAME
    # Signs first: another first command may be making the gradebook, and then its marker.
    if not path.exists() and _has_had_one(state) and not path.exists():
        raise LostGradebook(path, "is missing, though this course has had one")
    if not path.exists():
        make_gradebook(state)
    size = path.stat().st_size
    # A full disk can leave half a page, which the log then makes whole.
    if size < _PAGE_BYTES or (size % _PAGE_BYTES and not Path(f"{path}-wal").exists()):
        raise LostGradebook(path, "is damaged: it was cut short" if size else "has been emptied")
    if not (state / MARKER).exists():
        with suppress(OSError):  # A full or read-only disk need not stop a reader.
            (state / MARKER).touch()


def _has_had_one(state: Path) -> bool:
    """The first release left no marker, so whatever only a gradebook leads to counts too."""
    signs = (MARKER, f"{FILE_NAME}?*", "files", "archive", "replaced")
    if any(any(state.glob(sign)) for sign in signs):
        return True
    secret = state / "secret"
    # Handouts from before the secret came with a copy of the course, not from this state.
    return secret.exists() and any(
        handouts.stat().st_mtime_ns > secret.stat().st_mtime_ns
        for handouts in state.parent.glob("build/*/students")
    )


def make_gradebook(state: Path) -> None:
    """Made aside, so that a file under the real name always has its tables."""
    path = state / FILE_NAME
    with draft_folder(state) as folder:
        draft = folder / FILE_NAME
        with closing(sqlite3.connect(draft, isolation_level=None)) as connection:
            connection.execute(f"PRAGMA page_size = {_PAGE_BYTES}")
            connection.execute("BEGIN")
            migrate(connection, draft)
            connection.execute("COMMIT")
        try:
            os.link(draft, path)  # Unlike a rename, it leaves one that another command just made.
        except OSError:
            if not path.exists():  # This disk has no hard links.
                os.replace(draft, path)
