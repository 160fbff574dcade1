"""Changing a rubric while marking goes on. All of its rows are one form."""

from collections import Counter
from itertools import zip_longest
from typing import NamedTuple

from flask import Blueprint, Response, g, request

from grader.checks.questions.model import Part
from grader.errors import GraderError
from grader.formats import wording
from grader.formats.digests import digest
from grader.gradebook.marks.model import points
from grader.gradebook.marks.rubrics import RubricItem, rubric_of
from grader.tutor.facade import OpenAssignment
from grader.tutor.marking.rubric_edits import RubricEdit
from grader.web import forms
from grader.web.confirming import confirm
from grader.web.pages import again, done, page, url
from grader.web.site import site

routes = Blueprint("rubric", __name__, url_prefix="/staff/assignments/<assignment>/rubrics")


class _Row(NamedTuple):
    text: str = ""
    points: str = ""
    remove: bool = False

    @classmethod
    def of(cls, item: RubricItem) -> "_Row":
        return cls(item.text, points(item.points))

    @property
    def stamp(self) -> str:
        return digest(*self.text.split(), self.points, str(self.remove))[:12]


@routes.get("/<part>")
def show(assignment: OpenAssignment, part: Part) -> Response:
    with assignment.book.snapshot():
        rubric = rubric_of(assignment.book, assignment.spec, part.name)
        seen = assignment.rubric_seen(part.name)
    return page(
        "staff/rubric",
        part=part,
        rubric=rubric,
        rows={item.key: _Row.of(item) for item in rubric} | {"": _Row()},
        drafts=_changed_rows() if g.get("problem") else {},
        seen=seen,
        given=_given(assignment, part),
    )


@routes.post("/<part>")
def change(assignment: OpenAssignment, part: Part) -> Response:
    try:
        stored = {item.key: item for item in rubric_of(assignment.book, assignment.spec, part.name)}
        edits = [_edit(key, row, stored.get(key)) for key, row in _changed_rows().items()]
        seen = forms.serial("seen")
        if not edits:
            return done("Nothing had changed.", "rubric.show", tone="info", part=part.name)
        _ask_about_removals(assignment, part, edits)
        moved = assignment.edit_rubric(part.name, edits, seen=seen)
    except GraderError as error:
        return again(error, show, assignment, part)
    return done(f"Saved. {wording.count(len(moved), 'mark')} moved.", "rubric.show", part=part.name)


def _changed_rows() -> dict[str, _Row]:
    """By key, those that differ from what the page showed. The key "" is a new item's."""
    keys, removed = request.form.getlist("key"), request.form.getlist("remove")
    if len(keys) == 1 and removed:  # A form with one row need not say which.
        removed = keys
    sent = zip_longest(keys, forms.texts("text"), forms.texts("points"), fillvalue="")
    rows = {key: _Row(text, worth, key in removed) for key, text, worth in sent}
    return {key: row for key, row in rows.items() if row.stamp != forms.text(f"was_{key}")}


def _edit(key: str, row: _Row, item: RubricItem | None) -> RubricEdit:
    if item and row.remove:
        return RubricEdit(key, item.text, remove=True)
    if item and row.points == points(item.points):  # A third is shown rounded, and must stay one.
        return RubricEdit(key, row.text)
    if not row.points:
        raise GraderError(f"Give “{row.text[:80]}” its points. They may be 0.")
    return RubricEdit(key or None, row.text, forms.read_number(row.points), row.remove)


def _ask_about_removals(assignment: OpenAssignment, part: Part, edits: list[RubricEdit]) -> None:
    given = _given(assignment, part)
    effects = [
        f"“{edit.text}” is taken from the {wording.count(given[edit.key], 'answer')} that got it."
        for edit in edits
        if edit.key and edit.remove and given[edit.key]
    ]
    if effects:
        effects.append("Adding the item again will not bring the ticks back.")
        back = url("rubric.show", part=part.name)
        confirm("Remove from the rubric?", effects, "Remove and save", back=back)


def _given(assignment: OpenAssignment, part: Part) -> Counter[str]:
    marks = site().marks.to_mark(assignment.spec).values()
    return Counter(key for m in marks if part.name in m.parts for key in m.parts[part.name].items)
