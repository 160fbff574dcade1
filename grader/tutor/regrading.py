"""Grading again after a mend: with a preview, and without touching any human decision."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from typing import TypedDict, Unpack

from grader.formats.progress import Progress
from grader.gradebook.attempts import Attempt, get_attempt
from grader.gradebook.book import Gradebook
from grader.gradebook.decisions import last_acceptance, last_decision
from grader.gradebook.history import Change
from grader.gradebook.marks.model import points
from grader.gradebook.results import outline_of, use_result
from grader.sandbox.job import Runner
from grader.tutor.facade import OpenAssignment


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
    pass


@contextmanager
def one_step(book: Gradebook, preview: bool) -> Iterator[None]:
    """A transaction. A preview's is rolled back, so that it is the very same computation."""
    with suppress(_OnlyLooking), book.transaction():
        yield
        if preview:
            raise _OnlyLooking


def regrade(
    self: OpenAssignment,
    *,
    why: str = "regrade",
    preview: bool = False,
    raise_only: bool = False,
    owners: Sequence[str] | None = None,
    **run: Unpack[RunOptions],
) -> Regrade:
    """Runs again whatever other tests, or an earlier grader, judged. A preview keeps its results
    in the cache, so the regrade after it runs nothing twice."""
    self.catch_up(owners)
    return self.grade_and_adopt(why, owners, preview, raise_only, rejudge=True, **run)


def grade_and_adopt(
    self: OpenAssignment,
    why: str,
    owners: Sequence[str] | None = None,
    preview: bool = False,
    raise_only: bool = False,
    rejudge: bool = False,
    **run: Unpack[RunOptions],
) -> Regrade:
    """Grade on the side, then put every result to use in one step."""
    acceptance = last_acceptance(self.book, self.name)
    batch = self.grade_class(owners=owners, commit=False, rejudge=rejudge, **run)
    report = Regrade(len(batch.digests))
    with one_step(self.book, preview):
        report.held = adopt(self, batch.digests, acceptance, why, raise_only)
        report.moves = record_moves(self, why, owners)
    return report


def adopt(
    self: OpenAssignment, digests: Mapping[int, str], acceptance: int, why: str, raise_only: bool
) -> list[str]:
    """Put stored results to use. Returns what `Regrade.held` holds."""
    held = []
    for attempt_id, digest in digests.items():
        attempt = get_attempt(self.book, attempt_id)
        shifts = _shifts(self.book, attempt, digest)
        for part, (old, new) in shifts.items() if raise_only else ():
            if new is None or new < old:
                _keep(self, attempt, part, old, why)
        use_result(self.book, attempt, digest, acceptance)
        if shifts:
            held += _held(self, attempt, shifts)
    return held


def record_moves(self: OpenAssignment, why: str, owners: Sequence[str] | None) -> list[Move]:
    return [Move(each, _reasons(self, each)) for each in self.record_changes(self.who, why, owners)]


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
            score = round(old.score * new.possible / (old.possible or 1), 6)
            if score != new.score:
                shifts[name] = (score, new.score)
    return shifts


def _keep(self: OpenAssignment, attempt: Attempt, part: str, score: float, why: str) -> None:
    floor = last_decision(
        self.book, self.name, "floor", owner=attempt.owner, subject=part, attempt=attempt.id
    )
    if score > (floor.value if floor else 0):
        self.decide("floor", score, owner=attempt.owner, subject=part, attempt=attempt.id, why=why)


def _held(self: OpenAssignment, attempt: Attempt, shifts: Shifts) -> list[str]:
    mark = self.student_mark(attempt.student)
    causes = {"override": "an override", "kept": "raise-only", "credited": "credit for everyone"}
    return [
        f"{attempt.owner}: {name} stays {points(mark.parts[name].score)} by {causes[source]}; "
        f"the tests now give {points(new)}"
        for name, (_, new) in shifts.items()
        if mark.attempt == attempt
        and name in mark.parts
        and (source := mark.parts[name].source) in causes
    ]


def _reasons(self: OpenAssignment, change: Change) -> tuple[str, ...]:
    mark = self.student_mark(change.student)
    before, after = change.before.parts, change.after.parts
    said = [
        f"{name} is now {part.status}. {part.feedback}".strip()
        for name, part in mark.parts.items()
        if before and before.get(name) != after.get(name)
    ]
    return (*said, *mark.review)
