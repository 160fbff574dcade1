"""What a student sees after release: marks, feedback, solutions and regrade requests."""

from flask import Blueprint, Response

from grader.errors import GraderError
from grader.tutor import appeals
from grader.tutor.facade import OpenAssignment
from grader.web import forms, pages
from grader.web.pages import again, done, page
from grader.web.site import me, site
from grader.web.work import views

routes = Blueprint("feedback", __name__, url_prefix="/assignments/<assignment>")


@routes.get("/feedback")
def show(assignment: OpenAssignment) -> Response:
    return page(
        "student/feedback",
        assignment=assignment.given_to(me().id),
        body=site().renderers.call(OpenAssignment.feedback_body, assignment, me().id),
        position=assignment.position(me().id),
        appeals=appeals.appeals_in(assignment.book, assignment.name, me().id),
        max_length=appeals.MAX_LENGTH,
    )


@routes.get("/feedback/file")
def download(assignment: OpenAssignment) -> Response:
    html = site().renderers.call(OpenAssignment.feedback_html, assignment, me().id)
    return pages.download(f"{assignment.name}-feedback.html", html.encode("utf-8", "replace"))


@routes.post("/requests")
def ask(assignment: OpenAssignment) -> Response:
    try:
        assignment.request_regrade(forms.text("part"), forms.text("text"))
    except GraderError as error:
        return again(error, show, assignment)
    return done("Your request was sent. The reply will appear on this page.", "feedback.show")


@routes.get("/solutions")
def solutions(assignment: OpenAssignment) -> Response:
    body = site().renderers.call(views.worksheet, assignment, me().id, solved=True)
    return page("student/worksheet", body=body, solved=True)
