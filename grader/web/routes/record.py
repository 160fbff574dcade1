"""One student's record: their mark, attempts and history, and what a tutor can change."""

from collections.abc import Callable
from typing import Any

from flask import Blueprint, Response, request
from werkzeug.exceptions import BadRequest

from grader.errors import GraderError
from grader.gradebook import jobs
from grader.gradebook.attempts import Attempt, attempts_of, list_files
from grader.gradebook.decisions import Decision
from grader.gradebook.history import Change
from grader.gradebook.marks.decided import Decided
from grader.gradebook.marks.model import StudentMark, points
from grader.gradebook.results import latest_result
from grader.gradebook.students import Student, get_student
from grader.tutor import appeals, progress
from grader.tutor.facade import OpenAssignment
from grader.web import forms, uploads
from grader.web.confirming import confirm
from grader.web.finding_pages import caveat, change_text, merged
from grader.web.memory import Notice
from grader.web.pages import again, done, page, url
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
    decided = Decided.load(book, name, [student.id, mark.owner])
    return page(
        "staff/record",
        student=student,
        mark=mark,
        seen=seen,
        flags=merged(mark.notices),
        stage=progress.stage_of(mark, jobs.being_graded(book, name)),
        stages=progress.STAGES,
        results={part.name: part for part in result.parts} if result else {},
        attempts=[(attempt, list_files(book, attempt)) for attempt in reversed(attempts)],
        extension=decided.last(student.id, "extension"),
        waived=decided.value(student.id, "waiver"),
        appeals=appeals.appeals_in(book, name, student.id),
        events=assignment.timeline(student.id, change_text)[::-1],
        cleared=decided.last(
            mark.owner, "resolved", attempt=mark.attempt.id if mark.attempt else None
        ),
        chosen=decided.value(mark.owner, "counts"),
        asked=request.args,
    )


_ACTIONS = "override, extend, resolve, excuse, waive, count, time, grade, reopen, unrepair, numbers"


@routes.post(f"/students/<student>/<any({_ACTIONS}):action>")
def change(assignment: OpenAssignment, student: Student, action: str) -> Response:
    back = "overview.review" if forms.text("back") == "review" else "record.show"
    place: dict[str, Any] = {} if back == "overview.review" else {"student": student.id}
    try:
        with assignment.book.transaction():
            before = assignment.student_mark(student.id)
            forms.check_unchanged(assignment.name, before, _bearing_on(action))
            moved = [] if action == "grade" else _act(assignment, student.id, action)
            queued = assignment.queue_if_ungraded(student.id)
            after = assignment.student_mark(student.id)
    except GraderError as error:
        return again(error, show, assignment, student)
    name = student.name or student.id
    if queued:
        text = f"The work of {name} is in the queue to be graded."
        return done(text if action == "grade" else f"Saved. {text}", back, tone="info", **place)
    if action == "grade":
        return done(f"{name} has no work that waits to be graded.", back, tone="info", **place)
    own = [change_text(each) for each in moved if each.student == student.id]
    said = [f"Saved. {name}: {own[-1] if own else 'the mark did not move'}."]
    doubt = "" if action in ("excuse", "reopen") else caveat(after)
    if action == "extend" and after.due:
        due = assignment.policy.show(after.due)
        said.append(f"Their due time is now {due}." if after.due != before.due else "")
        doubt = doubt if after.due != before.due else f"Their due time stays {due}."
    text = " ".join(filter(None, (*said, doubt)))
    return done(text, back, tone="warn" if doubt else "good", **place)


def _bearing_on(action: str) -> Callable[[Decision], bool]:
    if action == "override":
        part = forms.text("part")
        return lambda d: d.subject == part and d.kind in ("override", "written")
    kinds = {
        "extend": ("extension",),
        "resolve": ("resolved", "override"),
        "reopen": ("resolved", "override"),
        "unrepair": ("repair", "counts"),
        "numbers": ("numbers",),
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
    back = url("record.show", student=student)
    if action == "extend":
        until = None if undo else forms.text("until")
        if until is not None and (effects := assignment.extension_effects(student, until, reason)):
            confirm("Give this extension?", effects, "Give it", back)
        return assignment.extend(student, until, reason=reason)
    if action == "resolve" and forms.text("zero") == "all":
        return assignment.give_zero(student, reason=reason)
    if action == "resolve":
        return assignment.resolve(student, zero=forms.ticked("zero"), reason=reason)
    if action == "reopen":
        return assignment.reopen(student, reason=reason)
    if action == "unrepair":
        return assignment.undo_repair(student, reason=reason, attempt=forms.serial("attempt"))
    if action == "numbers":
        assignment.use_numbers_of(student)
        effect = "The group's own numbers are dropped, and all its work is graded again."
        confirm(f"Grade the group on the numbers of {student}?", [effect], "Use them", back)
        return []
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
    student = get_student(assignment.book, attempt.student)
    before = assignment.student_mark(student.id)
    try:
        site().renderers.call(
            OpenAssignment.repair,
            assignment,
            attempt,
            uploads.uploaded_files(),
            reason=forms.text("reason"),
            unsafe=site().settings.unsafe,
        )
    except GraderError as error:
        return again(error, show, assignment, student)
    except BadRequest as error:
        return again(GraderError(error.description), show, assignment, student)
    text, tone = _about_repair(attempt, before, assignment.student_mark(student.id))
    opened: dict[str, Any] = {} if tone == "good" else {"fold": "unrepair"}
    return done(text, "record.show", tone=tone, student=student.id, **opened)


def _about_repair(original: Attempt, before: StudentMark, after: StudentMark) -> Notice:
    if not after.attempt or after.attempt.repairs != (original.repairs or original.id):
        return Notice("The copy is kept, and does not count: another attempt does.", "warn")
    undo = "If it was the wrong file, take the repair back."
    if doubt := caveat(after):
        return Notice(f"The copy is in place of the original. {doubt} {undo}", "warn")
    score = f"The copy counts. Its autograded parts earn {points(after.auto)}"
    if (after.auto or 0) <= (before.auto or 0):
        return Notice(f"{score}, where the last earned {points(before.auto)}. {undo}", "warn")
    return Notice(f"{score}, up from {points(before.auto)}. The original is kept.")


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
