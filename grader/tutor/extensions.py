"""Extensions, accommodations, excusals, waivers, and the times of late work."""

from contextlib import ExitStack

from grader.course.assignment import Assignment
from grader.course.folder import Course
from grader.course.policy import Span, read_moment_or_span
from grader.errors import GraderError
from grader.gradebook.attempts import Attempt, assignments_with_work, attempts_of, correct_time
from grader.gradebook.book import Gradebook
from grader.gradebook.decisions import Kind, decide
from grader.gradebook.history import Change
from grader.gradebook.marks.changes import changing
from grader.gradebook.marks.deadlines import team_deadline
from grader.gradebook.marks.decided import Decided
from grader.gradebook.marks.derive import student_mark
from grader.gradebook.students import get_student
from grader.gradebook.times import to_text
from grader.tutor.refusals import checked_owner, checked_reason
from grader.tutor.typed_times import as_people_write, read_time


def extend(
    course: Course,
    book: Gradebook,
    assignment: Assignment,
    student: str,
    when: str | None,
    *,
    reason: str,
    who: str,
    seen: int | None = None,
) -> list[Change]:
    """Give a new due time, or a length to add to the student's own. It replaces any earlier
    extension, and None takes that back."""
    value = None if when is None else _extension(book, assignment, student, when)
    return _for_student(course, book, assignment, student, "extension", value, reason, who, seen)


def _extension(book: Gradebook, assignment: Assignment, student: str, when: str) -> str:
    policy = assignment.config.policy
    decided = Decided.load(book, assignment.name, [get_student(book, student).id])
    if team_deadline(policy, decided, [student]).due is None:
        raise GraderError(
            f"{assignment.name} has no due time to extend. Set `due` under [policy] in its "
            "assignment.toml."
        )
    try:
        extension = read_moment_or_span(as_people_write(when))
    except ValueError as error:
        raise GraderError(f"Cannot use that extension: {error}.") from None
    if isinstance(extension, Span):
        return str(extension)
    until = read_time(policy, when)
    if policy.due_at and until < policy.due_at:
        raise GraderError(
            f"{policy.show(until)} is before the class's due time, {policy.show(policy.due_at)}. "
            "An extension can only make it later."
        )
    return to_text(until)


def excuse(
    course: Course,
    book: Gradebook,
    assignment: Assignment,
    student: str,
    *,
    reason: str,
    who: str,
    undo: bool = False,
) -> list[Change]:
    """An excused student has no total, is left out of exports, and holds none up."""
    value = None if undo else True
    return _for_student(course, book, assignment, student, "excused", value, reason, who)


def waive(
    course: Course,
    book: Gradebook,
    assignment: Assignment,
    student: str,
    *,
    reason: str,
    who: str,
    undo: bool = False,
) -> list[Change]:
    """Lateness then costs the student nothing, even after the cut-off."""
    value = None if undo else True
    return _for_student(course, book, assignment, student, "waiver", value, reason, who)


def _for_student(
    course: Course,
    book: Gradebook,
    assignment: Assignment,
    student: str,
    kind: Kind,
    value: str | bool | None,
    reason: str,
    who: str,
    seen: int | None = None,
) -> list[Change]:
    owner, reason = checked_owner(book, assignment, student), checked_reason(reason)
    why = f"{kind}{' taken back' if value is None else ''}: {reason}"
    with changing(course, book, assignment, who, why, [owner]) as moved:
        if value != Decided.load(book, assignment.name, [student]).value(student, kind):
            decide(
                book, assignment.name, kind, value, owner=student, who=who, why=reason, seen=seen
            )
        elif value is None:
            raise GraderError(f"{student} has nothing of that kind to take back.")
    return moved


def accommodate(
    course: Course, book: Gradebook, student: str, extra: str | None, *, reason: str, who: str
) -> dict[str, list[Change]]:
    """Add a length to the student's due time in every assignment; None takes it back."""
    get_student(book, student)
    reason = checked_reason(reason)
    try:
        value = None if extra is None else str(Span.parse(extra))
    except ValueError as error:
        raise GraderError(f"Cannot use that accommodation: {error}.") from None
    worked = set(assignments_with_work(book))
    moved = {}
    with book.transaction(), ExitStack() as stack:
        for name in sorted(worked.intersection(course.assignment_names())):
            why = f"accommodation: {reason}"
            change = changing(course, book, course.assignment(name), who, why, [student])
            moved[name] = stack.enter_context(change)
        if value != Decided.load(book, "", [student]).value(student, "accommodation"):
            decide(book, "", "accommodation", value, owner=student, who=who, why=reason)
    return moved


def set_time(
    course: Course,
    book: Gradebook,
    assignment: Assignment,
    student: str,
    when: str,
    *,
    reason: str,
    who: str,
    attempt: int | None = None,
) -> list[Change]:
    """Say when an attempt was handed in: by default, the last one."""
    owner, reason = checked_owner(book, assignment, student), checked_reason(reason)
    moment = read_time(assignment.config.policy, when)
    with changing(course, book, assignment, who, f"time given: {reason}", [owner]) as moved:
        timed = _attempt_to_time(course, book, assignment, student, attempt)
        if timed.submitted_at != moment:
            correct_time(book, timed, moment)
            decide(
                *(book, assignment.name, "time", to_text(moment)),
                owner=owner,
                attempt=timed.id,
                who=who,
                why=reason,
            )
    return moved


def _attempt_to_time(
    course: Course, book: Gradebook, assignment: Assignment, student: str, wanted: int | None
) -> Attempt:
    mark = student_mark(course, book, assignment, student)
    attempts = attempts_of(book, assignment.name, mark.owner, assignment.config.policy.zone)
    if not attempts:
        raise GraderError(f"{student} has handed nothing in, so there is nothing to give a time.")
    if wanted is None:
        # A sheet from the LMS has each student's last time, and reading it twice must be harmless.
        return attempts[-1]
    for attempt in attempts:
        if attempt.id == wanted:
            return attempt
    raise GraderError(f"{student} has no attempt {wanted}. `grader explain` lists theirs.")
