"""What one student may see and do in an assignment at this moment."""

from dataclasses import dataclass
from datetime import UTC, datetime

from grader.gradebook import jobs
from grader.gradebook.book import Gradebook
from grader.gradebook.decisions import is_released, last_decision
from grader.gradebook.marks.deadlines import Deadline, deadline_of
from grader.gradebook.marks.position import Position, position_of
from grader.gradebook.students import list_students
from grader.tutor.facade import OpenAssignment


@dataclass(frozen=True)
class Availability:
    deadline: Deadline
    uploads: bool
    marks: bool
    solutions: bool
    held_back: bool
    """The class has its marks or solutions, but this student's extension is still running."""

    @property
    def visible(self) -> bool:
        return self.uploads or self.marks or self.solutions


def is_published(book: Gradebook, name: str) -> bool:
    last = last_decision(book, name, "published")
    return bool(last and last.value)


def set_published(self: OpenAssignment, published: bool) -> None:
    with self.book.transaction():
        if is_published(self.book, self.name) != published:
            self.decide("published", published or None)
            # Drawn ahead, so that a class that arrives together does not wait for its numbers.
            for student in list_students(self.book) if published else ():
                jobs.enqueue(self.book, "draw", self.name, student.id)


def is_shown(book: Gradebook, name: str) -> bool:
    """Whether any student can know of the assignment. It need not load."""
    released = is_released(book, name, "marks") or is_released(book, name, "solutions")
    return released or is_published(book, name)


def availability(self: OpenAssignment, student: str, now: datetime | None = None) -> Availability:
    """Nobody can both see results and hand in: a release closes uploads, except for those whose
    own time is still running, who wait for their results instead."""
    policy, deadline = self.policy, deadline_of(self.book, self.spec, student)
    marks = self.is_released("marks")
    solutions = self.is_released("solutions")
    due, now = deadline.due, now or datetime.now(UTC)
    working = bool(due and due != policy.due_at and now <= policy.grace.after(due, policy.zone))
    return Availability(
        deadline,
        uploads=is_published(self.book, self.name) and (working or not (marks or solutions)),
        marks=marks and not working,
        solutions=solutions and not working,
        held_back=working and (marks or solutions),
    )


def position(self: OpenAssignment, student: str, now: datetime | None = None) -> Position:
    """What the student may know of their own standing. Show its mark only once marks are out."""
    now = now or datetime.now(UTC)
    with self.book.snapshot():
        released = self.availability(student, now).marks
        return position_of(self.book, self.spec, self.student_mark(student), now, released)
