"""Running a whole program once for each input, as at a terminal."""

import ast
import builtins
import contextlib
import io
import linecache
import os
import random
import shutil
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from types import CodeType
from typing import Any

import numpy as np

from grader.checks.probes.code_use import CodeUse
from grader.checks.probes.effects import Effects
from grader.checks.probes.observation import Failure, Observation, Outcome
from grader.checks.probes.observe import CELL_PREFIX, describe, is_out_of_memory
from grader.checks.probes.probe import Probe
from grader.checks.probes.watching.files import Folder
from grader.checks.probes.watching.output import Output, captured_output

TAG = "<program>"
"""A program's name stands for `(TAG, cells)`, where each cell is a label and its source."""
_MAX_PAST_THE_END = 50
_SCRATCH = ".grader-run"


class _KeptAsking(BaseException):
    """Ends a loop that catches `EOFError` and asks again."""


class _Terminal(io.TextIOWrapper):
    """Standard input, which also keeps the dialogue: pieces "printed", "prompt" and "typed"."""

    def __init__(self, typed: str, output: Output) -> None:
        super().__init__(io.BytesIO(typed.encode()), "utf-8")
        self._output, self._past_the_end = output, 0
        self.dialogue: list[list[str]] = []
        self.is_cut = False

    def catch_up(self) -> None:
        current = sys.stdout
        printed, is_cut = self._output.take()
        sys.stdout, self.is_cut = current, self.is_cut or is_cut
        if printed:
            self.dialogue.append(["printed", printed])

    def input(self, prompt: object = "", /) -> str:
        self.catch_up()
        self.dialogue.append(["prompt", str(prompt)[:2_000]])
        if not (line := self.readline()):
            raise EOFError("EOF when reading a line")
        return line.removesuffix("\n")

    def readline(self, size: int = -1, /) -> str:  # type: ignore[override]
        return self._typed(super().readline(size))

    def read(self, size: int | None = -1, /) -> str:
        return self._typed(super().read(size))

    def _typed(self, text: str) -> str:
        self.catch_up()
        if text:
            self.dialogue.append(["typed", text])
        else:
            self._past_the_end += 1
            if self._past_the_end > _MAX_PAST_THE_END:
                raise _KeptAsking
        return text


@dataclass(frozen=True)
class Runs(Probe):
    """Run the program `name` with each input. Each outcome's value is the dialogue.

    A named mistake may give the program as source text, or as a function with no arguments.
    """

    runs: Sequence[tuple[str, Sequence[str], Mapping[str, str | bytes]]]
    """For each run: what is typed, the command's arguments, and the files that it finds."""
    seed: int = 0
    sought: tuple[str, ...] = ()

    def look(self, target: Any, namespace: Mapping[str, Any]) -> Observation:
        use = CodeUse(self.sought)
        start: Callable[[], Any] = target
        if not callable(target):
            cells = [("program", target)] if isinstance(target, str) else target[1]
            try:
                trees = [_parsed(*cell) for cell in cells]
                codes = [compile(tree, file, "exec", dont_inherit=True) for file, tree in trees]
            except SyntaxError as error:
                return Observation("error", failure=_syntax_failure(error))
            statements = [each for _, tree in trees for each in tree.body]
            if all(map(_is_idle, statements)):
                return Observation("blank")
            start = partial(_execute, codes, self._surroundings(namespace, statements))
        outcomes = tuple(self._run(start, use, *each) for each in self.runs)
        return Observation("ok", use.found() if self.sought else None, outcomes)

    def preview(self, expected: Observation) -> list[str]:
        shown = ("".join(text for _, text in each.value) for each in expected.outcomes)
        return [line for text in shown for line in (f"$ python {self.name}.py", *text.splitlines())]

    def _surroundings(
        self, namespace: Mapping[str, Any], statements: Sequence[ast.stmt]
    ) -> dict[str, Any]:
        """What earlier questions left, without what would stand in the program's way."""
        own = {self.name, "open", *(getattr(each, "name", "") for each in statements)}
        names = {
            name: value
            for name, value in namespace.items()
            if name not in own and (callable(value) or not hasattr(builtins, name))
        }
        ours = {"__name__": "__main__", "__file__": f"{self.name}.py", "__builtins__": builtins}
        return names | ours | {"exit": sys.exit, "quit": sys.exit}

    def _run(
        self,
        start: Callable[[], Any],
        use: CodeUse,
        typed: str,
        arguments: Sequence[str],
        files: Mapping[str, str | bytes],
    ) -> Outcome:
        random.seed(self.seed)
        np.random.seed(self.seed % 2**32)
        raised = None
        with _in_own_folder(files), captured_output() as output:
            folder, terminal = Folder(), _Terminal(typed, output)
            kept = sys.stdin, sys.stderr, sys.argv, builtins.input
            sys.stdin, sys.stderr = terminal, io.StringIO()
            sys.argv, builtins.input = [f"{self.name}.py", *arguments], terminal.input
            try:
                with use.watching():
                    start()
            except SystemExit:
                pass
            except _KeptAsking as error:
                place = describe(error)
                raised = Failure("EOFError", "it kept asking", place.cell, place.line, place.code)
            except Exception as error:
                if is_out_of_memory(error):
                    raise MemoryError from None
                raised = describe(error)
            finally:
                sys.stdin, sys.stderr, sys.argv, builtins.input = kept
            terminal.catch_up()
            written, too_large = folder.take()
        cut: Any = ("printed",) * terminal.is_cut + ("files",) * too_large
        return Outcome(terminal.dialogue, raised, effects=Effects(files=written, cut=cut))


def _open(file: Any, *args: Any, **kwargs: Any) -> Any:
    return sys.stdin if file in (0, "/dev/stdin") else open(file, *args, **kwargs)


def _execute(codes: Sequence[CodeType], surroundings: Mapping[str, Any]) -> None:
    names = dict(surroundings)
    if any("open" in code.co_names and {0, "/dev/stdin"} & set(code.co_consts) for code in codes):
        names["open"] = _open
    try:
        for code in codes:
            exec(code, names)
    finally:
        # Python flushes a program's files as it exits, so one that never closes has still written.
        for value in list(names.values()):
            if isinstance(value, io.IOBase):
                with contextlib.suppress(OSError, ValueError):
                    value.flush()


def _parsed(label: str, source: str) -> tuple[str, ast.Module]:
    file = f"{CELL_PREFIX}{label}>"
    linecache.cache[file] = (len(source), None, source.splitlines(True), file)
    return file, ast.parse(source, file)


def _syntax_failure(error: SyntaxError) -> Failure:
    file, line = error.filename or "", error.lineno or 0
    code = linecache.getline(file, line).strip()[:300]
    return Failure(type(error).__name__, error.msg, file[len(CELL_PREFIX) : -1], line, code)


def _is_idle(statement: ast.stmt) -> bool:
    return isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Constant)


@contextlib.contextmanager
def _in_own_folder(files: Mapping[str, str | bytes]) -> Iterator[None]:
    """A copy of the working folder, so that no run finds what another wrote."""
    folder = os.path.abspath(_SCRATCH)
    shutil.rmtree(folder, ignore_errors=True)
    skipped = shutil.ignore_patterns(".*", "tests", "__pycache__", "*.ipynb")
    shutil.copytree(".", folder, symlinks=True, ignore=skipped, copy_function=shutil.copyfile)
    try:
        with contextlib.chdir(folder):
            for name, content in files.items():
                with open(name, "wb") as file:
                    file.write(content.encode() if isinstance(content, str) else content)
            yield
    finally:
        shutil.rmtree(folder, ignore_errors=True)
