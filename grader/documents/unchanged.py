"""Knowing which files are still as they were made, from inputs that have not changed."""

import os
from contextlib import suppress
from pathlib import Path

from grader.course.bundled import bundled_dir
from grader.course.folder import Course
from grader.course.versions import grader_version
from grader.formats.digests import digest
from grader.formats.files import write_atomically

_MOST = 100_000


def makers_version(course: Course) -> str:
    """Changes with grader's code, and with any template."""
    folders = (course.root / "templates", bundled_dir("templates"))
    templates = [path for each in folders for path in sorted(each.rglob("*")) if path.is_file()]
    return digest(grader_version(), *(digest(path.name, path.read_bytes()) for path in templates))


class Made:
    """A list of fingerprints in `file`. Each is of some inputs and of the files made from them.

    Grader's code and the templates are always among the inputs. A file that was edited or removed
    counts as changed. Use it in a `with` block, which saves the list.
    """

    def __init__(self, course: Course, file: Path) -> None:
        self._file, self._common = file, makers_version(course)
        self._known: dict[str, None] = {}
        with suppress(FileNotFoundError):
            self._known = dict.fromkeys(file.read_text(errors="replace").split())
        self._count = len(self._known)

    def __enter__(self) -> "Made":
        return self

    def __exit__(self, *_: object) -> None:
        if len(self._known) > self._count:
            write_atomically(self._file, "\n".join(list(self._known)[-_MOST:]))

    def is_current(self, inputs: str, *places: Path) -> bool:
        """`places` are files, or folders that count with all that is in them."""
        return self._fingerprint(inputs, places) in self._known

    def note(self, inputs: str, *places: Path) -> None:
        self._known[self._fingerprint(inputs, places)] = None

    def _fingerprint(self, inputs: str, places: tuple[Path, ...]) -> str:
        files = [file for place in places for file in (place, *sorted(place.rglob("*")))]
        facts = ((file.name, os.stat(file)) for file in files if file.is_file())
        listing = (f"{name} {each.st_size} {each.st_mtime_ns}" for name, each in facts)
        return digest(self._common, inputs, *listing)
