"""Grading a class. Each result is saved as it arrives, so the same call resumes a stopped one."""

import gc
import itertools
import json
import time
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import suppress
from dataclasses import asdict, dataclass, field, replace
from functools import cache, partial

from grader.course.assignment import Assignment
from grader.course.bundled import PACKAGE
from grader.course.folder import Course
from grader.digests import digest
from grader.errors import GraderError
from grader.gradebook.attempts import Attempt, attempt_files
from grader.gradebook.book import Gradebook
from grader.gradebook.decisions import accepted_answers, last_acceptance
from grader.gradebook.groups import is_group, members
from grader.gradebook.groups import owners as all_owners
from grader.gradebook.results import outline_of, save_result, use_result
from grader.gradebook.variants import revisions_of
from grader.grading.attempt import already
from grader.grading.engine import Engine, Finish, Run, Submission
from grader.grading.fast import FastEngine
from grader.grading.outcomes import fault_result, is_fault
from grader.grading.runners import course_runner
from grader.marks.changes import current_user, record_changes
from grader.marks.derive import attempts_to_grade
from grader.progress import Progress, silent
from grader.questions.answer_type import Verdict
from grader.questions.results import Result
from grader.runner.job import Runner
from grader.scoring.points import score_part
from grader.variants.issue import drawn_paper, issue_paper, stored_paper
from grader.variants.paper import Paper

NOT_HANDED_OUT = "not-handed-out: no handout had been built for this student"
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

    Without `commit`, results are stored but no mark moves. A given `runner` is left open; a
    given `engine` is closed.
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

    grading = _ClassGrading(course, book, assignment, engine, commit)
    try:
        grading.grade(attempts, force, saved, lambda done: progress(done, len(attempts)))
    finally:
        engine.close()
    if commit and unrecorded:
        record(unrecorded)
    return grading.batch


@cache
def _rules() -> str:
    """Changes with the code that reads and runs work, so that a mend there reaches old marks."""
    boxes = (PACKAGE / box for box in ("submissions", "runner", "grading"))
    return digest(*(file.read_bytes() for box in boxes for file in sorted(box.rglob("*.py"))))


class _ClassGrading:
    def __init__(
        self, course: Course, book: Gradebook, assignment: Assignment, engine: Engine, commit: bool
    ) -> None:
        self._course, self._book, self._assignment = course, book, assignment
        self._engine, self._commit = engine, commit
        # Read first, so that an answer accepted during the batch leaves its results out of date.
        self._acceptance = last_acceptance(book, assignment.name)
        self._accepted = accepted_answers(book, assignment.name)
        config = assignment.config
        settings = [asdict(config.limits), config.libraries, self._accepted, assignment.revision]
        self._settings = digest(_rules(), engine.name, json.dumps(settings, sort_keys=True))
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

    def _partners(self, owner: str) -> list[str]:
        return members(self._book, self._assignment.name, owner) if is_group(owner) else []

    def _key(self, paper: Paper) -> str:
        """An attempt's content never changes, so its id stands for that beside this key."""
        return digest(self._settings, paper.digest, paper.owner, *self._partners(paper.owner))

    def _is_cached(self, attempt: Attempt) -> bool:
        paper = drawn_paper(self._book, self._assignment, attempt.owner)
        if paper is None:
            return False
        key = self._key(paper)
        if self._commit:
            found = use_result(self._book, attempt, key, acceptance=self._acceptance)
        else:
            found = outline_of(self._book, attempt, key) is not None
        if not found:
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
            return self._settings, already(fault_result(assignment, str(error)))
        submission = Submission(paper, files, self._partners(owner), self._accepted)
        return self._key(paper), self._engine.begin(submission)

    def _save(self, attempt: Attempt, key: str, result: Result) -> None:
        name = self._assignment.name
        holders = [attempt.owner, *self._partners(attempt.owner)]
        if not any(revisions_of(self._book, name, holder) for holder in holders):
            result = replace(result, flags=(*result.flags, NOT_HANDED_OUT))
        if is_fault(result):
            key += "-fault"  # shown in the marks, and never found by the cache
            self.batch.faults += 1
        version, engine = self._assignment.version, self._engine.name
        save_result(
            self._book,
            attempt,
            key,
            result,
            version=version,
            engine=engine,
            current=self._commit,
            acceptance=self._acceptance,
        )
        self.batch.digests[attempt.id] = key
        self.batch.graded += 1
        if self.batch.graded == _SETTLED_AFTER:
            gc.freeze()
