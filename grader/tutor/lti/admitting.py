"""Letting in, or not, someone whose launch is genuine."""

from collections.abc import Sequence
from dataclasses import dataclass

from grader.course.assignment import Assignment
from grader.gradebook import accounts
from grader.gradebook.accounts import Person
from grader.gradebook.book import Gradebook
from grader.gradebook.lti import courses, people, scores
from grader.gradebook.lti.courses import LmsCourse
from grader.lms.lti.launch import Launch, Refused, chosen_links
from grader.lms.lti.registration import Addresses, our_keys
from grader.tutor.facade import OpenAssignment, OpenCourse
from grader.tutor.lti.roster import new_tutor, take_learners


@dataclass(frozen=True)
class Admitted:
    person: Person
    course: int


def admit(self: OpenCourse, launch: Launch) -> Admitted:
    """Whoever is refused for now has been put before the head tutor."""
    book, claims = self.book, launch.claims
    if claims.role is None:
        raise Refused("The LMS has you as neither a student nor a teacher of this course.")
    if claims.is_choosing and claims.role != "teacher":
        raise Refused("Only a teacher of the course can add an assignment to it.")
    with book.transaction():
        course = _course(book, launch)
        person = _person(book, launch, course) if course and course.allowed else None
    if course and person:
        return Admitted(person, course.id)
    if course and course.allowed:
        raise Refused(
            "The head tutor has removed you as a tutor, and can let you in again on the LMS page."
            if claims.role == "teacher"
            else "It is not clear which student on the class list you are, so the head tutor has "
            "been asked to confirm it. Tell them if time is short, and then open this link again."
        )
    if course and claims.role == "teacher":
        raise Refused(
            f"{course.title} is not connected to {self.folder.root.name} yet. The head tutor can "
            f"allow it on this server's LMS page, or with `grader lti allow {course.id}`. Then "
            "try again."
        )
    raise Refused("This course of the LMS is not connected to this server. Tell your tutor.")


def _course(book: Gradebook, launch: Launch) -> LmsCourse | None:
    claims, context = launch.claims, launch.claims.context
    key = (launch.platform.id, claims.deployment, context.id)

    def find() -> LmsCourse | None:
        known = courses.list_courses(book)
        return next((c for c in known if (c.platform, c.deployment, c.context) == key), None)

    if claims.role == "teacher" and not find():
        title = context.title or context.label or f"Course {context.id}"
        courses.add_asking(book, *key, title, claims.sub, claims.account.label)
    if course := find():
        members, grades = claims.members.context_memberships_url, claims.grades
        courses.set_services(book, course, members, grades.lineitems, " ".join(grades.scope))
    return course


def _person(book: Gradebook, launch: Launch, course: LmsCourse) -> Person | None:
    claims, account = launch.claims, launch.claims.account
    if claims.grades.lineitem and claims.custom.assignment and not claims.is_choosing:
        column = (claims.grades.lineitem, claims.custom.assignment)
        scores.note_launched_column(book, course.id, *column)
    if people.note_teaching(book, course.id, account.subject, claims.role == "teacher"):
        courses.read_soon(book)
    if claims.role == "learner":
        learner = take_learners(book, course, [account])[0]
        if learner.aside:
            raise Refused("The head tutor has left your account off the class list. Ask them.")
        return Person(learner.student, account.label, "student") if learner.student else None
    known = people.tutors_by_account(book)
    key = (course.platform, account.subject)
    if not (name := known[key] if key in known else new_tutor(book, account.label)):
        return None
    people.join_teacher(book, *key, account.label, name)
    return Person(name, name, "head" if accounts.get_tutor(book, name).head else "tutor")


def link_assignments(
    self: OpenCourse, url: str, launch: Launch, chosen: Sequence[Assignment], *, publish: bool
) -> str:
    """The message that has the LMS add them to its course."""
    person = admit(self, launch).person
    if publish and person.role != "head":
        raise Refused("Only the head tutor can publish an assignment.")
    for each in chosen if publish else ():
        OpenAssignment(self.folder, self.book, each, person.id).set_published(True)
    return chosen_links(launch, our_keys(self.book), Addresses(url), chosen)
