"""A student's assignments, handouts, uploads and receipts."""

from flask import Blueprint, Response, g, request
from werkzeug.exceptions import NotFound

from grader.errors import GraderError
from grader.gradebook import jobs
from grader.gradebook.attempts import Attempt, list_files
from grader.gradebook.blobs import read_blob
from grader.gradebook.dealing import is_dealt
from grader.gradebook.groups import members
from grader.gradebook.marks.position import Placed, Position
from grader.gradebook.practice import practices_of
from grader.gradebook.students import get_student
from grader.grading.submissions.glance import plainly_wrong
from grader.tutor.appeals import Appeal, appeals_in
from grader.tutor.availability import Availability, is_shown
from grader.tutor.facade import OpenAssignment
from grader.web import position_words, uploads
from grader.web.confirming import confirm
from grader.web.guard import rates
from grader.web.pages import done, download, page, url
from grader.web.site import me, site
from grader.web.work import views

routes = Blueprint("student", __name__, url_prefix="/assignments")


@routes.get("")
def assignments() -> Response:
    course, book = site().course, site().book
    rows, broken = [], []
    for name in course.assignment_names():
        if not is_shown(book, name):
            continue
        try:
            each = site().open(site().assignments.for_students(name))
        except GraderError:
            broken.append(name)
            continue
        if (now := each.availability(me().id)).visible:
            position = each.position(me().id)
            rows.append((each.spec, now, position, _troubled(position), _replies(each, now)))
    rows.sort(key=lambda row: (not row[1].uploads, not row[1].deadline.due, row[1].deadline.due))
    return page("student/assignments", rows=rows, broken=broken)


@routes.get("/<assignment>")
def assignment(assignment: OpenAssignment) -> Response:
    book, position = assignment.book, assignment.position(me().id, uploads.arrival_time())
    team = members(book, assignment.name, position.mark.owner)
    dealt = is_dealt(book, assignment.spec, position.mark.owner)
    own = assignment.given_to(me().id) if dealt else assignment.spec
    return page(
        "student/assignment",
        assignment=own,
        position=position,
        troubled=_troubled(position),
        words=position_words,
        attempts=[
            (each, list_files(book, each.attempt), jobs.check_of(book, each.attempt.id))
            for each in reversed(position.attempts)
        ],
        partners=[get_student(book, each).name or each for each in team if each != me().id],
        is_project=any(question.project for question in own.questions),
        practices=practices_of(book, assignment.name, me().id),
        replies=_replies(assignment, g.availability),
    )


@routes.get("/<assignment>/worksheet")
def worksheet(assignment: OpenAssignment) -> Response:
    body = site().renderers.call(views.worksheet, assignment, me().id)
    return page("student/worksheet", body=body, solved=False)


@routes.get("/<assignment>/handout/<any(notebook, script):form>")
def handout(assignment: OpenAssignment, form: str) -> Response:
    return download(*site().renderers.call(views.handout, assignment, me().id, form))


@routes.post("/<assignment>/uploads")
def upload(assignment: OpenAssignment) -> Response:
    files = uploads.uploaded_files()
    site().limiter.spend(me().id, *rates.UPLOADS)
    arrived, wrong = uploads.arrival_time(), plainly_wrong(files, assignment.name)
    _ask_if_harmful(assignment, wrong, assignment.position(me().id, arrived))
    attempt = assignment.hand_in(me().id, files, arrived)
    # In a rush, the checks that would say so can be minutes away.
    return done(
        wrong, "student.receipt", tone="bad", attempt=attempt.id, doubt=1 if wrong else None
    )


def _ask_if_harmful(assignment: OpenAssignment, wrong: str, now: Position) -> None:
    """A student cannot take an upload back. With nothing to lose by it, it goes straight in."""
    new, earlier = now.upload, now.in_play
    if new.fate != "counts" or now.mark.excused:
        return
    effects = []
    if wrong:
        effects.append(f"{wrong} It would probably earn no marks.")
    # Their page gave the cost as it was when they opened it.
    cost = new.lateness.percent
    if earlier and cost > max(earlier[-1].lateness.percent, _cost_shown(cost)):
        effects.append(f"Time has passed since you opened the page: it is {new.lateness.text}.")
    if earlier:
        loss = "It would count in place of your earlier upload, which stands if you cancel."
    elif assignment.policy.counts == "first":
        loss = "Only your first upload counts, so you could not replace it."
    else:
        return
    if effects:
        back = url("student.assignment")
        confirm("Hand this in all the same?", [*effects, loss], "Hand it in", back)


def _cost_shown(default: float) -> float:
    return request.form.get("cost", default, type=float)


@routes.get("/<assignment>/receipts/<int:attempt>")
def receipt(assignment: OpenAssignment, attempt: Attempt) -> Response:
    book, position = assignment.book, assignment.position(me().id)
    check = jobs.check_of(book, attempt.id)
    return page(
        "student/receipt",
        assignment=assignment.given_to(me().id),
        attempt=attempt,
        sender=get_student(book, attempt.student),
        files=list_files(book, attempt),
        position=position,
        placed=position.of(attempt),
        doubted="doubt" in request.args,
        words=position_words,
        check=check,
        ahead=jobs.jobs_ahead(book, check) if check and check.state == "waiting" else 0,
    )


@routes.get("/<assignment>/receipts/<int:attempt>/files/<int:number>")
def own_file(assignment: OpenAssignment, attempt: Attempt, number: int) -> Response:
    return stored_file(attempt, number)


def stored_file(attempt: Attempt, number: int, stem: str | None = None) -> Response:
    """The file at a position from 1. With `stem`, it keeps only the ending of its name."""
    files = list_files(site().book, attempt)
    if not 1 <= number <= len(files):
        raise NotFound
    file = files[number - 1]
    name = stem + uploads.ending(file.name) if stem else file.name
    return download(name, read_blob(site().book, file.digest))


def _troubled(position: Position) -> bool:
    """Whether the public checks found fault with the file of every upload that can count."""

    def faulty(placed: Placed) -> bool:
        check = None if placed.repaired else jobs.check_of(site().book, placed.attempt.id)
        return bool(check and check.state == "done" and check.outcome["problems"])

    return bool(position.in_play) and all(map(faulty, position.in_play))


def _replies(assignment: OpenAssignment, now: Availability) -> list[Appeal]:
    """Their answered regrade requests. These give scores, so they come and go with the marks."""
    asked = appeals_in(assignment.book, assignment.name, me().id) if now.marks else []
    return [each for each in asked if each.reply]
