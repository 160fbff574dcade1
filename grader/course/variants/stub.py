"""Running a question's untouched stub, as a student who presses "Run all" would."""

import ast
import functools
from dataclasses import dataclass, replace
from typing import Any

from grader.checks.judge.hosts import Workspace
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


def run_stub(paper: Paper, question_id: str) -> Stub:
    """The questions that this one uses count as solved."""
    key = paper.key(question_id)
    if key.spec.program:  # Its gaps may leave a loop with no end, so none of it runs.
        solution = [cell.code for cell in paper.cells(question_id) if cell.code]
        blank = [replace(each, source="...") if each.hidden else each for each in solution]
        return Stub(key.run(f"stub {key.seed}", code={key.question_id: blank}), "")
    cells = [Code(str(key.folder), _LISTENER, (1,))]
    cells += [
        replace(cell.code, source=_tolerant(cell.stub))
        for cell in paper.cells(question_id)
        if cell.code
    ]
    files = paper.project(question_id).files(solved=False)
    run = key.run(f"stub {key.seed}", code={key.question_id: cells}, files=files)
    return Stub(run, run.namespace["_printed"].getvalue()[:_MAX_PRINTED])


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
