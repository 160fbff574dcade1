"""What is decided about an outline before it is first written."""

import re

from grader.authoring.importing.data_files import sources_of
from grader.authoring.importing.outline import (
    CellError,
    Code,
    Outline,
    Piece,
    SourceCell,
    Test,
    Text,
    unused,
)
from grader.authoring.importing.python_code import bound_by, read_by, tree_of
from grader.authoring.importing.solution_text import without_comments
from grader.checks.answers.compare.assertions import (
    BUILT_INS,
    MODULES,
    NotAComparison,
    split_assertions,
)
from grader.course.assignment import HANDOUT_NAMES


def prepare(outline: Outline, unpacking: str) -> None:
    for section in outline.sections:
        section.pieces = [each for piece in section.pieces for each in _runnable(piece, outline)]
    if unpacking:
        outline.sections[0].pieces.insert(0, Code(SourceCell(1, "code", ""), unpacking, unpacking))
    # A part that was named like a variable would be taken for that variable.
    words = {
        word.lower() for code in sources_of(outline) for word in bound_by(code) | read_by(code)
    }
    taken = words | set(HANDOUT_NAMES)
    for part in (part for section in outline.sections for part in section.parts):
        suffix = ("_test" if isinstance(part, Test) else "_answer") * (part.name.lower() in words)
        part.name = unused(part.name + suffix, taken)
    code = [piece.solved for piece in outline.pieces if isinstance(piece, Code)]
    usual = re.compile(r"(?m)^\s*import .*\b(numpy|math)\b.*")
    own = {name for each in code for name in bound_by(usual.sub("", each))}
    for test in outline.tests:
        test.kept_because = _why_kept(test, own & {*BUILT_INS, *MODULES})


def title_of(outline: Outline) -> str:
    first = next((piece.source for piece in outline.pieces if isinstance(piece, Text)), "")
    return found[1].strip("*# ") if (found := re.search(r"(?m)^# +(.+)", first)) else ""


def _runnable(piece: Piece, outline: Outline) -> list[Piece]:
    """Every given cell must run here, so one that is not meant to is shown as text."""
    if not isinstance(piece, Code):
        return [piece]
    solved = without_comments(piece.solved)
    is_given, parses = piece.solved == piece.stub, tree_of(solved) is not None
    if not is_given and piece.graded and not parses:
        raise CellError(piece.cell.number, "the solution is not valid Python. Fix it.")
    if is_given and (not parses or piece.cell.raises):
        outline.note(piece.cell, "it raises an error or is not plain Python, so it is now text.")
        return [Text(piece.cell, f"```python\n{piece.stub}\n```")]
    if not is_given and not piece.graded:
        outline.note(piece.cell, "no test follows it, so it earns nothing.")
        stub = Text(piece.cell, f"```python\n{piece.stub}\n```")
        return [stub, Text(piece.cell, f"```python\n{solved}\n```", worked=True)]
    return [piece]


def _why_kept(test: Test, redefined: set[str]) -> str:
    if not test.assertions:
        return (
            "it compares what is shown, as text" if test.output else "it is more than a comparison"
        )
    if names := redefined & read_by(test.assertions):
        return f"the notebook has its own `{min(names)}`"
    try:
        split_assertions(test.assertions)
    except NotAComparison as error:
        return str(error)
    return ""
