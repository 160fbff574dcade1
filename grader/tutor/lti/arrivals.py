"""What the LMS has of an assignment's marks, cheaply enough for a page that polls."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from grader.gradebook.lti import people, scores
from grader.gradebook.marks.model import StudentMark
from grader.tutor.facade import OpenAssignment


@dataclass(frozen=True)
class Arrivals:
    arrived: int
    owed: int
    """Finished marks that their students can see here, and that the LMS does not have."""


def arrivals(self: OpenAssignment, finished: Sequence[StudentMark]) -> Arrivals | None:
    """None unless an LMS has a column for the assignment."""
    columns = scores.columns_of(self.book, self.name)
    if not columns:
        return None
    cells = {(c.id, s.learner): s for c in columns for s in scores.scores_in(self.book, c.id)}
    theirs: dict[str, list[scores.Score | None]] = defaultdict(list)
    for course, learner, student in people.enrolments(self.book):
        theirs[student] += [cells.get((c.id, learner)) for c in columns if c.course == course]
    arrived = owed = 0
    for mark in finished if self.is_released("marks") else ():
        if theirs[mark.student] and all(_holds(cell, mark) for cell in theirs[mark.student]):
            arrived += 1
        elif self.availability(mark.student).marks:
            owed += 1
    return Arrivals(arrived, owed)


def _holds(cell: scores.Score | None, mark: StudentMark) -> bool:
    if cell is None or cell.state not in ("sent", "confirmed"):
        return False
    return (cell.earned, cell.possible) == (mark.total, mark.possible)
