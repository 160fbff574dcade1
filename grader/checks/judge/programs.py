"""A question whose code is a program. It is kept as text, to be run once for each input.

Only what lasts of it runs with the rest of the worksheet: its imports, its definitions, and the
assignments that need no input. Other parts and later questions can use those.
"""

import ast
import re
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from grader.checks.judge.solution import parse_cell
from grader.checks.probes.runs import TAG

Cells = Sequence[tuple[str, str]]
"""Each a label and its source."""

_OUTSIDE = frozenset(
    {"input", "stdin", "argv", "open", "parse_args", "fileinput", "getpass", "exit", "quit"}
)
_DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
_MAGIC = re.compile(r"^([ \t]*)(?:%%?[a-zA-Z]|![a-zA-Z]|get_ipython\(\)\.).*$", re.MULTILINE)
_UNPARSABLE = (SyntaxError, ValueError, RecursionError, MemoryError)
_LENIENT = "with __import__('contextlib').suppress(Exception): "


class Lasting:
    """Is asked about a program's statements in order."""

    def __init__(self) -> None:
        self._unknown = set(_OUTSIDE)

    def keeps_source(self, source: str) -> bool:
        try:
            return all([self.keeps(each) for each in parse_cell(source).body])  # noqa: C419
        except _UNPARSABLE:
            return source.startswith(("def ", "class "))  # so that its part is told of the error

    def keeps(self, statement: ast.stmt) -> bool:
        if isinstance(statement, ast.Import | ast.ImportFrom):
            return True
        nodes = list(ast.walk(statement))
        words = {getattr(node, "id", None) or getattr(node, "attr", None) for node in nodes}
        is_known = self._unknown.isdisjoint(words)
        if isinstance(statement, _DEFINITIONS):
            self._unknown.update(() if is_known else [statement.name])
            return True
        if is_known and isinstance(statement, ast.Assign | ast.AnnAssign):
            return True
        stored = (n for n in nodes if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Store))
        self._unknown.update(node.id for node in stored)
        return False


def binding(name: str, cells: Cells) -> str:
    """A statement that gives `name` the program as its value, for the probe to find."""
    return f"{name} = {(TAG, [(label, _as_python(source)) for label, source in cells])!r}"


def bound_program(source: str) -> tuple[str, Any] | None:
    """The name and the program, if `source` is such a statement."""
    name, _, value = source.partition(" = ")
    if name.isidentifier() and value.startswith(f"({TAG!r}, ["):
        with suppress(*_UNPARSABLE):
            return name, ast.literal_eval(value)
    return None


def deferred(name: str, cells: Cells) -> list[tuple[str, str]]:
    """The cells to run in place of those of the program `name`. Lines keep their numbers."""
    lasting = Lasting()
    kept = [(label, _lasting_lines(source, lasting)) for label, source in cells]
    return [*kept, (f"program {name}", binding(name, cells))]


def _as_python(source: str) -> str:
    try:
        ast.parse(source)
    except _UNPARSABLE:
        return _MAGIC.sub(r"\1pass", source)
    return source


def _lasting_lines(source: str, lasting: Lasting) -> str:
    try:
        statements = ast.parse(source := _as_python(source)).body
    except _UNPARSABLE:
        return ""
    lines = source.split("\n")
    kept = [""] * len(lines)
    for each in statements:
        first = min(node.lineno for node in (each, *getattr(each, "decorator_list", ())))
        if not lasting.keeps(each):
            continue
        text = "\n".join(lines[first - 1 : each.end_lineno])
        if not isinstance(each, _DEFINITIONS):
            text = ast.unparse(each)  # on one line, and apart from others that shared it
            text = text if isinstance(each, ast.Import | ast.ImportFrom) else _LENIENT + text
        if not kept[first - 1]:
            kept[first - 1 : first + text.count("\n")] = text.split("\n")
    return "\n".join(kept)
