"""A tutor's word on one student's mark."""

from grader.errors import GraderError
from grader.gradebook.attempts import attempts_of
from grader.gradebook.decisions import Decision, decision_log, standing
from grader.gradebook.groups import members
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
        _note_review(self, mark, reason)
    return moved


def give_zero(self: OpenAssignment, student: str, *, reason: str) -> list[Change]:
    """Settle a review with 0 for every part, as for a copied file. `reopen` takes it back."""
    owner, reason = self.checked_owner(student), checked_reason(reason)
    with self.changing(f"reviewed, and given 0: {reason}", [owner]) as moved:
        mark = self.student_mark(student)
        if mark.status != "needs-review" or mark.attempt is None:
            raise GraderError(f"{student} has no work that needs review.")
        if any(cause.ours for cause in mark.causes):
            raise GraderError("Grading has not finished or has failed, so no 0 was given.")
        decided = Decided.load(self.book, self.name, [student])
        for part in mark.parts.values():
            alone = student != owner and [*decided.on_any_attempt(student, "override", part.name)]
            for whose in (owner, *[student] * bool(alone)) if part.source != "dropped" else ():
                place = {"owner": whose, "subject": part.name, "attempt": mark.attempt.id}
                self.decide("override", 0.0, **place, why=reason)
        _note_review(self, self.student_mark(student), reason)
    return moved


def _note_review(self: OpenAssignment, mark: StudentMark, reason: str) -> None:
    attempt = mark.attempt.id if mark.attempt else None
    decided = Decided.load(self.book, self.name, [mark.owner])
    earlier = decided.value(mark.owner, "resolved", attempt=attempt) or ()
    cleared = [*earlier, *(cause.finding.as_data() for cause in mark.causes if cause.clearable)]
    self.decide("resolved", cleared, owner=mark.owner, attempt=attempt, why=reason)


def reopen(self: OpenAssignment, student: str, *, reason: str) -> list[Change]:
    """Take back the clearing of a review, and the zeros that were given in it."""
    owner, reason = self.checked_owner(student), checked_reason(reason)
    with self.changing(f"review reopened: {reason}", [owner]) as moved:
        counted = self.student_mark(student).attempt
        attempt = counted.id if counted else None
        whole = decision_log(self.book, self.name, [owner, *members(self.book, self.name, owner)])
        log = [each for each in whole if each.attempt == attempt]
        if Decided(log).value(owner, "resolved", attempt=attempt) is None:
            raise GraderError(f"{student} has no cleared review to reopen.")
        for zero in _zeros_of_reviews(log):
            before = Decided(each for each in log if each.id < zero.id)
            score = before.value(zero.owner, "override", zero.subject, attempt)
            place = {"owner": zero.owner, "subject": zero.subject, "attempt": attempt}
            self.decide("override", score, **place, why=reason)
        self.decide("resolved", None, owner=owner, attempt=attempt, why=reason)
    return moved


def _zeros_of_reviews(log: list[Decision]) -> list[Decision]:
    """Those that still stand. A review's zeros come just before it, and share its reason."""
    zeros, review = [], None
    for each in reversed(log):
        if each.kind == "resolved":
            review = each
        elif review and (each.id + 1, each.why) == (review.id, review.why):
            review = each if (each.kind, each.value) == ("override", 0) else None
            zeros += [each] if review else []
    stand = standing(log)
    return [zero for zero in zeros if zero in stand]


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
