"""Which names and modules a cell's code uses."""

import ast
from collections.abc import Iterator

from grader.checks.judge.solution import parse_cell

_SCOPES = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
_INNER = (ast.Lambda, ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)


def tree_of(code: str) -> ast.Module | None:
    try:
        return parse_cell(code)
    except (SyntaxError, ValueError):
        return None


def _statements(code: str) -> list[ast.stmt]:
    tree = tree_of(code)
    return tree.body if tree else []


def bound_by(code: str) -> set[str]:
    return {name for statement in _statements(code) for name in _bound(statement)}


def _bound(node: ast.AST) -> Iterator[str]:
    if isinstance(node, _SCOPES):
        yield node.name
    elif isinstance(node, ast.alias):
        yield node.asname or node.name.partition(".")[0]
    elif isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
        yield node.id
    elif not isinstance(node, _INNER):
        for child in ast.iter_child_nodes(node):
            yield from _bound(child)


def read_by(code: str) -> set[str]:
    """The names that it reads before it has set them."""
    read: set[str] = set()
    own: set[str] = set()
    for statement in _statements(code):
        nodes = list(ast.walk(statement))
        names = [node for node in nodes if isinstance(node, ast.Name)]
        local = {node.arg for node in nodes if isinstance(node, ast.arg)}
        if isinstance(statement, ast.Assign | ast.AugAssign):
            read |= {n.id for n in names if isinstance(statement, ast.AugAssign)} - own
        else:
            local |= {node.id for node in names if isinstance(node.ctx, ast.Store)}
        read |= {node.id for node in names if not isinstance(node.ctx, ast.Store)} - own - local
        own.update(_bound(statement))
    return read


def imported_by(code: str) -> Iterator[str]:
    for node in (node for statement in _statements(code) for node in ast.walk(statement)):
        if isinstance(node, ast.Import):
            yield from (each.name for each in node.names)
        elif isinstance(node, ast.ImportFrom) and node.module:
            yield node.module


def texts_in(code: str) -> Iterator[str]:
    for node in (node for statement in _statements(code) for node in ast.walk(statement)):
        if isinstance(node, ast.Constant) and isinstance(node.value, str):
            yield node.value
