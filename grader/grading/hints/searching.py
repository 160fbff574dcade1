"""The two extra runs: one that searches for fixes, and one that proves a fix.

Both hold solution code, so they are made on this machine. The first gives back only the numbers
of some edits, and of the second only the verdicts are kept.
"""

import re
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, replace

from grader.checks.judge.dependencies import Step, steps_of
from grader.checks.mending.candidates import Candidates
from grader.checks.mending.edits import Edit
from grader.checks.probes.mending.probe import Mending
from grader.checks.probes.spec import probe_to_json
from grader.course.sandboxed import in_sandbox
from grader.course.variants.paper import Paper
from grader.grading.hints.work_code import WorkCode
from grader.grading.judging import judge_swapped, like_the_solution
from grader.sandbox.job import Check, Job, Report

_SPARE_SECONDS = 2.0


class Unfinished(Exception):
    """The search ran out of time or memory, so that a fix may have been missed."""


class RunFailed(Exception):
    """Through no fault of the student's."""


@dataclass(frozen=True)
class Searcher:
    paper: Paper
    code: WorkCode
    accepted: Mapping[str, Sequence[str]]
    run: Callable[[Job], Report]

    def fixes(
        self,
        candidates: Candidates,
        probe: Mending,
        steps: Sequence[Step],
        swapped: Mapping[Step, str],
    ) -> list[tuple[Edit, ...]]:
        """The likely fixes, best first, with `swapped` in place of those statements."""
        check = Check("fixes", probe_to_json(probe), probe.seconds + _SPARE_SECONDS)
        read = (step.reads for code in (probe.right, *swapped.values()) for step in steps_of(code))
        names = {probe.name, *re.findall(r"\w+", probe.source)}.union(*read)
        cells = self.code.only_for(names - candidates.variables, steps, swapped)
        report = self._report(replace(self.code.job, steps=(*cells, check)))
        seen = report.in_place.get(check.key)
        match seen and seen.value:
            case [found, is_cut] if found or not is_cut:
                return candidates.fixes(found)
        if seen and seen.failure and seen.failure.type == "SyntaxError":
            raise RunFailed("the code with its edits does not compile")
        raise Unfinished

    def passes(self, code: Mapping[Step, str], parts: Collection[str]) -> bool:
        """Whether the whole work, with `code` put in, is right in these parts."""
        report = self._report(self.code.with_code(code, parts))
        others = set(parts) - like_the_solution(self.paper, report).keys()
        if not others:
            return True
        judging = self.paper, report, sorted(others), (), self.accepted
        verdicts = in_sandbox(self.paper.assignment, judge_swapped, *judging)
        return all(name in verdicts and verdicts[name].status == "correct" for name in others)

    def _report(self, job: Job) -> Report:
        report = self.run(job)
        if report.fault:
            raise RunFailed(report.fault)
        return report
