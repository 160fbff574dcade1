"""The files of a form that was refused or must be confirmed. No page can refill a file field."""

import secrets
import shutil
import tempfile
import threading
import time
from dataclasses import dataclass

from werkzeug.datastructures import FileStorage, MultiDict

KEPT_SECONDS = 3600

Files = MultiDict[str, FileStorage]


@dataclass(frozen=True)
class _Kept:
    ticket: str
    files: Files
    until: float


class KeptFiles:
    """One form's files for each person, on disk and without a name, so that a kill leaves none."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._kept: dict[str, _Kept] = {}

    def keep(self, whose: str, files: Files) -> str:
        """The ticket with which to get them back."""
        now = time.monotonic()
        kept = _Kept(secrets.token_hex(8), _copied(files), now + KEPT_SECONDS)
        with self._lock:
            for who, old in list(self._kept.items()):
                if who == whose or old.until < now:
                    for _, file in self._kept.pop(who).files.items(multi=True):
                        file.close()
            self._kept[whose] = kept
        return kept.ticket

    def fetch(self, whose: str, ticket: str) -> Files | None:
        with self._lock:
            kept = self._kept.get(whose)
            return _copied(kept.files) if kept and kept.ticket == ticket else None


def chosen(files: Files) -> Files:
    """A file field that was left empty is sent as a file with no name."""
    return MultiDict((name, file) for name, file in files.items(multi=True) if file.filename)


def _copied(files: Files) -> Files:
    copies = Files()
    for name, file in files.items(multi=True):
        copy = tempfile.TemporaryFile()  # noqa: SIM115
        file.seek(0)
        shutil.copyfileobj(file.stream, copy)
        copy.seek(0)
        copies.add(name, FileStorage(copy, file.filename, name, file.content_type))
    return copies
