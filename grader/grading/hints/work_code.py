"""A job's statements, and the job again with some of its functions replaced."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from grader.checks.judge.dependencies import Step, steps_of
from grader.checks.mending.candidates import definitions
from grader.grading.submissions.statements import describe, split
from grader.sandbox.job import Cell, Check, Job


@dataclass(frozen=True)
class Statement:
    step: Step
    cell: int
    """Its cell's place among the job's steps."""
    line: int
    """How many lines of the cell lie above it."""
    text: str


class WorkCode:
    def __init__(self, job: Job) -> None:
        self.job = job
        self._statements = [
            Statement(step, at, line, text)
            for at, cell in enumerate(job.steps)
            if isinstance(cell, Cell)
            for line, text in split(cell.source)
            for step in steps_of(text)
        ]

    def seen_by(self, part: str) -> list[Step]:
        """The statements above a part's check, and the definitions below that fill a lack."""
        steps = self.job.steps
        end = next(at for at, s in enumerate(steps) if isinstance(s, Check) and s.key == part)
        above = [each for each in self._statements if each.cell < end]
        below = [each.step for each in self._statements if each.cell > end]
        filled = (each for each in above if not describe(each.text).has_gap)
        bound = {name for each in filled for name in each.step.binds}
        late = [step for name, step in definitions(below).items() if name not in bound]
        return [*(each.step for each in above), *(step for step in below if step.is_import), *late]

    def statement_of(self, step: Step) -> Statement:
        return next(each for each in self._statements if each.step is step)

    def only_for(
        self, names: set[str], steps: Sequence[Step], code: Mapping[Step, str]
    ) -> list[Cell]:
        """Just what `names` need. The student's own trials of them may be slow, or never end."""
        tools = {each for step in steps if step.is_import for each in step.binds}
        wanted = set(names)
        data = {each for step in steps for each in step.binds} - tools - definitions(steps).keys()
        while True:
            kept = [
                s for s in steps if s.binds & wanted or s.changes & wanted & data or _is_starred(s)
            ]
            if not (more := {each for step in kept for each in step.reads} - wanted):
                break
            wanted |= more
        return [Cell(f"needed {at}", code.get(step, step.text)) for at, step in enumerate(kept)]

    def with_code(self, code: Mapping[Step, str], checked: Collection[str]) -> Job:
        """The whole job, with `code` in place of those statements, and only these checks."""
        return replace(self.job, steps=tuple(self._steps(code, checked)))

    def _steps(self, code: Mapping[Step, str], checked: Collection[str]) -> Iterator[Cell | Check]:
        for at, step in enumerate(self.job.steps):
            if isinstance(step, Check):
                if step.key in checked:
                    yield step
                continue
            lines = step.source.split("\n")
            for each in reversed(self._statements):
                if each.cell == at and each.step in code:
                    end = each.line + each.text.rstrip("\n").count("\n") + 1
                    lines[each.line : end] = [code[each.step]]
            yield replace(step, source="\n".join(lines))


def _is_starred(step: Step) -> bool:
    return step.is_import and step.text.endswith("*")
