"""One student's function beside the solution's: each runs in a sandbox of its own."""

import ast
import json
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

from grader.checks.judge.solution import parse_cell
from grader.checks.probes.inputs.trees import Moulds, leaves
from grader.checks.probes.inputs.trials import Trials
from grader.checks.probes.spec import Call, Calls, Lookup, probe_to_json
from grader.checks.questions.answer_type import Verdict
from grader.course.sandboxed import in_sandbox
from grader.course.variants.paper import Paper
from grader.errors import GraderError
from grader.formats.digests import digest
from grader.grading.hints.work_code import WorkCode
from grader.grading.inputs.comparing import compare
from grader.sandbox.job import Cell, Check, Job, Report
from grader.sandbox.observations import Observations

Run = Callable[[Job], Report]
MOST_CHARACTERS = 500_000
"""Of a part's calls as JSON. Larger ones are left as they are."""


class Bench:
    """`job` has the student's code. If that is only what the function needs, `wholes` have all."""

    def __init__(
        self, paper: Paper, name: str, job: Job, run: Run, wholes: Sequence["Bench"] = ()
    ) -> None:
        self.name, self._job, self._run, self._wholes = name, job, run, wholes
        self.was_stopped = False
        """Whether it went over a limit. With more of the student's code, it would again."""
        key = self._key = paper.key(paper.assignment.question_of(name))
        probe = key.probe(name)
        assert isinstance(probe, Calls)
        self.probe, self.function = probe, probe.subjects[0]
        self._leaves_nothing = paper.leaves_nothing
        # Other questions' answer keys can be large, and would travel in every round.
        self.paper = Paper(paper.assignment, paper.owner, paper.draws)
        needed = [each.question_id for each in (*key.uses, key)]
        self.paper.saved = {each: paper.saved[each] for each in needed if each in paper.saved}

    @property
    def can_vary(self) -> bool:
        """A `Lookup` has answers only for the other arguments as they are."""
        given = (x for call in self.probe.calls for x in (*call.args, *call.kwargs.values()))
        if any(isinstance(each, Lookup) for each in given):
            return False
        return len(json.dumps(self._key.probe_json(self.name))) <= MOST_CHARACTERS

    @property
    def variant(self) -> str:
        """Equal for papers on which the task and its solution are the same."""
        return digest(self.name, self.paper.numbers_digest(self._key.question_id))

    @property
    def code(self) -> str:
        """Equal for the same work."""
        cells = (step.source for step in self._job.steps if isinstance(step, Cell))
        return digest(*cells, *(piece for file in self._job.files.items() for piece in file))

    def words(self) -> tuple[str, ...]:
        """The texts in the tests that the solution also has. Only these go to a student's code."""
        moulds, known = Moulds(), set[object]()
        for cell in (cell for key in (*self._key.uses, self._key) for cell in key.code()):
            with suppress(SyntaxError):
                nodes = ast.walk(parse_cell(cell.source))
                known |= {node.value for node in nodes if isinstance(node, ast.Constant)}
        given = {each for call in self.probe.calls for each in leaves(moulds.tree(call))}
        return tuple(
            sorted(each for each in given & known if isinstance(each, str) and each.strip())
        )

    def trials(self, calls: Sequence[Call], steps: int) -> Trials:
        return Trials(self.function, tuple(calls), self.probe.seed, self.probe.typed, steps)

    def observe(self, probe: Trials) -> Any:
        """What the probe saw of the student's code, as untrusted JSON; None if it saw no calls."""
        check = Check(self.name, probe_to_json(probe), self._key.parts[self.name].seconds)
        report = self._run(replace(self._job, steps=(*self._job.steps, check)))
        seen = report.in_place
        if not isinstance(seen, Observations) or self.name not in seen:
            raise GraderError(f"The work could not be run: {report.fault}.")
        state = seen.outline(self.name).state
        self.was_stopped |= state in ("timeout", "out-of-memory")
        return seen.sent(self.name) if state == "ok" else None

    def compare(
        self, calls: Sequence[Call], sent: Any, steps: int, sought: str | None = None
    ) -> list[Verdict | None]:
        if sent is None:
            return []
        about = self.paper, self.name, calls, sent, steps, sought
        return in_sandbox(
            self.paper.assignment, compare, *about, leaves_nothing=self._leaves_nothing
        )

    def attempt(
        self, calls: Sequence[Call], steps: int, sought: str | None = None
    ) -> list[Verdict | None]:
        """The first call is made in a new process, as a student would make it."""
        return self.compare(calls, self.observe(self.trials(calls, steps)), steps, sought)

    def is_borne_out(self, call: Call, verdict: Verdict, steps: int) -> bool:
        """Whether the code that was left out makes no difference to this call."""
        others = (each for whole in self._wholes for each in whole.attempt([call], steps))
        return not self._wholes or any(each and each.answer == verdict.answer for each in others)


def benches(paper: Paper, name: str, jobs: Sequence[Job], run: Run) -> list[Bench]:
    """Each way in which grading may have seen the function, after a quick one with less code."""
    wholes: dict[tuple[Cell, ...], Bench] = {}
    for job in jobs:
        ends = [at for at, s in enumerate(job.steps) if isinstance(s, Check) and s.key == name]
        for end in (*ends, len(job.steps)) if ends else ():
            cells = tuple(step for step in job.steps[:end] if isinstance(step, Cell))
            wholes.setdefault(cells, Bench(paper, name, replace(job, steps=cells), run))
    found = list(wholes.values())
    if not found or not found[0].can_vary:
        return []
    code = WorkCode(jobs[0])
    steps = code.seen_by(name)
    needed = tuple(code.only_for({found[0].function}, steps, {}))
    if len(needed) == len(steps):
        return found
    return [Bench(paper, name, replace(jobs[0], steps=needed), run, found), *found]
