"""Grading again after a mend: with a preview, and without touching any human decision."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import TypedDict, Unpack

from grader.course.assignment import Assignment
from grader.course.folder import Course
from grader.formats.progress import Progress
from grader.gradebook.attempts import Attempt, get_attempt
from grader.gradebook.book import Gradebook
from grader.gradebook.decisions import decide, last_acceptance, last_decision
from grader.gradebook.history import Change
from grader.gradebook.marks.changes import catch_up, record_changes
from grader.gradebook.marks.derive import student_mark
from grader.gradebook.marks.model import points
from grader.gradebook.results import outline_of, use_result
from grader.grading.batch import grade_class
from grader.sandbox.job import Runner


class RunOptions(TypedDict, total=False):
    """Passed on to `grade_class`."""

    jobs: int | None
    scheduler: str | None
    unsafe: bool
    runner: Runner | None
    progress: Progress


@dataclass(frozen=True)
class Move:
    change: Change
    reasons: tuple[str, ...]
    """For each part that moved, what the tests now say."""


@dataclass
class Regrade:
    attempts: int = 0
    moves: list[Move] = field(default_factory=list)
    held: list[str] = field(default_factory=list)
    """Scores that the tests would have moved, had a decision not stood in the way."""


class _OnlyLooking(Exception):
    """Rolls a preview back, so that it is the very computation that a regrade would make."""


def regrade(
    course: Course,
    book: Gradebook,
    assignment: Assignment,
    *,
    who: str,
    why: str = "regrade",
    preview: bool = False,
    raise_only: bool = False,
    owners: Sequence[str] | None = None,
    **run: Unpack[RunOptions],
) -> Regrade:
    """Runs again whatever other tests, or an earlier grader, judged. A preview keeps its results
    in the cache, so the regrade after it runs nothing twice."""
    catch_up(course, book, assignment, owners)
    return grade_and_adopt(
        course, book, assignment, who, why, owners, preview, raise_only, rejudge=True, **run
    )


def grade_and_adopt(
    course: Course,
    book: Gradebook,
    assignment: Assignment,
    who: str,
    why: str,
    owners: Sequence[str] | None = None,
    preview: bool = False,
    raise_only: bool = False,
    rejudge: bool = False,
    **run: Unpack[RunOptions],
) -> Regrade:
    """Grade on the side, then put every result to use in one step."""
    acceptance = last_acceptance(book, assignment.name)
    batch = grade_class(
        course, book, assignment, owners=owners, commit=False, rejudge=rejudge, **run
    )
    report = Regrade(len(batch.digests))
    with suppress(_OnlyLooking), book.transaction():
        for attempt_id, digest in batch.digests.items():
            attempt = get_attempt(book, attempt_id)
            shifts = _shifts(book, attempt, digest)
            for part, (old, new) in shifts.items() if raise_only else ():
                if new is None or new < old:
                    _keep(book, attempt, part, old, who, why)
            use_result(book, attempt, digest, acceptance)
            if shifts:
                report.held += _held(course, book, assignment, attempt, shifts)
        for change in record_changes(course, book, assignment, who, why, owners):
            report.moves.append(Move(change, _reasons(course, book, assignment, change)))
        if preview:
            raise _OnlyLooking
    return report


Shifts = dict[str, tuple[float, float | None]]


def _shifts(book: Gradebook, attempt: Attempt, digest: str) -> Shifts:
    """The old and new score of each autograded part on which the two results differ."""
    before, after = outline_of(book, attempt), outline_of(book, attempt, digest)
    shifts: Shifts = {}
    if before is None or after is None or before.graded_for != attempt.owner:
        return shifts
    for name, new in after.parts.items():
        old = before.parts.get(name)
        if old and old.score is not None and not old.answer_digest:
            # A part whose points changed keeps its share of them.
            score = round(old.score * new.possible / old.possible, 6)
            if score != new.score:
                shifts[name] = (score, new.score)
    return shifts


def _keep(book: Gradebook, attempt: Attempt, part: str, score: float, who: str, why: str) -> None:
    name, owner = attempt.assignment, attempt.owner
    floor = last_decision(book, name, "floor", owner=owner, subject=part, attempt=attempt.id)
    if score > (floor.value if floor else 0):
        decide(
            *(book, name, "floor", score),
            owner=owner,
            subject=part,
            attempt=attempt.id,
            who=who,
            why=why,
        )


def _held(
    course: Course, book: Gradebook, assignment: Assignment, attempt: Attempt, shifts: Shifts
) -> list[str]:
    mark = student_mark(course, book, assignment, attempt.student)
    causes = {"override": "an override", "kept": "raise-only", "credited": "credit for everyone"}
    return [
        f"{attempt.owner}: {name} stays {points(mark.parts[name].score)} by {causes[source]}; "
        f"the tests now give {points(new)}"
        for name, (_, new) in shifts.items()
        if mark.attempt == attempt and (source := mark.parts[name].source) in causes
    ]


def _reasons(
    course: Course, book: Gradebook, assignment: Assignment, change: Change
) -> tuple[str, ...]:
    mark = student_mark(course, book, assignment, change.student)
    before, after = change.before.parts, change.after.parts
    said = [
        f"{name} is now {part.status}. {part.feedback}".strip()
        for name, part in mark.parts.items()
        if before and before.get(name) != after.get(name)
    ]
    return (*said, *mark.review)
