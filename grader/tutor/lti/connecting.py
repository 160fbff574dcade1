"""Registering an LMS, and allowing its courses."""

from collections.abc import Sequence
from datetime import UTC, datetime, timedelta

from grader.errors import GraderError
from grader.gradebook import accounts
from grader.gradebook.book import Gradebook
from grader.gradebook.lti import courses, people, platforms
from grader.gradebook.lti.courses import LmsCourse
from grader.gradebook.lti.platforms import Platform
from grader.lms.lti import registration
from grader.lms.lti.launch import Refused
from grader.lms.lti.registration import Addresses
from grader.lms.lti.transport import site_of
from grader.tutor.facade import OpenCourse
from grader.tutor.lti.roster import new_tutor

INVITATION = timedelta(days=14)
_NO_INVITATION = (
    "This registration address has been used, has expired or is cut short. The head tutor can "
    "make another."
)


def invite_lms(self: OpenCourse, url: str, lms_urls: Sequence[str]) -> str:
    """The address with which the LMS at `lms_urls` can register itself, once."""
    if not (sites := [site_of(each.strip()) for each in lms_urls]):
        raise GraderError("Give the LMS's address, such as https://moodle.example.edu.")
    token = platforms.add_invitation(self.book, sites, datetime.now(UTC) + INVITATION)
    return Addresses(url).register(token)


def register_lms(
    self: OpenCourse, url: str, invitation: str, configuration_url: str, token: str | None
) -> Platform:
    if not (sites := platforms.invited_sites(self.book, invitation)):
        raise Refused(_NO_INVITATION)
    if not configuration_url:
        raise Refused(
            "This address is for the LMS, not for a browser. Paste it where the LMS registers a "
            "tool: in Moodle, under Manage tools, then Add LTI Advantage."
        )
    title = f"grader: {self.folder.root.name}"
    platform = registration.register(Addresses(url), title, sites, configuration_url, token)
    with self.book.transaction():
        if not platforms.use_invitation(self.book, invitation):
            raise Refused(_NO_INVITATION)
        platforms.save_platform(self.book, platform)
    return platform


def add_lms(self: OpenCourse, platform: Platform) -> None:
    platforms.save_platform(self.book, registration.checked(platform))


def remove_lms(self: OpenCourse, number: int) -> Platform:
    """With its courses and their sessions. Students, work and marks stay, here and there."""
    platform = platform_numbered(self.book, number)
    platforms.delete_platform(self.book, number)
    return platform


def allow_lms_course(
    self: OpenCourse, number: int, tutor: str | None = None
) -> tuple[LmsCourse, accounts.Tutor | None]:
    """The teacher who asked signs in as `tutor`; with none, as the head tutor if there is none.
    Returns the course, and the tutor that they are if that is settled."""
    book = self.book
    with book.transaction():
        course = course_numbered(book, number)
        courses.allow_course(book, number)
        asker = (course.platform, course.asker_subject)
        if tutor:
            tutor = accounts.get_tutor(book, tutor).name
        elif not any(each.head for each in accounts.list_tutors(book)):
            tutor = new_tutor(book, course.asker_name, head=True)
        if tutor:
            people.join_teacher(book, *asker, course.asker_name, tutor)
        tutor = people.tutors_by_account(book).get(asker)
    return course, accounts.get_tutor(book, tutor) if tutor else None


def drop_lms_course(self: OpenCourse, number: int) -> LmsCourse:
    with self.book.transaction():
        course = course_numbered(self.book, number)
        courses.delete_course(self.book, number)
        people.forget_strangers(self.book)
    return course


def platform_numbered(book: Gradebook, number: int) -> Platform:
    if not (platform := platforms.list_platforms(book).get(number)):
        raise GraderError(f"No LMS has the number {number}. `grader lti status` shows them.")
    return platform


def course_numbered(book: Gradebook, number: int) -> LmsCourse:
    for course in courses.list_courses(book):
        if course.id == number:
            return course
    raise GraderError(f"No course has the number {number}. `grader lti status` shows them.")
