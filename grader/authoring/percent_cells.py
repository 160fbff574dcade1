"""Percent-format text as notebook cells and back, to the byte where nothing was edited."""

import json
from collections.abc import Mapping, Sequence
from difflib import SequenceMatcher
from typing import Any

from grader.documents.handouts.notebook import cell_json
from grader.formats.percent import CELL_START, cell_options, cell_ranges, commented, uncommented

KEY = "grader_source"


def to_cells(text: str) -> list[dict[str, Any]]:
    """Each cell remembers its own text, so that its header and spacing can be put back."""
    every = text.removesuffix("\n").split("\n")
    ranges = cell_ranges(every, lambda at: CELL_START.match(every[at]))
    chunks = (every[start - bool(header) : end] for header, start, end in ranges)
    cells = []
    for number, lines in enumerate(filter(None, chunks)):
        header, body, _ = _pieces(lines)
        options = _options(header)
        markdown = options.pop("markdown")
        source = "\n".join(map(uncommented, body) if markdown else body)
        kind = "markdown" if markdown else "code"
        cells.append(cell_json(kind, f"cell-{number}", source, {KEY: lines, **options}))
    return cells


def to_text(cells: Sequence[Mapping[str, Any]]) -> str:
    lines: list[str] = []
    for position, cell in enumerate(cells):
        known = KEY in cell["metadata"]
        header, body, blanks = _pieces(cell["metadata"].get(KEY, []))
        markdown, source = cell["cell_type"] != "code", "".join(cell["source"])
        if not (known or source.strip()):
            continue
        wanted = {key: cell["metadata"].get(key) for key in ("tags", "answer")}
        wanted = {key: value for key, value in wanted.items() if value}
        if _options(header) != {"markdown": markdown, **wanted} or (position and not header):
            options = (f"{key}={json.dumps(value)}" for key, value in wanted.items())
            header = [" ".join(["# %% [markdown]" if markdown else "# %%", *options])]
        new = source.split("\n") if source else []
        if not known and lines and lines[-1]:
            lines.append("")
        lines += [*header, *(_recommented(body, new) if markdown else new)]
        lines += blanks if known else [""] * (position < len(cells) - 1)
    return "".join(f"{line}\n" for line in lines)


def _options(header: list[str]) -> dict[str, Any]:
    return cell_options(header[0] if header else "")


def _pieces(lines: list[str]) -> tuple[list[str], list[str], list[str]]:
    """The `# %%` line if there is one, the body, and the blank lines that follow it."""
    start = 1 if lines and CELL_START.match(lines[0]) else 0
    end = len(lines)
    while end > start and not lines[end - 1].strip():
        end -= 1
    return lines[:start], lines[start:end], lines[end:]


def _recommented(old: list[str], new: list[str]) -> list[str]:
    lines: list[str] = []
    matcher = SequenceMatcher(None, list(map(uncommented, old)), new, autojunk=False)
    for tag, i, i2, j, j2 in matcher.get_opcodes():
        lines += old[i:i2] if tag == "equal" else map(commented, new[j:j2])
    return lines
