"""Writing files so that a kill leaves no half of one under the real name, and no stray copy."""

import errno
import os
import re
import secrets
import shutil
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from contextvars import ContextVar
from pathlib import Path

from grader.errors import GraderError

DRAFT = re.compile(r"\.[0-9a-f]{16}\.part")
"""The name of a file or folder that is being written."""
DISK_FULL = "the disk is full. Free some space and run the command again"

_tracking: ContextVar[tuple[Path, tuple[Path, ...]] | None] = ContextVar("drafts", default=None)


@contextmanager
def tracking_drafts(notes: Path, searched: tuple[Path, ...]) -> Iterator[None]:
    """Meanwhile, each draft has a note in `notes` of where it is, so that it can be found after
    a kill. Those under `searched`, which git ignores and a clean-up looks through, need none."""
    token = _tracking.set((notes, searched))
    try:
        yield
    finally:
        _tracking.reset(token)


def _notes_for(folder: Path) -> Path | None:
    if tracking := _tracking.get():
        notes, searched = tracking
        place = Path(os.path.abspath(folder))
        if not any(map(place.is_relative_to, searched)) and notes.parent.is_dir():
            return notes
    return None


def _draft_name() -> str:
    return f".{secrets.token_hex(8)}.part"


@contextmanager
def draft_folder(parent: Path) -> Iterator[Path]:
    """A private folder in `parent`, which git ignores and which goes when the block ends."""
    folder = parent.resolve() / _draft_name()
    with ExitStack() as stack:
        if notes := _notes_for(parent):
            note = notes / f"{os.getpid()}{folder.name}"
            with suppress(OSError):  # A course on a full disk must still be able to save elsewhere.
                notes.mkdir(exist_ok=True)
                stack.callback(_discard, note)
                note.write_bytes(os.fsencode(folder))
        stack.callback(shutil.rmtree, folder, ignore_errors=True)
        parent.mkdir(parents=True, exist_ok=True)
        folder.mkdir(mode=0o700)
        (folder / ".gitignore").write_bytes(b"*\n")
        yield folder


def write_atomically(
    path: Path, content: bytes | str, *, private: bool = False, durable: bool = False
) -> None:
    """Replace `path` in one step. `durable` also survives a power cut; text is UTF-8."""
    data = content.encode() if isinstance(content, str) else content
    mode = 0o600 if private else 0o666
    with writing(path), ExitStack() as stack:
        path.parent.mkdir(parents=True, exist_ok=True)
        folder = path.parent
        if _notes_for(folder):
            folder = stack.enter_context(draft_folder(folder))
        draft = folder / _draft_name()
        stack.callback(_discard, draft)
        with open(draft, "xb", opener=lambda name, flags: os.open(name, flags, mode)) as file:
            file.write(data)
            if durable:
                file.flush()
                os.fsync(file.fileno())
        os.replace(draft, path)
        if durable:
            sync_folder(path.parent)


def write_linked(path: Path, content: bytes, original: Path) -> None:
    """Write `path` as another name for the file `original`, which is made if need be."""
    with writing(original):
        if not original.exists() or original.read_bytes() != content:
            write_atomically(original, content)
    draft = path.parent / _draft_name()
    try:
        if os.name == "posix":  # Windows could not replace it later.
            original.chmod(original.stat().st_mode & ~0o222)  # An edit would reach every link.
        path.parent.mkdir(parents=True, exist_ok=True)
        os.link(original, draft)
        os.replace(draft, path)
    except OSError:  # Not every disk has links.
        write_atomically(path, content)
    finally:
        _discard(draft)


def _discard(file: Path) -> None:
    with suppress(OSError):
        file.unlink()


@contextmanager
def writing(path: Path) -> Iterator[None]:
    """Turns the system's refusal into a message that names `path`, and not some draft of it."""
    try:
        yield
    except OSError as error:
        cause = (
            DISK_FULL
            if is_disk_full(error)
            else f"{error.strerror or error}. Check the path, its permissions and the free space "
            "on its disk"
        )
        raise GraderError(f"Cannot write {path}: {cause}.") from error


def is_disk_full(error: OSError) -> bool:
    return error.errno in (errno.ENOSPC, errno.EDQUOT)


def sync_folder(folder: Path) -> None:
    """Make a rename in `folder` survive a power cut. Windows cannot open a folder to do so."""
    if hasattr(os, "O_DIRECTORY"):
        handle = os.open(folder, os.O_RDONLY | os.O_DIRECTORY)
        try:
            os.fsync(handle)
        finally:
            os.close(handle)
