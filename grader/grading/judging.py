"""The judge stage: which of a part's observations counts, and its verdict. Runs in the sandbox."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial

from grader.checks.judge.right_helpers import Slips
from grader.checks.judge.verdicts import judge_part
from grader.checks.probes.observation import Observation
from grader.checks.questions.answer_type import Verdict
from grader.course.variants.paper import Paper
from grader.grading.submissions.statements import split
from grader.sandbox.job import Cell, Job, Report
from grader.sandbox.observations import Observations


@dataclass(frozen=True)
class Judged:
    verdict: Verdict
    at_end: bool = False
    """Whether the observation that counts is the one at the end of the file."""
    later: Verdict | None = None
    """That of another value further down, if it would earn more."""


Verdicts = dict[str, Judged]


def judge_reports(
    paper: Paper,
    reports: Sequence[Report],
    accepted: Mapping[str, Sequence[str]],
    code: Sequence[Job],
    known: Sequence[Verdicts],
) -> list[Verdicts]:
    """`code` has each report's job, of which only the cells are read."""
    each = zip(reports, code, known, strict=True)
    return [_judge_report(paper, report, accepted, job, same) for report, job, same in each]


def like_the_solution(paper: Paper, report: Report) -> Verdicts:
    """The parts that need no judging, and no sandbox: just what was seen of the solution was."""
    seen, question_of = report.in_place, paper.assignment.question_of
    if not isinstance(seen, Observations):
        return {}
    found = {n: paper.key(question_of(n)).verdict_if_same(n, seen.sent(n)) for n in seen}
    return {name: Judged(verdict) for name, verdict in found.items() if verdict}


def judge_swapped(
    paper: Paper,
    report: Report,
    parts: Collection[str],
    withheld: Collection[str],
    accepted: Mapping[str, Sequence[str]],
) -> dict[str, Verdict]:
    """The verdicts on `parts` in a run with right helpers. Nothing follows from `withheld`."""
    earlier = {name: seen for name, seen in report.in_place.items() if name not in withheld}
    return {
        name: _judge_one(paper, report, name, earlier, accepted).verdict
        for name in parts
        if name in report.in_place
    }


def cells_of(job: Job) -> Job:
    return Job(tuple(step for step in job.steps if isinstance(step, Cell)))


def statements_in(job: Job) -> list[str]:
    """One by one, so that a statement which does not parse hides no other."""
    return [text for step in job.steps if isinstance(step, Cell) for _, text in split(step.source)]


def _judge_report(
    paper: Paper, report: Report, accepted: Mapping[str, Sequence[str]], job: Job, known: Verdicts
) -> Verdicts:
    """Parts go in order, since later ones follow from earlier ones."""
    earlier = _Earlier(report)
    verdicts: dict[str, Verdict] = {}
    slips, found = Slips(partial(statements_in, job), verdicts), {}
    for name in paper.assignment.parts:
        if name in report.in_place:
            judged = found[name] = known.get(name) or _judge_one(
                paper, report, name, earlier, accepted
            )
            verdicts[name] = judged.verdict
            question = paper.assignment.question_of(name)
            if name in known or not slips.is_invented(paper.key(question), name):
                earlier.at_end[name] = judged.at_end
    return found


class _Earlier(Mapping[str, Observation]):
    """The observations that counted so far. Few are asked for, so none is decoded ahead."""

    def __init__(self, report: Report) -> None:
        self._report = report
        self.at_end: dict[str, bool] = {}

    def __getitem__(self, name: str) -> Observation:
        report = self._report
        return report.at_end[name] if self.at_end[name] else _blaming_skipped(name, report)

    def __iter__(self) -> Iterator[str]:
        return iter(self.at_end)

    def __len__(self) -> int:
        return len(self.at_end)


def _judge_one(
    paper: Paper,
    report: Report,
    name: str,
    earlier: Mapping[str, Observation],
    accepted: Mapping[str, Sequence[str]],
) -> Judged:
    key, part = paper.key(paper.assignment.question_of(name)), paper.assignment.parts[name]
    judge = partial(judge_part, key, part, earlier=earlier, accepted=accepted.get(name, ()))
    return _counted(judge, _blaming_skipped(name, report), report.at_end.get(name))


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
