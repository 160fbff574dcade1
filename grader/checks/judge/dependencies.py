"""Which names some code builds on which others, found without running it."""

import ast
import builtins
import functools
import re
import symtable
import warnings
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from grader.checks.judge.solution import parse_cell

_TIMED = re.compile(r"^([ \t]*)%time[ \t]+", re.MULTILINE)
_SHOWING = frozenset({"print", "display", "self_check", "show_lab"})


@dataclass(frozen=True)
class Step:
    """One top-level statement."""

    node: ast.stmt
    binds: frozenset[str]
    reads: frozenset[str]
    """Global names, including those read inside the functions that it defines."""
    changes: frozenset[str]
    """The names whose values it may change in place."""

    @property
    def text(self) -> str:
        return ast.unparse(self.node)

    @property
    def is_import(self) -> bool:
        return isinstance(self.node, ast.Import | ast.ImportFrom)


@functools.lru_cache(maxsize=2048)  # Given code is much the same for a whole class.
def steps_of(source: str) -> tuple[Step, ...]:
    """Code that does not compile has none."""
    try:
        with warnings.catch_warnings(action="ignore"):
            return tuple(map(_step, parse_cell(_TIMED.sub(r"\1", source)).body))
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return ()


class Dependencies:
    def __init__(self, sources: Iterable[str]) -> None:
        self._steps = [step for source in sources for step in steps_of(source)]
        imported = {name for step in self._steps if step.is_import for name in step.binds}
        bound = {name for step in self._steps for name in step.binds}
        self._tools = imported | (vars(builtins).keys() - bound)

    def under(self, name: str) -> set[str]:
        """Every name that `name` may be worked out from, however indirectly."""
        found, waiting = set[str](), [name]
        while waiting:
            for step in self._making(waiting.pop()):
                waiting += step.reads - found - self._tools
                found |= step.reads
        return found

    def is_constant(self, name: str) -> bool:
        """Whether it is a typed-in value, or a function that only returns one."""
        steps = self._making(name)
        return bool(steps) and not any(
            step.is_import or step.reads - self._tools or _reads_arguments(step.node)
            for step in steps
        )

    def _making(self, name: str) -> list[Step]:
        return [step for step in self._steps if name in step.binds or name in step.changes]


def _step(node: ast.stmt) -> Step:
    top = symtable.symtable(ast.unparse(node), "", "exec")
    binds = {s.get_name() for s in top.get_symbols() if s.is_assigned() or s.is_imported()}
    return Step(node, frozenset(binds), frozenset(_globals_read(top)), frozenset(_changed(node)))


def _globals_read(table: symtable.SymbolTable) -> Iterator[str]:
    yield from (s.get_name() for s in table.get_symbols() if s.is_global() and s.is_referenced())
    for child in table.get_children():
        yield from _globals_read(child)


def _changed(node: ast.AST) -> Iterator[str]:
    match node:
        case ast.FunctionDef() | ast.AsyncFunctionDef() | ast.ClassDef():
            yield from (n for g in ast.walk(node) if isinstance(g, ast.Global) for n in g.names)
        case ast.Subscript(ctx=ast.Store()) | ast.Attribute(ctx=ast.Store()):
            yield from _root(node)
        case ast.Expr(ast.Call(ast.Attribute() as method)):
            yield from _root(method)
        case ast.Expr(ast.Call(ast.Name(called), args)) if called not in _SHOWING:
            yield from (name for each in args for name in _root(each))
        case _:
            yield from (name for child in ast.iter_child_nodes(node) for name in _changed(child))


def _root(node: ast.expr) -> list[str]:
    while isinstance(node, ast.Subscript | ast.Attribute):
        node = node.value
    return [node.id] if isinstance(node, ast.Name) else []


def _reads_arguments(statement: ast.stmt) -> bool:
    nodes = list(ast.walk(statement))
    arguments = {node.arg for node in nodes if isinstance(node, ast.arg)}
    return any(isinstance(node, ast.Name) and node.id in arguments for node in nodes)
