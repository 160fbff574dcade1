"""Joining the LMS's people to the class and to the tutors."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime
from itertools import chain, count

from grader.errors import GraderError
from grader.gradebook import accounts
from grader.gradebook.book import Gradebook
from grader.gradebook.lti import people
from grader.gradebook.lti.courses import LmsCourse, read_soon
from grader.gradebook.lti.people import Account, Learner
from grader.gradebook.students import (
    Student,
    drop_alias,
    find_student,
    get_student,
    list_students,
    save_students,
    set_alias,
)
from grader.lms.intake.class_lists import load_lookup
from grader.lms.lookup import ID, USERNAME, StudentLookup
from grader.lms.lti.matching import Match, checked_id, match_learners
from grader.lms.lti.transport import Trouble
from grader.tutor.facade import OpenCourse


def take_learners(book: Gradebook, course: LmsCourse, listed: Sequence[Account]) -> list[Learner]:
    """Enrol them, and join each one whose match is clear."""
    with book.transaction():
        learners = [people.enrol(book, course.platform, course.id, each) for each in listed]
        if not all(learner.student for learner in learners):
            lookup = load_lookup(book)
            for learner, match in open_matches(book, lookup):
                if match.student:
                    _join(book, learner, match.student, lookup)
            now = {learner.id: learner for learner in people.list_learners(book)}
            learners = [now[learner.id] for learner in learners]
        students = [get_student(book, each.student) for each in learners if each.student]
        save_students(book, [replace(each, active=True) for each in students if not each.active])
    return learners


def take_class(
    book: Gradebook, course: LmsCourse, listed: Sequence[Account], asked_at: datetime
) -> None:
    """Those whom the LMS had and no longer has leave. Students whom it never had are not its to
    remove, and nor is anyone who has launched since the list was asked for."""
    with book.transaction():
        if not listed and any(each[0] == course.id for each in people.enrolments(book)):
            raise Trouble("The LMS lists no students in the course, so the class was left alone.")
        teachers = people.teaching(book, course.id)
        take_learners(book, course, [each for each in listed if each.subject not in teachers])
        left = people.drop_unseen(book, course.id, asked_at)
        save_students(book, [replace(get_student(book, each), active=False) for each in left])


def open_matches(book: Gradebook, lookup: StudentLookup) -> list[tuple[Learner, Match]]:
    learners = [learner for learner in people.list_learners(book) if not learner.aside]
    students = list_students(book, include_left=True)
    matches: dict[int, Match] = {}
    for platform in {learner.platform for learner in learners}:
        theirs = [learner for learner in learners if learner.platform == platform]
        matches |= match_learners(theirs, students, lookup)
    return [(learner, matches[learner.id]) for learner in learners if learner.id in matches]


def _join(book: Gradebook, learner: Learner, student_id: str, lookup: StudentLookup) -> None:
    account, student = learner.account, find_student(book, student_id) or Student(student_id)
    name, email = student.name or account.name, student.email or account.email
    save_students(book, [replace(student, name=name, email=email, active=True)])
    people.join_learner(book, learner, student_id)
    # So that the LMS's files find the same student.
    for system, alias in ((ID, account.institution_id), (USERNAME, account.username)):
        moved = learner.student and drop_alias(book, learner.student, system, alias)
        free = moved or not lookup.find(system, alias)
        if alias and free and (system, alias) != (ID, student_id):
            set_alias(book, student_id, system, alias)


def match_learner(self: OpenCourse, number: int, student: str, *, new: bool = False) -> Learner:
    """Say who an account is, also in place of an earlier match. `new` adds them to the class."""
    book = self.book
    with book.transaction():
        learner = _learner_numbered(book, number)
        if learner.student == student:
            return learner
        lookup = load_lookup(book)
        if new and (found := lookup.find(ID, student)):
            raise GraderError(f"The id {student!r} already stands for {found[0]}. Choose another.")
        if not (new or find_student(book, student)):
            raise GraderError(
                f"No student has the id {student!r}. Check it, or add them as a new student."
            )
        _join(book, learner, checked_id(student) if new else student, lookup)
    return learner


def set_learner_aside(self: OpenCourse, number: int) -> Learner:
    """For an account that waits and is no student, such as a test one. Matching it undoes this."""
    with self.book.transaction():
        if (learner := _learner_numbered(self.book, number)).student:
            raise GraderError(
                f"{learner.account.label} is the student {learner.student}. To take them off the "
                "class list, end or suspend their enrolment in the LMS."
            )
        people.set_aside(self.book, learner)
        read_soon(self.book)  # Another account's match may be clear now.
    return learner


def _learner_numbered(book: Gradebook, number: int) -> Learner:
    for learner in people.list_learners(book):
        if learner.id == number:
            return learner
    raise GraderError(f"No learner has the number {number}. See `grader lti status --all`.")


def match_teacher(self: OpenCourse, number: int, tutor: str) -> people.Teacher:
    with self.book.transaction():
        for each in people.list_teachers(self.book):
            if each.id == number:
                name = accounts.get_tutor(self.book, tutor).name
                people.join_teacher(self.book, each.platform, each.subject, each.name, name)
                return each
    raise GraderError(f"No teacher has the number {number}. See `grader lti status --all`.")


def new_tutor(book: Gradebook, name: str, *, head: bool = False) -> str:
    """Never a tutor who is there already: people can rename themselves in an LMS."""
    taken = {tutor.name.casefold() for tutor in accounts.list_tutors(book)}
    stem = name[: accounts.MAX_NAME - 6].strip()
    names = chain([stem], (f"{stem} ({number})" for number in count(2)))
    free = next(each for each in names if each.casefold() not in taken)
    return accounts.add_tutor(book, free, head=head).name
