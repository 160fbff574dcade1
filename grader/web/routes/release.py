"""The head tutor's steps: publish, release marks, release solutions, export."""

from flask import Blueprint, Response, request

from grader.errors import GraderError
from grader.formats.digests import digest
from grader.gradebook import jobs
from grader.gradebook.lti.scores import list_columns
from grader.lms.delivery.export import ExportOptions
from grader.lms.registry import EXPORT_FORMATS
from grader.tutor import progress, release
from grader.tutor.facade import OpenAssignment
from grader.web import forms, pages
from grader.web.pages import again, done, page
from grader.web.site import me, site
from grader.web.uploads import plain_name

routes = Blueprint("release", __name__, url_prefix="/staff/assignments/<assignment>")

_SWITCHES = ("partial", "auto_only", "missing_as_zero", "changed", "comments", "new_column")


@routes.get("/release")
def show(assignment: OpenAssignment) -> Response:
    queued = jobs.being_graded(assignment.book, assignment.name)
    export = site().memory.held_export(me().id, assignment.name) if "made" in request.args else None
    return page(
        "staff/release",
        state=assignment.release_state(),
        stages=progress.tally(site().marks.of(assignment.spec), queued).stages,
        warnings=assignment.release_warnings(),
        linked=any(each.assignment == assignment.name for each in list_columns(assignment.book)),
        formats=EXPORT_FORMATS,
        export=export,
        checksum=digest(export.data) if export else "",
    )


@routes.post("/release/<any(published, marks, solutions):what>")
def change(assignment: OpenAssignment, what: str) -> Response:
    undo = forms.ticked("undo")
    if what == "published":
        assignment.set_published(not undo)
        return done("It is no longer published." if undo else "It is published.", "release.show")
    thing: release.What = "marks" if what == "marks" else "solutions"
    if undo:
        assignment.withdraw(thing)
        return done(f"The {thing} are hidden again.", "release.show")
    warnings = assignment.release_warnings(thing)
    if warnings and not forms.ticked("force"):
        text = f"{' '.join(warnings)} The {thing} were not released: tick the box to go ahead."
        return again(GraderError(text), show, assignment)
    assignment.release(thing, force=True)
    return done(f"The {thing} are released.", "release.show")


@routes.post("/export")
def export(assignment: OpenAssignment) -> Response:
    into = request.files.get("into")
    try:
        options = ExportOptions(
            into=into.read() if into else None,
            into_name=plain_name(into.filename or "") if into else "the export",
            column=forms.text("column") or None,
            out_of=forms.number("out_of"),
            **{name: forms.ticked(name) for name in _SWITCHES},
        )
        made = site().renderers.call(
            OpenAssignment.export_marks, assignment, forms.text("lms"), options
        )
    except GraderError as error:
        return again(error, show, assignment)
    site().memory.hold_export(me().id, made)
    return done("", "release.show", made=1, _anchor="made")


@routes.post("/export/file")
def download(assignment: OpenAssignment) -> Response:
    made = site().memory.held_export(me().id, assignment.name)
    if made is None or digest(made.data) != forms.text("checksum"):
        return again(GraderError("That file is no longer held. Make it again."), show, assignment)
    assignment.record_export(made)
    return pages.download(made.filename, made.data)
