"""Marking written answers, one part at a time. Addresses name attempts, never students."""

from flask import Blueprint, Response, g, request
from werkzeug.exceptions import NotFound

from grader.checks.questions.model import Part
from grader.errors import GraderError
from grader.formats import wording
from grader.gradebook import accounts
from grader.gradebook.attempts import Attempt
from grader.gradebook.decisions import Stale
from grader.gradebook.marks.model import points
from grader.gradebook.marks.rubrics import no_points_reason, rubric_score
from grader.gradebook.second_looks import settled_looks
from grader.gradebook.shares import shares
from grader.tutor import progress
from grader.tutor.facade import OpenAssignment
from grader.tutor.marking.differences import with_differences
from grader.tutor.marking.pile import Answer, OddGroup, Pile, paragraphs
from grader.tutor.marking.shares import By
from grader.tutor.marking.written import MarkingView
from grader.web import forms
from grader.web.pages import again, done, page
from grader.web.routes import code_comments
from grader.web.site import me, site

routes = Blueprint("marking", __name__, url_prefix="/staff/assignments/<assignment>/marking")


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
        odd={part.name: len(_odd_groups(assignment, part)) for part in written},
        just_saved=site().trail.before(me().id, assignment.name, None),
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
    pile = _pile(assignment, part)
    if "all" in request.args and pile.answers:
        site().trail.forget(me().id, assignment.name)
        return done("", "marking.answer", part=part.name, attempt=pile.answers[0].attempt)
    return _go_on(assignment, part, pile, None, helping="helping" in request.args)


@routes.get("/parts/<part>/<int:attempt>")
def answer(assignment: OpenAssignment, part: Part, attempt: Attempt) -> Response:
    view = assignment.marking_view(attempt, part.name)
    if view is None:
        raise NotFound
    mark, given = view.mark, view.given
    if not (mark.attempt and mark.attempt.id == attempt.id):
        on_lines = code_comments.shown_comments(assignment, attempt)["drafts"].values()
        sent = [text for text in (_comment(), *on_lines) if text]
        return page("staff/replaced", part=part, mark=mark, comments_sent=sent)
    key = (assignment.name, part.name, attempt.id)
    site().memory.open(me().id, key)
    pile = _pile(assignment, part)
    order, at = [each.attempt for each in pile.answers], pile.place(attempt.id)
    saved = site().trail.before(me().id, assignment.name, (part.name, attempt.id))
    own_score = _own_score(view)
    return page(
        "staff/answer",
        part=part,
        attempt=attempt,
        view=view,
        mark=mark,
        given=given,
        rubric=view.rubric,
        by_hand=own_score is not None,
        own_score=own_score,
        ticks=request.form.getlist("item") if g.get("problem") else given.items,
        bare_zero=no_points_reason(view.rubric),
        exhibit=site().renderers.call(OpenAssignment.shown_answer, assignment, attempt, part.name),
        total=len(order),
        waiting=sum(each.waiting for each in pile.answers),
        earlier=saved[1] if saved else order[at - 1] if at else None,
        later=None if at in (None, len(order) - 1) else order[(at or 0) + 1],
        dealt_to="" if at is None else pile.answers[at].dealt_to,
        also_open=site().memory.open_by_others(me().id).get(key),
        own_text="" if at is None else pile.answers[at].text,
        nearest=pile.nearest_marked(attempt.id),
        saved_comments=pile.saved_comments(attempt.id),
        reused=forms.texts("reuse"),
        with_differences=with_differences,
        looking_again=request.values.get("back") == "second-look",
        **code_comments.shown_comments(assignment, attempt),
    )


@routes.post("/parts/<part>/<int:attempt>")
def save(assignment: OpenAssignment, part: Part, attempt: Attempt) -> Response:
    items, before = request.form.getlist("item"), _pile(assignment, part)
    try:
        score = forms.number("score")
        if forms.ticked("nothing") == bool(items) and (items or score is None):
            raise GraderError("Tick what the answer earns, or “None of these”, or give a score.")
        on_lines = code_comments.sent_comments(assignment, attempt)
        with assignment.book.transaction():
            view = assignment.mark_as_shown(
                attempt,
                part.name,
                items=items,
                score=score,
                comment=_comment(),
                seen=forms.serial("seen"),
                rubric_stamp=forms.text("rubric"),
                standing_stamp=forms.text("standing"),
                lift_override=forms.ticked("lift"),
            )
            code_comments.save_comments(assignment, attempt, *on_lines)
    except GraderError as error:
        return again(error, answer, assignment, part, attempt)
    if view.obstacle:
        notice = f"Your mark is kept, but does not count: {view.obstacle}."
        return done(notice, "marking.answer", tone="warn", part=part.name, attempt=attempt.id)
    saved = f"Saved. You gave {points(view.given.score)} of {points(part.points)}."
    if forms.text("back") == "second-look":
        return done(saved, "marking.second_look", part=part.name)
    helping = any(
        each.attempt == attempt.id and each.waiting and each.dealt_to not in ("", me().id)
        for each in before.answers
    )
    return _go_on(assignment, part, _pile(assignment, part), attempt.id, saved, helping=helping)


@routes.get("/parts/<part>/second-look")
def second_look(assignment: OpenAssignment, part: Part) -> Response:
    return page(
        "staff/second_look",
        part=part,
        groups=_odd_groups(assignment, part),
        with_differences=with_differences,
    )


@routes.post("/parts/<part>/second-look")
def let_differ(assignment: OpenAssignment, part: Part) -> Response:
    stamp = forms.text("group")
    if stamp not in [group.stamp for group in _pile(assignment, part).odd_groups()]:
        changed = Stale("Those marks have changed since you opened this. Look at them again.")
        return again(changed, second_look, assignment, part)
    assignment.let_marks_differ(part.name, stamp)
    return done("Those marks stand.", "marking.second_look", part=part.name)


def _go_on(
    assignment: OpenAssignment,
    part: Part,
    pile: Pile,
    after: int | None,
    saved: str = "",
    *,
    helping: bool,
) -> Response:
    """To the next unmarked answer: one's own share first, then those dealt to nobody."""
    taken = site().memory.open_by_others(me().id)
    at = (after and pile.place(after)) or 0
    onward = pile.answers[at:] + pile.answers[:at]
    waiting = [a for a in onward if a.waiting and (helping or a.dealt_to in ("", me().id))]

    def turn(answer: Answer) -> tuple[bool, bool]:
        return (assignment.name, part.name, answer.attempt) in taken, answer.dealt_to != me().id

    step = (part.name, min(waiting, key=turn).attempt) if waiting else None
    if after:
        site().trail.lead(me().id, assignment.name, (part.name, after), step)
    if step:
        return done(saved, "marking.answer", part=part.name, attempt=step[1])
    whose = "in your share of" if any(each.waiting for each in onward) else "in"
    return done(f"{saved} Nothing is left to mark {whose} {part.name}.".strip(), "marking.parts")


def _pile(assignment: OpenAssignment, part: Part) -> Pile:
    return site().piles.of(assignment.name, part.name, site().marks.to_mark(assignment.spec))


def _odd_groups(assignment: OpenAssignment, part: Part) -> list[OddGroup]:
    settled = settled_looks(assignment.book, assignment.name, part.name)
    return _pile(assignment, part).odd_groups(settled)


def _own_score(view: MarkingView) -> float | None:
    """The score that the marker typed, if any."""
    given = view.given
    if given.source != "marker":
        return view.marking.get("score") if view.overruled else None
    summed = rubric_score((item for item in view.rubric if item.key in given.items), given.possible)
    return given.score if not view.rubric or given.score != summed else None


def _comment() -> str:
    """With no script, the saved comments that were ticked are not yet in the field."""
    typed = forms.text("comment")
    reused = [text for text in forms.texts("reuse") if text not in paragraphs(typed)]
    return "\n\n".join(filter(None, [*reused, typed]))
