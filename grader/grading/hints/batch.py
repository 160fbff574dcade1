"""Hints for a class. Each submission's are saved as they come, so the same call resumes."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace

from grader.checks.mending.hint import MAY_BE_MENDED, Hint
from grader.course.assignment import Assignment
from grader.course.folder import Course
from grader.errors import GraderError
from grader.formats.progress import Progress, silent
from grader.formats.wording import count, some
from grader.gradebook.book import Gradebook
from grader.gradebook.results import save_hints
from grader.grading.hints.finding import HintFinder
from grader.grading.hints.searching import Searcher
from grader.grading.hints.work_code import WorkCode
from grader.grading.inputs.class_work import class_run, graded_work
from grader.grading.stages import Planned
from grader.sandbox.job import Runner


@dataclass
class Hinted:
    wrong: int = 0
    """How many wrong functions there are, counted by part."""
    proven: int = 0
    outdated: list[str] = field(default_factory=list)
    """The owners whose results are from other tests than today's."""
    failed: dict[str, str] = field(default_factory=dict)
    """By owner, why the search could not be made. It is tried again next time."""

    def add(self, hints: Mapping[str, Hint]) -> None:
        self.proven += sum(bool(hint.changes) for hint in hints.values())

    @property
    def summary(self) -> str:
        return f"Proven hints: {self.proven:,} of {count(self.wrong, 'wrong function')}."

    @property
    def notes(self) -> list[str]:
        causes = [f"{owner} ({cause})" for owner, cause in self.failed.items()]
        notes = {
            f"No hints for {some(self.outdated)}: the tests changed after grading. "
            "Regrade first.": self.outdated,
            f"The search failed for {some(causes)}. Search again to retry.": causes,
        }
        return [note for note, applies in notes.items() if applies]


def find_hints(
    course: Course,
    book: Gradebook,
    assignment: Assignment,
    owners: Collection[str] | None = None,
    *,
    jobs: int | None = None,
    unsafe: bool = False,
    progress: Progress = silent,
) -> Hinted:
    """For each attempt that counts, and was not searched before. No mark moves."""
    assignment.refuse_if_otter_zip()
    functions = {name for name, part in assignment.parts.items() if part.type.gets_hints}
    hinted, waiting = Hinted(), []
    for graded in graded_work(book, assignment, owners):
        statuses = {name: part.status for name, part in graded.outline.parts.items()}
        wrong = {name for name in functions if statuses.get(name) in MAY_BE_MENDED}
        hinted.wrong += len(wrong)
        if graded.outline.hints.keys() >= wrong:
            hinted.add(graded.outline.hints)
        else:
            waiting.append((graded, statuses))
    if not waiting:
        return hinted
    with class_run(course, book, assignment, {"jobs": jobs, "unsafe": unsafe}) as run:
        for graded, hints in run.each_planned(_hints, waiting, progress):
            save_hints(book, graded.attempt, graded.outline.tests_digest, hints)
            hinted.add(hints)
    return replace(hinted, outdated=run.outdated, failed=run.failed)


def _hints(planned: Planned | None, runner: Runner, statuses: Mapping[str, str]) -> dict[str, Hint]:
    if planned is None:
        raise GraderError("the work cannot be read")
    submission, runs = planned.submission, planned.runs
    searcher = Searcher(submission.paper, WorkCode(runs.jobs[0]), submission.accepted, runner.run)
    return HintFinder(searcher, runs.plans[0], statuses).hints()
