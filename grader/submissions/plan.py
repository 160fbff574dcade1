"""The order in which a student's statements run, and where each answer is read."""

import builtins
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from itertools import groupby

from grader.probes.observation import Failure
from grader.runner.job import Cell
from grader.submissions.blocks import Block
from grader.submissions.givens import restore_givens
from grader.submissions.handout import HELPERS, NOT_RUN, Handout
from grader.submissions.layout import answers, end_of_question
from grader.submissions.reading import Reading

# Code that a student built around a self-check or a lab still runs; they themselves do not.
_QUIET_HELPERS = """\
def self_check(*args, **kwargs): pass
def show_lab(*args, **kwargs): pass
def self_check_results(*args, **kwargs): return []
"""
_BUILTINS = frozenset(dir(builtins))


@dataclass(frozen=True)
class Plan:
    steps: tuple[Cell | str, ...]
    """Cells to run, and the names of the parts to read between them."""
    places: Mapping[str, tuple[str, int]]
    """For each cell's label, its name in the student's file and the lines that lie above it."""
    flags: tuple[str, ...]

    def locate(self, failure: Failure) -> Failure:
        """`failure` with the cell and the line as the student's editor shows them."""
        if failure.cell not in self.places:
            return failure
        cell, above = self.places[failure.cell]
        return replace(failure, cell=cell, line=failure.line and failure.line + above)


def plan_run(reading: Reading, handout: Handout) -> Plan:
    layout, is_script = reading.layout, reading.document.is_script
    givens = restore_givens(layout, handout)
    reads: dict[int, list[str]] = defaultdict(list)
    for part in handout.coded:
        reads[end_of_question(layout, handout, part, is_script)].append(part)
    order: list[Block | str] = []
    for at in range(len(layout.blocks) + 1):
        order += [*reads.get(at, ()), *givens.restored.get(at, ())]
        order += [block for block in layout.blocks[at : at + 1] if block.kind == "code"]
    set_up = [b for c in handout.sheet.cells if c.role == "setup" for b in handout.code[c.id]]
    order = _without_unused([*set_up, *_without_leftovers(order, handout)], handout)
    code = [step for step in order if isinstance(step, Block)]
    steps: list[Cell | str] = []
    if any(block.statement.reads & HELPERS for block in code):
        steps.append(Cell("set-up", _QUIET_HELPERS))
    places: dict[str, tuple[str, int]] = {}
    for section in (order, _too_early(code, handout)):
        steps += _cells(section, reading.name.rpartition("/")[2] if is_script else "", places)
    return Plan(tuple(steps), places, tuple(givens.flags))


def _without_leftovers(order: list[Block | str], handout: Handout) -> Iterator[Block | str]:
    """Leave out a gap that would wipe out an answer, as in a cell duplicated and filled once."""
    filled: set[str] = set()
    for step in order:
        if isinstance(step, Block):
            if handout.is_gap(step):
                if step.statement.binds & filled:
                    continue
            elif handout.is_own(step):
                filled |= answers(step, handout)
        yield step


def _without_unused(order: list[Block | str], handout: Handout) -> list[Block | str]:
    """Leave out set-up, data, labs and self-checks, except for names that the work needs."""
    roles = [handout.role_of(step) if isinstance(step, Block) else None for step in order]
    wanted: set[str] = set()
    kept: list[Block | str] = []
    # A function may read a name that is set below it, so those wishes hold from the end.
    deferred: set[str] = set()
    bound: set[str] = set()
    for step, role in zip(order, roles, strict=True):
        if isinstance(step, Block) and role not in NOT_RUN:
            bound |= step.statement.binds
            deferred |= step.statement.reads if step.statement.kind == "definition" else set()
    wanted = deferred - bound
    for step, role in zip(reversed(order), reversed(roles), strict=True):
        if isinstance(step, Block):
            statement = step.statement
            if role in NOT_RUN:
                usable = role != "data" or statement.kind == "import"
                if not (usable and statement.binds & (wanted - HELPERS)):
                    continue
            wanted = (wanted - statement.binds) | statement.reads
        kept.append(step)
    return kept[::-1]


def _too_early(code: list[Block], handout: Handout) -> list[Block]:
    """Statements that need a name set further down. They run again at the end of the file."""
    last_set = {name: at for at, block in enumerate(code) for name in answers(block, handout)}
    known: set[str] = set(_BUILTINS)
    functions: dict[str, frozenset[str]] = {}
    waiting: set[str] = set()
    again: list[tuple[int, Block]] = []
    for at, block in enumerate(code):
        statement = block.statement
        if statement.kind == "definition":
            functions.update(dict.fromkeys(statement.binds, statement.reads))
        elif statement.kind != "broken":
            needs = _reachable(statement.reads, functions)
            missing = needs - known - statement.binds
            if needs & waiting or any(last_set.get(name, -1) > at for name in missing):
                again.append((at, block))
                waiting |= statement.binds
                continue
        waiting -= statement.binds
        known |= statement.borrows | answers(block, handout)
    # Only what leads to an answer, and never over a value that the student set later.
    wanted = waiting.intersection(handout.coded)
    kept = []
    for _, block in reversed(again):
        statement = block.statement
        if statement.binds & wanted and statement.binds - statement.borrows <= waiting:
            kept.append(block)
            wanted |= _reachable(statement.reads, functions) & waiting
    return kept[::-1]


def _reachable(names: frozenset[str], functions: Mapping[str, frozenset[str]]) -> set[str]:
    found, pending = set(names), list(names)
    while pending:
        fresh = functions.get(pending.pop(), frozenset()) - found
        found |= fresh
        pending += fresh
    return found


def _cells(
    order: Iterable[Block | str], script: str, places: dict[str, tuple[str, int]]
) -> Iterator[Cell | str]:
    """Neighbouring statements as one cell again, each on the line where the student had it."""
    for key, run in groupby(order, lambda s: (s.cell, s.origin) if isinstance(s, Block) else None):
        if key is None:
            yield from (step for step in run if isinstance(step, str))
            continue
        blocks = [step for step in run if isinstance(step, Block)]
        lines: list[str] = []
        for block in blocks:
            lines += [""] * (block.line - blocks[0].line - len(lines)) + block.source.split("\n")
        name = (script or str(key[0])) if key[0] else "handout"
        label = name if name not in places else f"{name} ({len(places)})"
        places[label] = (name, blocks[0].line)
        yield Cell(label, "\n".join(lines) + "\n")
