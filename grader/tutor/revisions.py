"""Who holds which revision of the text, and reissuing it with the same numbers."""

from dataclasses import dataclass
from datetime import datetime

from grader.course.assignment import Assignment
from grader.course.folder import Course
from grader.documents.handouts.build import build_handouts
from grader.formats.progress import Progress, silent
from grader.gradebook.book import Gradebook
from grader.gradebook.groups import owners_by_student
from grader.gradebook.papers import issue_papers
from grader.gradebook.variants import revisions_of


@dataclass(frozen=True)
class Holding:
    student: str
    owner: str
    revisions: list[tuple[str, datetime]]
    """Each one made for them and when, oldest first."""
    outdated: bool


def holdings(book: Gradebook, assignment: Assignment) -> list[Holding]:
    found = []
    for student, owner in owners_by_student(book, assignment.name).items():
        made = revisions_of(book, assignment.name, owner)
        revisions = [(revision, datetime.fromisoformat(at)) for revision, at in made]
        outdated = bool(made) and made[-1][0] != assignment.revision
        found.append(Holding(student, owner, revisions, outdated))
    return found


def reissue(
    course: Course, book: Gradebook, assignment: Assignment, progress: Progress = silent
) -> list[str]:
    """Rebuild the handouts whose text is out of date, and return whose they are."""
    outdated = [holding for holding in holdings(book, assignment) if holding.outdated]
    issue_papers(course, book, assignment, sorted({holding.owner for holding in outdated}))
    students = [holding.student for holding in outdated]
    build_handouts(course, book, assignment, students, progress=progress)
    return students
