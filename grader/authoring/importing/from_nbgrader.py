"""An nbgrader source notebook as an outline."""

import ast
import math
import re
import unittest
from collections.abc import Sequence

from grader.authoring.importing.outline import (
    CellError,
    Code,
    Outline,
    Piece,
    Section,
    SourceCell,
    Test,
    Text,
    Written,
    identifier,
)
from grader.authoring.importing.python_code import bound_by, read_by, tree_of

_GAP = ("# YOUR CODE HERE", "raise NotImplementedError()")
_AUTOTEST = re.compile(r"^\s*#+\s*(HASHED )?AUTOTEST\b", re.MULTILINE)
_NOSE = re.compile(r"^([ \t]*)from nose\.tools import (\([^)]*\)|.*)", re.MULTILINE)
_NOSE_NAMES = {"ok_": "assert_true", "eq_": "assert_equal"}


def read_nbgrader(cells: Sequence[SourceCell]) -> Outline:
    outline = Outline("nbgrader")
    pieces = [piece for cell in cells for piece in _pieces(cell, outline)]
    if not any(_is_solved(piece) for piece in pieces):
        for piece in pieces:
            if isinstance(piece, Code) and _has_gap(piece):
                problem = "it has no solution. Give the notebook from source/, not from release/."
                raise CellError(piece.cell.number, problem)
    _share_names(pieces, outline)
    waiting: list[Piece] = []
    for piece in pieces:
        waiting.append(piece)
        if isinstance(piece, Test | Written) or _is_marked_by_hand(piece):
            if not (outline.sections and _goes_on(outline.sections[-1], waiting)):
                outline.sections.append(Section(""))
            outline.sections[-1].pieces += waiting
            waiting = []
    for number, section in enumerate(outline.sections, 1):
        section.title = _title(section) or f"Part {number}"
    outline.close(waiting)
    return outline


def _has_gap(piece: Code) -> bool:
    return _GAP[0] in piece.solved and "raise NotImplementedError" in piece.solved


def _is_solved(piece: Piece) -> bool:
    return isinstance(piece, Code) and piece.solved != piece.stub and not _has_gap(piece)


def _is_marked_by_hand(piece: Piece) -> bool:
    return isinstance(piece, Code) and bool(piece.cell.metadata["nbgrader"].get("grade"))


def _goes_on(section: Section, more: list[Piece]) -> bool:
    """A question's tests all run at its end, so no code that they could notice may follow them."""
    if more[-1].cell is section.pieces[-1].cell:
        return True
    if not isinstance(more[-1], Test):
        return False
    read = {n for test in section.parts if isinstance(test, Test) for n in read_by(test.code)}
    code = [piece for piece in more if isinstance(piece, Code)]
    return not any(piece.solved != piece.stub or bound_by(piece.solved) & read for piece in code)


def _title(section: Section) -> str:
    stubs = [p.stub for p in section.pieces if isinstance(p, Code) and p.solved != p.stub]
    found = re.search(r"(?m)^(?:def|class) (\w+)", stubs[-1] if stubs else "")
    return found[1] if found else ""


def _pieces(cell: SourceCell, outline: Outline) -> list[Piece]:
    about = cell.metadata["nbgrader"]
    graded, solution = about.get("grade"), about.get("solution")
    name = identifier(str(about.get("grade_id") or f"cell_{cell.number}"))
    source, scheme = _regions(cell, cell.source, "MARK SCHEME")
    staff: list[Piece] = [Text(cell, scheme, worked=True)] if scheme else []
    if cell.kind != "code":
        text, model = _regions(cell, source, "SOLUTION")
        if solution and not model:
            text, model = "", source
        pieces: list[Piece] = [Text(cell, text)] if text.strip() else []
        if graded or about.get("task"):
            return [*pieces, Written(cell, name, _points(cell), model), *staff]
        return pieces + ([Text(cell, model, worked=True)] if model else []) + staff
    source = _without_nose(cell, source, outline)
    if _AUTOTEST.search(source):
        raise CellError(
            cell.number,
            "nbgrader generates this test from `### AUTOTEST`. Run `nbgrader generate_assignment "
            "--source_with_tests`, and import the notebook in source_with_tests/.",
        )
    public, hidden = _regions(cell, source, "HIDDEN TESTS")
    whole = re.sub(r"(?m)^.*(BEGIN|END) HIDDEN TESTS.*\n?", "", source)
    if graded and not solution:
        public = _regions(cell, public, "SOLUTION", ["pass"])[0]
        code, public = _plain_python(cell, whole, outline), _plain_python(cell, public, outline)
        public = public if read_by(public) else ""
        shown: list[Piece] = [Text(cell, f"```python\n{public}\n```")] if public else []
        test = Test(cell, name, _points(cell), code, public, bool(hidden), code, in_place=True)
        test.scores = _may_end_in_a_score(code)
        return [*staff, *shown, test]
    if hidden:
        outline.note(cell, "it is no test cell, so its hidden tests earn nothing and are not run.")
    stub, inside = _regions(cell, public, "SOLUTION", _GAP)
    if solution and not inside and stub == public:
        stub = "\n".join(_GAP)
    piece = Code(cell, re.sub(r"(?m)^.*(BEGIN|END) SOLUTION.*\n?", "", public), stub)
    if graded or about.get("task"):
        return [Written(cell, name, _points(cell), ""), *staff, piece]
    return [*staff, piece]


def _may_end_in_a_score(code: str) -> bool:
    """nbgrader takes a number that a test cell ends on for the points earned."""
    body = ast.parse(code).body
    last = ast.unparse(body[-1]) if body and isinstance(body[-1], ast.Expr) else ""
    return bool(last) and not re.match(r"""['"]|print\(|[\w.]*assert""", last)


def _points(cell: SourceCell) -> float:
    try:
        points = float(cell.metadata["nbgrader"].get("points") or 0)
    except (TypeError, ValueError):
        points = math.nan
    if not 0 <= points < math.inf:
        raise CellError(cell.number, "its points must be a number, 0 or more.")
    return points


def _regions(cell: SourceCell, source: str, kind: str, gap: Sequence[str] = ()) -> tuple[str, str]:
    """What lies outside the regions of this kind, with `gap` for each, and what lies inside."""
    outside: list[str] = []
    inside: list[str] = []
    is_open = False
    for line in source.split("\n"):
        # In prose, a sentence about the marker is not one.
        marks = cell.kind == "code" or not re.search(rf"[a-z].*{kind}|{kind}.*[a-z]", line)
        if marks and f"BEGIN {kind}" in line:
            if is_open:
                break
            is_open = True
            outside += [line[: len(line) - len(line.lstrip())] + each for each in gap]
        elif marks and f"END {kind}" in line:
            if not is_open:
                raise CellError(cell.number, f"`END {kind}` has no `BEGIN {kind}` above it.")
            is_open = False
        else:
            (inside if is_open else outside).append(line)
    if is_open:
        raise CellError(cell.number, f"`BEGIN {kind}` is never closed. Add `### END {kind}`.")
    return "\n".join(outside), "\n".join(inside)


def _plain_python(cell: SourceCell, code: str, outline: Outline) -> str:
    try:
        ast.parse(code)
    except SyntaxError as error:
        if (tree := tree_of(code)) is None or re.search(
            r"(?m)^\s*(!|%run|%%(?!time|capture))", code
        ):
            problem = f"the test is not plain Python: {error.msg}, on its line {error.lineno}."
            raise CellError(cell.number, problem) from error
        outline.note(cell, "the test's magics are left out.")
        return ast.unparse(tree)
    return code.strip("\n")


def _without_nose(cell: SourceCell, source: str, outline: Outline) -> str:
    """nose no longer installs. Its assertions were unittest's, under other names."""

    def replaced(found: re.Match[str]) -> str:
        lines = [f"{found[1]}import unittest"]
        for name in re.sub(r"#.*|[()]", "", found[2]).strip(", \n").split(","):
            old, new = (name.split() or [""])[0], (name.split() or [""])[-1]
            first, *rest = _NOSE_NAMES.get(old, old.replace("equals", "equal")).split("_")
            if not hasattr(unittest.TestCase, method := first + "".join(map(str.title, rest))):
                return found[0]
            lines.append(f"{found[1]}{new} = unittest.TestCase().{method}")
        if (note := "nose's assertions are taken from unittest.") not in outline.notes:
            outline.notes.append(note)
        return "\n".join(lines)

    return _NOSE.sub(replaced, source)


def _share_names(pieces: list[Piece], outline: Outline) -> None:
    """A test leaves no names behind here, so each cell gets those that it took from one."""
    left: list[tuple[ast.stmt, set[str], bool]] = []
    for piece in pieces:
        if isinstance(piece, Code):
            if needed := _needed(piece.solved, left, public_only=True):
                piece.solved, piece.stub = needed + piece.solved, needed + piece.stub
                outline.note(piece.cell, "it starts with the lines that it needs of a test above.")
            rebound = bound_by(piece.solved)
            left = [(each, names - rebound, shown) for each, names, shown in left]
        elif isinstance(piece, Test):
            own, shown = ast.parse(piece.code).body, ast.unparse(ast.parse(piece.public))
            piece.code = piece.assertions = _needed(piece.code, left, False) + piece.code
            if piece.public:
                piece.public = _needed(piece.public, left, True) + piece.public
            texts = map(ast.unparse, own)
            left += [(s, bound_by(t), t in shown) for s, t in zip(own, texts, strict=True)]


def _needed(code: str, left: list[tuple[ast.stmt, set[str], bool]], public_only: bool) -> str:
    wanted, lines = read_by(code), list[str]()
    for statement, names, is_public in reversed(left):
        if (names & wanted or (wanted and "*" in names)) and (is_public or not public_only):
            lines.insert(0, text := ast.unparse(statement))
            wanted = (wanted - names) | read_by(text)
    return "".join(f"{line}\n" for line in lines)
