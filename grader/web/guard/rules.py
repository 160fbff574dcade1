"""Who may reach each route. The app does not start while a route is missing from `RULES`.

The guard also turns the names in a route's path into objects, and refuses those that are not the
visitor's own, so that no view can forget to.
"""

from dataclasses import dataclass
from typing import Any, Literal

from flask import g
from werkzeug.exceptions import Forbidden, NotFound, Unauthorized

from grader.course.assignment import Assignment
from grader.errors import GraderError
from grader.gradebook.accounts import Person, Role
from grader.gradebook.attempts import Attempt, get_attempt
from grader.gradebook.groups import owner_of
from grader.gradebook.practice import Practice, find_practice
from grader.gradebook.students import find_student
from grader.gradebook.tasks import find_task
from grader.tutor.availability import is_shown
from grader.web.settings import MAX_DOWNLOAD_MB, MAX_TABLE_MB
from grader.web.site import site
from grader.web.uploads import arrival_time


@dataclass(frozen=True)
class Rule:
    roles: tuple[Role, ...] | None
    """None lets strangers in."""
    needs: Literal["visible", "uploads", "marks", "solutions", "practice"] = "visible"
    """What must hold for a student in the route's assignment."""
    takes_files: bool = False
    upload_mb: int | None = None
    """Its own limit, in place of that on a student's upload."""
    resumes: bool = False
    """If a stop of the server cut it short, its repeat is acted on, at the time of the first."""
    from_lms: bool = False
    """It is sent from another site, so it has no form token and must prove itself."""


ANYONE = Rule(None)
FROM_LMS = Rule(None, from_lms=True)
SIGNED_IN = Rule(("student", "tutor", "head"))
STUDENT = Rule(("student",))
RELEASED = Rule(("student",), "marks")
PRACTISING = Rule(("student",), "practice")
TUTOR = Rule(("tutor", "head"))
HEAD = Rule(("head",))
HEAD_WITH_TABLE = Rule(HEAD.roles, takes_files=True, upload_mb=MAX_TABLE_MB)

RULES = {
    "sign_in.static": ANYONE,
    "sign_in.sign_in_page": ANYONE,
    "sign_in.sign_in": ANYONE,
    "sign_in.home": ANYONE,
    "sign_in.sign_out": SIGNED_IN,
    "lti.keys": ANYONE,
    "lti.register": ANYONE,
    "lti.login": FROM_LMS,
    "lti.launch": FROM_LMS,
    "lti.enter": ANYONE,
    "lti.choose": FROM_LMS,
    "student.assignments": STUDENT,
    "student.assignment": STUDENT,
    "student.worksheet": STUDENT,
    "student.handout": STUDENT,
    "student.upload": Rule(("student",), "uploads", takes_files=True, resumes=True),
    "student.receipt": STUDENT,
    "student.own_file": STUDENT,
    "feedback.show": RELEASED,
    "feedback.download": RELEASED,
    "feedback.ask": RELEASED,
    "feedback.solutions": Rule(("student",), "solutions"),
    "practice.start": PRACTISING,
    "practice.show": PRACTISING,
    "practice.handout": PRACTISING,
    "practice.upload": Rule(("student",), "practice", takes_files=True, resumes=True),
    "overview.assignments": TUTOR,
    "overview.whole_class": TUTOR,
    "overview.review": TUTOR,
    "overview.retry": TUTOR,
    "overview.history": TUTOR,
    "overview.report": TUTOR,
    "record.show": TUTOR,
    "record.change": TUTOR,
    "record.repair": Rule(TUTOR.roles, takes_files=True),
    "record.notebook": TUTOR,
    "record.file": TUTOR,
    "marking.parts": TUTOR,
    "marking.start": TUTOR,
    "marking.answer": TUTOR,
    "marking.save": TUTOR,
    "marking.names": TUTOR,
    "marking.deal": HEAD,
    "marking.second_look": TUTOR,
    "marking.let_differ": TUTOR,
    "code_comments.show": TUTOR,
    "code_comments.save": TUTOR,
    "rubric.show": TUTOR,
    "rubric.change": TUTOR,
    "requests.show": TUTOR,
    "requests.reply": TUTOR,
    "release.show": HEAD,
    "release.change": HEAD,
    "release.export": Rule(("head",), takes_files=True),
    "release.download": HEAD,
    "welcome.show": ANYONE,
    "welcome.begin": ANYONE,
    "week.show": TUTOR,
    "course.roster": HEAD,
    "course.preview_roster": HEAD_WITH_TABLE,
    "course.backup": HEAD,
    "course.back_up": HEAD,
    "due.show": HEAD,
    "due.change": HEAD,
    "handouts.show": HEAD,
    "handouts.make": HEAD_WITH_TABLE,
    "handouts.preview_groups": HEAD_WITH_TABLE,
    "work.show": HEAD,
    "work.take_in": Rule(HEAD.roles, takes_files=True, upload_mb=MAX_DOWNLOAD_MB),
    "work.grade": HEAD,
    "work.undo": HEAD,
    "work.settle": HEAD,
    "work.stray_file": HEAD,
    "regrades.show": HEAD,
    "regrades.preview_regrade": HEAD,
    "regrades.preview_amendment": HEAD,
    "returning.show": HEAD,
    "returning.make": HEAD,
    "tasks.show": HEAD,
    "tasks.apply": HEAD,
    "tasks.retry": HEAD,
    "tasks.fetch": HEAD,
    "tasks.file": HEAD,
    "lms.show": HEAD,
    "lms.invite": HEAD,
    "lms.add": HEAD,
    "lms.remove": HEAD,
    "lms.course": HEAD,
    "lms.learner": HEAD,
    "lms.teacher": HEAD,
    "lms.retry": HEAD,
    "lms.marks": HEAD,
    "lms.zeros": HEAD,
    "people.show": HEAD,
    "people.tutors": HEAD,
    "people.links": HEAD,
    "people.contact": HEAD,
    "people.student_link": HEAD,
}

_NOT_YET = {
    "uploads": "Nothing was handed in: this assignment no longer takes uploads. If you need more "
    "time, ask your tutor for an extension.",
    "marks": "Your marks have not been released yet.",
    "solutions": "The solutions have not been released yet.",
    "practice": "This assignment has no practice variants.",
}
_HELD_BACK = (
    "You still have time to hand in, so your results are held back. They will appear when your "
    "own due time has passed."
)


def check_role(rule: Rule, person: Person | None) -> None:
    if rule.roles is None:
        return
    if person is None:
        raise Unauthorized
    if person.role not in rule.roles:
        whom = {"student": "students", "tutor": "tutors", "head": "the head tutor"}[rule.roles[0]]
        raise Forbidden(f"This page is for {whom}, and you are signed in as {person.name}.")


def resolve(rule: Rule, person: Person | None, path: dict[str, Any]) -> None:
    """Replace each name in `path` by what it names. Another's is refused as if it were absent."""
    if "student" in path:
        path["student"] = find_student(site().book, path["student"])
        _require(path["student"] and person and person.role != "student")
    if "task" in path:
        path["task"] = path["task"] < 2**63 and find_task(site().book, path["task"])
        _require(path["task"])
    if "assignment" not in path:
        return
    assert person is not None
    assignment = g.assignment = _assignment(rule, person, path["assignment"])
    path["assignment"] = site().open(assignment)
    if "attempt" in path:
        path["attempt"] = _attempt(person, assignment, path["attempt"])
    if "practice" in path:
        path["practice"] = _practice(person, assignment, path["practice"])
    if "part" in path:
        path["part"] = assignment.parts.get(path["part"])
        _require(path["part"] and path["part"].type.marked_by_hand)


def _require(found: object) -> None:
    if not found:
        raise NotFound


def _assignment(rule: Rule, person: Person, name: str) -> Assignment:
    course, book = site().course, site().book
    _require(name in course.assignment_names())
    if person.role != "student":
        return site().assignments.current(name)
    _require(is_shown(book, name))
    assignment = site().assignments.for_students(name)
    now = g.availability = site().open(assignment).availability(person.id, arrival_time())
    _require(now.visible)
    if not (assignment.config.practice if rule.needs == "practice" else getattr(now, rule.needs)):
        waits = now.held_back and rule.needs in ("marks", "solutions")
        raise Forbidden(_HELD_BACK if waits else _NOT_YET[rule.needs])
    return assignment


def _attempt(person: Person, assignment: Assignment, number: int) -> Attempt:
    try:
        attempt = get_attempt(site().book, number)
    except GraderError:
        raise NotFound from None
    _require(attempt.assignment == assignment.name)
    if person.role == "student":
        own = attempt.owner == owner_of(site().book, assignment.name, person.id)
        _require(own and not attempt.repairs)
    return attempt


def _practice(person: Person, assignment: Assignment, number: int) -> Practice:
    practice = find_practice(site().book, number) if number < 2**63 else None
    if not practice or (practice.assignment, practice.student) != (assignment.name, person.id):
        raise NotFound
    return practice
