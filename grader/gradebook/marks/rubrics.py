"""A written part's rubric: the author's items, with the changes made while marking."""

from collections.abc import Iterable
from dataclasses import dataclass

from grader.checks.questions.model import Part
from grader.course.assignment import Assignment
from grader.formats.digests import digest
from grader.gradebook.book import Gradebook
from grader.gradebook.marks.decided import Decided


@dataclass(frozen=True, slots=True)
class RubricItem:
    key: str
    """From the text as first written, so that reordering a rubric cannot move anyone's ticks."""
    text: str
    points: float
    removed: bool = False
    """A marker took it out, so its ticks no longer count."""


def item_key(text: str) -> str:
    return digest(" ".join(text.split()))[:8]


def rubric_of(book: Gradebook, assignment: Assignment, part: str) -> list[RubricItem]:
    return current_rubric(assignment.parts[part], Decided.load(book, assignment.name, ()))


def authored_rubric(part: Part) -> dict[str, RubricItem]:
    items: dict[str, RubricItem] = {}
    for each in getattr(part.type, "rubric", ()):
        key = item_key(each.text)
        while key in items:
            key = item_key(key)
        items[key] = RubricItem(key, each.text, each.points)
    return items


def current_rubric(part: Part, decided: Decided, with_removed: bool = False) -> list[RubricItem]:
    items = authored_rubric(part)
    for key, change in (decided.value("", "rubric", part.name) or {}).items():
        items[key] = RubricItem(key, change["text"], change["points"], change.get("removed", False))
    return [item for item in items.values() if with_removed or not item.removed]


def rubric_score(ticked: Iterable[RubricItem], possible: float) -> float:
    return round(min(max(sum(item.points for item in ticked), 0), possible), 6)


def no_points_reason(rubric: Iterable[RubricItem]) -> str:
    """For a 0 that came with no comment. The items would give the solution away."""
    if all(item.removed for item in rubric):
        return "A tutor read this, and found nothing in it that earns a point."
    return "A tutor read this, and found none of the points that the marking scheme looks for."
