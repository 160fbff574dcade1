"""The due time and the late policy."""

from flask import Blueprint, Response

from grader.errors import GraderError
from grader.formats.wording import count
from grader.gradebook.marks.model import StudentMark, points
from grader.tutor.facade import OpenAssignment
from grader.web import forms, policy_form
from grader.web.confirming import confirm
from grader.web.pages import again, done, page, url

routes = Blueprint("due", __name__, url_prefix="/staff/assignments/<assignment>")

_LISTED = 12


@routes.get("/due")
def show(assignment: OpenAssignment) -> Response:
    config = assignment.spec.config
    return page(
        "week/due",
        values=policy_form.shown(config),
        labels=policy_form.LABELS,
        zones=policy_form.zones(config.policy),
        steps=policy_form.step_rows(config.policy),
        sections=config.section_names,
        seen=assignment.policy_digest(),
    )


@routes.post("/due")
def change(assignment: OpenAssignment) -> Response:
    try:
        if forms.text("seen") != assignment.policy_digest():
            due = assignment.policy.due_at
            raise GraderError(
                "These settings were changed after you opened them, so nothing was saved. It is "
                f"now {f'due {assignment.policy.show(due)}' if due else 'without a due time'}. "
                "Save again to replace them with what you typed."
            )
        with policy_form.in_its_words():
            edit = assignment.edit_policy(*policy_form.changes(assignment.spec.config))
        if moves := assignment.policy_effects(edit):
            effects = [_move(*each) for each in moves[:_LISTED]]
            effects += [f"And {len(moves) - _LISTED} more."] * (len(moves) > _LISTED)
            if assignment.is_released("marks"):
                effects.append("The marks are released, so students will see this at once.")
            question = f"Move {count(len(moves), 'mark')}?"
            confirm(question, effects, "Save and move them", url("due.show"))
        moved = assignment.save_policy(edit)
    except GraderError as error:
        return again(error, show, assignment)
    policy = edit.config.policy
    said = f"It is due {policy.show(policy.due_at)}." if policy.due_at else "Nothing is late."
    return done(
        f"Saved. {said}" + f" {count(len(moved), 'mark')} moved." * bool(moved), "week.show"
    )


def _move(old: StudentMark, new: StudentMark) -> str:
    said = []
    if old.lateness.percent != new.lateness.percent:
        said.append(f"lateness costs {new.lateness.percent:g}%, not {old.lateness.percent:g}%")
    if old.attempt != new.attempt:
        said.append("another attempt counts")
    if old.status != new.status:
        said.append("held for review" if new.status == "needs-review" else "no longer held")
    if old.total is not None and new.total is not None and old.total != new.total:
        said.append(f"the total goes from {points(old.total)} to {points(new.total)}")
    return f"{new.name or new.student}: {'; '.join(said) or 'the penalty changes'}."
