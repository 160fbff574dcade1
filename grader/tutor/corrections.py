"""A tutor's word on one student's mark."""

from grader.errors import GraderError
from grader.gradebook.attempts import attempts_of
from grader.gradebook.history import Change
from grader.gradebook.marks.decided import Decided
from grader.gradebook.marks.model import StudentMark
from grader.tutor.facade import OpenAssignment
from grader.tutor.refusals import check_given, checked_part, checked_reason, checked_score


def override(
    self: OpenAssignment,
    student: str,
    part: str,
    score: float | None,
    *,
    reason: str,
    alone: bool = False,
    seen: int | None = None,
) -> list[Change]:
    """Set one part's score on the attempt that counts; None takes the override back. It holds
    for the student's whole group, unless `alone`. `seen` is the `PartMark.seen` on show."""
    spec, reason = checked_part(self.spec, part), checked_reason(reason)
    owner = self.checked_owner(student)
    whose = student if alone else owner
    with self.changing(f"override: {reason}", [owner]) as moved:
        decided = Decided.load(self.book, self.name, [owner, student])
        exceptions = (
            [] if whose == student else [*decided.on_any_attempt(student, "override", part)]
        )
        if score is None:
            withdrawn = exceptions or [*decided.on_any_attempt(whose, "override", part)]
            if not withdrawn:
                raise GraderError(f"{student} has no override of {part}.")
        else:
            withdrawn = exceptions  # Or the student named would be the one whom it missed.
            check_given(self, student, part)
            mark = self.student_mark(student)
            if mark.parts[part].source == "dropped":
                raise GraderError(f"{part} is dropped. `grader amend --undo` brings it back.")
            self.decide(
                "override",
                checked_score(spec, score),
                owner=whose,
                subject=part,
                attempt=mark.attempt.id if mark.attempt else None,
                why=reason,
                seen=None if whose != owner or spec.type.marked_by_hand else seen,
            )
        for old in withdrawn:
            self.decide(
                "override", None, owner=old.owner, subject=part, attempt=old.attempt, why=reason
            )
    return moved


def resolve(self: OpenAssignment, student: str, *, reason: str, zero: bool = False) -> list[Change]:
    """Let the provisional mark stand. `zero` gives 0 to the parts that have no score, unless
    the fault is the grader's. A new attempt or a new cause brings the review back."""
    owner, reason = self.checked_owner(student), checked_reason(reason)
    with self.changing(f"reviewed: {reason}", [owner]) as moved:
        mark = self.student_mark(student)
        if mark.status != "needs-review":
            raise GraderError(f"{student} does not need review: their status is {mark.status}.")
        attempt = mark.attempt.id if mark.attempt else None
        for name in _zeroable(mark) if zero else ():
            self.decide("override", 0.0, owner=owner, subject=name, attempt=attempt, why=reason)
        mark = self.student_mark(student)
        if stuck := [cause.text for cause in mark.causes if not cause.clearable]:
            hint = " With --zero, parts that have no score get 0." if _zeroable(mark) else ""
            raise GraderError(f"{student} has no mark that could stand. {' '.join(stuck)}{hint}")
        if mark.causes:
            decided = Decided.load(self.book, self.name, [owner])
            earlier = decided.value(owner, "resolved", attempt=attempt) or ()
            cleared = [*earlier, *(cause.finding.as_data() for cause in mark.causes)]
            self.decide("resolved", cleared, owner=owner, attempt=attempt, why=reason)
    return moved


def _zeroable(mark: StudentMark) -> list[str]:
    if any(cause.ours for cause in mark.causes):
        return []
    return [p.name for p in mark.parts.values() if p.score is None and p.status != "unmarked"]


def choose_attempt(
    self: OpenAssignment, student: str, attempt: int | None, *, reason: str
) -> list[Change]:
    """Make one attempt count, whatever the policy says; None hands the choice back to it."""
    owner, reason = self.checked_owner(student), checked_reason(reason)
    with self.changing(f"choice of attempt: {reason}", [owner]) as moved:
        theirs = [each.id for each in attempts_of(self.book, self.name, owner)]
        if attempt is not None and attempt not in theirs:
            listed = ", ".join(map(str, theirs)) or "none"
            raise GraderError(f"{student} has no attempt {attempt}. Their attempts: {listed}.")
        self.decide("counts", attempt, owner=owner, why=reason)
    return moved
