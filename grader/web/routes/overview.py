"""The tutor's view of the course and of one class."""

from flask import Blueprint, Response, request

from grader.errors import GraderError
from grader.formats import wording
from grader.gradebook import accounts, jobs
from grader.gradebook.attempts import attempts_by_owner
from grader.gradebook.shares import shares
from grader.gradebook.students import list_students
from grader.lms.intake import held
from grader.tutor import progress
from grader.tutor.facade import OpenAssignment
from grader.web import forms
from grader.web.finding_pages import change_text
from grader.web.guard.headers import STANDALONE_POLICY
from grader.web.pages import done, page, url
from grader.web.site import site

routes = Blueprint("overview", __name__, url_prefix="/staff")

HISTORY_PAGE = 200


@routes.get("")
def assignments() -> Response:
    course, book = site().course, site().book
    rows, broken = [], {}
    for name in course.assignment_names():
        try:
            each = site().open(site().assignments.current(name))
            rows.append((each.spec, each.release_state(), len(attempts_by_owner(book, name))))
        except GraderError as error:
            broken[name] = str(error)
    return page(
        "staff/assignments",
        rows=rows,
        broken=broken,
        students=len(list_students(book)),
        linked=len(accounts.students_with_a_way_in(book)),
    )


@routes.get("/assignments/<assignment>")
def whole_class(assignment: OpenAssignment) -> Response:
    book = assignment.book
    with book.snapshot():
        queued, marks = jobs.being_graded(book, assignment.name), site().marks.of(assignment.spec)
    wanted = {name: request.args.get(name, "").strip() for name in ("section", "stage", "find")}
    staged = [(mark, progress.stage_of(mark, queued)) for mark in marks]
    rows = [
        (mark, stage)
        for mark, stage in staged
        if wanted["section"] in ("", mark.section)
        and wanted["stage"] in ("", stage)
        and wording.finds(wanted["find"], f"{mark.name} {mark.student}")
    ]
    rows.sort(key=lambda row: wording.folded(row[0].name or row[0].student))
    marking = progress.marking_by(
        site().marks.to_mark(assignment.spec).values(), shares(book, assignment.name)
    )
    return page(
        "staff/class",
        state=assignment.release_state(),
        stages=progress.STAGES,
        whole=progress.tally(marks, queued),
        sections={
            section: progress.tally((m for m in marks if m.section == section), queued)
            for section in sorted({mark.section for mark in marks})
        },
        markers=progress.by_marker(marking),
        failed=jobs.failed_jobs(book, assignment.name),
        wanted=wanted,
        rows=rows,
    )


@routes.get("/assignments/<assignment>/review")
def review(assignment: OpenAssignment) -> Response:
    book = assignment.book
    with book.snapshot():
        queued, marks = jobs.being_graded(book, assignment.name), site().marks.of(assignment.spec)
        waiting = {m.owner: m for m in marks if progress.stage_of(m, queued) == "review"}
        rows = [(mark, forms.last_seen(assignment.name, mark)) for mark in waiting.values()]
    return page(
        "staff/review",
        marks=rows,
        attempts=attempts_by_owner(book, assignment.name),
        grading=len(queued),
        failed=jobs.failed_jobs(book, assignment.name),
        unmatched=held.waiting(book, assignment.name),
    )


@routes.post("/assignments/<assignment>/retry")
def retry(assignment: OpenAssignment) -> Response:
    count = jobs.requeue(assignment.book, "failed", assignment.name)
    text = f"{wording.count(count, 'job')} went back in the queue."
    return done(text if count else "No job is failing now.", "overview.review", tone="info")


@routes.get("/assignments/<assignment>/history")
def history(assignment: OpenAssignment) -> Response:
    assignment.catch_up()
    events = assignment.timeline(None, change_text)[::-1]
    start = min(max(request.args.get("from", 0, type=int), 0), len(events))
    end = start + HISTORY_PAGE
    return page("staff/history", events=events[start:end], older=end if end < len(events) else 0)


@routes.get("/assignments/<assignment>/report")
def report(assignment: OpenAssignment) -> Response:
    html = site().renderers.call(
        OpenAssignment.report_html, assignment, back=url("overview.whole_class")
    )
    return Response(html, headers={"Content-Security-Policy": STANDALONE_POLICY})
