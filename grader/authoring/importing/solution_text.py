"""A section as `solution.py.j2`, with the figures that its text shows."""

import base64
import difflib
import re
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import unquote

from grader.authoring.importing.data_files import under
from grader.authoring.importing.outline import (
    Code,
    Outline,
    Piece,
    Section,
    SourceCell,
    Text,
    Written,
    unused,
)
from grader.course.solution_comments import split_cell
from grader.errors import AuthorError
from grader.formats.percent import commented

_IMAGE = re.compile(r"(!\[[^\]]*\]\(\s*)([^)\s]+)")
_TAG = re.compile(r"""<img\b[^>]*?\bsrc\s*=\s*["']?([^"'>\s]+)[^>]*>(\s*</img>)?""")
_JINJA = re.compile(r"\{(?=[{%]|##)")
_MARKER = re.compile(
    r"#+\s*(?=SOLU?TI?O|(BEGIN|END|START)[\s_-]*(SOL|PROMPT|TESTS)"
    r"|(?i:(begin |end )?solution( no prompt)?)\s*$)"
)
"""An ordinary comment that would be taken for a solution comment, or for a misspelt one."""
_OTTER_LINE = re.compile(r"\s*# (BEGIN|END) SOLUTION( NO PROMPT)?\s*$")
_OTTER_SUFFIX = re.compile(r" *# ?(SOLUTION( NO PROMPT)?|SEED)\s*$")
_OTTER_PROMPT = re.compile(r"(?ms)^[^\n]*# BEGIN PROMPT\s*$.*?# END PROMPT[ \t]*$\n?")


@dataclass
class Solution:
    text: str = ""
    figures: dict[str, bytes] = field(default_factory=dict)
    starts: list[tuple[int, int]] = field(default_factory=list)
    """The first line of each cell, and its number in the notebook."""

    def cell_at(self, line: int) -> int:
        return max((each for each in self.starts if each[0] <= line), default=self.starts[0])[1]


def solution_of(section: Section, outline: Outline, folder: Path) -> Solution:
    solution = Solution()
    for piece in section.pieces:
        if text := _cell(piece, solution, outline, folder):
            solution.starts.append((solution.text.count("\n") + 1, piece.cell.number))
            solution.text += f"{text}\n\n"
    solution.text = solution.text.removesuffix("\n")
    return solution


def _cell(piece: Piece, solution: Solution, outline: Outline, folder: Path) -> str:
    def markdown(options: str, text: str) -> str:
        text = re.sub(r"(BEGIN|END) SOLUTION", "\\1\N{NO-BREAK SPACE}SOLUTION", text.strip("\n"))
        text = _escaped(commented(_TAG.sub(r"![](\1)", text)))
        text = _IMAGE.sub(lambda m: _figure(m, piece.cell, solution, outline, folder), text)
        return f"# %% [markdown]{options}\n{text}"

    match piece:
        case Text():
            return markdown(' tags=["worked"]' * piece.worked, piece.source)
        case Written():
            return markdown(f' answer="{piece.name}"', piece.model or "See the solution's code.")
        case Code() if piece.solved.strip() or piece.stub.strip():
            text = _escaped(marked(piece.solved, piece.stub))
            return f'# %% tags=["lab"]\n{text}' if not piece.graded else f"# %%\n{text}"
    return ""


def _escaped(text: str) -> str:
    """So that nothing in it is taken for jinja, or for the start of a cell."""
    return _JINJA.sub('{{ "{" }}', re.sub(r"(?m)^# ?%%", "#  %%", text))


def _figure(
    found: re.Match[str], cell: SourceCell, solution: Solution, outline: Outline, folder: Path
) -> str:
    link = unquote(found[2])
    if re.match(r"(https?|data):", link):
        return found[0]
    content = None
    for kind, data in cell.attachments.get(link.removeprefix("attachment:"), {}).items():
        with suppress(ValueError, TypeError):
            content = base64.b64decode("".join(data))
            link = f"{Path(link).stem}.{kind.rpartition('/')[2].partition('+')[0]}"
    if content is None and (file := next(under(folder, link), None)):
        content = file.read_bytes()
    if content is None:
        outline.note(cell, f"the figure {link} is not in the notebook's folder, and will not show.")
        return found[0]
    stem, suffix = (re.sub(r"[^\w.]", "-", each) for each in (Path(link).stem, Path(link).suffix))
    taken = {Path(name).stem.lower() for name in solution.figures}
    name = unused(f"figure-{stem.removeprefix('attachment-')}", taken, "-") + suffix
    solution.figures[name] = content
    return f'{found[1]}{{{{ figure("{name}") }}}}'


def without_comments(solved: str) -> str:
    """The solution without otter's solution comments and prompts."""
    lines = _OTTER_PROMPT.sub("", solved).split("\n")
    return "\n".join(_OTTER_SUFFIX.sub("", line) for line in lines if not _OTTER_LINE.match(line))


def marked(solved: str, stub: str) -> str:
    """One cell with the solution comments that give this solution and this stub."""
    solved, stub = solved.strip("\n"), stub.strip("\n")
    with suppress(AuthorError):
        if split_cell(solved).stub.split() == stub.split():
            return solved
    whole, left = (
        [_MARKER.sub("# - ", line) for line in text.split("\n")]
        for text in (without_comments(solved), stub)
    )
    lines: list[str] = []
    for step, a, b, c, d in difflib.SequenceMatcher(None, whole, left, False).get_opcodes():
        if step == "equal":
            lines += whole[a:b]
            continue
        first = next((line for line in (*whole[a:b], *left[c:d]) if line.strip()), "")
        indent = first[: len(first) - len(first.lstrip())]
        if a < b:
            lines += [f"{indent}# BEGIN SOLUTION NO PROMPT", *whole[a:b], f"{indent}# END SOLUTION"]
        if c < d:
            lines += [f'{indent}""" # BEGIN PROMPT', *left[c:d], f'{indent}""" # END PROMPT']
    return "\n".join(lines)
