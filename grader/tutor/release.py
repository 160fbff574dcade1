"""Releasing marks and releasing solutions, which are separate steps."""

from collections.abc import Callable
from datetime import UTC, datetime
from typing import TYPE_CHECKING, Literal

from grader.course.assignment import Assignment
from grader.errors import GraderError
from grader.formats.wording import some
from grader.gradebook.attempts import attempts_of
from grader.gradebook.groups import members, owners_by_student
from grader.gradebook.marks.deadlines import lateness_of, team_deadline, usual_due
from grader.gradebook.marks.decided import Decided
from grader.gradebook.students import list_students
from grader.tutor.availability import is_published
from grader.tutor.facade import OpenAssignment

if TYPE_CHECKING:
    from grader.lms.delivery.export import Export

What = Literal["marks", "solutions"]
CLOSES = "Releasing marks closes uploads on the server."


def open_extensions(self: OpenAssignment, now: datetime | None = None) -> dict[str, datetime]:
    """The due time of each student who has longer than the class, and whose time has not come."""
    policy, decided = self.policy, Decided.load(self.book, self.name)
    now = now or datetime.now(UTC)
    found = {}
    for student in list_students(self.book):
        due = team_deadline(policy, decided, [student.id]).due
        usual = usual_due(policy, decided, [student.id])
        waiting = due and due != usual and policy.grace.after(due, policy.zone) > now
        if due and waiting and not decided.value(student.id, "excused"):
            found[student.id] = due
    return found


def release_warnings(self: OpenAssignment, what: What = "solutions") -> list[str]:
    """Why it may be too soon to release `what`. Every front end shows these, and asks."""
    early = _not_due(self.spec)
    if what == "solutions":
        late = [] if early else _late_work(self)
        return _on_time_work(self) + late
    if early:
        return [*early, CLOSES]
    if is_published(self.book, self.name) and (late := _late_work(self)):
        return [*late, CLOSES]
    return []


def _not_due(assignment: Assignment) -> list[str]:
    policy = assignment.config.policy
    dues = {"": policy.due_at} | {f" in {name}": due for name, due in policy.section_dues.items()}
    return [
        f"{assignment.name} is not due{where} until {policy.show(due)}."
        for where, due in dues.items()
        if due and policy.grace.after(due, policy.zone) > datetime.now(UTC)
    ]


def _on_time_work(self: OpenAssignment) -> list[str]:
    policy, warnings = self.policy, _not_due(self.spec)
    if still_open := self.open_extensions():
        listed = [f"{student} until {policy.show(due)}" for student, due in still_open.items()]
        warnings.append(f"Extensions are still open: {some(listed, 8)}.")
    return warnings


def _late_work(self: OpenAssignment) -> list[str]:
    """Warnings if somebody who is past their due time would earn marks by handing in now."""
    policy, decided = self.policy, Decided.load(self.book, self.name)
    cutoffs, waived, now = {}, [], datetime.now(UTC)
    owners = owners_by_student(self.book, self.name)
    for student, owner in owners.items():
        if decided.value(student, "excused"):
            continue
        deadline = team_deadline(policy, decided, members(self.book, self.name, owner))
        lateness = lateness_of(policy, deadline, now, False)
        if (lateness.late or (deadline.cutoff and not deadline.due)) and lateness.percent < 100:
            cutoffs[student] = deadline.cutoff
        elif lateness.late and any(decided.value(each, "waiver") for each in (student, owner)):
            waived += [] if attempts_of(self.book, self.name, owner) else [student]
    warnings = []
    if cutoffs:
        last = max(filter(None, cutoffs.values()), default=None)
        until = f"until the cut-off, {policy.show(last)}" if last else "as there is no cut-off"
        whose = f" by {some(list(cutoffs), 8)}" if 2 * len(cutoffs) <= len(owners) else ""
        warnings.append(f"Late work{whose} can still earn marks, {until}.")
    if waived:
        warnings.append(f"Lateness is waived, and no work is in yet, for {some(waived, 8)}.")
    return warnings


def release(
    self: OpenAssignment,
    what: What,
    *,
    force: bool = False,
    confirm: Callable[[list[str]], None] = lambda warnings: None,
) -> list[str]:
    """Returns the warnings that were passed over. Without `force`, solutions are refused while
    anyone can hand in on time, and any other warnings go to `confirm`, which may raise."""
    if what == "marks":
        refuse_marks_in_doubt(self)
    warnings = self.release_warnings(what)
    if warnings and not force:
        if what == "solutions" and _on_time_work(self):
            raise GraderError(
                f"{' '.join(warnings)} Solutions were not released. Wait, or release with --force."
            )
        if not self.is_released(what):
            confirm(warnings)  # Outside the transaction, which would hold up every writer.
    with self.book.transaction():
        if not self.is_released(what):
            self.decide("release", True, subject=what)
            if what == "marks":
                self.queue_shrinking()
    return warnings


def refuse_marks_in_doubt(self: OpenAssignment) -> None:
    """What may not go to the LMS may not be shown on the server either."""
    from grader.lms.intake.stated_times import marks_in_doubt

    if not self.is_released("marks") and (doubts := marks_in_doubt(self.book, self.spec)):
        raise GraderError(f"The marks were not released. {' '.join(doubts)}")


def withdraw(self: OpenAssignment, what: What) -> None:
    with self.book.transaction():
        if self.is_released(what):
            self.decide("release", None, subject=what)


def release_state(self: OpenAssignment) -> dict[str, bool]:
    return {
        "published": is_published(self.book, self.name),
        "marks": self.is_released("marks"),
        "solutions": self.is_released("solutions"),
    }


def record_export(self: OpenAssignment, export: "Export") -> None:
    """Note what the LMS was sent, and in the history who fetched the file."""
    with self.book.transaction():
        export.record(self.book)
        self.decide("export", len(export.cells), subject=export.target)
