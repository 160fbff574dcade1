"""Reading a script: percent format, a Jupyter or Colab export, or plain Python."""

import ast
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import pairwise

from grader.formats.percent import CELL_START, cell_ranges
from grader.formats.python_statements import UNPARSABLE
from grader.grading.submissions.blocks import LABEL_START, Block, code_blocks
from grader.grading.submissions.decoding import tidy

_MARK = re.compile(CELL_START.pattern + r"|# In ?\[[\d *]*\]:?\s*$|# <\w+cell>|# COMMAND -{5}")
_PROSE_MARK = re.compile(r"\[(?:markdown|md|raw)\]|<(?:markdown|raw)cell>")
_HEADING = re.compile(r'(?:# |""")#+ Question \d')
_ID = re.compile(r'\bid"?(?:=|: )"([^"]+)"')
_STRING = re.compile(r'[rR]?("""|\'\'\')(.*)\1\s*', re.DOTALL)
_COLAB_MAGIC = "# Commented out IPython magic to ensure Python compatibility."
_COMMENTED_TIME = re.compile(r"^([ \t]*)# ?%time (?=.*=)")
_WRAPPED = re.compile(
    r"get_ipython\(\)\.run_\w+_magic(\(['\"](?:time|capture|prun|debug)['\"],.{,99999})"
)


def script_blocks(text: str) -> Iterator[Block]:
    lines = _restore_magics(text.split("\n"))
    sections = list(_sections(lines))
    # Only the percent format says which comments are Markdown.
    marks_prose = any(_PROSE_MARK.search(mark) for mark, _, _ in sections)
    for number, (mark, start, end) in enumerate(sections, 1):
        origin = found[1] if (found := _ID.search(mark)) else ""
        is_prose = not marks_prose or bool(_PROSE_MARK.search(mark))
        for block in code_blocks("\n".join(lines[start:end]), number, start, origin):
            if (string := _STRING.fullmatch(block.source)) and string[1] not in string[2]:
                yield Block("text", string[2], number, block.line, origin)
            elif block.kind == "code" and LABEL_START.match(block.source):
                yield Block("text", block.source, number, block.line, origin)
            elif code := _wrapped_code(block.source):
                yield from code_blocks(code, number, block.line, origin)
            else:
                yield replace(block, kind="text") if is_prose and block.kind == "comment" else block


def _wrapped_code(statement: str) -> str:
    """The code of a `%time` or `%%time`, which Jupyter's export keeps in a string."""
    if wrapped := _WRAPPED.fullmatch(statement):
        with suppress(TypeError, *UNPARSABLE):
            name, *options, code = ast.literal_eval(wrapped[1])
            keeps_output = name == "capture" and any(options)
            return tidy(f"%%capture {options[0]}\n{code}" if keeps_output else str(code))
    return ""


def _sections(lines: list[str]) -> Iterator[tuple[str, int, int]]:
    """Each cell's mark and its range of lines."""
    cells = cell_ranges(lines, lambda at: _MARK.match(lines[at]) and not _goes_on(lines, at))
    for mark, start, end in cells:
        # A heading starts a cell too, so that an unclosed quote spoils one question at most.
        headings = (at for at in range(start + 1, end) if _HEADING.match(lines[at]))
        for first, last in pairwise([start, *headings, end]):
            yield mark if first == start else "", first, last


def _goes_on(lines: list[str], mark: int) -> bool:
    """Whether a mark stands inside an indented block, where Python sees only a comment."""
    code = (line for line in lines[mark + 1 : mark + 5] if line.strip())
    return next(code, "").startswith((" ", "\t")) and not _PROSE_MARK.search(lines[mark])


def _restore_magics(lines: list[str]) -> list[str]:
    """Exports comment out `%time x = ...`, and Colab's `%run` and a whole `%%time` cell."""
    restoring = False
    for at, line in enumerate(lines):
        if at and lines[at - 1] == _COLAB_MAGIC and re.match(r"# %%(time|capture|debug)\b", line):
            restoring = True
        elif restoring := restoring and line.startswith("#"):
            lines[at] = line[2:]
        elif line.startswith("# %run ") and _COLAB_MAGIC in lines[max(at - 20, 0) : at]:
            lines[at] = line.removeprefix("# ")
        elif "%time " in line:
            lines[at] = _COMMENTED_TIME.sub(r"\1", line)
    return lines
