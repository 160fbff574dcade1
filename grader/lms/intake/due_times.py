"""Due times that an LMS has given to single students."""

from collections.abc import Mapping
from datetime import datetime

from grader.course.assignment import Assignment
from grader.course.folder import Course
from grader.gradebook.book import Gradebook
from grader.gradebook.decisions import decide
from grader.gradebook.history import Change
from grader.gradebook.marks.changes import changing
from grader.gradebook.marks.decided import Decided
from grader.gradebook.times import to_text


def set_lms_due_times(
    course: Course,
    book: Gradebook,
    assignment: Assignment,
    dues: Mapping[str, datetime | None],
    *,
    who: str,
) -> list[Change]:
    """Record each student's due time in the LMS. The later of it and ours holds."""
    why = "due time from the LMS"
    with changing(course, book, assignment, who, why, list(dues)) as moved:
        decided = Decided.load(book, assignment.name)
        for student, due in dues.items():
            # A time without a zone is kept so, and is read in whichever zone the policy has.
            value = (to_text(due) if due.tzinfo else due.isoformat()) if due else None
            if value != decided.value(student, "lms-due"):
                decide(book, assignment.name, "lms-due", value, owner=student, who=who, why=why)
    return moved
