"""Bringing a course back: all of it from a backup, only what was lost, or with no backup."""

import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path

from grader.course.folder import STATE, Course, new_secret, secret_in
from grader.errors import GraderError
from grader.formats.files import draft_folder, write_atomically, writing
from grader.gradebook import blobs, integrity
from grader.gradebook.book import Gradebook, naming_trouble
from grader.gradebook.locks import lock_state
from grader.gradebook.personal import blobs_in_use
from grader.gradebook.presence import MARKER, LostGradebook, make_gradebook
from grader.tutor.safekeeping.backup_file import (
    CONTENT,
    GRADEBOOK,
    REPLACED,
    SECRET,
    Backup,
    DamagedBackup,
    open_backup,
    stored_name,
)
from grader.tutor.safekeeping.health import lost_digests, sound_gradebook
from grader.tutor.safekeeping.rollover import JOURNAL

_LOGS = (f"{GRADEBOOK}-wal", f"{GRADEBOOK}-shm", f"{GRADEBOOK}-journal")


@dataclass
class Restored:
    aside: Path | None = None
    """The folder that keeps what was replaced."""
    warnings: list[str] = field(default_factory=list)


def restore(source: Path, root: Path, *, replace: bool = False) -> Restored:
    """Make `root` the course that was backed up. All is checked before anything is touched."""
    occupied = any((root / name).exists() for name in (STATE, *CONTENT))
    if occupied and not replace:
        raise GraderError(
            f"{root} already holds a course. Restore into a new folder, or use --replace, which "
            f"sets today's gradebook and changed files aside in {STATE}/{REPLACED}/."
        )
    done = Restored()
    with open_backup(source) as backup, writing(root), draft_folder(root) as unpacked:
        with naming_trouble(root / GRADEBOOK):
            names = _unpack(backup, unpacked, root, done)
        if (root / STATE).exists():
            with lock_state(root / STATE, alone=True):
                done.aside = _replace(unpacked, names, root)
        else:
            # The state first: questions without one would pass for a fresh clone.
            (unpacked / STATE).rename(root / STATE)
            names = [name for name in names if not name.startswith(STATE)]
            done.aside = _replace(unpacked, names, root)
        if not (root / ".gitignore").exists():
            write_atomically(root / ".gitignore", f"{STATE}/\nbuild/\n__pycache__/\n")
    if not secret_in(root / STATE):
        done.warnings.append(
            "This backup was made after the secret was lost. Bring that back from an earlier one "
            "with `grader restore FILE --mend`."
        )
    return done


def _unpack(backup: Backup, folder: Path, root: Path, done: Restored) -> list[str]:
    """Returns the names that were unpacked. A file that fails its hash is left out."""
    backup.check_room(folder, backup.size)
    (folder / STATE).mkdir(mode=0o700)
    names = [name for name in backup.names if not name.startswith(STATE)]
    if not backup.secret_was_lost:
        names.append(SECRET)
    backup.extract(names, folder)
    if SECRET in names and not backup.secret:
        raise DamagedBackup(backup.path, "has a damaged secret")
    with backup.gradebook(folder) as connection:
        lost = []
        for digest in sorted(blobs_in_use(connection)):
            if (content := backup.stored_file(digest)) is not None:
                names.append(stored_name(digest))
                write_atomically(folder / stored_name(digest), content, private=True)
            elif blobs.intact_blob(root / STATE, digest) is None:
                lost.append(digest)
        done.warnings += [*blobs.losses(connection, lost), blobs.MEND] if lost else []
    write_atomically(folder / STATE / ".gitignore", "*\n")
    (folder / STATE / MARKER).touch()
    names.append(GRADEBOOK)
    for name in {GRADEBOOK, SECRET}.intersection(names):
        os.chmod(folder / name, 0o600)
    return names


def _replace(unpacked: Path, names: list[str], root: Path) -> Path | None:
    changed = [
        name
        for name in names
        if name == GRADEBOOK
        or not (root / name).is_file()
        or (root / name).read_bytes() != (unpacked / name).read_bytes()
    ]
    # A rollover that was cut short belongs to the gradebook that goes.
    stale = [*_LOGS, f"{STATE}/{JOURNAL}"] if GRADEBOOK in names else []
    aside = _copy_aside(root, [*changed, *stale, *[SECRET] * (GRADEBOOK in names)])
    # The gradebook goes last, so that it never names a file that is not there yet.
    for name in changed:
        if name != GRADEBOOK:
            private = name.startswith(STATE)
            write_atomically(root / name, (unpacked / name).read_bytes(), private=private)
    for name in stale:
        (root / name).unlink(missing_ok=True)
    if GRADEBOOK in names:
        os.replace(unpacked / GRADEBOOK, root / GRADEBOOK)
        (root / STATE / MARKER).touch()
    return aside


def _copy_aside(root: Path, names: list[str]) -> Path | None:
    stamp = f"{datetime.now(UTC):%Y%m%d-%H%M%S}-{secrets.token_hex(2)}"
    aside = root / STATE / REPLACED / stamp
    for name in set(names):
        if (root / name).is_file():
            (aside / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy2(root / name, aside / name)
    return aside if aside.exists() else None


def mend(course: Course, book: Gradebook, source: Path) -> list[str]:
    """Take from a backup only the secret and the stored files that the course has lost, and
    leave the gradebook as it is. Returns what was done, and what is still lost."""
    said = []
    with open_backup(source) as backup:
        found, still_lost = 0, []
        for digest in lost_digests(book):
            if (content := backup.stored_file(digest)) is None:
                still_lost.append(digest)
            else:
                blobs.store_blob(book, content)
                found += 1
        said += [f"Stored files brought back: {found}."] if found else []
        said += [
            f"{each} This backup lacks it." for each in blobs.losses(book.connection, still_lost)
        ]
        if not secret_in(course.state):
            said.append(_mend_secret(course, book, backup))
    return said or ["The secret and every stored file are sound. Nothing was changed."]


def _mend_secret(course: Course, book: Gradebook, backup: Backup) -> str:
    if not backup.secret:
        raise GraderError(f"{backup.path} has no sound secret either. Use an earlier backup.")
    with draft_folder(course.state) as scratch, backup.gradebook(scratch) as theirs:
        if not integrity.is_same_term(book.connection, theirs):
            raise GraderError(
                f"{backup.path} is of another course or term, so its secret was not taken."
            )
    write_atomically(course.root / SECRET, backup.read(SECRET) or b"", private=True, durable=True)
    return "The secret is back."


def start_afresh(course: Course) -> list[str]:
    """With no backup: replace the gradebook or the secret, but only one that is lost."""
    said = []
    with _gradebook_is_lost(course) as lost:
        if lost:
            names = [GRADEBOOK, *_LOGS]
            aside = _copy_aside(course.root, names)
            for name in names:
                (course.root / name).unlink(missing_ok=True)
            make_gradebook(course.state)
            said.append("The gradebook is new and empty. Import the class and grade again.")
            said += [f"What was left of the old one is in {aside}."] if aside else []
        if not secret_in(course.state):
            _copy_aside(course.root, [SECRET])
            write_atomically(course.root / SECRET, new_secret(), private=True, durable=True)
            said.append(
                "The secret is new. Numbers in the gradebook stay, and all others will differ "
                "from before. Make the class page and unmerged marking packs again."
            )
    if not said:
        raise GraderError("The gradebook and the secret are sound, so nothing was changed.")
    return said


@contextmanager
def _gradebook_is_lost(course: Course) -> Iterator[bool]:
    try:
        with closing(sound_gradebook(course)):
            lost = False
    except LostGradebook:
        lost = True
    with lock_state(course.state, alone=True), naming_trouble(course.root / GRADEBOOK):
        yield lost
