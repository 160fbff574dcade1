"""Where an assignment stands, and the one next step."""

from datetime import datetime

from flask import Blueprint, Response

from grader.gradebook import jobs
from grader.gradebook.tasks import tasks_of
from grader.tutor import status_words
from grader.tutor.facade import OpenAssignment
from grader.tutor.tasks.run import stage_of
from grader.web.guard.rules import RULES
from grader.web.pages import page, when
from grader.web.site import me, site

routes = Blueprint("week", __name__, url_prefix="/staff/assignments/<assignment>")

_PAGES = {
    "roster": "course.roster",
    "due": "due.show",
    "hand-out": "handouts.show",
    "reissue": "handouts.show",
    "take-in": "work.show",
    "match": "work.show",
    "grade": "work.show",
    "grading": "overview.whole_class",
    "review": "overview.review",
    "regrade": "regrades.show",
    "mark": "marking.parts",
    "reply": "requests.show",
    "export": "release.show",
    "feedback": "returning.show",
    "backup": "course.backup",
    "lms-match": "lms.show",
    "release": "release.show",
    "lms-marks": "lms.marks",
}
_SHOWN_TASKS = 8


@routes.get("/week")
def show(assignment: OpenAssignment) -> Response:
    status = assignment.status(site().marks.of(assignment.spec))
    is_head = me().role == "head"

    def show_time(moment: datetime) -> str:
        return when(moment, assignment.spec).striptags()

    return page(
        "week/week",
        standing=status,
        step=status_words.next_step(status, show_time),
        lines=status_words.lines(status, show_time),
        current=status_words.line_of(status.next),
        state=assignment.release_state(),
        pages={key: to for key, to in _PAGES.items() if me().role in (RULES[to].roles or ())},
        is_for_head=not is_head and status.next in _PAGES,
        stage=status.task and stage_of(status.task),
        tasks=tasks_of(assignment.book, assignment.name)[:_SHOWN_TASKS] if is_head else [],
        failed=jobs.failed_jobs(assignment.book, assignment.name),
    )
