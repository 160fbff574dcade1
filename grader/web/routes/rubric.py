"""Changing a rubric while marking goes on."""

from collections import Counter

from flask import Blueprint, Response

from grader.checks.questions.model import Part
from grader.course.assignment import Assignment
from grader.errors import GraderError
from grader.gradebook.marks.rubrics import rubric_of
from grader.tutor.marking.written import rubric_seen, set_rubric_item
from grader.web import forms
from grader.web.pages import again, done, page, plural
from grader.web.site import me, site

routes = Blueprint("rubric", __name__, url_prefix="/staff/assignments/<assignment>/rubrics")


@routes.get("/<part>")
def show(assignment: Assignment, part: Part) -> Response:
    book = site().book
    with book.snapshot():
        marks = site().marks.to_mark(assignment).values()
        return page(
            "staff/rubric",
            part=part,
            rubric=rubric_of(book, assignment, part.name),
            seen=rubric_seen(book, assignment, part.name),
            given=Counter(key for mark in marks for key in mark.parts[part.name].items),
        )


@routes.post("/<part>")
def change(assignment: Assignment, part: Part) -> Response:
    try:
        moved = set_rubric_item(
            *(site().course, site().book, assignment, part.name, forms.text("key") or None),
            text=forms.text("text"),
            points=forms.number("points"),
            remove=forms.ticked("remove"),
            who=me().id,
            seen=forms.serial("seen"),
        )
    except GraderError as error:
        return again(error, show, assignment, part)
    return done(f"Saved. {plural(len(moved), 'mark')} moved.", "rubric.show", part=part.name)
