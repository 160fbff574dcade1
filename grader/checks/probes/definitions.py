"""The source of one function or class of an author's, and none of the file around it."""

import ast
import copy
import dis
import functools
import linecache
import sys
from types import CodeType
from typing import Any

from grader.errors import AuthorError

_LAMBDA = "_lambda_"


def definition_of(thing: Any, is_decorated: bool) -> tuple[Any, str]:
    """A statement that defines `thing`, and the name that it binds.

    A function's default values are left out: they were worked out already, and go as values.
    """
    if thing.__module__ == "__main__":
        raise AuthorError(
            f"Hidden code uses the solution's {thing.__name__}, which must not reach a student. "
            "Write what it needs in question.py."
        )
    if str(thing.__module__).partition(".")[0] == "grader":
        raise AuthorError(f"Hidden code cannot use grader's {thing.__name__}.")
    node = copy.deepcopy(_class(thing) if isinstance(thing, type) else _function(thing.__code__))
    if node is None:
        raise AuthorError(
            f"The source of {thing.__qualname__} cannot be found, so it cannot be sent to a "
            "student's sandbox. Write it in question.py with def, lambda or class."
        )
    if isinstance(node, ast.ClassDef):
        return node, node.name
    node.args.defaults, node.args.kw_defaults = [], [None] * len(node.args.kwonlyargs)
    if isinstance(node, ast.Lambda):
        return ast.Assign([ast.Name(_LAMBDA, ast.Store())], node, lineno=1), _LAMBDA
    node.decorator_list = node.decorator_list if is_decorated else []
    outer = set(thing.__code__.co_freevars)
    node.body = [
        ast.Global(each.names) if isinstance(each, ast.Nonlocal) and outer else each
        for each in node.body
    ]
    return node, node.name


def _nodes(file: str) -> list[Any]:
    linecache.checkcache(file)
    return _parsed("".join(linecache.getlines(file)))


@functools.lru_cache(maxsize=16)
def _parsed(source: str) -> list[Any]:
    kinds = (ast.Lambda, ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
    return [node for node in ast.walk(ast.parse(source)) if isinstance(node, kinds)]


def _class(kind: type) -> Any:
    nodes = _nodes(getattr(sys.modules.get(kind.__module__), "__file__", None) or "")
    named = [n for n in nodes if isinstance(n, ast.ClassDef) and n.name == kind.__name__]
    if len(named) > 1:
        raise AuthorError(f"Two classes in one file are named {kind.__name__}. Rename one.")
    return named[0] if named else None


def _function(code: CodeType) -> Any:
    found = [
        node
        for node in _nodes(code.co_filename)
        if getattr(node, "name", "<lambda>") == code.co_name
        and (getattr(node, "decorator_list", None) or [node])[0].lineno == code.co_firstlineno
    ]
    return max(found, key=lambda node: _fit(node, code)) if len(found) > 1 else [*found, None][0]


def _fit(node: ast.Lambda, code: CodeType) -> tuple[Any, ...]:
    """Of several lambdas on a line, it is the innermost that holds the most of the code."""
    body = node.body
    start, end = (body.lineno, body.col_offset), (body.end_lineno or 0, body.end_col_offset or 0)
    places: list[Any] = [step.positions for step in dis.get_instructions(code)]
    held = sum(
        start <= (at.lineno, at.col_offset) < (at.end_lineno, at.end_col_offset) <= end
        for at in places
        if None not in at
    )
    # A lambda that only returns a constant may have no place at all.
    is_same = isinstance(body, ast.Constant) and repr((body.value,)) == repr(code.co_consts[-1:])
    return held, not held and is_same, start
