"""Releasing marks and releasing solutions, which are separate steps."""

from collections.abc import Callable
from datetime import UTC, datetime
from typing import Literal

from grader.course.assignment import Assignment
from grader.course.folder import Course
from grader.errors import GraderError
from grader.gradebook.attempts import attempts_of
from grader.gradebook.book import Gradebook
from grader.gradebook.decisions import decide, is_released, last_decision
from grader.gradebook.groups import members, owners_by_student
from grader.gradebook.marks.deadlines import lateness_of, team_deadline
from grader.gradebook.marks.decided import Decided
from grader.gradebook.students import list_students
from grader.tutor.refusals import some

What = Literal["marks", "solutions"]
_CLOSES = "Releasing marks closes uploads on the server."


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


def release_warnings(
    course: Course, book: Gradebook, assignment: Assignment, what: What = "solutions"
) -> list[str]:
    """Why it may be too soon to release `what`. Every front end shows these, and asks."""
    early = _not_due(assignment)
    if what == "solutions":
        late = [] if early else _late_work(book, assignment)
        return _on_time_work(course, book, assignment) + late
    if early:
        return [*early, _CLOSES]
    published = last_decision(book, assignment.name, "published")
    if published and published.value and (late := _late_work(book, assignment)):
        return [*late, _CLOSES]
    return []


def _not_due(assignment: Assignment) -> list[str]:
    policy = assignment.config.policy
    if policy.due_at and policy.grace.after(policy.due_at, policy.zone) > datetime.now(UTC):
        return [f"{assignment.name} is not due until {policy.show(policy.due_at)}."]
    return []


def _on_time_work(course: Course, book: Gradebook, assignment: Assignment) -> list[str]:
    policy, warnings = assignment.config.policy, _not_due(assignment)
    if still_open := open_extensions(course, book, assignment):
        listed = [f"{student} until {policy.show(due)}" for student, due in still_open.items()]
        warnings.append(f"Extensions are still open: {some(listed)}.")
    return warnings


def _late_work(book: Gradebook, assignment: Assignment) -> list[str]:
    """Warnings if somebody who is past their due time would earn marks by handing in now."""
    policy, decided = assignment.config.policy, Decided.load(book, assignment.name)
    cutoffs, waived, now = {}, [], datetime.now(UTC)
    owners = owners_by_student(book, assignment.name)
    for student, owner in owners.items():
        if decided.value(student, "excused"):
            continue
        deadline = team_deadline(policy, decided, members(book, assignment.name, owner))
        lateness = lateness_of(policy, deadline, now, False)
        if (lateness.late or (deadline.cutoff and not deadline.due)) and lateness.percent < 100:
            cutoffs[student] = deadline.cutoff
        elif lateness.late and any(decided.value(each, "waiver") for each in (student, owner)):
            waived += [] if attempts_of(book, assignment.name, owner) else [student]
    warnings = []
    if cutoffs:
        last = max(filter(None, cutoffs.values()), default=None)
        until = f"until the cut-off, {policy.show(last)}" if last else "as there is no cut-off"
        whose = f" by {some(list(cutoffs))}" if 2 * len(cutoffs) <= len(owners) else ""
        warnings.append(f"Late work{whose} can still earn marks, {until}.")
    if waived:
        warnings.append(f"Lateness is waived, and no work is in yet, for {some(waived)}.")
    return warnings


def release(
    course: Course,
    book: Gradebook,
    assignment: Assignment,
    what: What,
    *,
    who: str,
    force: bool = False,
    confirm: Callable[[list[str]], None] = lambda warnings: None,
) -> list[str]:
    """Returns the warnings that were passed over. Without `force`, solutions are refused while
    anyone can hand in on time, and any other warnings go to `confirm`, which may raise."""
    warnings = release_warnings(course, book, assignment, what)
    if warnings and not force:
        if what == "solutions" and _on_time_work(course, book, assignment):
            raise GraderError(
                f"{' '.join(warnings)} Solutions were not released. Wait, or release with --force."
            )
        if not is_released(book, assignment.name, what):
            confirm(warnings)  # Outside the transaction, which would hold up every writer.
    with book.transaction():
        if not is_released(book, assignment.name, what):
            decide(book, assignment.name, "release", True, subject=what, who=who)
    return warnings


def withdraw(
    course: Course, book: Gradebook, assignment: Assignment, what: What, *, who: str
) -> None:
    with book.transaction():
        if is_released(book, assignment.name, what):
            decide(book, assignment.name, "release", None, subject=what, who=who)
