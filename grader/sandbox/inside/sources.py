"""`inspect.getsource` for a class that a cell defines.

Python looks for a class in its module's file, and the cells are in no file. A function needs no
help, because its code names its cell.
"""

import inspect
import linecache
import re
from typing import Any

from grader.checks.probes.observe import CELL_PREFIX


def install() -> None:
    usual_file, usual_source = inspect.getfile, inspect.findsource

    def getfile(object: Any) -> str:
        return place[0] if (place := _place(object)) else usual_file(object)

    def findsource(object: Any) -> tuple[list[str], int]:
        if place := _place(object):
            return linecache.getlines(place[0]), place[1]
        return usual_source(object)

    inspect.getfile, inspect.findsource = getfile, findsource


def _place(kind: Any) -> tuple[str, int] | None:
    """The cell, and the index of the first line."""
    if not isinstance(kind, type) or kind.__module__ != "__main__":
        return None
    header = re.compile(rf"\s*class\s+{re.escape(kind.__name__)}\b")
    places = [
        (file, index)
        for file in list(linecache.cache)
        if file.startswith(CELL_PREFIX)
        for index, line in enumerate(linecache.getlines(file))
        if header.match(line)
    ]
    # Of several classes with one name, a method tells which this is. Otherwise it is the last.
    for member in vars(kind).values():
        if inspect.isfunction(member) and (code := member.__code__).co_qualname.startswith(
            f"{kind.__qualname__}."
        ):
            above = [p for p in places if p[0] == code.co_filename and p[1] < code.co_firstlineno]
            places = above or places
    if not places:
        return None
    file, index = places[-1]
    while index and linecache.getlines(file)[index - 1].lstrip().startswith("@"):
        index -= 1
    return file, index
