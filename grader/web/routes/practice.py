"""Practice on fresh numbers."""

from flask import Blueprint, Response
from markupsafe import Markup
from werkzeug.exceptions import BadRequest

from grader.errors import GraderError
from grader.gradebook import jobs
from grader.gradebook.practice import Practice
from grader.tutor.facade import OpenAssignment
from grader.web import uploads
from grader.web.guard import rates
from grader.web.pages import done, download, page
from grader.web.site import me, site
from grader.web.work import views

routes = Blueprint("practice", __name__, url_prefix="/assignments/<assignment>/practice")


@routes.post("")
def start(assignment: OpenAssignment) -> Response:
    site().limiter.spend(me().id, *rates.PRACTICE)
    practice = assignment.start_practice(me().id)
    return done("", "practice.show", practice=practice)


@routes.get("/<int:practice>")
def show(assignment: OpenAssignment, practice: Practice) -> Response:
    job = jobs.last_practice_job(assignment.book, practice.id)
    assert job is not None
    marked = job.outcome if job.kind == "practice-mark" and job.state == "done" else None
    body, usable = Markup(), practice.drawn
    try:
        if usable and not job.pending:
            body = site().renderers.call(views.practice_worksheet, assignment, practice)
    except GraderError:
        usable = False
    return page(
        "student/practice",
        practice=practice,
        job=job,
        marked=marked and {**marked, "html": Markup(marked["html"])},
        body=body,
        usable=usable,
    )


@routes.get("/<int:practice>/handout/<any(notebook, script):form>")
def handout(assignment: OpenAssignment, practice: Practice, form: str) -> Response:
    _require_numbers(practice)
    return download(*site().renderers.call(views.practice_handout, assignment, practice, form))


@routes.post("/<int:practice>/uploads")
def upload(assignment: OpenAssignment, practice: Practice) -> Response:
    _require_numbers(practice)
    files = uploads.uploaded_files()
    site().limiter.spend(me().id, *rates.PRACTICE)
    assignment.hand_in_practice(me().id, practice.id, files)
    return done("", "practice.show", practice=practice.id)


def _require_numbers(practice: Practice) -> None:
    if not practice.drawn:
        raise BadRequest("This practice variant is not ready. Go back and wait a moment.")
