"""What was handed out, indexed so that it can be told from what the student wrote."""

import re
from collections import defaultdict
from functools import lru_cache

from grader.course.cells import PLACEHOLDER, Role, Worksheet, WorksheetCell
from grader.grading.submissions.blocks import Block, code_blocks

HELPERS = frozenset({"self_check", "self_check_results", "show_lab"})
NOT_RUN: frozenset[Role] = frozenset({"setup", "data", "lab", "check"})

_DECORATION = re.compile(r"[^!-~]+|[#*_`\\\"'?]+")
_OTHER_SCRIPTS = re.compile(r"[\u0370-\u1dff\u1f00-\u1fff\u2e80-\ud7ff\uf900-\ufdff]{2,}")
"""Words in Greek, Cyrillic, Arabic, Chinese and the like. A lone letter is a symbol, such as ε."""
_HEADING = re.compile(
    r"[#*\s]*+(?:(?:Question|Q|Exercise|Problem) ?(\d{1,3})\b[:.)]?)?"
    r"(.*?)(?:\([\d.]++ (?:bonus )?points?(?: \+ [\d.]++ bonus)?\))?[*\s]*+",
    re.IGNORECASE,
)
_LABEL = re.compile(r"[#*\s]*Your answer \(`?(\w+)`?\)[:*]*", re.IGNORECASE)
_DISTINCTIVE = 16
_MAX_CACHED = 20_000


@lru_cache(maxsize=4096)
def _short_gist(line: str) -> str:
    words = [] if line.isascii() else _OTHER_SCRIPTS.findall(line)
    return "".join([_DECORATION.sub("", line), *words]).lower()


def gist(line: str) -> str:
    """A line of text without what editors, exports and encodings change."""
    return _short_gist(line) if len(line) < 1_000 else _short_gist.__wrapped__(line)


@lru_cache(maxsize=1024)
def _read_cell(
    cell_id: str, kind: str, role: Role, text: str
) -> tuple[tuple[Block, ...], frozenset[str], tuple[str, ...]]:
    """A cell's statements, its lines, and those that tell it from others. Most are class-wide."""
    blocks = list(code_blocks(text, 0, 0, cell_id)) if kind == "code" else []
    if kind == "code" and role in ("setup", "data"):
        text = "\n".join(block.source for block in blocks if block.kind == "comment")
    lines = [line for line in map(gist, text.split("\n")) if line]
    telling = (line for at, line in enumerate(lines) if at == 0 or len(line) >= _DISTINCTIVE)
    code = tuple(block for block in blocks if block.kind == "code")
    return code, frozenset(lines), () if role == "written" else tuple(telling)


@lru_cache(maxsize=4096)
def _as_heading(line: str, is_comment: bool) -> tuple[int, str, bool] | None:
    """The number and title that a line would have as a heading, and whether it is set as one."""
    marked = line.lstrip().startswith(("#", "**"))
    found = _HEADING.fullmatch(line) if marked or is_comment or len(line) <= 20 else None
    if not found or not (marked or found[1]):
        return None
    return int(found[1] or 0), gist(found[2]), marked


class Handout:
    def __init__(self, worksheet: Worksheet) -> None:
        self.worksheet = worksheet
        self.cells = {cell.id: cell for cell in worksheet.cells}
        self.written = {
            cell.part: cell.question for cell in worksheet.cells if cell.role == "written"
        }
        self.coded = {
            name: question
            for question, names in worksheet.parts.items()
            for name in names
            if name not in self.written
        }
        """The question of each autograded part."""
        self.tested = {name: worksheet.subjects.get(name, [name]) for name in self.coded}
        """The names in the code that each of those parts tests."""
        self.code: dict[str, list[Block]] = {}
        """The statements of each code cell, by its id."""
        self._holders: dict[str, list[WorksheetCell]] = defaultdict(list)
        self._lines: dict[str, frozenset[str]] = {}
        self._quoted: dict[str, list[WorksheetCell]] = defaultdict(list)
        self._titles: dict[str, str] = {}
        for cell in worksheet.cells:
            self._index(cell)
        self._private = {
            name
            for cell in worksheet.cells
            if cell.role in ("setup", "data")
            for block in self.code[cell.id]
            for name in block.statement.binds
            if name.startswith("_") and name.strip("_")
        }

    def _index(self, cell: WorksheetCell) -> None:
        read = _read_cell if len(cell.source) < _MAX_CACHED else _read_cell.__wrapped__
        code, self._lines[cell.id], quoted = read(cell.id, cell.kind, cell.role, cell.source)
        if cell.kind == "code":
            self.code[cell.id] = list(code)
            for block in code:
                self._holders[block.statement.key].append(cell)
        elif cell.role == "heading" and (
            found := _HEADING.fullmatch(cell.source.strip().split("\n")[0])
        ):
            self._titles[cell.question] = gist(found[2])
        for line in quoted:
            self._quoted[line].append(cell)

    def role_of(self, block: Block) -> Role | None:
        """The role of the cell in which this very statement was handed out."""
        statement = block.statement
        if holders := self._holders.get(statement.key):
            return next((c.role for c in holders if c.role not in NOT_RUN), holders[0].role)
        if statement.calls in HELPERS:
            return "check"
        # The set-up or the data of another revision or student differs, but keeps its names.
        if self._private & statement.binds or self._private & statement.reads:
            return "data"
        return None

    def is_gap(self, block: Block) -> bool:
        """Whether a statement still waits to be filled in."""
        statement = block.statement
        return statement.has_gap and (statement.kind == "assignment" or not self.is_own(block))

    def is_own(self, block: Block) -> bool:
        """Whether this is a statement that the student wrote or changed."""
        return block.kind == "code" and block.statement.kind != "magic" and not self.role_of(block)

    def question_of(self, block: Block) -> str:
        """The one question to which a block shows that it belongs, or nothing."""
        statement = block.statement
        if statement.calls == "self_check" and statement.argument in self.worksheet.parts:
            return statement.argument
        if block.kind != "code":
            lines = block.source.split("\n")
            if part := next(filter(None, (self.label_in(line)[0] for line in lines)), ""):
                return self.written[part]
            holders = self._cells_quoted(lines) if block.kind == "text" else []
        elif statement.kind == "import":
            holders = []
        else:
            holders = self._holders.get(statement.key, [])
        if len(questions := {cell.question for cell in holders}) == 1:
            return questions.pop()
        return claimed.question if (claimed := self.cells.get(block.origin)) else ""

    def heading_in(self, line: str, is_comment: bool) -> tuple[str, bool]:
        """The question that a line is the heading of, and whether its title says so too."""
        if len(line) > 300 or not (found := _as_heading(line, is_comment)):
            return "", False
        number, title, marked = found
        questions = list(self.worksheet.parts)
        numbered = questions[number - 1] if 0 < number <= len(questions) else ""
        if marked or (number and is_comment):
            titled = [question for question, each in self._titles.items() if each == title]
            if titled and title and (number or "point" in line):
                return (numbered if numbered in titled else titled[0]), True
        return (numbered if marked or not title else ""), False

    def label_in(self, line: str) -> tuple[str, str]:
        """The written part whose label starts this line, and the rest of the line."""
        found = _LABEL.match(line)
        if found and found[1] in self.written:
            return found[1], line[found.end() :]
        return "", line

    def added_text(self, block: Block, lines: list[str]) -> str:
        """`lines` of a block, without the placeholder and the handout's own text."""
        claimed = self.cells.get(block.origin)
        if (
            claimed
            and claimed.role in ("title", "heading", "text")
            and claimed.source == "\n".join(lines)
        ):
            return ""
        cells = self._cells_quoted(lines)
        if claimed and claimed.role != "written":
            cells.append(claimed)
        handed = set().union(*(self._lines[each] for each in {cell.id for cell in cells}))
        handed.add(gist(PLACEHOLDER))
        kept = (
            line.replace(PLACEHOLDER, "").rstrip()
            for line in lines
            # A line that is all decoration is the handout's only among the handout's lines.
            if (gist(line) not in handed if gist(line) else not cells or not _is_bare(line))
        )
        return "\n".join(kept).strip()

    def answer_cell_quoted(self, lines: list[str]) -> WorksheetCell | None:
        """The answer cell whose `def` or `class` line is among these lines of text."""
        heads = [line for line in lines if line.startswith(("def ", "class "))]
        return next((cell for cell in self._cells_quoted(heads) if cell.role == "answer"), None)

    def _cells_quoted(self, lines: list[str]) -> list[WorksheetCell]:
        return [cell for line in lines for cell in self._quoted.get(gist(line), ())]


def _is_bare(line: str) -> bool:
    return line.isascii() and bool(line.strip())
