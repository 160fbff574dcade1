"""Zips and folders, read within stated limits and never extracted to disk.

A class's download is listed first and read a student at a time. A member that cannot be
taken is listed with its `problem`, so that it stops nobody else.
"""

import io
import os
import re
import stat
import struct
import unicodedata
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from datetime import datetime
from functools import partial
from pathlib import Path

from grader.errors import GraderError

MB = 1024 * 1024
MAX_FILE_BYTES = 100 * MB
MAX_SUBMISSION_BYTES = 200 * MB
MAX_SUBMISSION_FILES = 2_000
MAX_DOWNLOAD_FILES = 500_000
MAX_DOWNLOAD_EXPANSION = 200
"""Beyond its first 2 GB, a class's zip may expand to this many times its own size."""
MAX_NESTING = 3
MAX_FOLDER_DEPTH = 20
REFUSED_NOTE = "grader-refused.txt"
"""Stored with an attempt in place of the files that intake refused: one cause a line."""

_CLUTTER_FOLDERS = {
    *("__macosx", ".ipynb_checkpoints", "__pycache__", ".git", ".idea", ".vscode", ".spyproject"),
    *(".venv", "site-packages", "node_modules", ".virtual_documents", ".otter_log", ".grader"),
}
_CLUTTER_FILES = {".ds_store", "thumbs.db", "desktop.ini"}
_ZIP_ERRORS = (
    zipfile.BadZipFile,
    zlib.error,
    struct.error,
    EOFError,
    OSError,
    ValueError,
    OverflowError,
    RuntimeError,
)
_UTF8_NAME, _ENCRYPTED = 0x800, 0x1


class ArchiveError(GraderError):
    """An archive, or one member of it, is damaged or beyond a limit."""


@dataclass(frozen=True)
class Entry:
    """One file of a zip or folder. Nothing is read until `read` is called."""

    name: str
    """Relative, with forward slashes, in composed Unicode (NFC)."""
    size: int
    modified: datetime | None
    """Naive local time, which is all that a zip records."""
    problem: str
    """Why the file is refused, or empty. Completes "<name> ..."."""
    _load: Callable[[], bytes] = field(repr=False, compare=False)

    def read(self) -> bytes:
        """The file's content. Raises `ArchiveError`."""
        if self.problem:
            raise ArchiveError(f"{self.name} {self.problem}")
        try:
            return self._load()
        except _ZIP_ERRORS as error:
            cause = getattr(error, "strerror", None) or "it is damaged"
            raise ArchiveError(f"{self.name} cannot be read: {cause}") from error


@contextmanager
def open_download(path: Path) -> Iterator[list[Entry]]:
    """The files of a folder, a zip or a single file, sorted by name and without clutter.

    Zips inside it stay closed: they are a student's work, and `unpack` opens them at grading.
    """
    if not path.exists():
        raise ArchiveError(f"{path} does not exist. Give the folder or zip of submissions.")
    if path.is_dir():
        yield sorted(_at_most(_walk(path, ""), MAX_DOWNLOAD_FILES, str(path)), key=_by_name)
    elif path.suffix.lower() == ".zip" or (not path.suffix and zipfile.is_zipfile(path)):
        with _open_zip(path, str(path), ". Download it again, or give its folder.") as archive:
            entries = _at_most(_members(archive), MAX_DOWNLOAD_FILES, str(path))
            room = 2048 * MB + MAX_DOWNLOAD_EXPANSION * path.stat().st_size
            if sum(entry.size for entry in entries if not entry.problem) > room:
                raise ArchiveError(
                    f"{path} expands to over {MAX_DOWNLOAD_EXPANSION} times its size. If that is "
                    "expected, extract it and give the folder."
                )
            yield sorted(entries, key=_by_name)
    else:
        yield [_file_entry(path.resolve(), path.name)]


def read_entries(entries: Iterable[Entry]) -> tuple[dict[str, bytes], list[str]]:
    """One student's files by name, and a sentence for each that could not be taken."""
    files: dict[str, bytes] = {}
    problems, room = [], MAX_SUBMISSION_BYTES
    for entry in entries:
        if len(files) >= MAX_SUBMISSION_FILES or (not entry.problem and entry.size > room):
            problems.append(f"the submission {_TOO_MUCH}")
            break
        try:
            files[_unused(entry.name, files)] = entry.read()
            room -= entry.size
        except ArchiveError as error:
            problems.append(str(error))
    return files, problems


def unpack(files: Mapping[str, bytes]) -> tuple[dict[str, bytes], list[str]]:
    """One student's files with each zip replaced by its members, as `work.zip/member`.

    A zip that is damaged, holds a link or a `../` name, or is beyond a limit is refused whole,
    and a sentence in the second result says why.
    """
    unpacker = _Unpacker()
    for name, content in files.items():
        if not is_clutter(name):
            unpacker.add(name, content, 0)
    return unpacker.files, unpacker.problems


def is_clutter(name: str) -> bool:
    """Whether a path is something that an editor or an operating system left behind."""
    *folders, last = name.lower().split("/")
    if last in _CLUTTER_FILES or last.startswith(("._", "~$", ".~")):
        return True
    return not _CLUTTER_FOLDERS.isdisjoint(folders)


def is_safe_name(name: str) -> bool:
    """Whether a path stays inside the folder that it is relative to."""
    leaves = name.startswith("/") or re.match(r"[A-Za-z]:/", name) or ".." in name.split("/")
    return not leaves and "\0" not in name


_TOO_LARGE = f"is over the limit of {MAX_FILE_BYTES // MB} MB for one file"
_TOO_MUCH = (
    f"is over the limit of {MAX_SUBMISSION_BYTES // MB} MB or {MAX_SUBMISSION_FILES:,} files"
)
_LINK = "is a link, which is never followed"


class _Unpacker:
    def __init__(self) -> None:
        self.files: dict[str, bytes] = {}
        self.problems: list[str] = []
        self.bytes_left, self.files_left = MAX_SUBMISSION_BYTES, MAX_SUBMISSION_FILES

    def add(self, name: str, content: bytes, depth: int) -> None:
        if not _is_zip(name, content):
            self.files[_unused(name, self.files)] = content
            return
        try:
            members = self.open(name, content, depth)
        except ArchiveError as error:
            self.problems.append(str(error))
            return
        for member, data in members:
            self.add(f"{name}/{member}", data, depth + 1)

    def open(self, name: str, content: bytes, depth: int) -> list[tuple[str, bytes]]:
        if depth >= MAX_NESTING:
            raise ArchiveError(f"{name} is refused: zips are nested more than {MAX_NESTING} deep")
        with _open_zip(io.BytesIO(content), name) as archive:
            entries = _at_most(_members(archive), self.files_left, name)
            if refused := next((entry for entry in entries if entry.problem), None):
                raise ArchiveError(f"{name} is refused: {refused.name} {refused.problem}")
            size = sum(entry.size for entry in entries)
            if size > self.bytes_left:
                raise ArchiveError(f"{name} is refused: unpacked, it {_TOO_MUCH}")
            self.bytes_left -= size
            self.files_left -= len(entries)
            return [(entry.name, entry.read()) for entry in entries]


def _is_zip(name: str, content: bytes) -> bool:
    # Spreadsheets, documents and numpy archives are zips too, and must stay as they are.
    suffix = os.path.splitext(name)[1].lower()
    if content.startswith(b"PK"):
        return suffix == ".zip" or (suffix in ("", ".ipynb", ".py") and content[2:4] == b"\3\4")
    return suffix == ".zip" and not content.lstrip().startswith((b"{", b"#"))


def _by_name(entry: Entry) -> str:
    return entry.name


def _unused(name: str, taken: Mapping[str, bytes]) -> str:
    """A zip may hold one name twice; both are kept."""
    stem, suffix = os.path.splitext(name)
    copy = 1
    while name in taken:
        copy += 1
        name = f"{stem} ({copy}){suffix}"
    return name


def _at_most(entries: Iterable[Entry], limit: int, label: str) -> list[Entry]:
    kept: list[Entry] = []
    for entry in entries:
        if len(kept) >= limit:
            raise ArchiveError(f"{label} is refused: it holds more than {limit:,} files")
        kept.append(entry)
    return kept


def _open_zip(source: Path | io.BytesIO, label: str, mend: str = "") -> zipfile.ZipFile:
    try:
        return zipfile.ZipFile(source)
    except _ZIP_ERRORS as error:
        cause = getattr(error, "strerror", None) or "it is damaged, cut short or not a zip"
        raise ArchiveError(f"{label} cannot be opened: {cause}{mend}") from error


def _members(archive: zipfile.ZipFile) -> Iterator[Entry]:
    for info in archive.infolist():
        name = _tidy(_member_name(info).replace("\\", "/"))
        if name.endswith("/") or not name or (is_clutter(name) and is_safe_name(name)):
            continue
        modified = None
        with suppress(ValueError):
            modified = datetime(*info.date_time)
        load = partial(_read_member, archive, info)
        yield Entry(name, info.file_size, modified, _member_problem(name, info), load)


def _member_problem(name: str, info: zipfile.ZipInfo) -> str:
    if not is_safe_name(name):
        return "has a name that leads outside the archive"
    if stat.S_ISLNK(info.external_attr >> 16):
        return _LINK
    if info.file_size > MAX_FILE_BYTES:
        return _TOO_LARGE
    if info.flag_bits & _ENCRYPTED:
        return "is protected by a password"
    # zipfile cannot bound how far bzip2 or LZMA expands in one step.
    if info.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        return "is compressed in an unusual way (only Deflate is read)"
    return ""


def _read_member(archive: zipfile.ZipFile, info: zipfile.ZipInfo) -> bytes:
    with archive.open(info) as member:
        # The size bounds the work even when the header lies; the checksum then fails.
        return member.read(info.file_size + 1)


def _member_name(info: zipfile.ZipInfo) -> str:
    """The name as its writer meant it: many tools write UTF-8 without saying so."""
    if info.flag_bits & _UTF8_NAME or info.filename.isascii():
        return info.filename
    raw = info.orig_filename.encode("cp437")
    extra = info.extra
    while len(extra) >= 4:
        tag, size = struct.unpack("<HH", extra[:4])
        body, extra = extra[4 : 4 + size], extra[4 + size :]
        if tag == 0x7075 and body[:5] == struct.pack("<BL", 1, zlib.crc32(raw)):
            return body[5:].decode(errors="replace")  # Info-ZIP's Unicode path field
    return _legacy_text(raw)


def _legacy_text(raw: bytes) -> str:
    with suppress(UnicodeDecodeError):
        return raw.decode()
    readings = [raw.decode(page, errors="replace") for page in ("cp437", "cp850", "cp1252")]
    return max(readings, key=_plausibility)


def _plausibility(text: str) -> int:
    """Latin letters count for a reading; a capital in the middle of a word counts against."""
    return sum(
        unicodedata.name(char, "").startswith("LATIN") - (char.isupper() and before.islower())
        for before, char in zip(f" {text}", text, strict=False)
        if not char.isascii()
    )


def _tidy(name: str) -> str:
    return unicodedata.normalize("NFC", re.sub(r"(?<![^/])\./|(?<=/)/+", "", name))


def _walk(folder: Path, prefix: str) -> Iterator[Entry]:
    try:
        children = list(folder.iterdir())
    except OSError as error:
        if not prefix:
            raise ArchiveError(f"{folder} cannot be read: {error.strerror}") from error
        yield Entry(prefix + "*", 0, None, f"cannot be read: {error.strerror}", bytes)
        return
    for child in children:
        name = prefix + _legacy_text(os.fsencode(child.name))
        if child.is_symlink() or not os.path.isdir(child):
            if not is_clutter(name):
                yield _file_entry(child, name)
        elif name.count("/") >= MAX_FOLDER_DEPTH:
            yield Entry(name, 0, None, f"is more than {MAX_FOLDER_DEPTH} folders deep", bytes)
        elif not is_clutter(f"{name}/"):
            yield from _walk(child, f"{name}/")


def _file_entry(path: Path, name: str) -> Entry:
    name = _tidy(name)
    try:
        info = path.lstat()
    except OSError as error:
        return Entry(name, 0, None, f"cannot be read: {error.strerror}", bytes)
    problem = ""
    if not stat.S_ISREG(info.st_mode):
        problem = _LINK if stat.S_ISLNK(info.st_mode) else "is not an ordinary file"
    elif info.st_size > MAX_FILE_BYTES:
        problem = _TOO_LARGE
    modified = datetime.fromtimestamp(info.st_mtime)
    return Entry(name, info.st_size, modified, problem, path.read_bytes)
