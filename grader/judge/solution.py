"""Running a rendered solution, which is the author's own code, in this process."""

import ast
import copy
import functools
import re
import traceback
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from types import CodeType
from typing import Any

from grader.errors import AuthorError
from grader.probes.watching.output import captured_output

_MAGIC = re.compile(r"^([ \t]*)(%%?[a-zA-Z]|![a-zA-Z]).*$", re.MULTILINE)
_NO_ANSWERS: Mapping[str, Any] = {}


@dataclass(frozen=True)
class Code:
    """One code cell of a solution, with its gaps filled and its markers removed."""

    file: str
    source: str
    lines: tuple[int, ...]
    """For each line of `source`, its line in `file`."""
    hidden: tuple[int, ...] = ()
    """The lines of `source`, from 1, that students must write themselves."""

    def line_in_file(self, line: int | None) -> int:
        return self.lines[min(max(line or 1, 1), len(self.lines)) - 1]


def parse_cell(source: str) -> ast.Module:
    """The cell's syntax tree. Magics and shell lines have no effect on a solution."""
    try:
        return ast.parse(source)
    except SyntaxError:
        return ast.parse(_MAGIC.sub(r"\1pass", source))


def run_solution(
    cells: Sequence[Code],
    paths: Mapping[str, str],
    variant: str,
    answers: Mapping[str, Any] = _NO_ANSWERS,
) -> dict[str, Any]:
    """The namespace that `cells` leave. `answers` replace the solution's own as it sets them.

    `paths` says where each data file really is. Its name is replaced in the code, because
    changing the working directory would change it for every thread.
    """
    namespace: dict[str, Any] = {"__name__": "__main__", "display": _quiet}
    for cell in cells:
        named = tuple((name, path) for name, path in paths.items() if name in cell.source)
        try:
            for statement in _compile(cell.source, named):
                with captured_output():
                    exec(statement, namespace)
                for name in answers.keys() & namespace.keys():
                    namespace[name] = copy.deepcopy(answers[name])
        except (Exception, SystemExit) as error:
            raise _located(error, cell, cells, paths, variant) from error
    return namespace


def _quiet(*args: Any, **kwargs: Any) -> None:
    """Stands in for `display`, so that a solution's output does not mix with a command's."""


def _file_name(source: str) -> str:
    return f"<solution {hash(source):x}>"


@functools.lru_cache(maxsize=512)
def _compile(source: str, paths: tuple[tuple[str, str], ...]) -> tuple[CodeType, ...]:
    tree, places = parse_cell(source), dict(paths)
    for node in ast.walk(tree) if places else ():
        if isinstance(node, ast.Constant) and isinstance(node.value, str):
            node.value = places.get(node.value, node.value)
    return tuple(
        compile(ast.Module([statement], []), _file_name(source), "exec") for statement in tree.body
    )


def _located(
    error: BaseException, cell: Code, cells: Sequence[Code], paths: Mapping[str, str], variant: str
) -> AuthorError:
    by_name = {_file_name(each.source): each for each in cells}
    line = error.lineno if isinstance(error, SyntaxError) else 1
    for frame, number in traceback.walk_tb(error.__traceback__):
        if frame.f_code.co_filename in by_name:
            cell, line = by_name[frame.f_code.co_filename], number
    problem = f"The solution raised {type(error).__name__}: {error}"
    if isinstance(error, FileNotFoundError) and error.filename in paths:
        problem += ". Write a data file's name as one plain string."
    return AuthorError(problem, cell.file, cell.line_in_file(line), variant)
