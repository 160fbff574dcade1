"""Reading the percent format, in which a `# %%` line starts each cell of a script.

jupytext's reader gives no line numbers, which every message about a cell needs.
"""

import json
import re
from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise
from typing import Any

CELL_START = re.compile(r"# ?%%(?:\s.*)?$")
_OPTION = re.compile(r"(\w+)=")
_MARKDOWN = re.compile(r"\[(markdown|md)\]")


def cell_ranges(
    lines: Sequence[str], is_header: Callable[[int], object]
) -> Iterator[tuple[str, int, int]]:
    """Each cell's header and the range of its body. The lines above the first have no header."""
    for at, end in pairwise([-1, *filter(is_header, range(len(lines))), len(lines)]):
        yield lines[at] if at >= 0 else "", at + 1, end


def cell_options(header: str) -> dict[str, Any]:
    """The `key=JSON` pairs that follow `# %%`, with "markdown" true for a text cell."""
    options: dict[str, Any] = {"markdown": bool(_MARKDOWN.search(header))}
    position = 0
    while found := _OPTION.search(header, position):
        options[found[1]], position = json.JSONDecoder().raw_decode(header, found.end())
    return options


def commented(markdown: str) -> str:
    return "\n".join(f"# {line}" if line else "#" for line in markdown.split("\n"))


def uncommented(line: str) -> str:
    return line[1:].removeprefix(" ") if line.startswith("#") else line
