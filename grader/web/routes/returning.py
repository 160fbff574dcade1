"""Packing the class's feedback."""

from flask import Blueprint, Response

from grader.errors import GraderError
from grader.lms.registry import SYSTEMS, TAKE_FEEDBACK
from grader.tutor.facade import OpenAssignment
from grader.web import forms
from grader.web.pages import again, page
from grader.web.routes.tasks import start
from grader.web.site import site

routes = Blueprint("returning", __name__, url_prefix="/staff/assignments/<assignment>")


@routes.get("/feedback")
def show(assignment: OpenAssignment) -> Response:
    return page(
        "week/feedback",
        standing=assignment.status(site().marks.of(assignment.spec)),
        systems=[SYSTEMS[name] for name in TAKE_FEEDBACK],
        has_functions=any(part.type.gets_hints for part in assignment.parts.values()),
        solutions=assignment.is_released("solutions"),
    )


@routes.post("/feedback")
def make(assignment: OpenAssignment) -> Response:
    if forms.text("how") == "hints":
        return start("hints")
    try:
        if (how := forms.text("how")) not in ("pages", *TAKE_FEEDBACK):
            raise GraderError("Choose how the feedback is to reach the students.")
        ticks = {name: forms.ticked(name) for name in ("partial", "auto_only", "only_new")}
        return start("feedback", how=how, **ticks)
    except GraderError as error:
        return again(error, show, assignment)
