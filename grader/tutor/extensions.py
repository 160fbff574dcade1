"""Extensions, accommodations, excusals, waivers, and the times of late work."""

from contextlib import ExitStack

from grader.course.policy import Span, read_moment_or_span, read_time
from grader.errors import GraderError
from grader.gradebook.attempts import Attempt, assignments_with_work, attempts_of, correct_time
from grader.gradebook.decisions import Kind, decide
from grader.gradebook.history import Change
from grader.gradebook.marks.deadlines import team_deadline, usual_due
from grader.gradebook.marks.decided import Decided
from grader.gradebook.students import get_student
from grader.gradebook.times import to_text
from grader.tutor.facade import OpenAssignment, OpenCourse
from grader.tutor.refusals import checked_reason


def extend(
    self: OpenAssignment, student: str, when: str | None, *, reason: str, seen: int | None = None
) -> list[Change]:
    """Give a new due time, or a length to add to the student's own. It replaces any earlier
    extension, and None takes that back."""
    value = None if when is None else _extension(self, student, when)
    return _for_student(self, student, "extension", value, reason, seen)


def _extension(self: OpenAssignment, student: str, when: str) -> str:
    policy = self.policy
    decided = Decided.load(self.book, self.name, [get_student(self.book, student).id])
    if team_deadline(policy, decided, [student]).due is None:
        raise GraderError(
            f"{self.name} has no due time to extend. Set `due` under [policy] in its "
            "assignment.toml."
        )
    try:
        extension = read_moment_or_span(when)
    except ValueError as error:
        raise GraderError(f"Cannot use that extension: {error}.") from None
    if isinstance(extension, Span):
        return str(extension)
    until = read_time(policy, when)
    if (usual := usual_due(policy, decided, [student])) and until < usual:
        raise GraderError(
            f"{policy.show(until)} is before the class's due time, {policy.show(usual)}. "
            "An extension can only make it later."
        )
    return to_text(until)


def excuse(self: OpenAssignment, student: str, *, reason: str, undo: bool = False) -> list[Change]:
    """An excused student has no total, is left out of exports, and holds none up."""
    value = None if undo else True
    return _for_student(self, student, "excused", value, reason)


def waive(self: OpenAssignment, student: str, *, reason: str, undo: bool = False) -> list[Change]:
    """Lateness then costs the student nothing, even after the cut-off."""
    value = None if undo else True
    return _for_student(self, student, "waiver", value, reason)


def _for_student(
    self: OpenAssignment,
    student: str,
    kind: Kind,
    value: str | bool | None,
    reason: str,
    seen: int | None = None,
) -> list[Change]:
    owner, reason = self.checked_owner(student), checked_reason(reason)
    why = f"{kind}{' taken back' if value is None else ''}: {reason}"
    with self.changing(why, [owner]) as moved:
        if value != Decided.load(self.book, self.name, [student]).value(student, kind):
            self.decide(kind, value, owner=student, why=reason, seen=seen)
        elif value is None:
            raise GraderError(f"{student} has nothing of that kind to take back.")
    return moved


def accommodate(
    self: OpenCourse, student: str, extra: str | None, *, reason: str
) -> dict[str, list[Change]]:
    """Add a length to the student's due time in every assignment; None takes it back."""
    get_student(self.book, student)
    reason = checked_reason(reason)
    try:
        value = None if extra is None else str(Span.parse(extra))
    except ValueError as error:
        raise GraderError(f"Cannot use that accommodation: {error}.") from None
    worked = set(assignments_with_work(self.book))
    moved = {}
    with self.book.transaction(), ExitStack() as stack:
        for name in sorted(worked.intersection(self.assignment_names())):
            change = self.assignment(name).changing(f"accommodation: {reason}", [student])
            moved[name] = stack.enter_context(change)
        if value != Decided.load(self.book, "", [student]).value(student, "accommodation"):
            decide(self.book, "", "accommodation", value, owner=student, who=self.who, why=reason)
    return moved


def set_time(
    self: OpenAssignment, student: str, when: str, *, reason: str, attempt: int | None = None
) -> list[Change]:
    """Say when an attempt was handed in: by default, the last one."""
    owner, reason = self.checked_owner(student), checked_reason(reason)
    moment = read_time(self.policy, when)
    with self.changing(f"time given: {reason}", [owner]) as moved:
        timed = _attempt_to_time(self, student, attempt)
        if timed.submitted_at != moment:
            correct_time(self.book, timed, moment)
            self.decide("time", to_text(moment), owner=owner, attempt=timed.id, why=reason)
    return moved


def _attempt_to_time(self: OpenAssignment, student: str, wanted: int | None) -> Attempt:
    mark = self.student_mark(student)
    attempts = attempts_of(self.book, self.name, mark.owner, self.policy.zone)
    if not attempts:
        raise GraderError(f"{student} has handed nothing in, so there is nothing to give a time.")
    if wanted is None:
        # A sheet from the LMS has each student's last time, and reading it twice must be harmless.
        return attempts[-1]
    for attempt in attempts:
        if attempt.id == wanted:
            return attempt
    raise GraderError(f"{student} has no attempt {wanted}. `grader explain` lists theirs.")
