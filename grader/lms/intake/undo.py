"""Undoing the intake of a download. Its work is kept, and no longer counts."""

from pathlib import Path

from grader.course.assignment import Assignment
from grader.course.folder import Course
from grader.errors import GraderError
from grader.formats.wording import count, some
from grader.gradebook import intakes
from grader.gradebook.attempts import storable
from grader.gradebook.book import Gradebook
from grader.gradebook.marks.changes import changing


def undo_intake(
    course: Course, book: Gradebook, assignment: Assignment, path: Path | None, *, who: str
) -> list[str]:
    """Undo the last intake, or the last of `path`, which need not exist any more. Returns what
    was done, in lines."""
    name, policy = assignment.name, assignment.config.policy
    with book.transaction():
        undoable = intakes.undoable(book, name)
        source = storable(path.resolve().name) if path else None
        intake = next((each for each in undoable if source in (None, each.source)), None)
        if intake is None:
            sources = some(list(dict.fromkeys(each.source for each in undoable)))
            raise GraderError(
                f"Nothing called {source} was taken in for {name}. These were: {sources}."
                if undoable
                else f"No download of {name} is taken in, so there is nothing to undo."
            )
        # Without the source's name, which may be one student's and would outlive their erasure.
        why = f"the intake of {policy.show(intake.at)} was undone"
        with changing(course, book, assignment, who, why) as moved:
            withdrawn, dropped = intakes.undo(book, intake.id)
    lines = [
        f"Undid the intake of {intake.source}, from {policy.show(intake.at)}: "
        f"{count(withdrawn, 'attempt')} withdrawn, {dropped} unmatched dropped, "
        f"{count(len(moved), 'mark')} moved.",
        "Taking it in again brings that work back, with any marks given to it.",
    ]
    if ungraded := [c.student for c in moved if c.after.attempt and not c.after.parts]:
        lines.append(f"Run `grader grade {name}` for the work that now counts: {some(ungraded)}.")
    return lines
