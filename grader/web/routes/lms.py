"""The head tutor's pages on the LMS: connecting it, matching its people, and the marks it has."""

from collections.abc import Callable
from functools import wraps
from typing import Any

from flask import Blueprint, Response

from grader.errors import GraderError
from grader.gradebook.accounts import list_tutors
from grader.gradebook.lti.platforms import Platform
from grader.gradebook.students import list_students
from grader.lms.lti.registration import Addresses
from grader.tutor.facade import OpenAssignment
from grader.tutor.lti.connecting import INVITATION, course_numbered, platform_numbered
from grader.tutor.lti.status import STAGES
from grader.web import forms
from grader.web.confirming import confirm
from grader.web.pages import again, done, page, url
from grader.web.site import me, site

routes = Blueprint("lms", __name__, url_prefix="/staff")

_BY_HAND = ("issuer", "client_id", "deployment", "login_url", "token_url", "keys_url", "audience")
_STAYS = "Students, their work and their marks stay, here and in the LMS."


@routes.get("/lms")
def show(invitation: str = "") -> Response:
    course = site().open_course()
    return page(
        "staff/lms",
        lms=course.lms_status(),
        deliveries=course.lms_deliveries(site().assignments.current),
        students={each.id: each for each in list_students(site().book, include_left=True)},
        tutors=list_tutors(site().book),
        addresses=Addresses(site().settings.url).labelled(),
        invitation=invitation,
        days=INVITATION.days,
    )


def _or_again(view: Callable[..., Response]) -> Callable[..., Response]:
    @wraps(view)
    def guarded(**path: Any) -> Response:
        try:
            return view(**path)
        except GraderError as error:
            return again(error, show)

    return guarded


@routes.post("/lms/invitations")
@_or_again
def invite() -> Response:
    return show(site().open_course().invite_lms(site().settings.url, forms.text("sites").split()))


@routes.post("/lms/platforms")
@_or_again
def add() -> Response:
    given: dict[str, Any] = {name: forms.text(name) for name in _BY_HAND}
    site().open_course().add_lms(Platform(**given, sites=tuple(forms.text("sites").split())))
    return done("The LMS is registered. Now add an assignment from your course there.", "lms.show")


@routes.post("/lms/platforms/<int:number>/remove")
@_or_again
def remove(number: int) -> Response:
    issuer = platform_numbered(site().book, number).issuer
    effects = ["Its links stop working, and whoever came by one is signed out.", _STAYS]
    confirm(f"Remove {issuer}?", effects, "Remove it", url("lms.show"))
    site().open_course().remove_lms(number)
    return done(f"{issuer} is removed.", "lms.show")


@routes.post("/lms/courses/<int:number>/<any(allow, drop):action>")
@_or_again
def course(number: int, action: str) -> Response:
    opened, found = site().open_course(), course_numbered(site().book, number)
    if action == "drop":
        if found.allowed:
            effects = ["Its links stop working, and no more marks are sent to it.", _STAYS]
            confirm(f"Disconnect {found.title}?", effects, "Disconnect it", url("lms.show"))
        opened.drop_lms_course(number)
        return done(f"{found.title} is not connected.", "lms.show")
    opened.allow_lms_course(number, me().id if forms.ticked("mine") else None)
    return done(f"{found.title} is connected. You can now add assignments there.", "lms.show")


@routes.post("/lms/learners")
@_or_again
def learner() -> Response:
    opened, new = site().open_course(), forms.ticked("new")
    if forms.ticked("aside"):
        name = opened.set_learner_aside(forms.serial("learner")).account.label
        return done(f"{name} is left off the class list.", "lms.show")
    student = forms.text("student")
    with site().book.transaction():
        before = opened.match_learner(forms.serial("learner"), student, new=new)
        name = before.account.label
        if before.student not in (None, student):
            effects = [
                f"{name} gets the numbers, the work and the marks of {student}, also in the LMS.",
                f"Whatever they have handed in as {before.student} stays with {before.student}.",
            ]
            confirm(f"Match {name} to {student}?", effects, "Match them", url("lms.show"))
    return done(f"{name} is now {student}.", "lms.show")


@routes.post("/lms/teachers/<int:number>")
@_or_again
def teacher(number: int) -> Response:
    found = site().open_course().match_teacher(number, forms.text("tutor"))
    return done(f"{found.name} now comes in as {forms.text('tutor')}.", "lms.show")


@routes.post("/lms/retry")
def retry() -> Response:
    site().open_course().retry_lms()
    return done("The class is being read, and what is owed is being sent.", "lms.show", tone="info")


@routes.get("/assignments/<assignment>/lms")
def marks(assignment: OpenAssignment) -> Response:
    return page("staff/lms_marks", delivery=assignment.lms_delivery(), stages=STAGES)


@routes.post("/assignments/<assignment>/lms")
def zeros(assignment: OpenAssignment) -> Response:
    assignment.set_lms_zeros(wanted := forms.ticked("zeros"))
    return done(f"Missing work goes to the LMS as {0 if wanted else 'an empty cell'}.", "lms.marks")
