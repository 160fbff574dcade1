"""Submissions to dp-workshop, for its tests and its benchmarks."""

import ast
import re
from dataclasses import replace
from pathlib import Path

from grader.documents.handouts.notebook import notebook_text

NAME = "dp-workshop"

PANDAS_MECHANISMS = {
    "randomised-response": """
def respond(truth, p, rng):
    tosses = pd.Series(rng.random(2))
    return truth if tosses[0] < p else tosses[1] < coin
""",
    "laplace-noise": """
def private_sum(values, h, epsilon, rng):
    return pd.Series(values).clip(lower=0, upper=h).sum() + rng.laplace(0, h / epsilon)
""",
    "unbounded-income": """
def private_mean(values, bound, n, epsilon, rng):
    total = pd.Series(values).clip(0, bound).sum()
    return (total + np.random.laplace(0, bound / epsilon)) / n
""",
}


def second_solution(paper, sheet):
    """The other right solution's code, by question id, with its choices read from the text."""
    source = Path(__file__).with_name("dp_second_solution.py").read_text(encoding="utf-8")
    _, *pieces = re.split(r"^# %% (\S+)\n", source, flags=re.MULTILINE)
    return {
        question: ast.unparse(_Reader(paper, sheet, question).visit(ast.parse(code)))
        for question, code in zip(pieces[::2], pieces[1::2], strict=True)
    }


class _Reader(ast.NodeTransformer):
    def __init__(self, paper, sheet, question):
        self.params = paper.key(question).params
        text = "\n".join(cell.source for cell in sheet.cells if cell.question == question)
        self.options = re.findall(r"^- \*\*([A-Z])\.(.*)", text, flags=re.MULTILINE)

    def visit_Call(self, node):
        name = getattr(node.func, "id", "")
        if name == "pick":
            (letter,) = (each for each, text in self.options if node.args[0].value in text)
            return ast.Constant(letter)
        if name == "told":
            return ast.parse(repr(self.params[node.args[0].value]), mode="eval").body
        return self.generic_visit(node)


def handed_in(sheet, solved=False):
    return {f"{NAME}.ipynb": notebook_text(sheet, solved).encode()}


def with_answers(sheet, code):
    """The handout with `code[question]` in each question's last answer cell, and no stubs."""
    emptied = [replace(c, solved="") if c.role == "answer" else c for c in sheet.cells]
    return with_additions(replace(sheet, cells=tuple(emptied)), code)


def with_additions(sheet, code):
    """The solved handout, with `code[question]` after that question's last answer."""
    last = {cell.question: cell.id for cell in sheet.cells if cell.role == "answer"}
    cells = [
        replace(cell, solved=f"{cell.solved}\n{code[cell.question]}")
        if cell.question in code and last[cell.question] == cell.id
        else cell
        for cell in sheet.cells
    ]
    return handed_in(replace(sheet, cells=tuple(cells)), solved=True)


def lost_marks(result):
    """The autograded parts that are not right, by name."""
    return {p.name: p for p in result.parts if not p.manual and p.status != "correct"}
