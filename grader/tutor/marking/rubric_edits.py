"""Changing a rubric while marking goes on."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from grader.errors import GraderError
from grader.gradebook.decisions import checked_text, last_decision
from grader.gradebook.history import Change
from grader.gradebook.marks.decided import Decided
from grader.gradebook.marks.rubrics import RubricItem, current_rubric, item_key
from grader.tutor.facade import OpenAssignment
from grader.tutor.refusals import checked_part

MAX_RUBRIC_ITEMS = 50


@dataclass(frozen=True)
class RubricEdit:
    key: str | None
    """None adds an item."""
    text: str | None = None
    points: float | None = None
    remove: bool = False


def rubric_seen(self: OpenAssignment, part: str) -> int:
    """What to pass as `seen` when changing the rubric that is on show now."""
    last = last_decision(self.book, self.name, "rubric", subject=part)
    return last.id if last else 0


def set_rubric_item(
    self: OpenAssignment,
    part: str,
    key: str | None,
    *,
    text: str | None = None,
    points: float | None = None,
    remove: bool = False,
    seen: int | None = None,
) -> list[Change]:
    """Change or remove an item, which re-marks everyone who got it. With no key, add one."""
    return edit_rubric(self, part, [RubricEdit(key, text, points, remove)], seen=seen)


def edit_rubric(
    self: OpenAssignment, part: str, edits: Sequence[RubricEdit], *, seen: int | None = None
) -> list[Change]:
    """All of the edits, as one decision, or none of them."""
    spec = checked_part(self.spec, part, written=True)
    with self.changing(f"the rubric of {part} changed") as moved:
        decided = Decided.load(self.book, self.name, ())
        items = {item.key: item for item in current_rubric(spec, decided, with_removed=True)}
        changes, said = dict(decided.value("", "rubric", part) or {}), []
        for edit in edits:
            old = _new_item(items, edit) if edit.key is None else items.get(edit.key)
            if old is None:
                raise GraderError(f"The rubric of {part} has no such item.")
            new = items[old.key] = _edited(old, edit)
            changes[new.key] = {"text": new.text, "points": new.points, "removed": new.removed}
            said.append(f"removed: {new.text}" if new.removed else f"{new.points:+g} {new.text}")
        self.decide("rubric", changes, subject=part, why="; ".join(said)[:10_000], seen=seen)
    return moved


def _edited(old: RubricItem, edit: RubricEdit) -> RubricItem:
    text = " ".join(checked_text(old.text if edit.text is None else edit.text, "An item").split())
    points = old.points if edit.points is None else edit.points
    if not text or not (math.isfinite(points) and abs(points) <= 1000):
        raise GraderError("A rubric item needs some text, and points from -1000 to 1000.")
    return RubricItem(old.key, text, points, edit.remove)


def _new_item(items: dict[str, RubricItem], edit: RubricEdit) -> RubricItem:
    if edit.text is None or edit.points is None:
        raise GraderError("A new rubric item needs its text and its points.")
    if len(items) >= MAX_RUBRIC_ITEMS:
        raise GraderError(f"A rubric may have {MAX_RUBRIC_ITEMS} items.")
    key = item_key(checked_text(edit.text, "An item"))
    while key in items:
        key = item_key(key)
    return RubricItem(key, edit.text, edit.points)
