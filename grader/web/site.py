"""What every request shares."""

from dataclasses import dataclass, field
from functools import cached_property

from flask import current_app, g

from grader.course.folder import Course
from grader.gradebook.accounts import Person
from grader.gradebook.book import Gradebook
from grader.web.assignment_cache import Shelf
from grader.web.class_marks import ClassMarks
from grader.web.guard.rates import Limiter
from grader.web.memory import Desk
from grader.web.settings import Settings
from grader.web.work.renderers import Backstage


@dataclass(frozen=True)
class Site:
    course: Course
    book: Gradebook
    settings: Settings
    backstage: Backstage
    limiter: Limiter = field(default_factory=Limiter)
    desk: Desk = field(default_factory=Desk)

    @cached_property
    def shelf(self) -> Shelf:
        return Shelf(self.course)

    @cached_property
    def marks(self) -> ClassMarks:
        return ClassMarks(self.book)


def site() -> Site:
    return current_app.extensions["grader"]


def me() -> Person:
    """Who is signed in. The guard has made sure that somebody is."""
    return g.person
