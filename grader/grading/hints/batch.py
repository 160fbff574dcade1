"""Hints for a class. Each submission's are saved as they come, so the same call resumes."""

import gc
from collections.abc import Collection, Mapping
from contextlib import closing
from dataclasses import dataclass, field
from typing import Any

from grader.checks.mending.hint import MAY_BE_MENDED, Hint
from grader.course.assignment import Assignment
from grader.course.folder import Course
from grader.course.sandboxed import get_ready
from grader.errors import GraderError
from grader.formats.parallel import Workers, as_they_end
from grader.formats.progress import Progress, silent
from grader.formats.wording import count, some
from grader.gradebook.attempts import Attempt, attempt_files
from grader.gradebook.book import Gradebook
from grader.gradebook.marks.derive import each_mark
from grader.gradebook.papers import stored_paper
from grader.gradebook.results import Outline, outline_of, save_hints
from grader.grading import stages
from grader.grading.engine import Submission
from grader.grading.hints.finding import HintFinder
from grader.grading.hints.searching import Searcher
from grader.grading.hints.work_code import WorkCode
from grader.grading.judging import judge_swapped
from grader.grading.outcomes import cause_of
from grader.grading.result_store import ResultStore
from grader.grading.runners import course_runner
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
    with book.snapshot():
        counted = {
            m.attempt.id: m.attempt for m in each_mark(book, assignment, owners) if m.attempt
        }
    hinted, waiting = Hinted(), []
    for attempt in counted.values():
        outline = outline_of(book, attempt)
        if outline is None or outline.graded_for != attempt.owner:
            continue
        wrong = [
            n for n, p in outline.parts.items() if n in functions and p.status in MAY_BE_MENDED
        ]
        hinted.wrong += len(wrong)
        if outline.hints.keys() >= set(wrong):
            hinted.proven += sum(bool(hint.changes) for hint in outline.hints.values())
        else:
            waiting.append((attempt, outline))
    if not waiting:
        return hinted
    runner = course_runner(course, assignment.config.libraries, jobs=jobs, unsafe=unsafe)
    with closing(runner), closing(_workers(course, assignment, runner, len(waiting))) as workers:

        def search(task: tuple[Attempt, Outline]) -> tuple[Attempt, str, Any]:
            attempt, outline = task
            found: Any
            try:
                submission = _submission(book, assignment, attempt, outline)
                statuses = {name: part.status for name, part in outline.parts.items()}
                found = submission and workers.call(_hints, submission, statuses)
            except Exception as error:
                found = cause_of(error)
            return attempt, outline.tests_digest, found

        done = 0
        for ended in as_they_end(search, waiting, runner.capacity):
            for attempt, key, found in ended:
                if found is None:
                    hinted.outdated.append(attempt.owner)
                elif isinstance(found, str):
                    hinted.failed[attempt.owner] = found
                else:
                    save_hints(book, attempt, key, found)
                    hinted.proven += sum(bool(hint.changes) for hint in found.values())
            progress(done := done + len(ended), len(waiting))
    return hinted


def _submission(
    book: Gradebook, assignment: Assignment, attempt: Attempt, outline: Outline
) -> Submission | None:
    """None if a hint would be proven on other tests than those that gave the mark."""
    store = ResultStore(book, assignment, outline.engine, commit=False, rejudge=False)
    paper = stored_paper(book, assignment, attempt.owner)
    if paper is None or not store.is_up_to_date(outline.tests_digest, paper):
        return None
    files = attempt_files(book, attempt)
    return Submission(paper, files, store.partners(paper.owner), store.accepted)


def _workers(course: Course, assignment: Assignment, runner: Any, most: int) -> Workers:
    get_ready(assignment, judge_swapped)
    runner.ready()
    return Workers(min(runner.capacity, most), _settle_in, course, runner, fork=True)


_worker: dict[str, Any] = {}


def _settle_in(course: Course, runner: Runner) -> None:
    gc.freeze()  # or its first collection would copy every page of the libraries
    _worker.update(course=course, runner=runner)


def _hints(submission: Submission, statuses: Mapping[str, str]) -> dict[str, Hint]:
    work = stages.read(_worker["course"], submission)
    if work.reading is None:
        raise GraderError("the work cannot be read")
    runs = stages.plan(submission.paper, work)
    code = WorkCode(runs.jobs[0])
    searcher = Searcher(submission.paper, code, submission.accepted, _worker["runner"].run)
    return HintFinder(searcher, runs.plans[0], statuses).hints()
