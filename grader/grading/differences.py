"""Where a check by another engine disagrees with the results that stand."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from grader.course.assignment import Assignment
from grader.gradebook.attempts import get_attempt
from grader.gradebook.book import Gradebook
from grader.gradebook.dealing import assignment_of
from grader.gradebook.results import PartOutline, outline_of


@dataclass(frozen=True)
class Difference:
    owner: str
    attempt: int
    part: str
    standing: float | None
    checked: PartOutline
    outdated: bool
    """Whether the questions changed after the standing result, which may be the whole cause."""


@dataclass
class Comparison:
    attempts: int = 0
    differences: list[Difference] = field(default_factory=list)


def compare(book: Gradebook, assignment: Assignment, keys: Mapping[int, str]) -> Comparison:
    """`keys` names the check's result by attempt id. One that itself stands is passed over."""
    found = Comparison()
    for attempt_id, key in keys.items():
        attempt = get_attempt(book, attempt_id)
        standing, checked = outline_of(book, attempt), outline_of(book, attempt, key)
        if standing is None or checked is None or standing.tests_digest == key:
            continue
        found.attempts += 1
        outdated = standing.version != assignment_of(book, assignment, attempt.owner).version
        for name, new in checked.parts.items():
            old = standing.parts[name].score if name in standing.parts else None
            if not assignment.parts[name].type.marked_by_hand and not _same(old, new.score):
                found.differences.append(
                    Difference(attempt.owner, attempt_id, name, old, new, outdated)
                )
    found.differences.sort(key=lambda each: (each.owner, each.attempt))
    return found


def _same(one: float | None, other: float | None) -> bool:
    return one == other if one is None or other is None else abs(one - other) <= 1e-6
