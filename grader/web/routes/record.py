"""One student's record: their mark, attempts and history, and what a tutor can change."""

from collections.abc import Callable
from typing import Any

from flask import Blueprint, Response

from grader.errors import GraderError
from grader.gradebook import jobs
from grader.gradebook.attempts import Attempt, attempts_of, list_files
from grader.gradebook.decisions import Decision
from grader.gradebook.history import Change
from grader.gradebook.marks.changes import describe
from grader.gradebook.marks.decided import Decided
from grader.gradebook.results import latest_result
from grader.gradebook.students import Student, get_student
from grader.tutor import appeals, progress
from grader.tutor.facade import OpenAssignment
from grader.web import forms, uploads
from grader.web.pages import again, done, page
from grader.web.routes.student import stored_file
from grader.web.site import me, site
from grader.web.work import views

routes = Blueprint("record", __name__, url_prefix="/staff/assignments/<assignment>")


@routes.get("/students/<student>")
def show(assignment: OpenAssignment, student: Student) -> Response:
    book, name = assignment.book, assignment.name
    with book.snapshot():
        mark = assignment.student_mark(student.id)
        seen = forms.last_seen(name, mark)
    attempts = attempts_of(book, name, mark.owner, assignment.policy.zone)
    result = latest_result(book, mark.attempt) if mark.attempt else None
    decided = Decided.load(book, name, [student.id])
    return page(
        "staff/record",
        student=student,
        mark=mark,
        seen=seen,
        stage=progress.stage_of(mark, jobs.being_graded(book, name)),
        stages=progress.STAGES,
        results={part.name: part for part in result.parts} if result else {},
        attempts=[(attempt, list_files(book, attempt)) for attempt in reversed(attempts)],
        extension=decided.value(student.id, "extension"),
        waived=decided.value(student.id, "waiver"),
        appeals=appeals.appeals_in(book, name, student.id),
        events=assignment.timeline(student.id)[::-1],
    )


@routes.post(
    "/students/<student>/<any(override, extend, resolve, excuse, waive, count, time, grade):action>"
)
def change(assignment: OpenAssignment, student: Student, action: str) -> Response:
    back = "overview.review" if forms.text("back") == "review" else "record.show"
    place: dict[str, Any] = {} if back == "overview.review" else {"student": student.id}
    try:
        with assignment.book.transaction():
            mark = assignment.student_mark(student.id)
            forms.check_unchanged(assignment.name, mark, _bearing_on(action))
            moved = [] if action == "grade" else _act(assignment, student.id, action)
            if assignment.queue_if_ungraded(student.id):
                notice = "Their work is in the queue to be graded."
                return done(notice if action == "grade" else f"Saved. {notice}", back, **place)
    except GraderError as error:
        return again(error, show, assignment, student)
    own = [describe(each) for each in moved if each.student == student.id]
    return done(
        f"Saved. {student.id}: {own[-1] if own else 'the mark did not move'}.", back, **place
    )


def _bearing_on(action: str) -> Callable[[Decision], bool]:
    if action == "override":
        part = forms.text("part")
        return lambda d: d.subject == part and d.kind in ("override", "written")
    kinds = {
        "extend": ("extension",),
        "resolve": ("resolved", "override"),
        "excuse": ("excused",),
        "waive": ("waiver",),
        "count": ("counts",),
        "time": ("time",),
    }.get(action, ())
    return lambda decision: decision.kind in kinds


def _act(assignment: OpenAssignment, student: str, action: str) -> list[Change]:
    reason, undo = forms.text("reason"), forms.ticked("undo")
    if action == "override":
        if (score := None if undo else forms.number("score")) is None and not undo:
            raise GraderError("Give the new score.")
        alone = forms.ticked("alone")
        return assignment.override(student, forms.text("part"), score, alone=alone, reason=reason)
    if action == "extend":
        return assignment.extend(student, None if undo else forms.text("until"), reason=reason)
    if action == "resolve":
        return assignment.resolve(student, zero=forms.ticked("zero"), reason=reason)
    if action == "count":
        return assignment.choose_attempt(
            student, None if undo else forms.serial("attempt"), reason=reason
        )
    if action == "time":
        attempt = forms.serial("attempt")
        return assignment.set_time(student, forms.text("time"), attempt=attempt, reason=reason)
    return (assignment.excuse if action == "excuse" else assignment.waive)(
        student, undo=undo, reason=reason
    )


@routes.post("/attempts/<int:attempt>/repair")
def repair(assignment: OpenAssignment, attempt: Attempt) -> Response:
    files, reason = uploads.uploaded_files(), forms.text("reason")
    try:
        site().renderers.call(
            OpenAssignment.repair,
            assignment,
            attempt,
            files,
            reason=reason,
            unsafe=site().settings.unsafe,
        )
    except GraderError as error:
        return again(error, show, assignment, get_student(assignment.book, attempt.student))
    notice = "The repaired copy is graded, and the original is kept."
    return done(notice, "record.show", student=attempt.student)


@routes.get("/attempts/<int:attempt>")
def notebook(assignment: OpenAssignment, attempt: Attempt) -> Response:
    return page(
        "staff/notebook",
        attempt=attempt,
        student=get_student(assignment.book, attempt.student),
        files=list_files(assignment.book, attempt),
        cells=site().renderers.call(views.notebook, assignment, attempt, me().hide_names),
    )


@routes.get("/attempts/<int:attempt>/files/<int:number>")
def file(assignment: OpenAssignment, attempt: Attempt, number: int) -> Response:
    return stored_file(
        attempt, number, f"attempt-{attempt.id}-{number}" if me().hide_names else None
    )
