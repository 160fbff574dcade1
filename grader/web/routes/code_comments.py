"""Commenting on lines of a student's code, on a page of its own or while marking."""

from collections.abc import Mapping, Sequence
from typing import Any

from flask import Blueprint, Response, g, request

from grader.errors import GraderError
from grader.formats import wording
from grader.gradebook.attempts import Attempt
from grader.gradebook.line_comments import usual_comments
from grader.gradebook.students import get_student
from grader.tutor.facade import OpenAssignment
from grader.tutor.marking.code_lines import Listing
from grader.web import forms
from grader.web.pages import again, done, page
from grader.web.site import site

routes = Blueprint("code_comments", __name__, url_prefix="/staff/assignments/<assignment>/attempts")


@routes.get("/<int:attempt>/code")
def show(assignment: OpenAssignment, attempt: Attempt) -> Response:
    counted = assignment.student_mark(attempt.student).attempt
    return page(
        "staff/code",
        attempt=attempt,
        counted=counted,
        student=get_student(assignment.book, attempt.student),
        listings=_listings(assignment, attempt),
        **shown_comments(assignment, attempt),
    )


@routes.post("/<int:attempt>/code")
def save(assignment: OpenAssignment, attempt: Attempt) -> Response:
    try:
        changes = save_comments(assignment, attempt, *sent_comments(assignment, attempt))
    except GraderError as error:
        return again(error, show, assignment, attempt)
    notice = f"Saved {wording.count(changes, 'change')}." if changes else "Nothing had changed."
    return done(
        notice, "code_comments.show", tone="good" if changes else "info", attempt=attempt.id
    )


def shown_comments(assignment: OpenAssignment, attempt: Attempt) -> dict[str, Any]:
    """What `staff/listing.html.j2` needs."""
    comments, seen = assignment.lines_seen(attempt)
    return {
        "comments": {comment.key: comment for comment in comments},
        "drafts": _changed(assignment, attempt) if g.get("problem") else {},
        "lines_seen": seen,
        "usual_comments": usual_comments(assignment.book, assignment.name),
    }


def sent_comments(
    assignment: OpenAssignment, attempt: Attempt
) -> tuple[Sequence[Listing], Mapping[str, str]]:
    """Call before the transaction: this may wait for the student's files to be read."""
    changed = _changed(assignment, attempt)
    return _listings(assignment, attempt) if changed else (), changed


def save_comments(
    assignment: OpenAssignment,
    attempt: Attempt,
    listings: Sequence[Listing],
    texts: Mapping[str, str],
) -> int:
    return assignment.comment_on_lines(attempt, listings, texts, seen=_seen()) if texts else 0


def _changed(assignment: OpenAssignment, attempt: Attempt) -> dict[str, str]:
    names = (name for name in request.form if name.startswith("line-"))
    texts = {name.removeprefix("line-"): forms.text(name) for name in names}
    return assignment.changed_lines(attempt, texts, _seen())


def _seen() -> int:
    return request.form.get("lines_seen", 0, type=int)


def _listings(assignment: OpenAssignment, attempt: Attempt) -> list[Listing]:
    return site().renderers.call(OpenAssignment.shown_code, assignment, attempt)
