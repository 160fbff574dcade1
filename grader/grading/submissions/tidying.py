"""A second order of running, in which what the work disturbed in passing is put back.

`for coin in (0.1, 0.5)` spoils a function that reads the given `coin`, and a function that changes
its argument spoils the table that it was tried on. Yet a student may mean either, so the work
also runs as it stands, and each part gets the better of its two results.
"""

import builtins
import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass

from grader.grading.submissions.blocks import Block, code_blocks
from grader.grading.submissions.handout import Handout

MAX_STEPS = 2_000
"""Following calls takes quadratic time, so longer work runs only as it stands."""
_BUILT_IN = frozenset(vars(builtins)) - {"_"}
_LOST_TO_STAR_IMPORTS = frozenset({"abs", "all", "any", "max", "min", "pow", "round", "sum"})
_NAMES_A_FUNCTION = re.compile(r"\w+ *= *(?:lambda\b|[^\W\d]\w*(?:\.\w+)+ *(?:#|$))")
"""The runner itself sees to a built-in that is given a value which cannot be called."""
# The work may rebind any name, so the helpers hold all that they need.
_HELPERS = """\
def __tidying__(space=globals(), kept={}, Exception=Exception):
    from copy import deepcopy
    def keep(key, names, deep):
        values = {name: space[name] for name in names if name in space}
        for name in values if deep else ():
            try:
                values[name] = deepcopy(values[name])
            except Exception:
                pass
        kept[key] = names, values
    def put_back(key):
        names, values = kept.pop(key, ((), {}))
        for name in names:
            space.pop(name, None)
        space.update(values)
    return keep, put_back
__keep__, __put_back__ = __tidying__()
"""

Step = Block | str


@dataclass(frozen=True)
class _Span:
    """The names are kept before step `start`, and put back before step `end`."""

    start: int
    end: int
    names: frozenset[str]
    deep: bool


def tidied(
    order: Sequence[Step], questions: Sequence[str], handout: Handout, edited: Collection[str]
) -> tuple[list[Step], list[str]]:
    """The new order and the names that it puts back; both are empty if nothing is disturbed.

    `questions` has the question of each step. The givens of an `edited` one are not put back.
    """
    if len(order) > MAX_STEPS:
        return [], []
    spans = list(_Disturbances(order, questions, handout, edited).spans())
    if not spans:
        return [], []
    ending: dict[int, list[str]] = {}
    starting: dict[int, list[str]] = {}
    for key, span in enumerate(spans):
        call = f"__keep__({key}, {sorted(span.names)}, {span.deep})"
        starting.setdefault(span.start, []).append(call)
        ending.setdefault(span.end, []).insert(0, f"__put_back__({key})")  # the oldest value wins
    steps: list[Step] = [*code_blocks(_HELPERS, 0, origin="tidying")]
    for at in range(len(order) + 1):
        calls = [*ending.get(at, ()), *starting.get(at, ())]
        steps += [*code_blocks("\n".join(calls), 0, origin=f"tidying {at}"), *order[at : at + 1]]
    return steps, sorted({name for span in spans for name in span.names})


class _Disturbances:
    def __init__(
        self,
        order: Sequence[Step],
        questions: Sequence[str],
        handout: Handout,
        edited: Collection[str],
    ) -> None:
        self._order, self._questions = order, questions
        self._handout, self._edited = handout, edited
        self._settled: set[str] = set()
        """The givens so far, and the answers that have been read."""
        self._bound: set[str] = set()
        self._definitions: dict[str, Block] = {}
        self._last_read: dict[str, int] = {}
        """For each name, the last step that needs it, directly or through a function."""

    def spans(self) -> Iterator[_Span]:
        found: list[_Span] = []
        for at, step in enumerate(self._order):
            reads = {step} if isinstance(step, str) else step.statement.reads
            functions = self._called(reads)
            is_definition = isinstance(step, Block) and step.statement.kind == "definition"
            if not is_definition:
                needed = reads if isinstance(step, str) else reads - step.statement.borrows
                needed = needed.union(*(each.statement.reads for each in functions))
                self._last_read.update(dict.fromkeys(needed, at))
            changed = {name for each in functions for name in each.statement.mutates}
            if isinstance(step, str):
                found.append(_Span(at, at + 1, frozenset(changed & self._settled), True))
                self._settled.add(step)
                continue
            if changed and not is_definition:
                exposed = (changed | reads) & (self._settled | self._handout.coded.keys())
                exposed -= self._definitions.keys() | step.statement.binds
                found.append(_Span(at, at + 1, frozenset(exposed), True))
            if self._handout.is_own(step):
                found += self._left_changed(at, step)
            self._note(at, step)
        for span in found:
            if names := {name for name in span.names if self._last_read.get(name, -1) >= span.end}:
                yield _Span(span.start, span.end, frozenset(names), span.deep)

    def _left_changed(self, at: int, block: Block) -> Iterator[_Span]:
        statement = block.statement
        yield _Span(at, at + 1, statement.borrows & self._bound, False)
        if statement.kind == "import":
            imported = _LOST_TO_STAR_IMPORTS if "*" in statement.binds else statement.binds
            yield _Span(at, at + 1, imported & _BUILT_IN, False)
            return
        if statement.kind == "definition" or _NAMES_A_FUNCTION.match(block.source):
            names = statement.binds & (self._settled | _BUILT_IN)
        else:
            names = (statement.binds - statement.borrows | statement.mutates) & self._settled
        if names:
            yield _Span(at, self._next_boundary(at), frozenset(names), True)

    def _note(self, at: int, block: Block) -> None:
        statement = block.statement
        lasting = statement.binds - statement.borrows
        is_given = self._handout.role_of(block) == "given"
        if is_given and self._questions[at] not in self._edited and statement.kind != "import":
            self._settled |= lasting
        elif is_given:
            self._settled -= lasting
        if statement.kind == "definition":
            self._definitions.update(dict.fromkeys(lasting, block))
        if not self._handout.is_gap(block):
            self._bound |= lasting

    def _next_boundary(self, start: int) -> int:
        """Where answers are next read, or another question starts."""
        later = range(start + 1, len(self._order))
        here = self._questions[start]
        ends = (i for i in later if isinstance(self._order[i], str) or self._questions[i] != here)
        return next(ends, len(self._order))

    def _called(self, names: Collection[str]) -> list[Block]:
        """The functions and classes that these names reach."""
        reached: dict[str, Block] = {}
        pending = list(names)
        while pending:
            if (name := pending.pop()) not in reached and name in self._definitions:
                reached[name] = self._definitions[name]
                pending += reached[name].statement.reads
        return list(reached.values())
