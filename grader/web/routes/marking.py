"""Marking written answers, one part at a time. Addresses name attempts, never students."""

from dataclasses import dataclass

from flask import Blueprint, Response, g, request
from werkzeug.exceptions import NotFound

from grader.checks.questions.model import Part
from grader.errors import GraderError
from grader.formats import wording
from grader.gradebook import accounts
from grader.gradebook.attempts import Attempt
from grader.gradebook.marks.derive import each_mark
from grader.gradebook.marks.model import StudentMark
from grader.gradebook.marks.rubrics import rubric_of, rubric_score
from grader.gradebook.shares import shares
from grader.tutor import progress
from grader.tutor.facade import OpenAssignment
from grader.tutor.marking.shares import By
from grader.web import forms
from grader.web.pages import again, done, page
from grader.web.site import me, site

routes = Blueprint("marking", __name__, url_prefix="/staff/assignments/<assignment>/marking")


@dataclass(frozen=True)
class _Answer:
    attempt: int
    waiting: bool
    dealt_to: str


@routes.get("")
def parts(assignment: OpenAssignment) -> Response:
    book = assignment.book
    marks = site().marks.to_mark(assignment.spec).values()
    rows = progress.marking_by(marks, shares(book, assignment.name))
    written = [part for part in assignment.parts.values() if part.type.marked_by_hand]
    titles = {question.id: question.title for question in assignment.spec.questions}
    return page(
        "staff/parts",
        parts=[
            (
                part,
                titles[assignment.spec.question_of(part.name)],
                progress.by_marker({key: row for key, row in rows.items() if key[1] == part.name}),
            )
            for part in written
        ],
        summed=progress.summed,
        tutors=accounts.list_tutors(book),
    )


@routes.post("/deal")
def deal(assignment: OpenAssignment) -> Response:
    ways: dict[str, By] = {"section": "section", "question": "question"}
    try:
        names = [
            accounts.get_tutor(assignment.book, name).name
            for name in request.form.getlist("marker")
        ]
        by, afresh = ways.get(forms.text("by"), "evenly"), forms.ticked("afresh")
        markers = dict.fromkeys(names, ())
        allotted = assignment.share_out(markers, by, afresh=afresh)
    except GraderError as error:
        return again(error, parts, assignment)
    return done(f"Dealt {wording.count(len(allotted), 'answer')}.", "marking.parts")


@routes.post("/names")
def names(assignment: OpenAssignment) -> Response:
    accounts.set_hide_names(assignment.book, g.token, forms.ticked("hide"))
    part, attempt = forms.text("part"), forms.text("attempt")
    if part in assignment.parts and attempt.isascii() and attempt.isdigit() and len(attempt) < 19:
        return done("", "marking.answer", part=part, attempt=int(attempt))
    return done("", "marking.parts")


@routes.get("/parts/<part>")
def start(assignment: OpenAssignment, part: Part) -> Response:
    answers = _answers(assignment, part)
    if "all" in request.args and answers:
        return done("", "marking.answer", part=part.name, attempt=answers[0].attempt)
    return _go_on(assignment, part, answers, 0, helping="helping" in request.args)


@routes.get("/parts/<part>/<int:attempt>")
def answer(assignment: OpenAssignment, part: Part, attempt: Attempt) -> Response:
    book, key = assignment.book, (assignment.name, part.name, attempt.id)
    answers = _answers(assignment, part)
    mark = _mark_of(assignment, attempt)
    if part.name not in mark.parts:
        raise NotFound
    if not (mark.attempt and mark.attempt.id == attempt.id):
        return page("staff/replaced", status=409 if g.get("problem") else 200, part=part, mark=mark)
    site().memory.open(me().id, key)
    given, rubric = mark.parts[part.name], rubric_of(book, assignment.spec, part.name)
    summed = rubric_score((item for item in rubric if item.key in given.items), part.points)
    return page(
        "staff/answer",
        part=part,
        attempt=attempt,
        mark=mark,
        given=given,
        rubric=rubric,
        by_hand=given.source == "marker" and (not rubric or given.score != summed),
        ticks=request.form.getlist("item") if g.get("problem") else given.items,
        exhibit=site().renderers.call(OpenAssignment.shown_answer, assignment, attempt, part.name),
        total=len(answers),
        waiting=sum(each.waiting for each in answers),
        earlier=max((a.attempt for a in answers if a.attempt < attempt.id), default=None),
        later=min((a.attempt for a in answers if a.attempt > attempt.id), default=None),
        dealt_to=next((a.dealt_to for a in answers if a.attempt == attempt.id), ""),
        also_open=site().memory.open_by_others(me().id).get(key),
    )


@routes.post("/parts/<part>/<int:attempt>")
def save(assignment: OpenAssignment, part: Part, attempt: Attempt) -> Response:
    book, items = assignment.book, request.form.getlist("item")
    try:
        score = forms.number("score")
        if forms.ticked("nothing") == bool(items) and (items or score is None):
            raise GraderError("Tick what the answer earns, or “None of these”, or give a score.")
        with book.transaction():
            mark = _mark_of(assignment, attempt)
            if not (mark.attempt and mark.attempt.id == attempt.id):
                raise GraderError("Your mark was not saved.")
            assignment.mark_written(
                attempt.student,
                part.name,
                items=items,
                score=score,
                comment=forms.text("comment"),
                seen=forms.serial("seen"),
                attempt=attempt.id,
            )
    except GraderError as error:
        return again(error, answer, assignment, part, attempt)
    answers = _answers(assignment, part)
    dealt_to = next((a.dealt_to for a in answers if a.attempt == attempt.id), "")
    helping = mark.parts[part.name].status == "unmarked" and dealt_to not in ("", me().id)
    return _go_on(assignment, part, answers, attempt.id, helping=helping)


def _go_on(
    assignment: OpenAssignment, part: Part, answers: list[_Answer], after: int, *, helping: bool
) -> Response:
    """To the next unmarked answer: one's own share first, then those dealt to nobody."""
    taken = site().memory.open_by_others(me().id)
    waiting = [a for a in answers if a.waiting and (helping or a.dealt_to in ("", me().id))]

    def turn(answer: _Answer) -> tuple[bool, bool, bool, int]:
        busy = (assignment.name, part.name, answer.attempt) in taken
        return busy, answer.dealt_to != me().id, answer.attempt <= after, answer.attempt

    saved = "Saved. " if after else ""
    if not waiting:
        others = sum(each.waiting for each in answers)
        whose = "in your share of" if others else "in"
        return done(f"{saved}Nothing is left to mark {whose} {part.name}.", "marking.parts")
    return done(saved, "marking.answer", part=part.name, attempt=min(waiting, key=turn).attempt)


def _answers(assignment: OpenAssignment, part: Part) -> list[_Answer]:
    """Those that need a marker or had one, in order of arrival, which gives no name away."""
    allotted = shares(assignment.book, assignment.name)
    found = [
        _Answer(mark.attempt.id, given.status == "unmarked", allotted.get((owner, part.name), ""))
        for owner, mark in site().marks.to_mark(assignment.spec).items()
        if mark.attempt and (given := mark.parts.get(part.name))
        if given.status == "unmarked" or given.marker
    ]
    return sorted(found, key=lambda answer: answer.attempt)


def _mark_of(assignment: OpenAssignment, attempt: Attempt) -> StudentMark:
    marks = each_mark(assignment.book, assignment.spec, [attempt.owner])
    return max(marks, key=lambda mark: len(mark.unmarked))
