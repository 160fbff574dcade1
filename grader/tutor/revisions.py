"""Who holds which revision of the text, and reissuing it with the same numbers."""

from dataclasses import dataclass
from datetime import datetime

from grader.formats.progress import Progress, silent
from grader.gradebook.groups import owners_by_student
from grader.gradebook.variants import revisions_of
from grader.tutor.facade import OpenAssignment


@dataclass(frozen=True)
class Holding:
    student: str
    owner: str
    revisions: list[tuple[str, datetime]]
    """Each one made for them and when, oldest first."""
    outdated: bool


def holdings(self: OpenAssignment) -> list[Holding]:
    found = []
    for student, owner in owners_by_student(self.book, self.name).items():
        made = revisions_of(self.book, self.name, owner)
        revisions = [(revision, datetime.fromisoformat(at)) for revision, at in made]
        outdated = bool(made) and made[-1][0] != self.given_to(owner).revision
        found.append(Holding(student, owner, revisions, outdated))
    return found


def reissue(self: OpenAssignment, progress: Progress = silent) -> list[str]:
    """Rebuild the handouts whose text is out of date, and return whose they are."""
    outdated = [holding for holding in self.holdings() if holding.outdated]
    self.issue_papers(sorted({holding.owner for holding in outdated}))
    students = [holding.student for holding in outdated]
    self.build_handouts(students, progress=progress)
    return students
