"""The code cells of a rendered solution."""

import ast
import functools
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from types import CodeType

from grader.checks.probes.observation import Failure
from grader.errors import AuthorError

_MAGIC = re.compile(r"^([ \t]*)(%%?[a-zA-Z]|![a-zA-Z]).*$", re.MULTILINE)
_STOPPED = ("Timeout", "MemoryError", "DiskFull", "TooManyProcesses", "Crash")


@dataclass(frozen=True)
class Code:
    """One code cell of a solution, with its gaps filled and its solution comments removed."""

    file: str
    source: str
    lines: tuple[int, ...]
    """For each line of `source`, its line in `file`."""
    hidden: tuple[int, ...] = ()
    """The lines of `source`, from 1, that students must write themselves."""

    def line_in_file(self, line: int | None) -> int:
        return self.lines[min(max(line or 1, 1), len(self.lines)) - 1]


def parse_cell(source: str) -> ast.Module:
    """The cell's syntax tree. Each magic or shell line stands in it as `pass`."""
    try:
        return ast.parse(source)
    except SyntaxError:
        return ast.parse(_MAGIC.sub(r"\1pass", source))


@functools.lru_cache(maxsize=512)
def compile_cell(source: str, file: str) -> tuple[CodeType, ...]:
    """One code object for each statement."""
    return tuple(compile(ast.Module([each], []), file, "exec") for each in parse_cell(source).body)


def solution_error(
    failure: Failure, cells: Mapping[str, Code], file: Path, variant: str, supplied: Iterable[str]
) -> AuthorError:
    """A failure in one of the labelled `cells`, at its line of the template."""
    problem = f"The solution raised {failure}"
    if failure.type in ("FileNotFoundError", "OSError"):
        problem += "".join(
            f". Data files lie beside the student's notebook, in no folder: open {name!r}."
            for name in supplied
            if re.search(rf"[/\\]{re.escape(name)}(?![\w.-])", failure.message)
        )
    if failure.type in _STOPPED:
        problem = (
            f"The solution was stopped: {failure.message}. It runs under the limits that students "
            "have: make it lighter, or raise [limits] in assignment.toml."
        )
    if cell := cells.get(failure.cell):
        return AuthorError(problem, cell.file, cell.line_in_file(failure.line), variant)
    return AuthorError(problem, file, None, variant)
