"""A student's assignments, handouts, uploads and receipts."""

from flask import Blueprint, Response, g
from werkzeug.exceptions import NotFound

from grader.errors import GraderError
from grader.gradebook import jobs
from grader.gradebook.attempts import Attempt, attempts_of, list_files
from grader.gradebook.blobs import read_blob
from grader.gradebook.dealing import is_dealt
from grader.gradebook.groups import members, owner_of
from grader.gradebook.marks.deadlines import lateness_of
from grader.gradebook.practice import practices_of
from grader.gradebook.students import get_student
from grader.tutor.availability import is_shown
from grader.tutor.facade import OpenAssignment
from grader.web import uploads
from grader.web.guard import rates
from grader.web.pages import done, download, page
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
            mark = each.student_mark(me().id) if now.marks else None
            rows.append((each.spec, now, _own_attempts(each), mark))
    rows.sort(key=lambda row: (not row[1].uploads, not row[1].deadline.due, row[1].deadline.due))
    return page("student/assignments", rows=rows, broken=broken)


@routes.get("/<assignment>")
def assignment(assignment: OpenAssignment) -> Response:
    book, policy = assignment.book, assignment.policy
    team = members(book, assignment.name, owner_of(book, assignment.name, me().id))
    dealt = is_dealt(book, assignment.spec, owner_of(book, assignment.name, me().id))
    own = assignment.given_to(me().id) if dealt else assignment.spec
    attempts = reversed(_own_attempts(assignment))
    return page(
        "student/assignment",
        assignment=own,
        attempts=[(a, list_files(book, a), jobs.check_of(book, a.id)) for a in attempts],
        partners=[get_student(book, each).name or each for each in team if each != me().id],
        late=lateness_of(policy, g.availability.deadline, uploads.arrival_time(), False),
        is_project=any(question.project for question in own.questions),
        practices=practices_of(book, assignment.name, me().id),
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
    attempt = assignment.hand_in(me().id, files, uploads.arrival_time())
    return done("", "student.receipt", attempt=attempt.id)


@routes.get("/<assignment>/receipts/<int:attempt>")
def receipt(assignment: OpenAssignment, attempt: Attempt) -> Response:
    book, policy = assignment.book, assignment.policy
    check = jobs.check_of(book, attempt.id)
    return page(
        "student/receipt",
        assignment=assignment.given_to(me().id),
        attempt=attempt,
        sender=get_student(book, attempt.student),
        files=list_files(book, attempt),
        lateness=lateness_of(policy, g.availability.deadline, attempt.submitted_at, attempt.late),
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


def _own_attempts(assignment: OpenAssignment) -> list[Attempt]:
    book, zone = assignment.book, assignment.policy.zone
    owner = owner_of(book, assignment.name, me().id)
    return [each for each in attempts_of(book, assignment.name, owner, zone) if not each.repairs]
