"""A whole course in one zip: gradebook, secret, submissions, questions and templates."""

import json
import os
import sqlite3
import zipfile
from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import dataclass
from datetime import UTC, datetime
from itertools import count
from pathlib import Path

from grader.course.folder import Course, secret_in
from grader.errors import GraderError
from grader.formats.files import DRAFT, draft_folder, sync_folder, writing
from grader.gradebook import blobs, integrity
from grader.gradebook.book import Gradebook, naming_trouble
from grader.gradebook.personal import blobs_in_use
from grader.gradebook.presence import FILE_NAME, LostGradebook
from grader.tutor.safekeeping.backup_file import (
    CONTENT,
    FORMAT,
    GRADEBOOK,
    MANIFEST,
    SECRET,
    Backup,
    DamagedBackup,
    is_backup,
    open_backup,
    stored_name,
)
from grader.tutor.safekeeping.leftovers import clear_abandoned_drafts

_DEFINITIONS = ("/assignment.toml", "/question.py")


@dataclass(frozen=True)
class _Earlier:
    """The backup that is about to be replaced."""

    backup: Backup
    same_term: bool
    only_there: str
    """What it holds that the new one will not, and so why it is kept under another name."""


def back_up(course: Course, book: Gradebook, target: Path) -> list[str]:
    """Write the zip, whole or not at all, while other commands run. Nothing good in a backup
    that it replaces is lost. Returns any warnings."""
    if target.exists() and not is_backup(target):
        raise GraderError(f"{target} exists and is not a backup. Choose another name.")
    clear_abandoned_drafts(course)
    with writing(target), draft_folder(target.parent) as scratch:
        copy, draft = scratch / FILE_NAME, scratch / "backup.zip"
        with naming_trouble(book.path), ExitStack() as stack:
            _copy_gradebook(book, copy, target)
            snapshot = stack.enter_context(integrity.open_copy(copy))
            content = list(_content(course.root, target))
            earlier = _earlier(course, snapshot, content, target, scratch, stack)
            with open(draft, "wb") as file:
                os.chmod(draft, 0o600)
                with zipfile.ZipFile(
                    file, "w", zipfile.ZIP_DEFLATED, compresslevel=1, strict_timestamps=False
                ) as archive:
                    warnings = _add_secret(archive, course, earlier)
                    archive.write(copy, GRADEBOOK)
                    warnings += _add_stored_files(archive, course, snapshot, earlier)
                    for name in content:
                        archive.write(course.root / name, name)
                file.flush()
                os.fsync(file.fileno())
        if earlier and earlier.only_there:
            kept = target.rename(_unused_name(target))
            warnings.append(f"The earlier backup has {earlier.only_there}, so it is kept: {kept}")
        os.replace(draft, target)
        sync_folder(target.parent)
    return warnings


def _copy_gradebook(book: Gradebook, copy: Path, target: Path) -> None:
    if found := integrity.damage(book.connection, book.path):
        raise LostGradebook(book.path, f"is damaged ({found}), so no backup was written")
    try:
        integrity.copy_gradebook(book, copy)
    except sqlite3.OperationalError as error:
        raise GraderError(
            f"Cannot write {target}: {error}. Free some space there and run the command again."
        ) from error


def _earlier(
    course: Course,
    snapshot: sqlite3.Connection,
    content: list[str],
    target: Path,
    scratch: Path,
    stack: ExitStack,
) -> _Earlier | None:
    if not target.exists():
        return None
    try:
        backup = stack.enter_context(open_backup(target))
    except DamagedBackup:
        return None
    try:
        theirs = stack.enter_context(backup.gradebook(scratch))
    except DamagedBackup:
        return _Earlier(backup, False, "a damaged gradebook, but perhaps other things of use")
    secret = secret_in(course.state)
    other_secret = bool(secret and backup.secret and secret != backup.secret)
    lacking = integrity.records_lacking(snapshot, theirs)
    if not (lacking or other_secret or integrity.student_ids(snapshot)):
        lacking = f"students: {len(ids)}" if (ids := integrity.student_ids(theirs)) else ""
    if lacking:
        raise GraderError(
            f"{target} holds records that this course lacks ({lacking}), so it was not replaced. "
            "Choose another name. If the course has lost them, `grader restore` brings them back."
        )
    same_term = not other_secret and integrity.is_same_term(snapshot, theirs)
    gone = [n for n in backup.names if n.endswith(_DEFINITIONS) and n not in content]
    if other_secret or not (secret or same_term):
        return _Earlier(backup, same_term, "another term or another secret")
    return _Earlier(backup, same_term, f"{gone[0]}, which the course lacks" if gone else "")


def _add_secret(archive: zipfile.ZipFile, course: Course, earlier: _Earlier | None) -> list[str]:
    """Writes the manifest too, which says whether the secret is absent for a known reason."""
    made = datetime.now(UTC).isoformat(timespec="seconds")
    manifest: dict[str, object] = {"format": FORMAT, "made": made}
    warnings = []
    if secret_in(course.state):
        archive.write(course.root / SECRET, SECRET)
    elif earlier and earlier.same_term and earlier.backup.secret:
        archive.writestr(SECRET, earlier.backup.read(SECRET) or b"")
        warnings.append(f"The course's secret is missing or damaged. {_carried(earlier)}")
    else:
        manifest["secret"] = False
        warnings.append(
            "The course's secret is missing or damaged, so this backup has the marks and the "
            "work without it. Keep any earlier backup: `grader restore FILE --mend` brings it back."
        )
    archive.writestr(MANIFEST, json.dumps(manifest))
    return warnings


def _add_stored_files(
    archive: zipfile.ZipFile, course: Course, snapshot: sqlite3.Connection, earlier: _Earlier | None
) -> list[str]:
    carried: list[str] = []
    lost: list[str] = []
    for digest in sorted(blobs_in_use(snapshot)):
        content = blobs.intact_blob(course.state, digest)
        if content is None:
            content = earlier.backup.stored_file(digest) if earlier else None
            (lost if content is None else carried).append(digest)
        if content is not None:
            archive.writestr(stored_name(digest), content)
    warnings = [f"{each} The backup lacks it." for each in blobs.losses(snapshot, lost)]
    warnings += [blobs.MEND] if lost else []
    if earlier:
        warnings += [f"{each} {_carried(earlier)}" for each in blobs.losses(snapshot, carried)]
    return warnings


def _carried(earlier: _Earlier) -> str:
    return f"The backup keeps its good copy: run `grader restore {earlier.backup.path} --mend`."


def _content(root: Path, target: Path) -> Iterator[str]:
    for top in CONTENT:
        # A course may link to a shared question bank.
        for folder, inner, files in os.walk(root / top, followlinks=True):
            inner[:] = sorted(set(inner) - {"__pycache__", ".git", ".ipynb_checkpoints"})
            inner[:] = [n for n in inner if not (n.startswith(".backup-") or DRAFT.fullmatch(n))]
            for file in (Path(folder, name) for name in sorted(files)):
                if file.is_file() and file != target.absolute() and not DRAFT.fullmatch(file.name):
                    yield file.relative_to(root).as_posix()


def _unused_name(target: Path) -> Path:
    names = (target.with_stem(f"{target.stem}-earlier-{number}") for number in count(1))
    return next(name for name in names if not name.exists())
