"""The graded work of a class, and running a function of ours on each piece, on every core."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from functools import partial
from typing import Any, TypeVar

from grader.course.assignment import Assignment
from grader.course.folder import Course
from grader.course.sandboxed import get_ready
from grader.errors import GraderError
from grader.formats.parallel import map_in_workers
from grader.formats.progress import Progress
from grader.gradebook.attempts import Attempt, attempt_files
from grader.gradebook.book import Gradebook
from grader.gradebook.marks.derive import each_mark
from grader.gradebook.papers import stored_paper
from grader.gradebook.results import Outline, outline_of
from grader.grading import stages
from grader.grading.engine import Submission
from grader.grading.inputs.bench import Bench, benches
from grader.grading.inputs.comparing import compare
from grader.grading.outcomes import cause_of
from grader.grading.result_store import ResultStore
from grader.grading.runners import course_runner
from grader.sandbox.job import Runner

T = TypeVar("T")
Benches = Callable[[str], Sequence[Bench]]
OnPlanned = Callable[[stages.Planned | None, Runner, Any], T]


@dataclass(frozen=True)
class Graded:
    """An attempt that counts."""

    attempt: Attempt
    outline: Outline
    students: list[str] = field(default_factory=list)


def graded_work(
    book: Gradebook, assignment: Assignment, owners: Collection[str] | None = None
) -> list[Graded]:
    found: dict[int, Graded] = {}
    with book.snapshot():
        for mark in each_mark(book, assignment, owners):
            outline = mark.attempt and outline_of(book, mark.attempt)
            if mark.attempt and outline and outline.graded_for == mark.attempt.owner:
                graded = found.setdefault(mark.attempt.id, Graded(mark.attempt, outline))
                graded.students.append(mark.student)
    return list(found.values())


@dataclass
class ClassRun:
    course: Course
    book: Gradebook
    assignment: Assignment
    runner: Runner
    outdated: list[str] = field(default_factory=list)
    """The owners whose results are from other tests than today's."""
    failed: dict[str, str] = field(default_factory=dict)
    """By owner, why their work could not be tried."""

    def each(
        self,
        function: Callable[[Benches, Any], T],
        tasks: Sequence[tuple[Graded, Any]],
        progress: Progress,
    ) -> Iterator[tuple[Graded, T]]:
        """`function(benches, task)` for each piece of work, where `benches` takes a part's name."""
        return self.each_planned(partial(_on_benches, function), tasks, progress)

    def each_planned(
        self, function: OnPlanned[T], tasks: Sequence[tuple[Graded, Any]], progress: Progress
    ) -> Iterator[tuple[Graded, T]]:
        """`function(planned, runner, task)` for each. `planned` is None if no file holds work."""
        ready = (
            (function, at, submission, task)
            for at, (graded, task) in enumerate(tasks)
            if (submission := self._submission(graded))
        )
        common, jobs = (self.course, self.runner), self.runner.capacity
        done = map_in_workers(_do, common, ready, len(tasks), jobs, heavy=True)
        for (_, at, _, _), (found, cause) in done:
            progress(at, len(tasks))
            if cause:
                self.failed[tasks[at][0].attempt.owner] = cause
            else:
                yield tasks[at][0], found
        progress(len(tasks), len(tasks))

    def _submission(self, graded: Graded) -> Submission | None:
        book, owner = self.book, graded.attempt.owner
        store = ResultStore(book, self.assignment, graded.outline.engine, False, False)
        try:
            paper = stored_paper(book, self.assignment, owner)
            if paper and store.is_up_to_date(graded.outline.tests_digest, paper):
                files = attempt_files(book, graded.attempt)
                return Submission(paper, files, store.partners(owner), store.accepted)
            self.outdated.append(owner)
        except GraderError as error:
            self.failed[owner] = str(error)
        return None


@contextmanager
def class_run(
    course: Course, book: Gradebook, assignment: Assignment, options: Mapping[str, Any]
) -> Iterator[ClassRun]:
    """`options` are those of `course_runner`."""
    with closing(course_runner(course, assignment.config.libraries, **options)) as runner:
        get_ready(assignment, compare)
        runner.ready()  # type: ignore[attr-defined]
        yield ClassRun(course, book, assignment, runner)


def _do(
    common: tuple[Course, Runner],
    function: OnPlanned[Any],
    at: int,
    submission: Submission,
    task: Any,
) -> tuple[Any, str]:
    course, runner = common
    try:
        work = stages.read(course, submission)
        planned = None
        if work.reading:
            planned = stages.Planned(submission, work, stages.plan(submission.paper, work))
        return function(planned, runner, task), ""
    except Exception as error:
        return None, cause_of(error)


def _on_benches(
    function: Callable[[Benches, Any], T], planned: stages.Planned | None, runner: Runner, task: Any
) -> T:
    if planned is None:
        return function(lambda name: [], task)
    paper, jobs = planned.submission.paper, planned.runs.jobs
    return function(lambda name: benches(paper, name, jobs, runner.run), task)
