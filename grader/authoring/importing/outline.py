"""A notebook of either tool as plain pieces, each with the number of its cell."""

import keyword
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from grader.authoring.importing.python_code import bound_by, read_by
from grader.errors import GraderError


class CellError(GraderError):
    def __init__(self, cell: int, problem: str) -> None:
        super().__init__(f"cell {cell}: {problem}")


@dataclass(frozen=True)
class SourceCell:
    number: int
    """From 1, counting every cell."""
    kind: str
    source: str
    metadata: Mapping[str, Any] = field(default_factory=dict)
    outputs: tuple[Mapping[str, Any], ...] = ()
    attachments: Mapping[str, Any] = field(default_factory=dict)

    @property
    def raises(self) -> bool:
        """Whether it is meant to fail, as a lesson about errors is."""
        failed = any(each.get("output_type") == "error" for each in self.outputs)
        return failed or "raises-exception" in self.metadata.get("tags", ())


@dataclass
class Text:
    cell: SourceCell
    source: str
    worked: bool = False
    """For staff only."""


@dataclass
class Code:
    cell: SourceCell
    solved: str
    stub: str
    graded: bool = True


@dataclass
class Written:
    cell: SourceCell
    name: str
    points: float
    model: str


@dataclass
class Test:
    cell: SourceCell
    name: str
    points: float
    code: str
    public: str
    """What a student may run of it."""
    hidden: bool
    """Whether any of it is hidden."""
    assertions: str
    """The same test as plain assertions, where it can be put so."""
    output: str | None = None
    in_place: bool = False
    scores: bool = False
    """Whether a number that it ends on is the points earned."""
    hint: str = ""
    kept_because: str = ""
    """Why it is not judged outside the sandbox, if it is not."""
    passes_untouched: bool = False


Piece = Text | Code | Written | Test


@dataclass
class Section:
    """What becomes one question."""

    title: str
    pieces: list[Piece] = field(default_factory=list)

    @property
    def parts(self) -> list[Written | Test]:
        return [piece for piece in self.pieces if isinstance(piece, Written | Test)]


@dataclass
class Outline:
    tool: str
    sections: list[Section] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    """Everything that was changed or left out."""
    listed_files: list[str] = field(default_factory=list)
    private_files: list[str] = field(default_factory=list)

    @property
    def pieces(self) -> list[Piece]:
        return [piece for section in self.sections for piece in section.pieces]

    @property
    def tests(self) -> list[Test]:
        return [piece for piece in self.pieces if isinstance(piece, Test)]

    def note(self, cell: SourceCell, text: str) -> None:
        if (line := f"Cell {cell.number}: {text}") not in self.notes:
            self.notes.append(line)

    def close(self, rest: list[Piece]) -> None:
        """End with the cells below the last question. Its tests must not notice them."""
        if not self.sections:
            return
        code = [piece for piece in rest if isinstance(piece, Code)]
        tests = [part.code for part in self.sections[-1].parts if isinstance(part, Test)]
        read = {name for test in tests for name in read_by(test)}
        disturbs = any(bound_by(piece.solved) & read for piece in code)
        if disturbs or all(piece.solved == piece.stub for piece in code):
            for piece in code:
                piece.graded = False
        self.sections[-1].pieces += rest


def identifier(text: str) -> str:
    name = re.sub(r"[^A-Za-z0-9]+", "_", text).strip("_")[:50] or "part"
    return f"q{name}" if name[0].isdigit() or keyword.iskeyword(name) else name


def unused(name: str, taken: set[str], joint: str = "_") -> str:
    """`name`, numbered if need be. It is added to `taken`."""
    found, number = name, 1
    while found.lower() in taken:
        found = f"{name}{joint}{(number := number + 1)}"
    taken.add(found.lower())
    return found
