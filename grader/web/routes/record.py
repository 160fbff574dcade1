"""One student's record: their mark, attempts and history, and what a tutor can change."""

from collections.abc import Callable
from typing import Any

from flask import Blueprint, Response

from grader.course.assignment import Assignment
from grader.errors import GraderError
from grader.gradebook import jobs
from grader.gradebook.attempts import Attempt, attempts_of, list_files
from grader.gradebook.decisions import Decision
from grader.gradebook.history import Change
from grader.gradebook.marks.changes import describe
from grader.gradebook.marks.decided import Decided
from grader.gradebook.marks.derive import student_mark
from grader.gradebook.results import latest_result
from grader.gradebook.students import Student, get_student
from grader.tutor import appeals, corrections, extensions, progress
from grader.tutor.timeline import timeline
from grader.web import forms, uploads
from grader.web.pages import again, done, page
from grader.web.routes.student import stored_file
from grader.web.site import me, site
from grader.web.work import views

routes = Blueprint("record", __name__, url_prefix="/staff/assignments/<assignment>")


@routes.get("/students/<student>")
def show(assignment: Assignment, student: Student) -> Response:
    book, name = site().book, assignment.name
    with book.snapshot():
        mark = student_mark(site().course, book, assignment, student.id)
        seen = forms.last_seen(name, mark)
    attempts = attempts_of(book, name, mark.owner, assignment.config.policy.zone)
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
        events=timeline(book, assignment, student.id)[::-1],
    )


@routes.post(
    "/students/<student>/<any(override, extend, resolve, excuse, waive, count, time, grade):action>"
)
def change(assignment: Assignment, student: Student, action: str) -> Response:
    course, book = site().course, site().book
    back = "overview.review" if forms.text("back") == "review" else "record.show"
    place = {} if back == "overview.review" else {"student": student.id}
    try:
        with book.transaction():
            mark = student_mark(course, book, assignment, student.id)
            forms.check_unchanged(assignment.name, mark, _bearing_on(action))
            moved = [] if action == "grade" else _act(assignment, student.id, action)
            # A change of time or of choice can make an attempt count that was never graded.
            mark = student_mark(course, book, assignment, student.id)
            if mark.attempt and any(cause.ours for cause in mark.causes):
                jobs.enqueue(book, "grade", assignment.name, mark.attempt.student)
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


def _act(assignment: Assignment, student: str, action: str) -> list[Change]:
    whose = (site().course, site().book, assignment, student)
    why: dict[str, Any] = {"reason": forms.text("reason"), "who": me().id}
    undo = forms.ticked("undo")
    if action == "override":
        if (score := None if undo else forms.number("score")) is None and not undo:
            raise GraderError("Give the new score.")
        alone = forms.ticked("alone")
        return corrections.override(*whose, forms.text("part"), score, alone=alone, **why)
    if action == "extend":
        return extensions.extend(*whose, None if undo else forms.text("until"), **why)
    if action == "resolve":
        return corrections.resolve(*whose, zero=forms.ticked("zero"), **why)
    if action == "count":
        return corrections.choose_attempt(*whose, None if undo else forms.serial("attempt"), **why)
    if action == "time":
        attempt = forms.serial("attempt")
        return extensions.set_time(*whose, forms.text("time"), attempt=attempt, **why)
    return (extensions.excuse if action == "excuse" else extensions.waive)(*whose, undo=undo, **why)


@routes.post("/attempts/<int:attempt>/repair")
def repair(assignment: Assignment, attempt: Attempt) -> Response:
    files, reason = uploads.uploaded_files(), forms.text("reason")
    try:
        site().renderers.call(
            views.repair, assignment, attempt, files, reason, me().id, site().settings.unsafe
        )
    except GraderError as error:
        return again(error, show, assignment, get_student(site().book, attempt.student))
    notice = "The repaired copy is graded, and the original is kept."
    return done(notice, "record.show", student=attempt.student)


@routes.get("/attempts/<int:attempt>")
def notebook(assignment: Assignment, attempt: Attempt) -> Response:
    return page(
        "staff/notebook",
        attempt=attempt,
        student=get_student(site().book, attempt.student),
        files=list_files(site().book, attempt),
        cells=site().renderers.call(views.notebook, assignment, attempt, me().hide_names),
    )


@routes.get("/attempts/<int:attempt>/files/<int:number>")
def file(assignment: Assignment, attempt: Attempt, number: int) -> Response:
    return stored_file(
        attempt, number, f"attempt-{attempt.id}-{number}" if me().hide_names else None
    )
