"""Proof that the libraries can be read.

On some file systems, such as a Windows drive under WSL, Landlock accepts a rule and then denies
the folder all the same. Right answers would fail wherever a library loads a part of itself late.
"""

import os
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from grader.sandbox.confinement.paths import View


def choose(view: View, pieces: Iterable[Path]) -> dict[str, Path]:
    """A file for each root, and for each disk in a folder that is allowed piece by piece."""
    files: dict[str, Path] = {}
    sampled = set()
    for piece in pieces:
        folder = piece if piece in view.roots else piece.parent
        with suppress(OSError):
            place = (folder, piece.stat().st_dev)
            if place not in sampled and (file := _a_file_in(piece)):
                sampled.add(place)
                files[file] = folder
    return files


def require_readable(files: dict[str, Path]) -> None:
    for file, folder in files.items():
        try:
            os.close(os.open(file, os.O_RDONLY))
        except PermissionError:
            raise PermissionError(
                f"{folder} cannot be read in the sandbox although it is allowed, so right answers "
                "would fail. This happens on a Windows drive under WSL (/mnt/c) and on some shared "
                "drives. Install Python and its libraries on Linux's own disk, such as under ~"
            ) from None
        except OSError:
            continue  # removed since it was chosen


def _a_file_in(piece: Path) -> str | None:
    if piece.is_file():
        return str(piece) if os.access(piece, os.R_OK) else None
    for folder, _, names in os.walk(piece):
        for path in (f"{folder}/{name}" for name in names):
            if not os.path.islink(path) and os.path.isfile(path) and os.access(path, os.R_OK):
                return path
    return None
