"""A job's cells as statements, each with the names that it binds."""

import ast
import copy
import functools
import linecache
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from grader.checks.probes.observation import Failure
from grader.checks.probes.observe import CELL_PREFIX
from grader.formats.python_names import bound_names
from grader.sandbox.inside.splitting import Broken, split
from grader.sandbox.job import Cell


@dataclass(frozen=True, eq=False)
class Statement:
    unit: str
    label: str
    file: str
    line: int
    names: tuple[str, ...]
    node: ast.stmt | Broken

    def failure(self, kind: str, message: str) -> Failure:
        code = linecache.getline(self.file, self.line).strip()
        return Failure(kind, message[:500], self.label, self.line, code[:300])

    def reads(self) -> set[str]:
        if isinstance(self.node, Broken):
            return set()
        return {node.id for node in ast.walk(self.node) if isinstance(node, ast.Name)}


def cell_file(label: str, source: str) -> tuple[str, str]:
    """The file name under which tracebacks find a cell's lines, and its source with plain ends."""
    source = source.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
    file = f"{CELL_PREFIX}{label}>"
    linecache.cache[file] = (len(source), None, [f"{line}\n" for line in source.split("\n")], file)
    return file, source


def read_cell(step: int, cell: Cell, transform: Callable[[str], str]) -> list[Statement]:
    return list(_statements(step, cell.label, *cell_file(cell.label, cell.source), transform))


@functools.lru_cache(maxsize=512)  # a solution's cells run several times, for many students
def _statements(
    step: int, label: str, file: str, source: str, transform: Callable[[str], str]
) -> list[Statement]:
    statements = []
    for number, node in enumerate(_flatten(split(source, transform))):
        if isinstance(node, Broken):
            line, names = node.line, node.names
        else:
            line, names = node.lineno, tuple(dict.fromkeys(bound_names(node)))
        statements.append(Statement(f"run {step}.{number}", label, file, line, names, node))
    return statements


def _flatten(nodes: list[ast.stmt | Broken]) -> Iterator[ast.stmt | Broken]:
    """The body of a script's main guard is its top level too, and each import stands alone."""
    for node in nodes:
        match node:
            case ast.If(
                test=ast.Compare(ast.Name("__name__"), [ast.Eq()], [ast.Constant("__main__")])
            ):
                yield from _flatten(list(node.body))
            case ast.Import(names=[_, _, *_]) | ast.ImportFrom(names=[_, _, *_]):
                for alias in node.names:
                    single = copy.copy(node)
                    single.names = [alias]
                    yield single
            case _:
                yield node
