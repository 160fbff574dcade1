"""Entering every move of a mark in the history."""

import getpass
import os
from collections.abc import Collection, Iterator
from contextlib import contextmanager

from grader.course.assignment import Assignment
from grader.course.folder import Course
from grader.gradebook import groups
from grader.gradebook.book import Gradebook
from grader.gradebook.history import Change, Standing, append_if_moved, last_standing
from grader.gradebook.marks.derive import each_mark
from grader.gradebook.marks.model import StudentMark, points


def current_user() -> str:
    """The name under which this terminal's changes enter the history."""
    try:
        return os.environ.get("GRADER_USER") or getpass.getuser()
    except (KeyError, OSError):
        return "unknown"


def standing_of(mark: StudentMark) -> Standing:
    if mark.status == "missing":
        return Standing(excused=mark.excused)
    return Standing(
        status=mark.status,
        total=mark.total,
        possible=mark.possible,
        penalty=mark.penalty,
        excused=mark.excused,
        attempt=mark.attempt.id if mark.attempt else None,
        parts={name: part.score for name, part in mark.parts.items() if part.score is not None},
    )


def record_changes(
    course: Course,
    book: Gradebook,
    assignment: Assignment,
    who: str,
    why: str,
    owners: Collection[str] | None = None,
) -> list[Change]:
    """Append each mark that has moved since it was last recorded."""
    with book.transaction():
        changes = (
            append_if_moved(book, assignment.name, mark.student, standing_of(mark), who, why)
            for mark in each_mark(book, assignment, owners)
        )
        return [change for change in changes if change]


def catch_up(
    course: Course, book: Gradebook, assignment: Assignment, owners: Collection[str] | None = None
) -> None:
    """Record what moved with no command to answer for it, as when a due time was edited."""
    with book.snapshot():
        moved = {
            mark.owner
            for mark in each_mark(book, assignment, owners)
            if standing_of(mark) != last_standing(book, assignment.name, mark.student)
        }
    if not moved:
        return
    with book.transaction():
        for mark in each_mark(book, assignment, moved):
            now, before = standing_of(mark), last_standing(book, assignment.name, mark.student)
            append_if_moved(book, assignment.name, mark.student, now, "grader", _why(before, now))


def _why(before: Standing, now: Standing) -> str:
    if before.attempt != now.attempt:
        return "another attempt counts" if before.attempt else "work was taken in"
    if before.parts == now.parts and before.penalty != now.penalty:
        return "the due time or the late policy changed"
    return "the assignment's files changed, or grading was cut short"


@contextmanager
def changing(
    course: Course,
    book: Gradebook,
    assignment: Assignment,
    who: str,
    why: str,
    owners: Collection[str] | None = None,
) -> Iterator[list[Change]]:
    """One transaction for a change and its history. The list is filled when the block ends."""
    moved: list[Change] = []
    with book.transaction():
        catch_up(course, book, assignment, owners)
        if owners is not None:
            owners = {groups.owner_of(book, assignment.name, owner) for owner in owners}
        yield moved
        moved += record_changes(course, book, assignment, who, why, owners)


def describe(change: Change) -> str:
    return difference(change.before, change.after)


def difference(before: Standing, after: Standing) -> str:
    """From what to what, in one line."""
    said = []
    if before.status != after.status:
        said.append(f"{before.status} -> {after.status}")
    if before.excused != after.excused:
        said.append("excused" if after.excused else "no longer excused")
    if before.attempt != after.attempt and after.attempt:
        said.append(f"attempt {after.attempt}")
    if before.parts:
        for name in {**before.parts, **after.parts}:
            old, new = before.parts.get(name), after.parts.get(name)
            if old != new:
                said.append(f"{name} {points(old)} -> {points(new)}")
    elif after.parts:
        earned = points(sum(after.parts.values()))
        said.append(f"{earned} {'point' if earned == '1' else 'points'} so far")
    if before.possible not in (None, after.possible):
        said.append(f"out of {points(before.possible)} -> {points(after.possible)}")
    for label, old, new in (
        ("penalty", before.penalty, after.penalty),
        ("total", before.total, after.total),
    ):
        if old != new:
            said.append(f"{label} {points(old)} -> {points(new)}")
    return ", ".join(said)
