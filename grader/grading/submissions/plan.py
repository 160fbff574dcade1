"""The order in which a student's statements run, and where each answer is read."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from itertools import groupby

from grader.checks.judge.programs import binding
from grader.checks.probes.observation import Failure
from grader.gradebook.findings import Finding
from grader.grading.submissions.blocks import Block
from grader.grading.submissions.givens import restore_givens
from grader.grading.submissions.handout import HELPERS, NOT_RUN, Handout
from grader.grading.submissions.layout import answers, end_of_question
from grader.grading.submissions.programs import set_apart
from grader.grading.submissions.reading import Reading
from grader.grading.submissions.tidying import tidied
from grader.sandbox.job import Cell

# Code that a student built around a self-check or a lab still runs; they themselves do not.
_QUIET_HELPERS = """\
def self_check(*args, **kwargs): pass
def show_lab(*args, **kwargs): pass
def self_check_results(*args, **kwargs): return []
"""


@dataclass(frozen=True)
class Plan:
    steps: tuple[Cell | str, ...]
    """Cells to run, and the names of the parts to read between them."""
    places: Mapping[str, tuple[str, int]]
    """For each cell's label, its name in the student's file and the lines that lie above it."""
    flags: tuple[Finding, ...]
    tidy: "Plan | None" = None
    """The same work with what it disturbed put back, if it seems to disturb anything."""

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
    repeats = _repeated_cells(layout.blocks, handout)
    for at in range(len(layout.blocks) + 1):
        order += [*reads.get(at, ()), *givens.restored.get(at, ())]
        order += [
            b for b in layout.blocks[at : at + 1] if b.kind == "code" and b.cell not in repeats
        ]
    set_up = [b for c in handout.worksheet.cells if c.role == "setup" for b in handout.code[c.id]]
    order = _without_unused([*set_up, *_without_leftovers(order, handout)], handout)
    homes = dict(zip(map(id, layout.blocks), layout.questions, strict=True))
    questions = [_question_of(step, homes, handout) for step in order]
    kept, programs = set_apart(order, questions, layout, handout)
    order, questions = [order[at] for at in kept], [questions[at] for at in kept]
    tidy_order, names = tidied(order, questions, handout, givens.edited)
    put_back = [Finding("put-back", names=names[:10])]
    tidy = _plan(reading, tidy_order, put_back, programs) if names else None
    return replace(_plan(reading, order, givens.flags, programs), tidy=tidy)


def _question_of(step: Block | str, homes: Mapping[int, str], handout: Handout) -> str:
    """`homes` has the question of each block of the file; any other block was restored."""
    if isinstance(step, str):
        return handout.coded[step]
    return homes[id(step)] if id(step) in homes else handout.cells[step.origin].question


def _plan(
    reading: Reading,
    order: list[Block | str],
    flags: list[Finding],
    programs: Mapping[str, list[Block]],
) -> Plan:
    is_script = reading.document.is_script
    steps: list[Cell | str] = []
    if any(isinstance(step, Block) and step.statement.reads & HELPERS for step in order):
        steps.append(Cell("set-up", _QUIET_HELPERS))
    places: dict[str, tuple[str, int]] = {}
    script = reading.name.rpartition("/")[2] if is_script else ""
    for step in _cells(order, script, places):
        if isinstance(step, str) and step in programs:
            own = (
                each for each in _cells(programs[step], script, places) if isinstance(each, Cell)
            )
            code = binding(step, [(cell.label, cell.source) for cell in own])
            steps.append(Cell(f"program {step}", code))
        steps.append(step)
    return Plan(tuple(steps), places, tuple(flags))


def _repeated_cells(blocks: Iterable[Block], handout: Handout) -> set[int]:
    """Duplicates of a worksheet's cell. Running one twice could append or deduct twice."""
    repeats: set[int] = set()
    previous: list[str] = []
    for cell, run in groupby((b for b in blocks if b.kind == "code"), lambda block: block.cell):
        code = list(run)
        keys = [block.statement.key for block in code]
        if keys == previous and any(
            b.origin in handout.cells
            or handout.role_of(b)
            or b.statement.binds & handout.coded.keys()
            for b in code
        ):
            repeats.add(cell)
        previous = keys
    return repeats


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
