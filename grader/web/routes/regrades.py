"""Previewing a regrade or an amendment. Each is applied from its task's page."""

from flask import Blueprint, Response

from grader.errors import GraderError
from grader.gradebook.decisions import checked_text
from grader.tutor.facade import OpenAssignment
from grader.tutor.refusals import checked_part, checked_reason
from grader.web import forms
from grader.web.pages import again, page
from grader.web.routes.tasks import start
from grader.web.site import site

routes = Blueprint("regrades", __name__, url_prefix="/staff/assignments/<assignment>")


@routes.get("/regrade")
def show(assignment: OpenAssignment) -> Response:
    status = assignment.status(site().marks.of(assignment.spec))
    return page("week/regrade", standing=status, amendments=assignment.amendments())


@routes.post("/regrade")
def preview_regrade(assignment: OpenAssignment) -> Response:
    try:
        reason = checked_text(forms.text("reason"), "A reason")
        return start("regrade", preview=True, reason=reason, raise_only=forms.ticked("raise_only"))
    except GraderError as error:
        return again(error, show, assignment)


@routes.post("/amend")
def preview_amendment(assignment: OpenAssignment) -> Response:
    how, expression = forms.text("how"), forms.text("expression")
    try:
        if how not in ("accept", "drop", "credit", "undo"):
            raise GraderError("Choose what to do with the part.")
        if (how == "accept") != bool(expression):
            raise GraderError(
                "An answer to accept is typed, but something else is chosen. Change one of them."
                if expression
                else "Type the answer to accept."
            )
        return start(
            "amend",
            preview=True,
            part=checked_part(assignment.spec, forms.text("part")).name,
            how=how,
            expression=expression,
            reason=checked_reason(forms.text("reason")),
        )
    except GraderError as error:
        return again(error, show, assignment)
