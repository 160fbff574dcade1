"""The zip that `grader backup` writes, opened for reading."""

import json
import shutil
import sqlite3
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path, PurePosixPath

from grader.course.folder import STATE, read_secret
from grader.errors import GraderError
from grader.gradebook.blobs import blob_name, is_intact
from grader.gradebook.integrity import damage, open_copy
from grader.gradebook.presence import FILE_NAME

FORMAT = 1
MANIFEST = "grader-backup.json"
ARCHIVE, REPLACED = "archive", "replaced"
"""Folders of the state that hold earlier terms, and what a restore set aside."""
CONTENT = ("assignments", "solutions", "templates")
GRADEBOOK, SECRET = f"{STATE}/{FILE_NAME}", f"{STATE}/secret"

_BROKEN = (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, RuntimeError)


class DamagedBackup(GraderError):
    def __init__(self, path: Path, how: str) -> None:
        super().__init__(f"{path} {how}. Use another backup.")


def stored_name(digest: str) -> str:
    return f"{STATE}/{blob_name(digest)}"


def is_backup(path: Path) -> bool:
    try:
        with zipfile.ZipFile(path) as archive:
            return MANIFEST in archive.namelist()
    except (OSError, *_BROKEN):
        return False


class Backup:
    """A backup whose manifest and names have been checked."""

    def __init__(self, path: Path, archive: zipfile.ZipFile) -> None:
        self.path, self._archive = path, archive
        try:
            with archive.open(MANIFEST) as file:
                manifest = json.loads(file.read(10_000))
            version = manifest["format"]
        except (ValueError, LookupError, TypeError, *_BROKEN):
            raise DamagedBackup(path, f"has a damaged {MANIFEST}") from None
        if version != FORMAT:
            raise GraderError(f"{path} was made by a newer grader. Upgrade grader to open it.")
        names = (n for n in archive.namelist() if n != MANIFEST and not n.endswith("/"))
        self.names = list(dict.fromkeys(names))
        for name in self.names:
            pieces = PurePosixPath(name).parts
            if len(pieces) < 2 or pieces[0] not in (STATE, *CONTENT) or ".." in pieces:
                raise GraderError(f"{path} holds {name!r}, which no backup has. It was refused.")
        self.secret_was_lost = manifest.get("secret") is False
        self.size = sum(entry.file_size for entry in archive.infolist())

    def read(self, name: str) -> bytes | None:
        try:
            return self._archive.read(name)
        except (KeyError, *_BROKEN):
            return None

    @property
    def secret(self) -> bytes | None:
        return read_secret(self.read(SECRET) or b"")

    def stored_file(self, digest: str) -> bytes | None:
        """A student's file, if it is here and matches its hash."""
        content = self.read(stored_name(digest))
        return content if is_intact(content, digest) else None

    def extract(self, names: list[str], folder: Path) -> None:
        try:
            self._archive.extractall(folder, names)
        except KeyError:
            lacking = min(set(names) - set(self.names))
            raise DamagedBackup(self.path, f"lacks {lacking}") from None
        except _BROKEN as error:
            raise DamagedBackup(self.path, f"is damaged: {error}") from error

    @contextmanager
    def gradebook(self, folder: Path) -> Iterator[sqlite3.Connection]:
        """Its gradebook, unpacked under `folder` and found sound."""
        if GRADEBOOK in self.names:
            self.check_room(folder, self._archive.getinfo(GRADEBOOK).file_size)
        self.extract([GRADEBOOK], folder)
        with open_copy(folder / GRADEBOOK) as connection:
            if found := damage(connection, self.path):
                raise DamagedBackup(self.path, f"has a damaged gradebook: {found}")
            yield connection

    def check_room(self, folder: Path, size: int) -> None:
        if size > shutil.disk_usage(folder).free:
            raise GraderError(
                f"{self.path} unpacks to more than the free space on this disk. Free some space "
                "and run the command again."
            )


@contextmanager
def open_backup(path: Path) -> Iterator[Backup]:
    if not is_backup(path):
        raise GraderError(f"{path} is not a whole backup made by `grader backup`.")
    with zipfile.ZipFile(path) as archive:
        yield Backup(path, archive)
