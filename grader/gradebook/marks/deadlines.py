"""When one owner's work is due, and how late an attempt was."""

import math
from collections.abc import Collection
from dataclasses import dataclass
from datetime import datetime, timedelta

from grader.course.assignment import Assignment
from grader.course.policy import Policy, Span, pin, read_moment_or_span
from grader.gradebook.book import Gradebook
from grader.gradebook.groups import members, owner_of
from grader.gradebook.marks.decided import Decided


@dataclass(frozen=True, slots=True)
class Deadline:
    due: datetime | None = None
    cutoff: datetime | None = None
    extended: bool = False
    """Whether it is later than the class's, or the section's."""


@dataclass(frozen=True, slots=True)
class Lateness:
    late: bool = False
    percent: float = 0.0
    """What it costs; 100 after the cut-off."""
    unknown: bool = False
    """The LMS called it late without a time, and the policy needs the time."""
    cut_off: bool = False
    text: str = ""


ON_TIME = Lateness()


def deadline_of(book: Gradebook, assignment: Assignment, student_id: str) -> Deadline:
    team = members(book, assignment.name, owner_of(book, assignment.name, student_id))
    return team_deadline(assignment.config.policy, Decided.load(book, assignment.name, team), team)


def team_deadline(policy: Policy, decided: Decided, team: Collection[str]) -> Deadline:
    """A group hands in once, so it has the latest due time of its members."""
    dues = [due for student in team if (due := _own_due(policy, decided, student))]
    return deadline_from(policy, max(dues, default=None), usual_due(policy, decided, team))


def usual_due(policy: Policy, decided: Decided, team: Collection[str]) -> datetime | None:
    """The due time before any extension: the class's, or the latest of the team's sections."""
    if not policy.section_dues:
        return policy.due_at
    return policy.due_for(section for student in team for section in decided.sections(student))


def _own_due(policy: Policy, decided: Decided, student: str) -> datetime | None:
    due = usual_due(policy, decided, [student])
    if due and (extra := decided.value(student, "accommodation")):
        due = Span.parse(extra).after(due, policy.zone)
    # The LMS's due time may already hold the accommodation, so the two are never added.
    if in_lms := decided.value(student, "lms-due"):
        pulled = policy.place(datetime.fromisoformat(in_lms))
        due = max(due, pulled) if due else pulled
        if not policy.due_at and (extra := decided.value(student, "accommodation")):
            due = Span.parse(extra).after(due, policy.zone)
    if due and (given := decided.value(student, "extension")):
        extension = read_moment_or_span(given)
        until = extension.after(due, policy.zone) if isinstance(extension, Span) else extension
        due = max(due, until)
    return due


def deadline_from(policy: Policy, due: datetime | None, usual: datetime | None = None) -> Deadline:
    """The cut-off never comes before the end of the student's own grace."""
    cutoff = None
    if isinstance(policy.cutoff, datetime):
        cutoff = pin(policy.cutoff, policy.stated_zone)
    elif policy.cutoff is not None and due:
        cutoff = policy.cutoff.after(due, policy.zone)
    if cutoff and due:
        cutoff = max(cutoff, policy.grace.after(due, policy.zone))
    usual = usual or policy.due_at
    return Deadline(due, cutoff, extended=bool(due and usual and due > usual))


def lateness_of(
    policy: Policy, deadline: Deadline, submitted_at: datetime | None, marked_late: bool
) -> Lateness:
    due, cutoff = deadline.due, deadline.cutoff
    if submitted_at and not (submitted_at.tzinfo or policy.stated_zone):
        submitted_at = None  # Only the LMS gave a due time, and we will not guess the zone.
    submitted_at = policy.place(submitted_at) if submitted_at else None
    if submitted_at and cutoff and submitted_at > cutoff:
        return Lateness(True, 100, cut_off=True, text=f"after the cut-off, {policy.show(cutoff)}")
    if submitted_at is None or due is None:
        if not marked_late:
            return ON_TIME
        matters = cutoff or (due and (policy.deducts or policy.counts == "last-on-time"))
        unknown = submitted_at is None and bool(matters)
        return Lateness(True, unknown=unknown, text="marked late by the LMS")
    if submitted_at <= policy.grace.after(due, policy.zone):
        return ON_TIME
    percent = min(_percent(policy, due, submitted_at), policy.penalty_cap)
    cost = f", {percent:g}% off" if percent else ""
    return Lateness(True, percent, text=f"{_length(submitted_at - due)} late{cost}")


def _percent(policy: Policy, due: datetime, submitted_at: datetime) -> float:
    if policy.penalty_steps:
        passed = (s for s in policy.penalty_steps if submitted_at > s.after.after(due, policy.zone))
        return max((step.percent for step in passed), default=0)
    period = policy.penalty_every
    # Off by one at most, where the clocks changed.
    started = max(1, math.ceil((submitted_at - due) / period.roughly) - 1)
    while submitted_at > period.after(due, policy.zone, times=started):
        started += 1
    return round(started * policy.penalty, 6)


def _length(elapsed: timedelta) -> Span:
    return Span(*divmod(math.ceil(elapsed.total_seconds() / 60), 24 * 60))
