"""Building the class's handouts, and forming the groups that they are for."""

from flask import Blueprint, Response

from grader.errors import GraderError
from grader.gradebook.groups import list_groups
from grader.lms.registry import SYSTEMS, TAKE_HANDOUTS
from grader.tutor.facade import OpenAssignment
from grader.web import forms
from grader.web.pages import again, page
from grader.web.routes.tasks import start
from grader.web.settings import MAX_TABLE_MB
from grader.web.site import site
from grader.web.uploads import given_files

routes = Blueprint("handouts", __name__, url_prefix="/staff/assignments/<assignment>")


@routes.get("/hand-out")
def show(assignment: OpenAssignment) -> Response:
    return page(
        "week/hand_out",
        standing=assignment.status(site().marks.of(assignment.spec)),
        systems=[SYSTEMS[name] for name in TAKE_HANDOUTS],
        groups=list_groups(assignment.book, assignment.name),
        limit=MAX_TABLE_MB,
    )


@routes.post("/hand-out")
def make(assignment: OpenAssignment) -> Response:
    try:
        if (how := forms.text("how")) not in ("page", "codes", "folders", *TAKE_HANDOUTS):
            raise GraderError("Choose how the handouts are to reach the students.")
        uploads = given_files("worksheet")
        return start("hand-out", uploads=uploads, how=how, only_new=forms.ticked("only_new"))
    except GraderError as error:
        return again(error, show, assignment)


@routes.post("/groups")
def preview_groups(assignment: OpenAssignment) -> Response:
    try:
        if not (uploads := given_files("sheet")):
            raise GraderError("Choose a file first.")
        return start("groups", uploads=uploads, preview=True)
    except GraderError as error:
        return again(error, show, assignment)
