"""Whether an answer rests on a statement that could not do its work, as far as the text shows.

In doubt it does: the cost is a tutor's look, and the other error is a wrong zero.
"""

import builtins
import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Generic, TypeVar

from grader.checks.probes.observation import Failure
from grader.grading.submissions.statements import Statement, describe, split
from grader.sandbox.job import Cell

T = TypeVar("T")
ANY_NAME = "*"
_RECEIVER = re.compile(r"(?<![\w.])(\w+)(?:\.\w+|\[[^\]\n]*\])*\.\w+\(")
_BINDS_UNSEEN = re.compile(r"from \S+ import \*|%run\b|get_ipython\(\)\.run_line_magic\(.run\b")
_NO_FILE = re.compile(r"""([^\s'"/]+)(?:['"]$| not found| does not exist)""")


@dataclass(frozen=True)
class Undone(Generic[T]):
    """A statement that did not do its work."""

    cause: T
    names: frozenset[str]
    """Those that it would have set or changed. `ANY_NAME` for all that nothing else sets."""


def would_change(text: str) -> frozenset[str]:
    """The names that a statement may set or change, such as `model` in `model.fit(x)`."""
    statement = describe(text)
    if _BINDS_UNSEEN.match(text):
        return frozenset({ANY_NAME})
    if statement.kind in ("import", "definition"):
        return statement.binds
    if statement.kind == "assignment":
        return statement.binds | statement.mutates | (statement.reads & {*_RECEIVER.findall(text)})
    return statement.binds | statement.reads.difference(vars(builtins))


def rests_on(
    part: str,
    steps: Sequence[Cell | str],
    undone: Callable[[str], Undone[T] | None],
    failures: Iterable[Failure] = (),
) -> T | None:
    """The cause of the undone statement that `part` needed. `undone` is given each one's text."""
    flow = _Flow[T](filter(None, map(_missing_file, failures)))
    for step in steps:
        if isinstance(step, Cell):
            for _, text in split(step.source):
                flow.run(text, undone(text))
        elif step == part and ((cause := flow.cause_of({part})) or flow.is_settled(part)):
            return cause
    return flow.cause_of({part})  # it was set further down, or needs something that was


def _missing_file(failure: Failure) -> str:
    found = _NO_FILE.search(failure.message) if failure.type == "FileNotFoundError" else None
    return found[1] if found else ""


class _Flow(Generic[T]):
    def __init__(self, missing_files: Iterable[str]) -> None:
        self._spoilt: dict[str, T] = {}
        self._reads: dict[str, frozenset[str]] = {}
        """For each name that is set, the names that using it will read."""
        self._changes: dict[str, frozenset[str]] = {}
        """For each function, the globals that a call of it may change."""
        self._modules: set[str] = set()
        self._missing_files = set(missing_files)
        self._unwritten: dict[str, T] = {}

    def run(self, text: str, undone: Undone[T] | None) -> None:
        statement = describe(text)
        if statement.has_gap and statement.kind == "assignment":
            return
        files = [name for name in self._missing_files if name in text]
        if undone:
            self._unwritten.update(dict.fromkeys(files, undone.cause))
            self._spoil(undone.names, statement, undone.cause)
        elif cause := next(filter(None, map(self._unwritten.get, files)), None):
            self._spoil(would_change(text), statement, cause)
        elif statement.kind != "definition" and (cause := self.cause_of(statement.reads)):
            # `print(a, spoilt)` is far commoner than a call that changes `a`.
            self._spoil(statement.binds | self._changed_by(statement, text), statement, cause)
        else:
            for name in statement.binds:
                self._spoilt.pop(name, None)
            self._reads.update(dict.fromkeys(statement.binds, self._kept_reads(statement, text)))
        if statement.kind == "import":
            self._modules |= statement.binds
        elif statement.kind == "definition":
            self._changes.update(dict.fromkeys(statement.binds, self._changed_by(statement, text)))

    def _changed_by(self, statement: Statement, text: str) -> frozenset[str]:
        receivers = statement.reads.intersection(_RECEIVER.findall(text)) - self._modules
        return statement.mutates | receivers

    def _kept_reads(self, statement: Statement, text: str) -> frozenset[str]:
        """A function reads its globals when it is called, and a plain value never again."""
        if statement.kind == "definition" or "lambda" in text or "def " in text:
            return statement.reads
        return frozenset(
            name for name in statement.reads if self._reads.get(name) or name not in self._reads
        )

    def _spoil(self, names: frozenset[str], statement: Statement, cause: T) -> None:
        called = [self._changes[n] for n in self._reach(statement.reads) if n in self._changes]
        names = names.union(*called) - (self._changes.keys() - statement.binds)
        if statement.kind == "assignment":
            names -= self._modules - statement.binds  # `a = pd.read_csv(...)` leaves `pd` alone
        self._spoilt.update(dict.fromkeys(names, cause))

    def cause_of(self, names: Iterable[str]) -> T | None:
        for name in self._reach(names):
            if name in self._spoilt:
                return self._spoilt[name]
            if ANY_NAME in self._spoilt and name not in self._reads:
                return self._spoilt[ANY_NAME]
        return None

    def is_settled(self, name: str) -> bool:
        return all(each in self._reads for each in self._reach({name}))

    def _reach(self, names: Iterable[str]) -> list[str]:
        reached = sorted(names)
        seen = set(reached)
        for name in reached:
            more = self._reads.get(name, frozenset()) - seen
            reached += sorted(more)
            seen |= more
        known = self._reads.keys() | self._spoilt.keys()
        return [name for name in reached if name in known or not hasattr(builtins, name)]
