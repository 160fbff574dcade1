"""Keeping `abs = 3`, `np = n * p` or `helper = []` from breaking code that means the original.

The name keeps the student's value. Only where that value cannot be meant, because it is called
and is no function, or is asked for an attribute that it lacks, does the original stand in.
That is certain, so it happens at each use. Where the student may mean either value, the work
runs twice instead: see `grading/submissions/tidying.py`.
"""

import ast
import builtins
import functools
from collections.abc import Iterable
from pickle import dumps, loads
from types import ModuleType
from typing import Any

from grader.formats.python_names import local_names
from grader.sandbox.inside.statements import Statement

_HELPER = "__unshadowed__"
_ORIGINS = (ast.Import, ast.ImportFrom, ast.FunctionDef, ast.ClassDef)
_FUNCTION_KEYWORDS = {"key", "dtype", "default_factory", "func", "aggfunc", "type"}
_FUNCTION_POSITIONS = {
    **dict.fromkeys(("map", "filter", "reduce", "defaultdict", "partial"), 0),
    **dict.fromkeys(("apply", "astype", "agg", "transform"), 0),
    **dict.fromkeys(("isinstance", "issubclass"), 1),
}


class Shadows:
    def __init__(self, statements: Iterable[Statement], namespace: dict[str, Any]) -> None:
        self._namespace = namespace
        self._originals = dict(vars(builtins))
        defined: set[str] = set()
        assigned: set[str] = set()
        for each in statements:
            (defined if isinstance(each.node, _ORIGINS) else assigned).update(each.names)
        self._names = frozenset(assigned & (defined | self._originals.keys()) - {"_"})
        self.install()

    def install(self) -> None:
        vars(builtins)[_HELPER] = self._choose

    def protect(self, node: ast.stmt) -> ast.stmt:
        """A rewritten copy of `node`. Almost always nothing is shadowed, and nothing is done."""
        return _rewritten(node, self._names) if self._names else node

    def note(self, statement: Statement) -> None:
        """Remember what an import or a definition has just bound."""
        if isinstance(statement.node, _ORIGINS):
            for name in self._names.intersection(statement.names):
                self._originals[name] = self._namespace.get(name)

    def _choose(self, value: Any, name: str, attribute: str) -> Any:
        original = self._originals.get(name, value)
        if not attribute:
            return value if callable(value) or not callable(original) else original
        stands_in = isinstance(original, ModuleType | type) and not hasattr(value, attribute)
        return original if stands_in else value


@functools.lru_cache(maxsize=2048)  # a solution's cells run several times, for many students
def _rewritten(node: ast.stmt, names: frozenset[str]) -> ast.stmt:
    return _Rewriter(names).visit(loads(dumps(node)))


class _Rewriter(ast.NodeTransformer):
    def __init__(self, names: frozenset[str]) -> None:
        self._names = names

    def visit_FunctionDef(self, node: ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda) -> Any:
        # A function that shadows a name for itself has a fault of its own.
        return _Rewriter(self._names - local_names(node)).generic_visit(node)

    visit_AsyncFunctionDef = visit_Lambda = visit_FunctionDef

    def visit_Call(self, node: ast.Call) -> Any:
        position = _FUNCTION_POSITIONS.get(getattr(node.func, "id", getattr(node.func, "attr", "")))
        self.generic_visit(node)
        node.func = self._guard(node.func)
        if position is not None and position < len(node.args):
            node.args[position] = self._guard(node.args[position])
        for keyword in node.keywords:
            if keyword.arg in _FUNCTION_KEYWORDS:
                keyword.value = self._guard(keyword.value)
        return node

    def visit_Attribute(self, node: ast.Attribute) -> Any:
        self.generic_visit(node)
        if isinstance(node.ctx, ast.Load):
            node.value = self._guard(node.value, node.attr)
        return node

    def visit_arg(self, node: ast.arg) -> Any:
        if isinstance(node.annotation, ast.Subscript):  # list[int]
            node.annotation.value = self._guard(node.annotation.value)
        return node

    def visit_match_case(self, node: ast.match_case) -> Any:
        node.body = [self.visit(statement) for statement in node.body]  # a pattern holds no call
        return node

    def _guard(self, node: ast.expr, attribute: str = "") -> ast.expr:
        if isinstance(node, ast.Tuple) and not attribute:
            node.elts = [self._guard(each) for each in node.elts]
        if not (isinstance(node, ast.Name) and node.id in self._names):
            return node
        arguments = [node, ast.Constant(node.id), ast.Constant(attribute)]
        call = ast.Call(ast.Name(_HELPER, ast.Load()), arguments, [])
        return ast.fix_missing_locations(ast.copy_location(call, node))
