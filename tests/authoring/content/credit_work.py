"""Submissions to credit-audit, for its tests and its benchmarks."""

import re
from dataclasses import replace
from pathlib import Path

from grader.documents.handouts.notebook import notebook_text

NAME = "credit-audit"


def second_solution():
    """The other right solution's code, by question id."""
    text = Path(__file__).with_name("credit_second_solution.py").read_text(encoding="utf-8")
    _, *pieces = re.split(r"^# %% (\S+)\n", text, flags=re.MULTILINE)
    return dict(zip(pieces[::2], pieces[1::2], strict=True))


def handed_in(sheet, solved=False):
    return {f"{NAME}.ipynb": notebook_text(sheet, solved).encode()}


def with_answers(sheet, code):
    """The handout with `code[question]` in each question's last answer cell, and no stubs."""
    last = {cell.question: cell.id for cell in sheet.cells if cell.role == "answer"}
    cells = [
        replace(cell, source=code[cell.question] if last[cell.question] == cell.id else "")
        if cell.role == "answer"
        else cell
        for cell in sheet.cells
    ]
    return handed_in(replace(sheet, cells=tuple(cells)))


def with_edits(sheet, edits):
    """The solved handout, with each piece of code in `edits` replaced."""
    cells = list(sheet.cells)
    for old, new in edits.items():
        (at,) = (i for i, c in enumerate(cells) if c.role == "answer" and old in c.solved)
        cells[at] = replace(cells[at], solved=cells[at].solved.replace(old, new))
    return handed_in(replace(sheet, cells=tuple(cells)), solved=True)


def lost_marks(result):
    """The autograded parts that are not right, by name."""
    return {p.name: p for p in result.parts if not p.manual and p.status != "correct"}
