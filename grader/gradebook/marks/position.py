"""Where one student stands: which attempt counts, and what another would do."""

from dataclasses import dataclass
from datetime import datetime
from typing import Literal

from grader.course.assignment import Assignment
from grader.course.policy import Policy
from grader.gradebook.attempts import Attempt, attempts_of, in_order
from grader.gradebook.book import Gradebook
from grader.gradebook.groups import members
from grader.gradebook.marks.choice import attempt_lateness, contenders, is_waived
from grader.gradebook.marks.deadlines import Deadline, Lateness, team_deadline
from grader.gradebook.marks.decided import Decided
from grader.gradebook.marks.model import StudentMark

Fate = Literal[
    "counts", "competes", "not-chosen", "cut-off", "not-first", "late", "beaten", "older"
]
"""After the first two come the reasons why an attempt does not count."""


@dataclass(frozen=True)
class Placed:
    attempt: Attempt
    fate: Fate
    lateness: Lateness
    repaired: bool = False
    """Whether a tutor's copy is graded in its place."""

    @property
    def in_play(self) -> bool:
        return self.fate in ("counts", "competes")


@dataclass(frozen=True)
class Position:
    mark: StudentMark
    deadline: Deadline
    waived: bool
    chosen: bool
    """Whether a tutor has fixed the attempt that counts."""
    attempts: tuple[Placed, ...]
    """Their own, oldest first. A tutor's repaired copy shows as its original."""
    upload: Placed
    """What would become of one more."""

    @property
    def in_play(self) -> list[Placed]:
        return [each for each in self.attempts if each.in_play]

    def of(self, attempt: Attempt) -> Placed | None:
        """None if it was withdrawn."""
        return next((each for each in self.attempts if each.attempt.id == attempt.id), None)


def position_of(
    book: Gradebook, assignment: Assignment, mark: StudentMark, now: datetime, scores_known: bool
) -> Position:
    """Call in the snapshot that gave `mark`. Unless `scores_known`, it does not tell which of
    several attempts is the best, as that would give away the hidden tests' results."""
    policy, team = assignment.config.policy, members(book, assignment.name, mark.owner)
    decided = Decided.load(book, assignment.name, [mark.owner, *team])
    attempts = attempts_of(book, assignment.name, mark.owner, policy.zone)
    chosen = next((a.id for a in attempts if a.id == decided.value(mark.owner, "counts")), None)
    rules = _Rules(policy, team_deadline(policy, decided, team), chosen, is_waived(decided, team))
    number = max((each.id for each in attempts), default=0) + 1
    new = Attempt(number, assignment.name, mark.student, mark.owner, "", now, False, "", now)
    running = rules.running(attempts)
    if scores_known and mark.attempt:
        running = [mark.attempt]
    return Position(
        mark,
        rules.deadline,
        rules.waived,
        chosen is not None,
        tuple(rules.place(each, running) for each in attempts if not each.repairs),
        rules.place(new, rules.running(in_order([*attempts, new], policy.zone))),
    )


@dataclass(frozen=True)
class _Rules:
    policy: Policy
    deadline: Deadline
    chosen: int | None
    waived: bool

    def running(self, attempts: list[Attempt]) -> list[Attempt]:
        facts = (self.policy, self.deadline, attempts)
        return contenders(*facts, chosen=self.chosen, waived=self.waived)

    def place(self, attempt: Attempt, running: list[Attempt]) -> Placed:
        lateness = self._lateness(attempt)
        for each in running:
            if (each.repairs or each.id) == attempt.id:
                fate: Fate = "counts" if len(running) == 1 else "competes"
                return Placed(attempt, fate, lateness, repaired=bool(each.repairs))
        return Placed(attempt, self._why_not(lateness, self._lateness(running[0])), lateness)

    def _lateness(self, attempt: Attempt) -> Lateness:
        return attempt_lateness(self.policy, self.deadline, attempt, self.waived)

    def _why_not(self, own: Lateness, winners: Lateness) -> Fate:
        if self.chosen is not None:
            return "not-chosen"
        if own.cut_off and not winners.cut_off:
            return "cut-off"
        match self.policy.counts:
            case "first":
                return "not-first"
            case "best":
                return "beaten"
            case "last-on-time" if own.late and not self.waived:
                return "late" if winners.unknown or not winners.late else "older"
        return "older"
