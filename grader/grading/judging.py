"""The judge stage: which of a part's observations counts, and its verdict. Runs in the sandbox."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial

from grader.checks.judge.verdicts import judge_part
from grader.checks.probes.observation import Observation
from grader.checks.questions.answer_type import Verdict
from grader.course.variants.paper import Paper
from grader.sandbox.job import Report


@dataclass(frozen=True)
class Judged:
    verdict: Verdict
    at_end: bool = False
    """Whether the observation that counts is the one at the end of the file."""
    later: Verdict | None = None
    """That of another value further down, if it would earn more."""


Verdicts = dict[str, Judged]


def judge_reports(
    paper: Paper, reports: Sequence[Report], accepted: Mapping[str, Sequence[str]]
) -> list[Verdicts]:
    return [_judge_report(paper, report, accepted) for report in reports]


def _judge_report(paper: Paper, report: Report, accepted: Mapping[str, Sequence[str]]) -> Verdicts:
    """Parts go in order, since later ones follow from earlier ones."""
    earlier: dict[str, Observation] = {}
    verdicts = {}
    for name, part in paper.assignment.parts.items():
        if name in report.in_place:
            key = paper.key(paper.assignment.question_of(name))
            judge = partial(judge_part, key, part, earlier=earlier, accepted=accepted.get(name, ()))
            seen, last = _blaming_skipped(name, report), report.at_end.get(name)
            judged = _counted(judge, seen, last)
            earlier[name] = last if last and judged.at_end else seen
            verdicts[name] = judged
    return verdicts


def _counted(
    judge: Callable[[Observation], Verdict], seen: Observation, last: Observation | None
) -> Judged:
    verdict = judge(seen)
    if last is None or verdict.status in ("correct", "grader-fault"):
        return Judged(verdict)
    later = judge(last)
    if later.status == "grader-fault":
        return Judged(later, at_end=True)
    lacks_helper = any(o.raised and o.raised.type == "NameError" for o in seen.outcomes)
    if seen.state != "ok" or verdict.status in ("blank", "error") or lacks_helper:
        tells_more = later.status != "blank" and later.credit >= verdict.credit
        return Judged(later, at_end=True) if tells_more else Judged(verdict)
    return Judged(verdict, later=later if later.credit > verdict.credit else None)


def _blaming_skipped(name: str, report: Report) -> Observation:
    """A name still blank because the statement that filled it failed is that failure."""
    seen = report.in_place[name]
    if seen.state in ("blank", "undefined"):
        for each in reversed(report.skipped):
            if name in each.names:
                if each.cause in ("timeout", "out-of-memory"):
                    return Observation(each.cause, failure=each.failure)
                return Observation("error", failure=each.failure)
    return seen
