"""A notebook or a script as one flat list of statements and text."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Literal

from grader.course.cells import TOOLS_MARK
from grader.gradebook.findings import Finding
from grader.grading.submissions.statements import Statement, describe, split

LABEL_START = re.compile(r"\s*\*\*Your answer \(")
"""A written part's label is text, even where its cell was turned into code."""
_HASH = re.compile(r"^[ \t]*#[ ]?", re.MULTILINE)
_NO_CODE = Statement("", "other")


class Unusable(Exception):
    """A file holds no work that can be read. The finding lacks only its `file`."""

    def __init__(self, finding: Finding) -> None:
        super().__init__(finding)
        self.finding = finding


@dataclass(frozen=True)
class Image:
    name: str
    """What Markdown calls it after `attachment:`; empty for a saved plot."""
    mime: str
    data: str
    """Base64, as the notebook had it. Nothing has checked that it is a picture."""


@dataclass(frozen=True)
class Block:
    """One top-level statement, one stretch of text, or a cell's saved plots."""

    kind: Literal["code", "text", "comment", "plots"]
    source: str
    cell: int
    """Counted from 1, Markdown cells included."""
    line: int = 0
    """The index of its first line: in the cell for a notebook, in the file for a script."""
    origin: str = ""
    """The id of the handout cell that its cell claims to be. Copies make the same claim."""
    statement: Statement = _NO_CODE
    images: tuple[Image, ...] = ()


@dataclass(frozen=True)
class Document:
    name: str
    is_script: bool
    blocks: tuple[Block, ...]
    stamps: tuple[Mapping[str, str], ...] = field(default=())


def code_blocks(source: str, cell: int, line: int = 0, origin: str = "") -> Iterator[Block]:
    """The statements of a code cell, and the comments between them."""
    lines, done = source.split("\n"), 0
    for first, text in (*split(source), (len(lines), "")):
        between = (each for each in lines[done:first] if not each.startswith(TOOLS_MARK))
        if comment := _HASH.sub("", "\n".join(between)).strip("\n"):
            yield Block("comment", comment, cell, line + done, origin)
        if text:
            yield Block("code", text, cell, line + first, origin, describe(text))
        done = first + text.count("\n") + 1
