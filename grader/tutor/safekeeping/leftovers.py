"""Clearing the drafts that killed commands left, which may hold anyone's data."""

import os
import re
import shutil
from collections.abc import Iterator
from pathlib import Path

import psutil

from grader.course.folder import DRAFT_NOTES, STATE, Course
from grader.formats.files import DRAFT
from grader.tutor.safekeeping.backup_file import CONTENT

# The first release's drafts, by name and by all that they can hold.
_OLDER_DRAFTS = {
    r"\.backup-\w{8}": r"backup\.zip|gradebook\.sqlite(-\w+)?",
    r"\.restore-\w{8}": "|".join(map(re.escape, (STATE, *CONTENT))),
    r"\.grader-\w{8}": rf"\.gitignore|secret|{DRAFT.pattern}",
}


def clear_abandoned_drafts(course: Course) -> None:
    """Those that were noted by a process that has ended. Other commands may be running."""
    for note, draft in _noted(course):
        process = note.name.partition(".")[0]
        if process.isdecimal() and not psutil.pid_exists(int(process)):
            _clear_noted(note, draft)


def clear_leftovers(course: Course) -> list[Path]:
    """Every draft, so the course must be locked `alone`. Returns those that could not go."""
    stuck = [draft for note, draft in _noted(course) if not _clear_noted(note, draft)]
    return stuck + [
        path for path in course_paths(course) if _is_draft(course, path) and not _remove(path)
    ]


def course_paths(course: Course) -> Iterator[Path]:
    """All in the course's folder, but for other courses, and what git and environments keep."""
    for folder, inner, files in os.walk(course.root):
        here = Path(folder)
        another = here != course.root and STATE in inner and not here.name.startswith(".")
        if "pyvenv.cfg" in files or here.name == ".git" or another:
            inner.clear()
        else:
            yield from (here / name for name in (*inner, *files))


def _noted(course: Course) -> list[tuple[Path, Path]]:
    found = []
    for note in (course.root / DRAFT_NOTES).glob("*"):
        try:
            found.append((note, Path(os.fsdecode(note.read_bytes()))))
        except FileNotFoundError:
            continue  # Its command has just finished.
    return found


def _clear_noted(note: Path, draft: Path) -> bool:
    # A draft on a drive that is unplugged stays noted.
    if DRAFT.fullmatch(draft.name) and not (draft.parent.is_dir() and _remove(draft)):
        return False
    note.unlink(missing_ok=True)
    return True


def _is_draft(course: Course, path: Path) -> bool:
    if DRAFT.fullmatch(path.name):
        return True
    if not path.name.startswith(".") or path.is_symlink() or not path.is_dir():
        return False
    if path.parent.name == "marking" and path.is_relative_to(course.root / "build"):
        return re.fullmatch(r"\.\w{8}", path.name) is not None
    return any(
        re.fullmatch(name, path.name) and all(re.fullmatch(holds, n) for n in os.listdir(path))
        for name, holds in _OLDER_DRAFTS.items()
    )


def _remove(path: Path) -> bool:
    if path.is_dir():
        shutil.rmtree(path, ignore_errors=True)
    else:
        path.unlink(missing_ok=True)
    return not path.exists()
