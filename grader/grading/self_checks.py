"""The handout's public self-checks, run on an upload. No hidden test or answer is involved."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from grader.checks.probes.observation import Observation
from grader.checks.probes.spec import Calls, call, probe_to_json
from grader.course.folder import Course
from grader.course.variants.paper import Paper
from grader.course.worksheet import make_worksheet
from grader.gradebook.findings import Finding
from grader.grading.failed_lines import place_of
from grader.grading.jobs import make_job
from grader.grading.public_tests import public_check, public_result, public_suites
from grader.grading.submissions.plan import Plan, plan_run
from grader.grading.submissions.reading import answers_in_text
from grader.grading.submissions.work import Work, read_work
from grader.sandbox.job import Cell, Check, Report, Runner

_CHECKER = "_public_checks"
_MAX_MESSAGE = 500


class CheckRow(NamedTuple):
    question: str
    part: str
    ok: bool
    message: str


@dataclass(frozen=True)
class SelfChecks:
    """All text here is for the student, and may quote their code: show it as text."""

    rows: tuple[CheckRow, ...] = ()
    """Every part in order, written ones included. Empty when no file could be read."""
    problems: tuple[str, ...] = ()
    """What is wrong with the upload itself."""
    file: str = ""
    fault: str = ""
    """Why the checks could not all be run. That is never the student's doing."""


def run_self_checks(
    course: Course,
    paper: Paper,
    files: Mapping[str, bytes],
    runner: Runner,
    partners: Sequence[str] = (),
) -> SelfChecks:
    work = read_work(files, make_worksheet(course, paper), partners)
    problems = [_for_student(problem, work) for problem in work.problems]
    if (reading := work.reading) is None:
        return SelfChecks(problems=tuple(problems))
    plan = plan_run(reading, work.handout)
    suites = public_suites(paper) if work.handout.worksheet.project else {}
    steps = [*_steps(work, plan), *(public_check(paper, each) for each in suites.values())]
    report = runner.run(make_job(paper, work, steps)[0])
    rows = tuple(
        CheckRow(*row[:2], *public_result(suites[row.part], report)) if row.part in suites else row
        for question in work.handout.worksheet.parts
        for row in _rows(question, work, plan, report)
    )
    if not reading.effort and not reading.answered:
        problems.append(f"{work.file} has no answers in it. Did you save before you uploaded it?")
    if missing := sorted(work.handout.worksheet.project.modules.keys() - work.project.modules):
        problems.append(f"The upload lacks {', '.join(missing)}.")
    problems += [f"{doubt.what}." for doubt in work.project.doubts]
    in_text = answers_in_text(reading, work.handout)
    if stuck := [row.part for row in rows if not row.ok and row.part in in_text]:
        problems.append(f"The code for {', '.join(stuck)} seems to be in a text cell or a comment.")
    if any(flag.kind == "edited-givens" for flag in plan.flags):
        problems.append("The given numbers differ from your handout's. You are marked on yours.")
    return SelfChecks(rows, tuple(problems), work.file, report.fault or "")


def _for_student(problem: Finding, work: Work) -> str:
    if work.handout.worksheet.project:
        return f"{problem.what}. Upload your own project's folder, as one zip."
    return f"{problem.what}. Upload your own saved worksheet, as one .ipynb or .py file."


def _steps(work: Work, plan: Plan) -> Iterator[Cell | Check]:
    set_up = "\n".join(cell.source for cell in work.handout.worksheet.cells if cell.role == "setup")
    yield Cell("handout", f"{set_up}\n{_CHECKER} = self_check_results\n")
    coded = work.handout.coded
    last = {coded[step]: step for step in plan.steps if isinstance(step, str)}
    for step in plan.steps:
        if isinstance(step, Cell):
            yield step
        elif last[coded[step]] == step:
            yield Check(coded[step], probe_to_json(Calls(_CHECKER, (call(coded[step]),))))


def _rows(question: str, work: Work, plan: Plan, report: Report) -> Iterator[CheckRow]:
    seen = report.in_place.get(question)
    first, last = _results(seen), _results(report.at_end.get(question))
    for part in work.handout.worksheet.parts[question]:
        if part in work.written:
            done = bool(work.written[part])
            message = "written; a tutor reads it" if done else "not answered yet"
            yield CheckRow(question, part, done, message)
            continue
        ok, message = first.get(part, (False, _why_not_checked(seen)))
        if not ok and last.get(part, (False, ""))[0]:
            ok, message = last[part]
        skipped = next((each for each in reversed(report.skipped) if part in each.names), None)
        if not ok and skipped:
            place = place_of(plan.locate(skipped.failure))
            message = f"was not set: {skipped.failure}" + (f" ({place})" if place else "")
        yield CheckRow(question, part, ok, message[:_MAX_MESSAGE])


def _results(seen: Observation | None) -> dict[str, tuple[bool, str]]:
    """The rows that came back. The student's process made them, so they may be anything."""
    rows = seen.outcomes[0].value if seen and seen.outcomes else None
    return {
        str(row[0]): (row[1] is True, str(row[2]))
        for row in (rows if isinstance(rows, list) else ())
        if isinstance(row, tuple) and len(row) == 3
    }


def _why_not_checked(seen: Observation | None) -> str:
    if seen and seen.state == "timeout":
        return "could not be checked: some code in this question did not finish in time"
    if seen and seen.state == "out-of-memory":
        return "could not be checked: some code in this question ran out of memory"
    return "could not be checked"
