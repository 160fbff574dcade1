"""The head tutor's steps: publish, release marks, release solutions, export."""

from collections import Counter
from typing import get_args

from flask import Blueprint, Response, request

from grader.errors import GraderError
from grader.formats.digests import digest
from grader.formats.wording import count, some
from grader.gradebook import jobs
from grader.gradebook.lti.scores import columns_of
from grader.lms.delivery.export import ExportOptions
from grader.lms.delivery.final_marks import early_zeros
from grader.lms.registry import EXPORT_FORMATS
from grader.tutor import progress, release
from grader.tutor.consequences import Switch
from grader.tutor.facade import OpenAssignment
from grader.web import forms, pages
from grader.web.confirming import confirm
from grader.web.guard import once
from grader.web.memory import HeldExport
from grader.web.pages import again, done, page, url
from grader.web.site import me, site
from grader.web.uploads import plain_name

routes = Blueprint("release", __name__, url_prefix="/staff/assignments/<assignment>")

TICKS = {
    "partial": "Leave out students who are unfinished",
    "auto_only": "Count the autograded parts alone",
    "missing_as_zero": "Give 0 for missing work",
    "changed": "Only marks changed since the last export",
    "comments": "Add the feedback as text",
    "new_column": "Have the LMS create the column",
}
# For each switch, on and then off: the question, the button, and what is said afterwards.
_WORDS = {
    ("published", True): ("Publish it again?", "Publish it", "It is published."),
    ("published", False): ("Take it down?", "Take it down", "It is no longer published."),
    ("marks", True): ("Release the marks?", "Release them", "The marks are released."),
    ("marks", False): ("Hide the marks?", "Hide them", "The marks are hidden again."),
    ("solutions", True): ("Release the solutions?", "Release them", "The solutions are released."),
    ("solutions", False): ("Hide the solutions?", "Hide them", "The solutions are hidden again."),
}


@routes.get("/release")
def show(assignment: OpenAssignment) -> Response:
    held = site().memory.held_export(me().id, assignment.name) if "made" in request.args else None
    return page(
        "staff/release",
        state=assignment.release_state(),
        stages=_stages(assignment),
        warnings={what: assignment.release_warnings(what) for what in get_args(release.What)},
        linked=columns_of(assignment.book, assignment.name),
        formats=EXPORT_FORMATS,
        ticks=TICKS,
        export=held and held.export,
        checksum=digest(held.export.data) if held else "",
    )


def _stages(assignment: OpenAssignment) -> Counter[str]:
    queued = jobs.being_graded(assignment.book, assignment.name)
    return progress.tally(site().marks.of(assignment.spec), queued).stages


@routes.post("/release/<any(published, marks, solutions):what>")
def change(assignment: OpenAssignment, what: Switch) -> Response:
    on = not forms.ticked("undo")
    question, button, notice = _WORDS[what, on]
    try:
        if (what, on) == ("marks", True):
            assignment.refuse_marks_in_doubt()
    except GraderError as error:
        return again(error, show, assignment)
    if not forms.ticked("force") and (effects := assignment.switch_effects(what, on)):
        stages = _stages(assignment)
        unfinished = stages["to-mark"] + stages["review"] + stages["grading"]
        if (what, on) == ("marks", True) and unfinished:
            effects.append(f"{count(unfinished, 'student')} would see an unfinished mark.")
        confirm(question, effects, button, url("release.show"))
    assignment.switch(what, on)
    now = assignment.class_availability()
    uploading, seeing = sum(each.uploads for each in now), sum(each.visible for each in now)
    if uploading:
        return done(f"{notice} {count(uploading, 'student')} can hand in.", "release.show")
    if what == "published" and seeing:
        still = "uploads stay closed" if on else "students still see it"
        return done(f"{notice} While results are out, {still}.", "release.show", tone="warn")
    return done(f"{notice} Nobody can hand in.", "release.show")


@routes.post("/export")
def export(assignment: OpenAssignment) -> Response:
    into = None if forms.ticked("without_file") else request.files.get("into")
    try:
        options = ExportOptions(
            into=into.read() if into else None,
            into_name=plain_name(into.filename or "") if into else "the export",
            column=forms.text("column") or None,
            out_of=forms.number("out_of"),
            **{name: forms.ticked(name) for name in TICKS},
        )
        made = _make(assignment, forms.text("lms"), options)
    except GraderError as error:
        return again(error, show, assignment)
    marks = site().marks.of(assignment.spec) if options.missing_as_zero else []
    if early := early_zeros(assignment.spec, marks):
        confirm("Give 0 before the due time?", early, "Make the file", url("release.show"))
    site().memory.hold_export(me().id, made)
    return done("", "release.show", made=1, _anchor="made")


def _make(assignment: OpenAssignment, lms: str, options: ExportOptions) -> HeldExport:
    made = site().renderers.call(OpenAssignment.export_marks, assignment, lms, options)
    return HeldExport(made, lms, options)


@routes.post("/export/file")
def download(assignment: OpenAssignment) -> Response:
    """The file is made again, and goes out only if its marks are still those that were shown."""
    once.answer_afresh()
    held = site().memory.held_export(me().id, assignment.name)
    if held is None or digest(held.export.data) != forms.text("checksum"):
        return again(GraderError("That file is no longer held. Make it again."), show, assignment)
    try:
        fresh = _make(assignment, held.lms, held.options)
    except GraderError as error:
        text = f"Something has changed since that file was made. {error}"
        return again(GraderError(text), show, assignment)
    old, new = held.export.cells, fresh.export.cells
    if held.recorded and held.options.changed and not new:  # Nothing has changed since it went.
        return pages.download(held.export.filename, held.export.data)
    if moved := sorted(each for each in {*old, *new} if old.get(each) != new.get(each)):
        site().memory.hold_export(me().id, fresh)
        text = (
            "Nothing was downloaded, as marks have changed since the file was made: "
            f"{some(moved)}. It has been made again, below."
        )
        return done(text, "release.show", tone="warn", made=1)
    if not held.recorded:
        assignment.record_export(fresh.export)
        held.recorded = True
    return pages.download(fresh.export.filename, fresh.export.data)
