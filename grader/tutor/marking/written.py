"""Marking one written answer, and changing a rubric while marking goes on."""

import math
from collections.abc import Collection
from typing import Any

from grader.course.assignment import Assignment
from grader.errors import GraderError
from grader.gradebook.attempts import attempts_of
from grader.gradebook.book import Gradebook
from grader.gradebook.decisions import checked_text, last_decision
from grader.gradebook.history import Change
from grader.gradebook.marks.decided import Decided
from grader.gradebook.marks.rubrics import RubricItem, current_rubric, item_key, rubric_of
from grader.tutor.facade import OpenAssignment
from grader.tutor.refusals import check_given, checked_part, checked_score

MAX_RUBRIC_ITEMS = 50


def mark_written(
    self: OpenAssignment,
    student: str,
    part: str,
    *,
    items: Collection[str] = (),
    score: float | None = None,
    comment: str = "",
    seen: int | None = None,
    attempt: int | None = None,
) -> list[Change]:
    """Tick rubric items, by key; or give a `score`, which then counts in place of their sum.
    `attempt` is the one that the marker read, and `seen` the `PartMark.seen` shown with it."""
    owner = self.checked_owner(student)
    with self.changing(f"marked {part}", [owner]) as moved:
        value = marking_value(self.book, self.spec, part, items, score, comment)
        check_given(self, student, part)
        if attempt is None:
            counted = self.student_mark(student).attempt
            attempt = counted.id if counted else None
        if attempt not in [each.id for each in attempts_of(self.book, self.name, owner)]:
            raise GraderError(f"{student} has no such attempt to mark.")
        self.decide("written", value, owner=owner, subject=part, attempt=attempt, seen=seen)
    return moved


def marking_value(
    book: Gradebook,
    assignment: Assignment,
    part: str,
    items: Collection[str],
    score: float | None,
    comment: str,
) -> dict[str, Any]:
    """A checked marking, as the gradebook stores it."""
    spec = checked_part(assignment, part, written=True)
    keys = [item.key for item in rubric_of(book, assignment, part)]
    if not set(items) <= set(keys):
        raise GraderError(f"The rubric of {part} has changed. Look at it again, then mark.")
    if not keys and score is None:
        raise GraderError(f"{part} has no rubric, so it needs a score.")
    value = {"items": sorted(set(items)), "comment": checked_text(comment, "A comment")}
    return value if score is None else {**value, "score": checked_score(spec, score)}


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
    spec = checked_part(self.spec, part, written=True)
    with self.changing(f"the rubric of {part} changed") as moved:
        decided = Decided.load(self.book, self.name, ())
        items = {item.key: item for item in current_rubric(spec, decided, with_removed=True)}
        old = _new_item(items, text, points) if key is None else items.get(key)
        if old is None:
            raise GraderError(f"The rubric of {part} has no such item.")
        text = " ".join(checked_text(old.text if text is None else text, "An item").split())
        points = old.points if points is None else points
        if not text or not (math.isfinite(points) and abs(points) <= 1000):
            raise GraderError("A rubric item needs some text, and points from -1000 to 1000.")
        changes = dict(decided.value("", "rubric", part) or {})
        changes[old.key] = {"text": text, "points": points, "removed": remove}
        why = f"removed: {text}" if remove else f"{points:+g} {text}"
        self.decide("rubric", changes, subject=part, why=why, seen=seen)
    return moved


def _new_item(items: dict[str, RubricItem], text: str | None, points: float | None) -> RubricItem:
    if text is None or points is None:
        raise GraderError("A new rubric item needs its text and its points.")
    if len(items) >= MAX_RUBRIC_ITEMS:
        raise GraderError(f"A rubric may have {MAX_RUBRIC_ITEMS} items.")
    key = item_key(checked_text(text, "An item"))
    while key in items:
        key = item_key(key)
    return RubricItem(key, text, points)
