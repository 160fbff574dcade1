"""The score stage: one result from the verdicts on each run of a submission."""

from collections.abc import Sequence
from dataclasses import replace

from grader.course.folder import Course
from grader.course.variants.paper import Paper
from grader.gradebook.findings import Finding
from grader.gradebook.result import PartResult, Result
from grader.grading.jobs import Runs
from grader.grading.judging import Verdicts
from grader.grading.our_trouble import absent_modules
from grader.grading.outcomes import FAULT, any_lost, assembled, fault_finding, faulty_part
from grader.grading.part_results import PartScorer
from grader.grading.submissions.work import Work
from grader.sandbox.job import Report


def result_of(
    course: Course,
    paper: Paper,
    work: Work,
    runs: Runs,
    reports: Sequence[Report],
    verdicts: Sequence[Verdicts],
) -> Result:
    """Each part gets the better of its results: as submitted, and with state put back."""
    first = _result(course, paper, work, runs, 0, reports[0], verdicts[0])
    if len(reports) == 1 or not any_lost(first.parts) or FAULT in first.flags:
        return first
    second = _result(course, paper, work, runs, 1, reports[1], verdicts[1])
    pairs = zip(first.parts, second.parts, strict=True)
    raised = {new.name: new for old, new in pairs if _is_better(new, old)}
    flags = [*first.flags, *(runs.plans[1].flags if raised else ())]
    review = [cause for cause in first.review if cause.part not in raised]
    if fault := reports[1].fault:
        flags.append(FAULT)
        review.append(fault_finding(fault))
    parts = tuple(raised.get(part.name, part) for part in first.parts)
    return replace(first, parts=parts, flags=tuple(flags), review=tuple(review))


def _result(
    course: Course,
    paper: Paper,
    work: Work,
    runs: Runs,
    run: int,
    report: Report,
    verdicts: Verdicts,
) -> Result:
    assignment, plan, reading = paper.assignment, runs.plans[run], work.reading
    assert reading
    scorer = PartScorer(course, paper, reading, work.handout, plan, report, verdicts)
    marks = {
        name: faulty_part(assignment, part, runs.faults[name])
        if name in runs.faults
        else scorer.mark(part)
        for name, part in assignment.parts.items()
        if not part.type.marked_by_hand
    }
    result = assembled(
        assignment,
        work,
        marks,
        report.seconds,
        flags=plan.flags,
        review=scorer.review,
        fault=report.fault,
        has_own_code=bool(reading.own_code),
    )
    flags = list(result.flags)
    if runs.left_out:
        flags.append(Finding("files-left-out", files=runs.left_out[:5]))
    if any(part.status == "error" for part in result.parts) and (absent := absent_modules(report)):
        flags.append(Finding("absent-module", modules=absent[:5]))
    return replace(result, flags=tuple(flags))


def _is_better(new: PartResult, old: PartResult) -> bool:
    if new.status == "correct":
        return old.status != "correct"
    in_doubt = "needs-review" in (new.status, old.status)
    return not in_doubt and (new.score or 0) > (old.score or 0)
