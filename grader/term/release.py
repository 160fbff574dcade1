"""Releasing marks and releasing solutions, which are separate steps."""

from datetime import UTC, datetime
from typing import Literal

from grader.course.assignment import Assignment
from grader.course.folder import Course
from grader.errors import GraderError
from grader.gradebook.book import Gradebook
from grader.gradebook.decisions import decide, is_released
from grader.gradebook.students import list_students
from grader.marks.deadlines import team_deadline
from grader.marks.decided import Decided
from grader.term.checks import some

What = Literal["marks", "solutions"]


def open_extensions(
    course: Course, book: Gradebook, assignment: Assignment, now: datetime | None = None
) -> dict[str, datetime]:
    """The due time of each student who has longer than the class, and whose time has not come."""
    policy, decided = assignment.config.policy, Decided.load(book, assignment.name)
    now = now or datetime.now(UTC)
    found = {}
    for student in list_students(book):
        due = team_deadline(policy, decided, [student.id]).due
        waiting = due and due != policy.due_at and policy.grace.after(due, policy.zone) > now
        if due and waiting and not decided.value(student.id, "excused"):
            found[student.id] = due
    return found


def release_warnings(course: Course, book: Gradebook, assignment: Assignment) -> list[str]:
    """Why it may be too soon to show solutions."""
    policy, warnings = assignment.config.policy, []
    if policy.due_at and policy.grace.after(policy.due_at, policy.zone) > datetime.now(UTC):
        warnings.append(f"{assignment.name} is not due until {policy.show(policy.due_at)}.")
    if still_open := open_extensions(course, book, assignment):
        listed = [f"{student} until {policy.show(due)}" for student, due in still_open.items()]
        warnings.append(f"Extensions are still open: {some(listed)}.")
    return warnings


def release(
    course: Course,
    book: Gradebook,
    assignment: Assignment,
    what: What,
    *,
    who: str,
    force: bool = False,
) -> list[str]:
    """Returns the warnings that `force` overrode. Unforced, they stop a release of solutions."""
    with book.transaction():
        warnings = release_warnings(course, book, assignment) if what == "solutions" else []
        if warnings and not force:
            raise GraderError(
                f"{' '.join(warnings)} Solutions were not released. Wait, or release with --force."
            )
        if not is_released(book, assignment.name, what):
            decide(book, assignment.name, "release", True, subject=what, who=who)
    return warnings


def withdraw(
    course: Course, book: Gradebook, assignment: Assignment, what: What, *, who: str
) -> None:
    with book.transaction():
        if is_released(book, assignment.name, what):
            decide(book, assignment.name, "release", None, subject=what, who=who)
