"""Grading a class. Each result is saved as it arrives, so the same call resumes a stopped one."""

import gc
import itertools
import time
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial

from grader.course.assignment import Assignment
from grader.course.folder import Course
from grader.errors import GraderError
from grader.gradebook.attempts import Attempt, attempt_files
from grader.gradebook.book import Gradebook
from grader.gradebook.groups import owners as all_owners
from grader.grading.attempt import already
from grader.grading.engine import Engine, Finish, Run, Submission
from grader.grading.fast import FastEngine
from grader.grading.outcomes import fault_result, is_fault
from grader.grading.result_store import ResultStore
from grader.grading.runners import course_runner
from grader.marks.changes import current_user, record_changes
from grader.marks.derive import attempts_to_grade
from grader.progress import Progress, silent
from grader.questions.answer_type import Verdict
from grader.questions.results import Result
from grader.runner.job import Runner
from grader.scoring.points import score_part
from grader.variants.issue import issue_paper, stored_paper

_HEAD_START_SECONDS, _HEAD_START_RUNS = 0.4, 64
_SETTLED_AFTER = 8
"""Results after which the libraries are loaded. Collecting garbage then passes over them."""

_Running = tuple[Future[Finish], tuple[Attempt, str]]


@dataclass
class Batch:
    digests: dict[int, str] = field(default_factory=dict)
    """By attempt id, the key under which its result is stored, whether it was run or cached."""
    graded: int = 0
    cached: int = 0
    faults: int = 0
    """How many of the graded results hold a fault of ours. They are run again next time."""


def grade_class(
    course: Course,
    book: Gradebook,
    assignment: Assignment,
    *,
    owners: Sequence[str] | None = None,
    force: bool = False,
    rejudge: bool = False,
    commit: bool = True,
    jobs: int | None = None,
    scheduler: str | None = None,
    unsafe: bool = False,
    runner: Runner | None = None,
    engine: Engine | None = None,
    progress: Progress = silent,
    who: str | None = None,
    why: str = "graded",
) -> Batch:
    """Grade every attempt that can count and has no result under today's tests.

    Without `commit`, results are stored but no mark moves. With `rejudge`, what an earlier grader
    judged is run again too. A given `runner` is left open; a given `engine` is closed.
    """
    libraries = assignment.config.libraries
    make = partial(course_runner, course, libraries, jobs=jobs, scheduler=scheduler, unsafe=unsafe)
    engine = engine or FastEngine(course, runner or make)
    attempts = attempts_to_grade(course, book, assignment, owners)
    record = partial(record_changes, course, book, assignment, who or current_user(), why)
    unrecorded = set(all_owners(book, assignment.name) if owners is None else owners)
    counts = Counter(attempt.owner for attempt in attempts)

    def saved(attempt: Attempt) -> None:
        # With its result, not after the batch, when every other core would wait for it.
        if commit and counts[attempt.owner] == 1:
            record([attempt.owner])
            unrecorded.discard(attempt.owner)

    store = ResultStore(book, assignment, engine.name, commit, rejudge)
    grading = _ClassGrading(course, book, assignment, engine, store)
    try:
        grading.grade(attempts, force, saved, lambda done: progress(done, len(attempts)))
    finally:
        engine.close()
    if commit and unrecorded:
        record(unrecorded)
    return grading.batch


class _ClassGrading:
    def __init__(
        self,
        course: Course,
        book: Gradebook,
        assignment: Assignment,
        engine: Engine,
        store: ResultStore,
    ) -> None:
        self._course, self._book, self._assignment = course, book, assignment
        self._engine, self._store = engine, store
        self.batch = Batch()

    def grade(
        self,
        attempts: Iterable[Attempt],
        force: bool,
        saved: Callable[[Attempt], None],
        advance: Callable[[int], None],
    ) -> None:
        def stale() -> Iterator[Attempt]:
            for attempt in attempts:
                if force or not self._is_cached(attempt):
                    yield attempt
                else:
                    advance(len(self.batch.digests))

        waiting = stale()
        if (first := next(waiting, None)) is None:
            return
        capacity = self._engine.start()
        threads = ThreadPoolExecutor(capacity, "grading")
        runs = (self._submit(attempt, threads) for attempt in itertools.chain([first], waiting))
        try:
            running = self._head_start(runs)
            while True:
                # Enough to keep every worker fed while this thread judges, and no more in memory.
                running.update(itertools.islice(runs, max(2 * capacity + 1 - len(running), 0)))
                if not running:
                    return
                ended = list(wait(running, return_when=FIRST_COMPLETED).done)[:capacity]
                results = [(*running.pop(future), future.result()()) for future in ended]
                with self._book.transaction():  # one wait for the disk
                    for attempt, key, result in results:
                        self._save(attempt, key, result)
                        saved(attempt)
                advance(len(self.batch.digests))
        finally:
            threads.shutdown(wait=False, cancel_futures=True)
            if self.batch.graded >= _SETTLED_AFTER:
                gc.unfreeze()

    def _head_start(self, runs: Iterator[_Running]) -> dict[Future[Finish], tuple[Attempt, str]]:
        """Queue a moment's worth of work, and load otter while the runner starts on it."""
        until, running = time.monotonic() + _HEAD_START_SECONDS, {}
        for future, task in itertools.islice(runs, _HEAD_START_RUNS):
            running[future] = task
            if time.monotonic() > until:
                break
        with suppress(GraderError):  # it comes again with the first result, as a fault
            score_part(self._course, next(iter(self._assignment.parts.values())), Verdict("blank"))
        return running

    def _submit(self, attempt: Attempt, threads: ThreadPoolExecutor) -> _Running:
        key, run = self._begin(attempt)
        return threads.submit(run), (attempt, key)

    def _is_cached(self, attempt: Attempt) -> bool:
        if (key := self._store.reuse(attempt)) is None:
            return False
        self.batch.digests[attempt.id] = key
        self.batch.cached += 1
        return True

    def _begin(self, attempt: Attempt) -> tuple[str, Run]:
        book, assignment, owner = self._book, self._assignment, attempt.owner
        try:
            paper = stored_paper(book, assignment, owner)
            paper = paper or issue_paper(self._course, book, assignment, owner)
            files = attempt_files(book, attempt)
        except GraderError as error:
            return self._store.key(None), already(fault_result(assignment, str(error)))
        submission = Submission(paper, files, self._store.partners(owner), self._store.accepted)
        return self._store.key(paper), self._engine.begin(submission)

    def _save(self, attempt: Attempt, key: str, result: Result) -> None:
        self.batch.digests[attempt.id] = self._store.save(attempt, key, result)
        self.batch.faults += is_fault(result)
        self.batch.graded += 1
        if self.batch.graded == _SETTLED_AFTER:
            gc.freeze()
