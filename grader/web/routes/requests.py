"""Answering regrade requests."""

from flask import Blueprint, Response
from werkzeug.exceptions import NotFound

from grader.errors import GraderError
from grader.gradebook.results import latest_result
from grader.tutor import appeals
from grader.tutor.facade import OpenAssignment
from grader.web import forms
from grader.web.finding_pages import caveat
from grader.web.pages import again, done, page

routes = Blueprint("requests", __name__, url_prefix="/staff/assignments/<assignment>/requests")


@routes.get("")
def show(assignment: OpenAssignment) -> Response:
    book, waiting, answered = assignment.book, [], []
    with book.snapshot():
        for appeal in appeals.appeals_in(book, assignment.name):
            mark = assignment.student_mark(appeal.student)
            if appeal.reply:
                answered.append((appeal, mark))
                continue
            result = latest_result(book, mark.attempt) if mark.attempt else None
            found = (
                next((p for p in result.parts if p.name == appeal.part), None) if result else None
            )
            waiting.append((appeal, mark, found, forms.last_seen(assignment.name, mark)))
    return page(
        "staff/requests", waiting=waiting, answered=answered[::-1], max_length=appeals.MAX_LENGTH
    )


@routes.post("/<int:number>")
def reply(assignment: OpenAssignment, number: int) -> Response:
    book = assignment.book
    asked = {each.request.id: each for each in appeals.appeals_in(book, assignment.name)}
    if (appeal := asked.get(number)) is None:
        raise NotFound
    try:
        with book.transaction():
            mark = assignment.student_mark(appeal.student)
            forms.check_unchanged(assignment.name, mark, lambda d: d.subject == appeal.part)
            text, score = forms.text("text"), forms.number("score")
            assignment.reply(appeal, text, score)
    except GraderError as error:
        return again(error, show, assignment)
    doubt = "" if score is None else caveat(assignment.student_mark(appeal.student))
    if not assignment.availability(appeal.student).marks:
        doubt = f"They cannot read it while their marks are hidden. {doubt}".strip()
    text = f"Your reply is saved. {doubt}" if doubt else "Your reply was sent."
    return done(text, "requests.show", tone="warn" if doubt else "good")
