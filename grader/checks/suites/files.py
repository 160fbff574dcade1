"""Where a project question keeps its files, and which parameters its tests read."""

import re
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

PUBLIC, HIDDEN = "project", "hidden"
_PARAMETER = re.compile(rb"""\bparams(?:\.|\[["'])(\w+)""")


def files_under(folder: Path) -> dict[str, bytes]:
    """By relative path, without caches and the files whose names begin with a dot."""
    paths = {file.relative_to(folder): file for file in sorted(folder.rglob("*")) if file.is_file()}
    return {
        path.as_posix(): file.read_bytes()
        for path, file in paths.items()
        if not any(piece.startswith(".") or piece == "__pycache__" for piece in path.parts)
    }


def parameters_read(params: Mapping[str, Any], sources: Iterable[bytes]) -> dict[str, Any]:
    """Only those that the tests name, as others may hold an answer."""
    named = {name.decode() for source in sources for name in _PARAMETER.findall(source)}
    return {name: value for name, value in params.items() if name in named}
