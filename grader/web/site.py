"""What every request shares."""

from dataclasses import dataclass, field
from functools import cached_property

from flask import current_app, g

from grader.course.assignment import Assignment
from grader.course.folder import Course
from grader.gradebook.accounts import Person
from grader.gradebook.book import Gradebook
from grader.tutor.facade import OpenAssignment, OpenCourse
from grader.tutor.mark_cache import MarkCache
from grader.tutor.marking.pile import Piles
from grader.web.assignment_cache import AssignmentCache
from grader.web.guard.first_link import FirstLink
from grader.web.guard.rates import Limiter
from grader.web.kept_files import KeptFiles
from grader.web.launches import Launches
from grader.web.memory import Memory
from grader.web.settings import Settings
from grader.web.trail import Trail
from grader.web.work.renderers import Renderers


@dataclass(frozen=True)
class Site:
    course: Course
    book: Gradebook
    settings: Settings
    renderers: Renderers
    limiter: Limiter = field(default_factory=Limiter)
    memory: Memory = field(default_factory=Memory)
    launches: Launches = field(default_factory=Launches)
    trail: Trail = field(default_factory=Trail)
    kept_files: KeptFiles = field(default_factory=KeptFiles)
    first_link: FirstLink = field(default_factory=FirstLink)

    @cached_property
    def assignments(self) -> AssignmentCache:
        return AssignmentCache(self.course)

    @cached_property
    def marks(self) -> MarkCache:
        return MarkCache(self.book)

    @cached_property
    def piles(self) -> Piles:
        return Piles(self.book)

    def open(self, assignment: Assignment) -> OpenAssignment:
        """In the name of whoever is signed in."""
        return OpenAssignment(self.course, self.book, assignment, me().id)

    def open_course(self, who: str | None = None) -> OpenCourse:
        return OpenCourse(self.course, self.book, who or me().id)


def site() -> Site:
    return current_app.extensions["grader"]


def me() -> Person:
    """Who is signed in. The guard has made sure that somebody is."""
    return g.person
