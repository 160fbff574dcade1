"""The head tutor's steps: publish, release marks, release solutions, export."""

from flask import Blueprint, Response, request

from grader.course.assignment import Assignment
from grader.errors import GraderError
from grader.formats.digests import digest
from grader.gradebook import jobs
from grader.gradebook.decisions import decide
from grader.lms.delivery.export import FORMATS, ExportOptions, export_marks
from grader.tutor import progress, release
from grader.tutor.availability import set_published
from grader.web import forms, pages
from grader.web.pages import again, done, page
from grader.web.routes.overview import state_of
from grader.web.site import me, site
from grader.web.uploads import plain_name

routes = Blueprint("release", __name__, url_prefix="/staff/assignments/<assignment>")

_SWITCHES = ("partial", "auto_only", "missing_as_zero", "changed", "comments", "new_column")


@routes.get("/release")
def show(assignment: Assignment) -> Response:
    course, book = site().course, site().book
    queued = jobs.being_graded(book, assignment.name)
    export = site().memory.held_export(me().id, assignment.name) if "made" in request.args else None
    return page(
        "staff/release",
        state=state_of(assignment.name),
        stages=progress.tally(site().marks.of(assignment), queued).stages,
        warnings=release.release_warnings(course, book, assignment),
        formats=FORMATS,
        export=export,
        checksum=digest(export.data) if export else "",
    )


@routes.post("/release/<any(published, marks, solutions):what>")
def change(assignment: Assignment, what: str) -> Response:
    course, book, undo = site().course, site().book, forms.ticked("undo")
    if what == "published":
        set_published(book, assignment, not undo, who=me().id)
        return done("It is no longer published." if undo else "It is published.", "release.show")
    thing: release.What = "marks" if what == "marks" else "solutions"
    if undo:
        release.withdraw(course, book, assignment, thing, who=me().id)
        return done(f"The {thing} are hidden again.", "release.show")
    warnings = release.release_warnings(course, book, assignment, thing)
    if warnings and not forms.ticked("force"):
        text = f"{' '.join(warnings)} The {thing} were not released: tick the box to go ahead."
        return again(GraderError(text), show, assignment)
    release.release(course, book, assignment, thing, who=me().id, force=True)
    return done(f"The {thing} are released.", "release.show")


@routes.post("/export")
def export(assignment: Assignment) -> Response:
    into = request.files.get("into")
    try:
        options = ExportOptions(
            into=into.read() if into else None,
            into_name=plain_name(into.filename or "") if into else "the export",
            column=forms.text("column") or None,
            out_of=forms.number("out_of"),
            **{name: forms.ticked(name) for name in _SWITCHES},
        )
        made = site().renderers.call(export_marks, assignment, forms.text("lms"), options)
    except GraderError as error:
        return again(error, show, assignment)
    site().memory.hold_export(me().id, made)
    return done("", "release.show", made=1, _anchor="made")


@routes.post("/export/file")
def download(assignment: Assignment) -> Response:
    book, made = site().book, site().memory.held_export(me().id, assignment.name)
    if made is None or digest(made.data) != forms.text("checksum"):
        return again(GraderError("That file is no longer held. Make it again."), show, assignment)
    with book.transaction():
        made.record(book)
        decide(book, assignment.name, "export", len(made.cells), subject=made.target, who=me().id)
    return pages.download(made.filename, made.data)
