"""Grading one attempt: read it, run it in the runner, judge what was seen."""

import importlib.util
import traceback
from collections.abc import Mapping, Sequence
from dataclasses import replace

from grader.course.assignment import Assignment
from grader.course.folder import Course
from grader.errors import GraderError
from grader.grading.engine import Finish, Run, Submission
from grader.grading.jobs import make_job
from grader.grading.marking import Marker
from grader.grading.our_trouble import absent_modules
from grader.grading.outcomes import (
    FAULT,
    fault_causes,
    fault_finding,
    fault_result,
    faulty_part,
    unusable_result,
    written_result,
)
from grader.questions.findings import Finding
from grader.questions.results import PartResult, Result
from grader.runner.job import Cell, Check, Job, Report, Runner
from grader.submissions.plan import Plan, plan_run
from grader.submissions.reading import Reading
from grader.submissions.work import Work, read_work
from grader.variants.paper import Paper
from grader.variants.sheet import make_sheet


def grade_files(
    course: Course,
    paper: Paper,
    files: Mapping[str, bytes],
    runner: Runner,
    *,
    partners: Sequence[str] = (),
    accepted: Mapping[str, Sequence[str]] | None = None,
) -> Result:
    """The result of these files on this paper. Nothing is stored."""
    return begin_grading(course, Submission(paper, files, partners, accepted or {}), runner)()()


def begin_grading(course: Course, submission: Submission, runner: Runner) -> Run:
    """See `Engine`. Only a runner's refusal to work is raised; any other trouble is a result."""
    assignment = submission.paper.assignment
    try:
        sheet = make_sheet(course, submission.paper)
        work = read_work(submission.files, sheet, submission.partners)
        if work.reading is None:
            return already(unusable_result(assignment, work))
        grading = _Grading(course, submission, work, work.reading)
    except Exception as error:
        return already(fault_result(assignment, cause_of(error)))

    def report_of(job: Job) -> Report:
        try:
            return runner.run(job) if grading.checks else Report()
        except GraderError:
            raise
        except Exception as error:
            return Report(fault=cause_of(error))

    def run() -> Finish:
        report = report_of(grading.job)
        tidy = report_of(grading.tidy_job) if grading.tidy_job else None
        return _guarded(assignment, lambda: grading.result(report, tidy))

    return run


def already(result: Result) -> Run:
    return lambda: lambda: result


def cause_of(error: Exception) -> str:
    if isinstance(error, GraderError):
        return str(error)
    frame = traceback.extract_tb(error.__traceback__)[-1]
    place = f"{frame.filename.rpartition('/')[2]}, line {frame.lineno}"
    return f"{type(error).__name__}: {error} ({place}). Please report it"


def _guarded(assignment: Assignment, finish: Finish) -> Finish:
    def guarded() -> Result:
        try:
            return finish()
        except Exception as error:
            return fault_result(assignment, cause_of(error))

    return guarded


def _is_better(new: PartResult, old: PartResult) -> bool:
    if new.status == "correct":
        return old.status != "correct"
    in_doubt = "needs-review" in (new.status, old.status)
    return not in_doubt and (new.score or 0) > (old.score or 0)


def _is_installed(library: str) -> bool:
    return importlib.util.find_spec(library.partition(".")[0]) is not None


class _Grading:
    def __init__(
        self, course: Course, submission: Submission, work: Work, reading: Reading
    ) -> None:
        self._course, self._submission = course, submission
        self._work, self._reading = work, reading
        self._assignment = submission.paper.assignment
        self._plan = plan_run(reading, work.handout)
        self._absent = [n for n in self._assignment.config.libraries if not _is_installed(n)]
        self._faults: dict[str, str] = {}
        self.checks: dict[str, Check] = {}
        for name in work.handout.coded:
            try:
                self.checks[name] = self._check(name)
            except GraderError as error:
                self._faults[name] = str(error)
        self.job, self._left_out = self._job(self._plan)
        self.tidy_job = self._job(self._plan.tidy)[0] if self._plan.tidy else None

    def _job(self, plan: Plan) -> tuple[Job, list[str]]:
        steps = (s if isinstance(s, Cell) else self.checks.get(s) for s in plan.steps)
        return make_job(self._submission.paper, self._work, filter(None, steps))

    def _check(self, name: str) -> Check:
        if absent := self._absent:
            raise GraderError(
                f"the assignment needs {', '.join(absent)}, which is not installed here. Install it"
            )
        key = self._submission.paper.key(self._assignment.question_of(name))
        return Check(name, key.probe_json(name), key.parts[name].seconds)

    def result(self, report: Report, tidy: Report | None) -> Result:
        """Each part gets the better of its results: as submitted, and with state put back."""
        first = self._result(self._plan, report)
        lost = any(not part.manual and part.status != "correct" for part in first.parts)
        if not (lost and tidy and self._plan.tidy) or FAULT in first.flags:
            return first
        second = self._result(self._plan.tidy, tidy)
        pairs = zip(first.parts, second.parts, strict=True)
        raised = {new.name: new for old, new in pairs if _is_better(new, old)}
        flags = [*first.flags, *(self._plan.tidy.flags if raised else ())]
        review = [cause for cause in first.review if cause.part not in raised]
        if tidy.fault:
            flags.append(FAULT)
            review.append(fault_finding(tidy.fault))
        parts = tuple(raised.get(part.name, part) for part in first.parts)
        return replace(first, parts=parts, flags=tuple(flags), review=tuple(review))

    def _result(self, plan: Plan, report: Report) -> Result:
        assignment, work, reading = self._assignment, self._work, self._reading
        marker = Marker(self._course, self._submission, reading, work.handout, plan, report)
        parts: list[PartResult] = []
        for name, part in assignment.parts.items():
            if part.type.marked_by_hand:
                parts.append(written_result(assignment, part, work))
            elif name in self._faults:
                parts.append(faulty_part(assignment, part, self._faults[name]))
            else:
                parts.append(marker.mark(part))
        faults = fault_causes(parts)
        lost = any(not part.manual and part.status != "correct" for part in parts)
        if report.fault and lost and not faults:  # the end of the file may not have been reached
            faults.append(fault_finding(report.fault))
        flags = [*work.flags, *plan.flags, *([FAULT] if faults else [])]
        if not reading.own_code and all(part.status == "blank" for part in parts):
            flags.append(Finding("untouched"))
        if self._left_out:
            flags.append(Finding("files-left-out", files=self._left_out[:5]))
        if any(part.status == "error" for part in parts) and (absent := absent_modules(report)):
            flags.append(Finding("absent-module", modules=absent[:5]))
        review = [*work.problems, *marker.review, *faults]
        return Result(tuple(parts), tuple(flags), tuple(review), report.seconds)
