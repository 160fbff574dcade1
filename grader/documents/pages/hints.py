"""What a feedback page shows of a hint."""

from typing import Any

from grader.checks.mending.hint import Hint
from grader.gradebook.hint_words import KINDS, opening, place_of


def shown_hint(hint: Hint | None, solutions: bool) -> dict[str, Any] | None:
    """For `pages/hint.html.j2`. The change itself comes with `solutions` only."""
    if hint is None or not hint.changes:
        return None
    lines: dict[tuple[str, str], list[str]] = {}
    for change in () if hint.is_inherited else hint.changes:
        lines.setdefault((place_of(change), change.code), []).append(KINDS[change.kind])
    return {
        "opening": opening(hint),
        "changes": [
            (place, ", and ".join(dict.fromkeys(kinds)), code)
            for (place, code), kinds in lines.items()
        ],
        "diff": hint.diff.splitlines() if solutions else [],
    }
