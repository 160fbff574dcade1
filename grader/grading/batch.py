"""Grading a class. Each result is saved as it arrives, so the same call resumes a stopped one."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial

from grader.course.assignment import Assignment
from grader.course.folder import Course
from grader.errors import GraderError
from grader.formats.parallel import as_they_end
from grader.formats.progress import Progress, silent
from grader.gradebook.attempts import Attempt, attempt_files
from grader.gradebook.book import Gradebook
from grader.gradebook.groups import owners as all_owners
from grader.gradebook.marks.changes import current_user, record_changes
from grader.gradebook.marks.derive import attempts_to_grade
from grader.gradebook.papers import issue_paper, saved_paper, store_new_keys
from grader.gradebook.result import Result
from grader.grading.engine import Engine, Submission
from grader.grading.fast import FastEngine
from grader.grading.outcomes import fault_result, is_fault
from grader.grading.result_store import ResultStore
from grader.grading.runners import course_runner
from grader.sandbox.job import Runner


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
    accepted: Mapping[str, tuple[str, ...]] | None = None,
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

    Without `commit`, results are stored but no mark moves, and `accepted` may stand for the
    recorded accepted answers. With `rejudge`, what an earlier grader judged is run again too.
    A given `runner` is left open; a given `engine` is closed.
    """
    libraries = assignment.config.libraries
    make = partial(course_runner, course, libraries, jobs=jobs, scheduler=scheduler, unsafe=unsafe)
    if assignment.is_otter_zip:
        from grader.grading.otter.existing_engine import ZipEngine

        engine = ZipEngine(course, assignment, jobs, unsafe)
    engine = engine or FastEngine(course, assignment, runner or make)
    attempts = attempts_to_grade(course, book, assignment, owners)
    record = partial(record_changes, course, book, assignment, who or current_user(), why)
    unrecorded = set(all_owners(book, assignment.name) if owners is None else owners)
    counts = Counter(attempt.owner for attempt in attempts)

    def saved(attempt: Attempt) -> None:
        # With its result, not after the batch, when every other core would wait for it.
        if commit and counts[attempt.owner] == 1:
            record([attempt.owner])
            unrecorded.discard(attempt.owner)

    store, batch = ResultStore(book, assignment, engine.name, commit, rejudge, accepted), Batch()
    waiting = []
    for attempt in attempts:
        if force or (key := store.reuse(attempt)) is None:
            waiting.append(attempt)
        else:
            batch.digests[attempt.id] = key
            batch.cached += 1
    progress(batch.cached, len(attempts))
    try:
        grade = partial(_graded, course, book, assignment, engine, store)
        for ended in as_they_end(grade, waiting, engine.start(len(waiting))) if waiting else ():
            # Only the last waits for the disk. What a power cut undoes is graded again.
            is_last = batch.graded + len(ended) == len(waiting)
            with book.transaction() if is_last else book.light_transaction():
                for attempt, key, result in ended:
                    batch.digests[attempt.id] = store.save(attempt, key, result)
                    batch.faults += is_fault(result)
                    batch.graded += 1
                    saved(attempt)
            progress(len(batch.digests), len(attempts))
    finally:
        engine.close()
    if commit and unrecorded:
        record(unrecorded)
    return batch


def _graded(
    course: Course,
    book: Gradebook,
    assignment: Assignment,
    engine: Engine,
    store: ResultStore,
    attempt: Attempt,
) -> tuple[Attempt, str, Result]:
    """The attempt, the key for its result, and the result."""
    try:
        paper = saved_paper(book, assignment, attempt.owner)
        paper = paper or issue_paper(course, book, assignment, attempt.owner)
        files = attempt_files(book, attempt)
    except GraderError as error:
        return attempt, store.key(None), fault_result(assignment, str(error))
    stored = set(paper.saved)
    result = engine.grade(Submission(paper, files, store.partners(paper.owner), store.accepted))
    store_new_keys(book, paper, stored)
    return attempt, store.key(paper), result
