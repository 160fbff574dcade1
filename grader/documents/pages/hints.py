"""What a feedback page shows of a hint."""

from typing import Any

from grader.checks.mending.hint import Hint
from grader.gradebook.hint_words import KINDS, opening, place_of


def shown_hint(hint: Hint | None, solutions: bool) -> dict[str, Any] | None:
    """For `pages/hint.html.j2`. The change itself comes with `solutions` only."""
    if hint is None or not hint.changes:
        return None
    own = () if hint.is_inherited else hint.changes
    return {
        "opening": opening(hint),
        "changes": [(place_of(each), KINDS[each.kind], each.code) for each in own],
        "diff": hint.diff.splitlines() if solutions else [],
    }
