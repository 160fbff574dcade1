"""The stages through which one submission passes, with plain data between them.

    read     the files          -> Work       the file that counts, set against the handout
    plan     Work               -> Runs       jobs for the sandbox: cells, and probes between them
    observe  Runs               -> Reports    what the probes saw of the student's code
    judge    Reports            -> Verdicts   in a sandbox of its own, which holds the answers
    follow   Verdicts           -> Verdicts   run again with right helpers, or with one edit made
    score    Verdicts           -> Result     points from otter's test files, feedback and findings
    store    Result             -> gradebook  `ResultStore.save`, which alone is the coordinator's

Only a runner's refusal to work is raised. Any other trouble becomes a result that says so.
"""

import importlib.util
from collections.abc import Mapping, Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass
from functools import cache

from grader.course.folder import Course
from grader.course.sandboxed import in_sandbox
from grader.course.variants.paper import Paper
from grader.course.worksheet import make_worksheet
from grader.errors import GraderError
from grader.gradebook.result import Result
from grader.grading.engine import Submission
from grader.grading.extra_runs import follow_helpers
from grader.grading.jobs import Runs, make_job
from grader.grading.judging import Verdicts, cells_of, judge_reports, like_the_solution
from grader.grading.outcomes import cause_of, fault_result, unusable_result
from grader.grading.runners import runner_here
from grader.grading.scoring import result_of
from grader.grading.submissions.decoding import decode
from grader.grading.submissions.plan import plan_run
from grader.grading.submissions.work import Work, read_work
from grader.sandbox.job import Cell, Check, Job, Report, Runner


@dataclass(frozen=True)
class Planned:
    """A submission that is ready to be observed."""

    submission: Submission
    work: Work
    runs: Runs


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
    return grade(course, Submission(paper, files, partners, accepted or {}), runner)


def grade(course: Course, submission: Submission, runner: Runner) -> Result:
    planned = read_and_plan(course, submission)
    if isinstance(planned, Result):
        return planned
    return judge_and_score(course, planned, observe(planned.runs, runner), runner)


def read_and_plan(course: Course, submission: Submission) -> Planned | Result:
    """A result where there is nothing that could be run."""
    try:
        work = read(course, submission)
        if work.reading is None:
            return unusable_result(submission.paper.assignment, work)
        return Planned(submission, work, plan(submission.paper, work))
    except Exception as error:
        return fault_result(submission.paper.assignment, cause_of(error))


def judge_and_score(
    course: Course, planned: Planned, reports: Sequence[Report], runner: Runner
) -> Result:
    assignment = planned.submission.paper.assignment
    try:
        verdicts = follow(course, planned, judge(planned, reports), runner)
        return score(course, planned, reports, verdicts)
    except Exception as error:
        return fault_result(assignment, cause_of(error))


def load_ahead(course: Course) -> None:
    """What reading loads on first use, so that workers forked from here need not."""
    decode(b"{}")
    course.load_templates("handout/")


def read(course: Course, submission: Submission) -> Work:
    submission.paper.assignment.refuse_if_otter_zip()
    return read_work(
        submission.files, make_worksheet(course, submission.paper), submission.partners
    )


def plan(paper: Paper, work: Work) -> Runs:
    assert work.reading
    checks: dict[str, Check] = {}
    faults: dict[str, str] = {}
    absent = [name for name in paper.assignment.config.libraries if not _is_installed(name)]
    for name, question in work.handout.coded.items():
        key = paper.key(question)
        try:
            if absent:
                raise GraderError(
                    f"the assignment needs {', '.join(absent)}, which is not installed here. "
                    "Install it"
                )
            checks[name] = Check(name, key.probe_json(name), key.parts[name].seconds)
        except GraderError as error:
            faults[name] = str(error)
    first = plan_run(work.reading, work.handout)
    plans = [first, first.tidy] if first.tidy else [first]
    steps = ((s if isinstance(s, Cell) else checks.get(s) for s in each.steps) for each in plans)
    made = [make_job(paper, work, filter(None, each)) for each in steps]
    return Runs(plans, [job for job, _ in made], faults, left_out=made[0][1])


def observe(runs: Runs, runner: Runner) -> list[Report]:
    return [_report_of(job, runner) for job in runs.jobs]


def judge(planned: Planned, reports: Sequence[Report]) -> list[Verdicts]:
    paper, accepted = planned.submission.paper, planned.submission.accepted
    known = [like_the_solution(paper, report) for report in reports]
    if all(len(same) == len(each.in_place) for same, each in zip(known, reports, strict=True)):
        return known
    code = [cells_of(job) for job in planned.runs.jobs]
    task = judge_reports, paper, reports, accepted, code, known
    return in_sandbox(paper.assignment, *task, leaves_nothing=paper.leaves_nothing)


def follow(
    course: Course, planned: Planned, verdicts: Sequence[Verdicts], runner: Runner
) -> list[Verdicts]:
    paper, accepted = planned.submission.paper, planned.submission.accepted
    with ExitStack() as stack:

        @cache
        def here() -> Runner:
            own = runner_here(course, paper.assignment.config.libraries, runner)
            return stack.enter_context(closing(own)) if own else runner

        def run(job: Job) -> Report:
            return _report_of(job, here())

        def raised(job: Job, ordinary: Verdicts) -> Verdicts:
            followed = follow_helpers(paper, job, ordinary, accepted, run)
            if not any(part.type.one_edit for part in paper.assignment.parts.values()):
                return followed
            from grader.grading.hints.credit import credit_slips  # Few assignments need all this.

            return credit_slips(paper, job, followed, accepted, run)

        return [raised(*each) for each in zip(planned.runs.jobs, verdicts, strict=True)]


def score(
    course: Course, planned: Planned, reports: Sequence[Report], verdicts: Sequence[Verdicts]
) -> Result:
    paper = planned.submission.paper
    return result_of(course, paper, planned.work, planned.runs, reports, verdicts)


def _report_of(job: Job, runner: Runner) -> Report:
    try:
        return runner.run(job) if any(isinstance(s, Check) for s in job.steps) else Report()
    except GraderError:
        raise
    except Exception as error:
        return Report(fault=cause_of(error))


def _is_installed(library: str) -> bool:
    return importlib.util.find_spec(library.partition(".")[0]) is not None
