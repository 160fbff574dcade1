"""Taking in an LMS's download, and the work in it that matched nobody."""

from flask import Blueprint, Response, request

from grader.errors import GraderError
from grader.gradebook.intakes import undoable
from grader.gradebook.students import list_students
from grader.gradebook.tasks import tasks_of
from grader.tutor.facade import OpenAssignment
from grader.web import forms
from grader.web.confirming import confirm
from grader.web.pages import again, done, download, page, url
from grader.web.routes.tasks import start
from grader.web.settings import MAX_DOWNLOAD_MB
from grader.web.site import site
from grader.web.uploads import given_files

routes = Blueprint("work", __name__, url_prefix="/staff/assignments/<assignment>/work")

SHOWN_STRAYS = 30


@routes.get("")
def show(assignment: OpenAssignment) -> Response:
    return page(
        "week/work",
        standing=assignment.status(site().marks.of(assignment.spec)),
        strays=assignment.strays(SHOWN_STRAYS),
        settled=assignment.settled_strays(),
        students=list_students(assignment.book),
        intakes=undoable(assignment.book, assignment.name),
        limit=MAX_DOWNLOAD_MB,
    )


@routes.post("")
def take_in(assignment: OpenAssignment) -> Response:
    try:
        if not (uploads := given_files("download", "worksheet")):
            raise GraderError("Choose the download first.")
        return start("take-in", uploads=uploads)
    except GraderError as error:
        return again(error, show, assignment)


@routes.post("/grade")
def grade(assignment: OpenAssignment) -> Response:
    try:
        return start("grade")
    except GraderError as error:
        return again(error, show, assignment)


@routes.post("/undo")
def undo(assignment: OpenAssignment) -> Response:
    try:
        with assignment.book.transaction():
            if any(task.pending for task in tasks_of(assignment.book, assignment.name)):
                raise GraderError("A task is in the queue. Take this back once it has ended.")
            latest = undoable(assignment.book, assignment.name)[:1]
            if [each.id for each in latest] != [forms.serial("intake")]:
                raise GraderError("That is no longer the latest download, so nothing was undone.")
            effects = [
                "The work that came only with it stops counting, and marks move at once.",
                "Taking it in again brings that work back, with any marks given to it.",
            ]
            confirm(f"Take back {latest[0].source}?", effects, "Take it back", url("work.show"))
            lines = assignment.undo_intake(None, who=assignment.who)
    except GraderError as error:
        return again(error, show, assignment)
    return done(lines[0], "work.show")


@routes.post("/strays/<any(give, ignore, undo):action>")
def settle(assignment: OpenAssignment, action: str) -> Response:
    label, back = request.form.get("label", ""), url("work.show")
    try:
        if action == "give":
            student = assignment.student_called(forms.text("student"))
            name = student.name or student.id
            if warnings := assignment.stray_warnings(label, student.id):
                confirm(f"Give this work to {name}?", warnings, "Give it to them", back)
            assignment.give_stray(label, student.id)
            said = f"The work now counts for {name}, and is in the queue to be graded."
        elif action == "ignore":
            effects = [
                "It counts for nobody, and our copy of its files is removed.",
                "The same files are passed over in later downloads, unless you take this back.",
            ]
            confirm(f"Set {label[:80]} aside?", effects, "Set it aside", back)
            assignment.ignore_stray(label)
            said = "That work is set aside, and counts for nobody."
        else:
            assignment.unassign(label)
            said = "That decision is taken back. Work that was set aside returns with its download."
    except GraderError as error:
        return again(error, show, assignment)
    return done(said, "work.show" if action == "undo" or assignment.unmatched() else "week.show")


@routes.get("/strays/file")
def stray_file(assignment: OpenAssignment) -> Response:
    try:
        return download("unmatched.zip", assignment.stray_zip(request.args.get("label", "")))
    except GraderError:
        return done("That work is no longer waiting.", "work.show", tone="info")
