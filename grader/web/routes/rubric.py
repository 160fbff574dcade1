"""Changing a rubric while marking goes on."""

from collections import Counter

from flask import Blueprint, Response

from grader.checks.questions.model import Part
from grader.errors import GraderError
from grader.formats import wording
from grader.gradebook.marks.rubrics import rubric_of
from grader.tutor.facade import OpenAssignment
from grader.web import forms
from grader.web.pages import again, done, page
from grader.web.site import site

routes = Blueprint("rubric", __name__, url_prefix="/staff/assignments/<assignment>/rubrics")


@routes.get("/<part>")
def show(assignment: OpenAssignment, part: Part) -> Response:
    book = assignment.book
    with book.snapshot():
        marks = site().marks.to_mark(assignment.spec).values()
        return page(
            "staff/rubric",
            part=part,
            rubric=rubric_of(book, assignment.spec, part.name),
            seen=assignment.rubric_seen(part.name),
            given=Counter(
                key
                for mark in marks
                if part.name in mark.parts
                for key in mark.parts[part.name].items
            ),
        )


@routes.post("/<part>")
def change(assignment: OpenAssignment, part: Part) -> Response:
    try:
        moved = assignment.set_rubric_item(
            part.name,
            forms.text("key") or None,
            text=forms.text("text"),
            points=forms.number("points"),
            remove=forms.ticked("remove"),
            seen=forms.serial("seen"),
        )
    except GraderError as error:
        return again(error, show, assignment, part)
    return done(f"Saved. {wording.count(len(moved), 'mark')} moved.", "rubric.show", part=part.name)
