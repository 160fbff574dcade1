"""Running a question's untouched stub, as a student who presses "Run all" would."""

import ast
import functools
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from itertools import takewhile
from typing import Any

from grader.checks.judge.answer_key import AnswerKey
from grader.checks.judge.hosts import Workspace, new_workspace
from grader.checks.judge.solution import Code, parse_cell
from grader.course.variants.paper import Paper

_MAX_PRINTED = 100_000
_LISTENER = """
from contextlib import redirect_stdout as _listening
from io import StringIO as _Text
_printed = _Text()
def display(*values, **options):
    print(*(value for value in values if value is not None))
"""
_OURS = ("_listening", "_Text", "_printed", "display")
_GUARD = """
try:
    with _listening(_printed):
        pass
except (Exception, SystemExit):
    pass
"""


@dataclass(frozen=True)
class Stub:
    workspace: Workspace
    printed: str
    """What its cells print or end on."""
    opening_cells: int = 0
    """How many given cells it begins with, if it started from `lent` names."""
    opening: Mapping[str, Any] = field(default_factory=dict)
    """Its names after those cells."""


def run_stub(paper: Paper, question_id: str, lent: Mapping[str, Any] | None = None) -> Stub:
    """The questions that this one uses count as solved. They are run, unless names are `lent`."""
    key, name = paper.key(question_id), f"stub {paper.key(question_id).seed}"
    if key.spec.program:  # Its gaps may leave a loop with no end, so none of it runs.
        solution = [cell.code for cell in paper.cells(question_id) if cell.code]
        blank = [replace(each, source="...") if each.hidden else each for each in solution]
        return Stub(key.run(name, code={question_id: blank}), "")
    own = [(cell, cell.code) for cell in paper.cells(question_id) if cell.code]
    cells = [Code(str(key.folder), _LISTENER, (1,))]
    cells += [replace(code, source=_tolerant(cell.stub)) for cell, code in own]
    files = paper.project(question_id).files(solved=False)
    if lent is None:
        run = key.run(name, code={question_id: cells}, files=files)
        return Stub(run, _printed_in(run))
    run = new_workspace(f"{key.label} {name}")
    run.furnish(files)
    run.namespace.update(lent)
    # A project's given cells may import its modules, which are not yet filled in.
    count = 0 if files else len(list(takewhile(lambda each: each[0].role == "given", own)))
    _run_cells(key, run, cells[: count + 1], 0)
    opening = {name: value for name, value in run.namespace.items() if name not in _OURS}
    _run_cells(key, run, cells, count + 1)
    return Stub(run, _printed_in(run), count, opening)


def _run_cells(key: AnswerKey, run: Workspace, cells: list[Code], done: int) -> None:
    # With the second run's seed, so that chance in the opening cells still shows.
    if error := key.runs.run(run, {}, {key.question_id: cells}, 1, done):
        raise error


def _printed_in(run: Workspace) -> str:
    return run.namespace["_printed"].getvalue()[:_MAX_PRINTED]


@functools.lru_cache(maxsize=256)
def _tolerant(source: str) -> str:
    """`source`, going on after any statement that fails, and printing its last expression."""
    try:
        tree = parse_cell(source)
    except SyntaxError:  # A prompt need not parse.
        return ""
    for loop in ast.walk(tree):
        # A loop with a gap in it may have nothing left that ends it.
        if isinstance(loop, ast.While) and any(map(_is_gap, ast.walk(loop))):
            loop.body.append(ast.Break())
    if tree.body and isinstance(last := tree.body[-1], ast.Expr):
        last.value = ast.Call(ast.Name("display", ast.Load()), [last.value], [])
    guarded = []
    for statement in tree.body:
        guard: Any = ast.parse(_GUARD).body[0]
        guard.body[0].body = [statement]
        future = isinstance(statement, ast.ImportFrom) and statement.module == "__future__"
        guarded.append(statement if future else guard)
    return ast.unparse(ast.Module(guarded, []))


def _is_gap(node: ast.AST) -> bool:
    return isinstance(node, ast.Constant) and node.value is Ellipsis
