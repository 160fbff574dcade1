"""A faulty question after release: accept another answer, drop a part, or credit everyone."""

from typing import Literal, Unpack

from grader.checks.judge.verdicts import observe_accepted
from grader.checks.questions.model import Part
from grader.course.sandboxed import in_sandbox
from grader.course.variants.drawing import original_paper
from grader.course.variants.paper import Paper
from grader.errors import GraderError
from grader.gradebook.decisions import accepted_answers, checked_text
from grader.gradebook.groups import owners
from grader.gradebook.history import Change
from grader.gradebook.marks.decided import Decided
from grader.gradebook.papers import drawn_paper
from grader.tutor.facade import OpenAssignment
from grader.tutor.refusals import checked_part, checked_reason
from grader.tutor.regrading import Regrade, RunOptions

_TRIED_VARIANTS = 10


def drop_or_credit(
    self: OpenAssignment, part: str, ruling: Literal["dropped", "credited"] | None, *, reason: str
) -> list[Change]:
    """Drop a part from every total, or give everyone who handed work in its full points. None
    takes either back."""
    checked_part(self.spec, part)
    reason = checked_reason(reason)
    why = f"{part} {ruling or 'counts again'}: {reason}"
    with self.changing(why) as moved:
        decided = Decided.load(self.book, self.name, ())
        counting = {n for n in self.parts if decided.value("", "ruling", n) != "dropped"}
        if ruling == "dropped" and counting == {part}:
            raise GraderError(f"{part} is the last part that counts, so it cannot be dropped.")
        if ruling != decided.value("", "ruling", part):
            self.decide("ruling", ruling, subject=part, why=reason)
    return moved


def accept(
    self: OpenAssignment,
    part: str,
    expression: str | None,
    *,
    reason: str,
    **run: Unpack[RunOptions],
) -> Regrade:
    """Give full marks for the value of a Python expression over the variant too, and regrade.
    None takes back every such answer to the part."""
    spec, reason = checked_part(self.spec, part), checked_reason(reason)
    if expression is not None:
        expression = checked_text(expression, "An accepted answer")
        _try_out(self, spec, expression)
    with self.book.transaction():
        self.catch_up()
        old = accepted_answers(self.book, self.name).get(part, ())
        new = () if expression is None else tuple(dict.fromkeys([*old, expression]))
        if new != old:
            self.decide("accepted", new or None, subject=part, why=reason)
    # Until the results are adopted every mark reads needs-review, so a kill here hides nothing.
    what = f"also accepts {expression}" if expression else "accepts only its solution"
    return self.grade_and_adopt(f"{part} {what}: {reason}", **run)


def _try_out(self: OpenAssignment, part: Part, expression: str) -> None:
    """Refuse an expression that would be a grader fault, or that no answer could match."""
    if part.type.marked_by_hand:
        raise GraderError(f"{part.name} is marked by hand. Change its rubric with `grader rubric`.")
    self.spec.refuse_if_otter_zip()
    papers: list[Paper] = []
    for owner in owners(self.book, self.name):
        if len(papers) < _TRIED_VARIANTS and (paper := drawn_paper(self.book, self.spec, owner)):
            papers += [paper] if part.name in paper.assignment.parts else []
    papers = papers or [original_paper(self.spec)]
    in_sandbox(self.spec, _try_on, papers, part.name, expression, papers=len(papers))


def _try_on(papers: list[Paper], name: str, expression: str) -> None:
    for paper in papers:
        key = paper.key(paper.assignment.question_of(name))
        seen = observe_accepted(key, key.parts[name], expression)
        if seen.state != "ok" or key.judge(name, seen, key.case(name)).status == "unreadable":
            form = key.form(name).description
            raise GraderError(f"{expression!r} cannot stand for {name}, which is {form}.")
