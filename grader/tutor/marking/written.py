"""Marking one written answer."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Any

from grader.course.assignment import Assignment
from grader.errors import GraderError
from grader.formats.digests import digest
from grader.gradebook.attempts import Attempt, attempts_of
from grader.gradebook.book import Gradebook
from grader.gradebook.decisions import Stale, checked_text, last_decision
from grader.gradebook.history import Change
from grader.gradebook.marks.derive import each_mark
from grader.gradebook.marks.model import PartMark, StudentMark, points
from grader.gradebook.marks.rubrics import RubricItem, rubric_of
from grader.gradebook.second_looks import settle_look
from grader.tutor.facade import OpenAssignment
from grader.tutor.refusals import check_given, checked_part, checked_score

_OVERRULING = ("override", "credited", "dropped")


@dataclass(frozen=True)
class MarkingView:
    """What a marker goes by, beside the answer."""

    mark: StudentMark
    """In a group, that of a member for whom a mark would count, if there is one."""
    given: PartMark
    rubric: list[RubricItem]
    marking: dict[str, Any]
    """The last one stored for this attempt, whether or not it counts."""

    @property
    def overruled(self) -> bool:
        return self.given.source in _OVERRULING

    @property
    def disputed(self) -> str:
        flags = self.mark.flagged("disputed")
        return next((flag.fields["reason"] for flag in flags if flag.part == self.given.name), "")

    @property
    def rubric_stamp(self) -> str:
        items = sorted((item.key, item.text, float(item.points)) for item in self.rubric)
        return digest(repr(items))[:12]

    @property
    def standing_stamp(self) -> str:
        """Of what, other than a marker's mark, bears on the score."""
        given = self.given
        ruling = (given.source, given.score, given.marker) if self.overruled else ()
        return digest(repr((ruling, given.possible, self.disputed)))[:12]

    @property
    def obstacle(self) -> str:
        """Why a mark given here would not count, if it would not."""
        given = self.given
        if self.mark.excused:
            return "this student is excused"
        return {
            "override": f"{given.marker} has overridden the score to {points(given.score)}",
            "credited": "everyone has been given full marks for this part",
            "dropped": "this part has been dropped",
        }.get(given.source, "")


def marking_view(self: OpenAssignment, attempt: Attempt, part: str) -> MarkingView | None:
    """None if its owner was not given the part."""
    with self.book.snapshot():
        marks = [m for m in each_mark(self.book, self.spec, [attempt.owner]) if part in m.parts]
        rubric = rubric_of(self.book, self.spec, part)
        last = last_decision(
            self.book, self.name, "written", owner=attempt.owner, subject=part, attempt=attempt.id
        )
    if not marks:
        return None
    mark = min(marks, key=lambda m: (m.excused, m.parts[part].source in _OVERRULING))
    return MarkingView(mark, mark.parts[part], rubric, (last and last.value) or {})


def mark_as_shown(
    self: OpenAssignment,
    attempt: Attempt,
    part: str,
    *,
    items: Collection[str],
    score: float | None,
    comment: str,
    seen: int,
    rubric_stamp: str = "",
    standing_stamp: str = "",
    lift_override: bool = False,
) -> MarkingView:
    """`mark_written` for someone who was shown a `MarkingView` with these stamps. It refuses if
    they no longer hold. Returns how things stand afterwards."""
    with self.book.transaction():
        view = self.marking_view(attempt, part)
        if not (view and view.mark.attempt and view.mark.attempt.id == attempt.id):
            raise GraderError("Your mark was not saved.")
        if rubric_stamp not in ("", view.rubric_stamp):
            raise Stale(
                "The rubric changed after you opened this, so nothing was saved. Check your ticks "
                "against the new one, then save again."
            )
        if standing_stamp not in ("", view.standing_stamp):
            what = view.obstacle or view.disputed or "an override or the part's points changed"
            raise Stale(f"Nothing was saved. Since you opened this, {what}. Decide again.")
        if score == 0 and view.given.possible and not (view.rubric or comment.strip()):
            raise GraderError(
                "Say in the comment why it earns nothing: there is no rubric to tell."
            )
        student = view.mark.student
        if lift_override and view.given.source == "override":
            self.override(student, part, None, reason="marked again")
        self.mark_written(
            student, part, items=items, score=score, comment=comment, seen=seen, attempt=attempt.id
        )
        return self.marking_view(attempt, part) or view


def let_marks_differ(self: OpenAssignment, part: str, stamp: str) -> None:
    """Take a group of near-identical answers, by its stamp, off the list for a second look."""
    settle_look(self.book, self.name, checked_part(self.spec, part, written=True).name, stamp)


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
        last = last_decision(
            self.book, self.name, "written", owner=owner, subject=part, attempt=attempt
        )
        # The same mark sent twice is no clash with oneself.
        repeated = last and seen not in (None, last.id) and last.who == self.who
        if not (repeated and last and last.value == value):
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
