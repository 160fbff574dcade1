"""Decisions and the moves of marks, in words and in the order that they happened."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime

from grader.course.policy import Policy, Span, read_moment_or_span
from grader.formats.wording import count
from grader.gradebook.decisions import Decision, decision_log
from grader.gradebook.groups import owner_of
from grader.gradebook.history import Change, history_of
from grader.gradebook.marks.changes import describe
from grader.gradebook.marks.model import points
from grader.tutor.facade import OpenAssignment

_SAYINGS = {
    "floor": "{subject} kept at {value} by a raise-only regrade",
    "override": "{subject} overridden to {value}",
    "written": "{subject} marked",
    "dispute": "markers disagree on {subject}",
    "resolved": "review cleared",
    "time": "time of handing in given as {value}",
    "repair": "repaired copy of attempt {value} added",
    "counts": "attempt {value} chosen to count",
    "extension": "extension: {value}",
    "accommodation": "accommodation: {value} more for every assignment",
    "lms-due": "due time in the LMS: {value}",
    "excused": "excused",
    "waiver": "late penalty waived",
    "group": "joined {value}",
    "numbers": "the group works on the numbers of {value}",
    "accepted": "{subject} also accepts {value}",
    "ruling": "{subject} {value} for everyone",
    "rubric": "rubric of {subject} changed",
    "release": "{subject} released",
    "request": "regrade of {subject} requested: {value}",
    "reply": "reply about {subject}: {value}",
    "published": "published to students",
    "policy": "due time and late policy set: {value}",
    "export": "{value} exported to {subject}",
}
_NOUNS = {
    "resolved": "clearing of the review",
    "counts": "choice of attempt",
    "excused": "excusal",
    "published": "publication",
}


@dataclass(frozen=True)
class Event:
    at: datetime
    who: str
    whose: str
    """A student or a group; empty for everyone."""
    what: str
    why: str


def describe_decision(decision: Decision, policy: Policy) -> str:
    kind, value = decision.kind, decision.value
    where = f" (attempt {decision.attempt})" if decision.attempt else ""
    if kind == "line":
        said = value and f"on line {value['line']} of {value['question']}: {value['text']}"
        return f"comment {said or 'on a line taken back'}{where}"
    if value is None:
        subject = f" of {decision.subject}" if decision.subject else ""
        return f"{_NOUNS.get(kind, kind)}{subject} taken back{where}"
    if kind in ("extension", "lms-due", "time"):
        when = read_moment_or_span(value)
        value = f"{when} more" if isinstance(when, Span) else policy.show(when)
    elif kind in ("override", "floor"):
        value = points(value)
    elif kind == "accepted":
        value = "; ".join(value)
    elif kind == "policy":
        value = (
            "; ".join(f"{key.replace('_', ' ')} {each}" for key, each in value.items()) or "none"
        )
    elif kind == "export":
        value = count(value, "mark")
    elif kind == "reply":
        value = value["text"]
    return _SAYINGS.get(kind, kind).format(subject=decision.subject, value=value) + where


def timeline(
    self: OpenAssignment, student: str | None = None, describe: Callable[[Change], str] = describe
) -> list[Event]:
    """Everything that bears on one student's mark, or on anyone's, oldest first."""
    name, policy = self.name, self.policy
    owners = None if student is None else ["", student, owner_of(self.book, name, student)]
    with self.book.snapshot():
        log, moves = decision_log(self.book, name, owners), history_of(self.book, name, student)
    events = [Event(d.at, d.who, d.owner, describe_decision(d, policy), d.why) for d in log]
    events += [Event(c.at, c.who, c.student, f"mark: {describe(c)}", c.why) for c in moves]
    return sorted(events, key=lambda event: event.at)
