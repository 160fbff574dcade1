"""A rendered solution as cells, each with its role."""

import functools
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from grader.checks.judge.solution import Code
from grader.course.cells import PLACEHOLDER, Role, written_label
from grader.course.solution_comments import split_cell
from grader.course.solution_template import Line, Stretch
from grader.errors import AuthorError
from grader.formats.percent import CELL_START, cell_options, cell_ranges, uncommented

_SOLUTION_COMMENT = re.compile(r"(BEGIN|END) SOLUTION")


@dataclass(frozen=True)
class SolutionCell:
    role: Role
    stub: str
    solved: str
    line: int
    part: str = ""
    code: Code | None = None
    """For the cells that the solution runs: givens and answers."""


def read_cells(
    stretches: Sequence[Stretch], file: Path, variant: str, parses: bool = False
) -> list[SolutionCell]:
    """`parses` says that the code is already known to be valid Python."""
    try:
        return [cell for stretch in stretches for cell in _cells_in(stretch, str(file), parses)]
    except AuthorError as error:
        raise AuthorError(error.problem, file, error.line, variant) from error


@functools.lru_cache(maxsize=1024)  # most cells are the same for the whole class
def _cells_in(stretch: Stretch, file: str, parses: bool) -> list[SolutionCell]:
    cells, lines = [], stretch.lines()
    texts = [line.text for line in lines]
    ranges = cell_ranges(texts, lambda at: not lines[at].continues and CELL_START.match(texts[at]))
    for header, first, end in ranges:
        start = lines[first - 1].number if header else 1
        try:
            cell = _cell(header, start, lines[first:end], file, parses)
        except AuthorError as error:
            raise AuthorError(error.problem, line=error.line or start) from error
        if cell:
            cells.append(cell)
    return cells


def _cell(
    header: str, start: int, body: Sequence[Line], file: str, parses: bool
) -> SolutionCell | None:
    try:
        options = cell_options(header)
    except ValueError as error:
        raise AuthorError('Cell options are key=JSON, as in tags=["lab"].') from error
    allowed = ["worked"] if options["markdown"] else ["lab"]
    keys = {"markdown", "tags", "answer"} if options["markdown"] else {"markdown", "tags"}
    # A misspelt option would put a model answer in the handout.
    if options.keys() - keys or options.get("tags", allowed) != allowed:
        raise AuthorError(
            'A code cell may have tags=["lab"]; a [markdown] cell may have tags=["worked"] or '
            'answer="name". There are no other options.'
        )
    filled = [i for i, line in enumerate(body) if line.text.strip()]
    body = body[filled[0] : filled[-1] + 1] if filled else ()
    if options["markdown"]:
        return _text_cell(options, start, body)
    return _code_cell("tags" in options, start, body, file, parses) if body else None


def _text_cell(options: dict[str, Any], start: int, body: Sequence[Line]) -> SolutionCell:
    lines = (line.text if line.continues else uncommented(line.text) for line in body)
    text = "\n".join(lines).strip("\n")
    if "answer" in options:
        label = written_label(str(options["answer"]))
        stub, solved = f"{label}\n\n{PLACEHOLDER}", f"{label}\n\n{text}"
        return SolutionCell("written", stub, solved, start, str(options["answer"]))
    if "tags" in options:
        return SolutionCell("worked", "", text, start)
    for line in body:
        if _SOLUTION_COMMENT.search(line.text):
            raise AuthorError(
                "Solution comments hide nothing in Markdown. Put a model answer in a cell of its "
                'own: # %% [markdown] answer="name".',
                line=line.number,
            )
    return SolutionCell("text", text, text, start)


def _code_cell(
    lab: bool, start: int, body: Sequence[Line], file: str, parses: bool
) -> SolutionCell:
    try:
        split = split_cell("\n".join(line.text for line in body), parses)
    except AuthorError as error:
        raise AuthorError(error.problem, line=body[(error.line or 1) - 1].number) from error
    has_gaps = split.stub != split.solved
    if lab and has_gaps:
        raise AuthorError("A lab is not graded, so it cannot hold solution comments.")
    if lab:
        return SolutionCell("lab", split.stub, split.solved, start)
    numbers = tuple(body[origin - 1].number for origin in split.origins) or (start,)
    code = Code(file, split.solved, numbers, split.hidden)
    return SolutionCell(
        "answer" if has_gaps else "given", split.stub, split.solved, start, "", code
    )
