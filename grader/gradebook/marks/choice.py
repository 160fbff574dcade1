"""Which of an owner's attempts can count."""

from collections.abc import Iterable, Sequence

from grader.course.policy import Policy
from grader.gradebook.attempts import Attempt
from grader.gradebook.marks.deadlines import ON_TIME, Deadline, Lateness, lateness_of
from grader.gradebook.marks.decided import Decided


def is_waived(decided: Decided, team: Iterable[str]) -> bool:
    """A group hands in once, so one member's waiver serves all."""
    return any(decided.value(one, "waiver") for one in team)


def attempt_lateness(
    policy: Policy, deadline: Deadline, attempt: Attempt, waived: bool = False
) -> Lateness:
    lateness = lateness_of(policy, deadline, attempt.submitted_at, attempt.late)
    if not waived:
        return lateness
    return Lateness(True, text=f"{lateness.text}, waived") if lateness.late else ON_TIME


def contenders(
    policy: Policy,
    deadline: Deadline,
    attempts: Sequence[Attempt],
    *,
    chosen: int | None = None,
    waived: bool = False,
) -> list[Attempt]:
    """One attempt, or under `counts = "best"` all that are in the running, oldest first."""
    if picked := [attempt for attempt in attempts if attempt.id == chosen]:
        return picked
    # A repaired copy takes the place of its original.
    standing = list({attempt.repairs or attempt.id: attempt for attempt in attempts}.values())
    late = {a.id: attempt_lateness(policy, deadline, a, waived) for a in standing}
    eligible = [a for a in standing if not late[a.id].cut_off] or standing
    match policy.counts:
        case "best":
            return eligible
        case "first":
            return eligible[:1]
        case "last-on-time" if not waived:
            in_time = [a for a in eligible if not late[a.id].late or late[a.id].unknown]
            return (in_time or eligible)[-1:]
    return eligible[-1:]
