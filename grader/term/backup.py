"""A whole course in one zip: gradebook, secret, submissions, questions and templates."""

import json
import os
import secrets
import shutil
import sqlite3
import tempfile
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import closing, contextmanager
from datetime import UTC, datetime
from pathlib import Path, PurePosixPath

from grader.course.folder import STATE, Course
from grader.errors import GraderError
from grader.files import write_atomically
from grader.gradebook.book import FILE_NAME, Gradebook, lock_state
from grader.gradebook.migrations import checked_version
from grader.gradebook.personal import blobs_in_use

FORMAT = 1
MANIFEST = "grader-backup.json"
ARCHIVE, REPLACED = "archive", "replaced"
"""Folders of the state that hold earlier terms, and what a restore set aside."""
CONTENT = ("assignments", "solutions", "templates")

_GRADEBOOK, _SECRET = f"{STATE}/{FILE_NAME}", f"{STATE}/secret"
_BROKEN = (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, RuntimeError)


def back_up(course: Course, book: Gradebook, target: Path) -> list[str]:
    """Write the zip, whole or not at all, while other commands run. Returns any warnings."""
    if target.exists() and not _is_backup(target):
        raise GraderError(f"{target} exists and is not a backup. Choose another name.")
    course.secret  # noqa: B018  # A backup with a damaged secret is refused now, not on the day.
    target.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".backup-", dir=target.parent) as scratch:
        copy, draft = Path(scratch, FILE_NAME), Path(scratch, "backup.zip")
        with closing(sqlite3.connect(copy)) as snapshot:
            book.connection.backup(snapshot)
            snapshot.execute("PRAGMA journal_mode = DELETE")
            _check_gradebook(snapshot, book.path)
            blobs = [f"{STATE}/files/{each[:2]}/{each}" for each in sorted(blobs_in_use(snapshot))]
        lost = [name for name in blobs if not (course.root / name).is_file()]
        names = [_SECRET, *sorted(set(blobs) - set(lost)), *_content(course.root, target)]
        with open(draft, "wb") as file:
            os.chmod(draft, 0o600)
            with zipfile.ZipFile(
                file, "w", zipfile.ZIP_DEFLATED, compresslevel=1, strict_timestamps=False
            ) as archive:
                made = datetime.now(UTC).isoformat(timespec="seconds")
                archive.writestr(MANIFEST, json.dumps({"format": FORMAT, "made": made}))
                archive.write(copy, _GRADEBOOK)
                for name in names:
                    archive.write(course.root / name, name)
            file.flush()
            os.fsync(file.fileno())
        os.replace(draft, target)
    return [f"{name} is lost, so the backup lacks it." for name in lost]


def _content(root: Path, target: Path) -> Iterator[str]:
    for top in CONTENT:
        # A course may link to a shared question bank.
        for folder, inner, files in os.walk(root / top, followlinks=True):
            inner[:] = sorted(set(inner) - {"__pycache__", ".git", ".ipynb_checkpoints"})
            inner[:] = [name for name in inner if not name.startswith(".backup-")]
            for file in (Path(folder, name) for name in sorted(files)):
                if file.is_file() and file != target.absolute():
                    yield file.relative_to(root).as_posix()


def _is_backup(path: Path) -> bool:
    try:
        with zipfile.ZipFile(path) as archive:
            return MANIFEST in archive.namelist()
    except (OSError, *_BROKEN):
        return False


def _check_gradebook(connection: sqlite3.Connection, path: Path) -> None:
    try:
        checked_version(connection, path)
        verdict = connection.execute("PRAGMA quick_check").fetchone()[0]
    except sqlite3.DatabaseError as error:
        verdict = str(error)
    if verdict != "ok":
        raise GraderError(f"The gradebook of {path} is damaged: {verdict}. Use an earlier backup.")


def restore(source: Path, root: Path, *, replace: bool = False) -> Path | None:
    """Make `root` the course that was backed up. Everything is checked before anything is
    touched. Returns the folder that keeps what `replace` replaced."""
    occupied = any((root / name).exists() for name in (STATE, *CONTENT))
    if occupied and not replace:
        raise GraderError(
            f"{root} already holds a course. Restore into a new folder, or use --replace, which "
            f"sets today's gradebook and changed files aside in {STATE}/{REPLACED}/."
        )
    with _unpacked(source, root) as (unpacked, names):
        if not occupied:
            for top in (*CONTENT, STATE):
                if (unpacked / top).exists():
                    (unpacked / top).rename(root / top)
            if not (root / ".gitignore").exists():
                write_atomically(root / ".gitignore", f"{STATE}/\nbuild/\n__pycache__/\n")
            return None
        lock = lock_state(Course(root).state, alone=True)
        try:
            return _replace(unpacked, names, root)
        finally:
            os.close(lock)


@contextmanager
def _unpacked(source: Path, root: Path) -> Iterator[tuple[Path, list[str]]]:
    if not _is_backup(source):
        raise GraderError(f"{source} is not a whole backup made by `grader backup`.")
    root.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".restore-", dir=root) as scratch:
        folder = Path(scratch)
        (folder / STATE).mkdir(mode=0o700)
        try:
            with zipfile.ZipFile(source) as archive:
                names = _checked_names(archive, source, shutil.disk_usage(root).free)
                archive.extractall(folder, names)
        except _BROKEN as error:
            raise GraderError(f"{source} is damaged: {error}. Use another backup.") from error
        write_atomically(folder / STATE / ".gitignore", "*\n")
        for name in (_GRADEBOOK, _SECRET):
            os.chmod(folder / name, 0o600)
        with closing(sqlite3.connect(folder / _GRADEBOOK)) as connection:
            _check_gradebook(connection, source)
        yield folder, names


def _checked_names(archive: zipfile.ZipFile, source: Path, room: int) -> list[str]:
    try:
        with archive.open(MANIFEST) as manifest:
            version = json.loads(manifest.read(10_000))["format"]
    except (ValueError, LookupError, TypeError):
        raise GraderError(f"{source} has a damaged {MANIFEST}. Use another backup.") from None
    if version != FORMAT:
        raise GraderError(f"{source} was made by a newer grader. Upgrade grader to restore it.")
    if sum(entry.file_size for entry in archive.infolist()) > room:
        raise GraderError(f"{source} unpacks to more than the free space on this disk.")
    names = [name for name in archive.namelist() if name != MANIFEST and not name.endswith("/")]
    for name in names:
        pieces = PurePosixPath(name).parts
        if len(pieces) < 2 or pieces[0] not in (STATE, *CONTENT) or ".." in pieces:
            raise GraderError(f"{source} holds {name!r}, which no backup has. It was refused.")
    if lacking := {_GRADEBOOK, _SECRET} - set(names):
        raise GraderError(f"{source} lacks {min(lacking)}. Use another backup.")
    return list(dict.fromkeys(names))


def _replace(unpacked: Path, names: list[str], root: Path) -> Path:
    stamp = f"{datetime.now(UTC):%Y%m%d-%H%M%S}-{secrets.token_hex(2)}"
    aside = root / STATE / REPLACED / stamp
    journal = [f"{_GRADEBOOK}-wal", f"{_GRADEBOOK}-shm"]
    changed = [
        name
        for name in names
        if not (root / name).is_file()
        or (root / name).read_bytes() != (unpacked / name).read_bytes()
    ]
    for name in {*changed, *journal, _GRADEBOOK, _SECRET}:
        if (root / name).is_file():
            (aside / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy2(root / name, aside / name)
    # The gradebook goes last, so that it never names a file that is not there yet.
    for name in changed:
        if name != _GRADEBOOK:
            private = name.startswith(STATE)
            write_atomically(root / name, (unpacked / name).read_bytes(), private=private)
    for name in journal:
        (root / name).unlink(missing_ok=True)
    os.replace(unpacked / _GRADEBOOK, root / _GRADEBOOK)
    return aside
