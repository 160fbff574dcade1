"""A faulty question after release: accept another answer, drop a part, or credit everyone."""

from typing import Literal, Unpack

from grader.checks.judge.verdicts import observe_accepted
from grader.checks.questions.model import Part
from grader.course.sandboxed import in_sandbox
from grader.course.variants.drawing import original_paper
from grader.course.variants.paper import Paper
from grader.errors import GraderError
from grader.gradebook.decisions import accepted_answers, checked_text, last_acceptance
from grader.gradebook.groups import owners
from grader.gradebook.marks.decided import Decided
from grader.gradebook.papers import drawn_paper
from grader.tutor.facade import OpenAssignment
from grader.tutor.refusals import checked_part, checked_reason
from grader.tutor.regrading import Move, Regrade, RunOptions, adopt, one_step, record_moves

How = Literal["accept", "drop", "credit", "undo"]

_RULINGS = {"drop": "dropped", "credit": "credited"}
_TRIED_VARIANTS = 10


def amend(
    self: OpenAssignment,
    part: str,
    how: How,
    expression: str = "",
    *,
    reason: str,
    preview: bool = False,
    **run: Unpack[RunOptions],
) -> Regrade:
    """`accept` gives full marks for the value of a Python expression over the variant too. `drop`
    takes the part from every total, `credit` gives its points to all who handed work in, and
    `undo` takes back all three. Any grading is done on the side, and marks move in one step."""
    spec, reason = checked_part(self.spec, part), checked_reason(reason)
    book, name = self.book, self.name
    acceptance, accepted = last_acceptance(book, name), accepted_answers(book, name)
    old = new = accepted.pop(part, ())
    if how == "accept":
        expression = checked_text(expression, "An accepted answer")
        _try_out(self, spec, expression)
        new, what = tuple(dict.fromkeys([*old, expression])), f"also accepts {expression}"
    elif how == "undo":
        new, what = (), "accepts only its solution" if old else "counts again"
    else:
        what = _RULINGS[how]
    why, report, batch = f"{part} {what}: {reason}", Regrade(), None
    if how == "accept" or new != old:
        batch = self.grade_class(
            commit=False, accepted=accepted | ({part: new} if new else {}), **run
        )
    self.catch_up()
    with one_step(book, preview):
        if how != "accept":
            _rule(self, part, _RULINGS.get(how), reason)
        if batch is None:
            report.moves = [Move(change, ()) for change in self.record_changes(self.who, why)]
        else:
            if last_acceptance(book, name) != acceptance:
                raise GraderError("The accepted answers changed while this ran. Do it again.")
            if new != old:
                self.decide("accepted", new or None, subject=part, why=reason)
            held = adopt(self, batch.digests, last_acceptance(book, name), why, raise_only=False)
            report = Regrade(len(batch.digests), record_moves(self, why, None), held)
    return report


def amendments(self: OpenAssignment) -> dict[str, tuple[str | None, tuple[str, ...]]]:
    """For each part that is amended, "dropped" or "credited" if it is, and what else it accepts."""
    decided, accepted = (
        Decided.load(self.book, self.name, ()),
        accepted_answers(self.book, self.name),
    )
    found = {p: (decided.value("", "ruling", p), accepted.get(p, ())) for p in self.parts}
    return {part: each for part, each in found.items() if any(each)}


def _rule(self: OpenAssignment, part: str, ruling: str | None, reason: str) -> None:
    decided = Decided.load(self.book, self.name, ())
    counting = {n for n in self.parts if decided.value("", "ruling", n) != "dropped"}
    if ruling == "dropped" and counting == {part}:
        raise GraderError(f"{part} is the last part that counts, so it cannot be dropped.")
    if ruling != decided.value("", "ruling", part):
        self.decide("ruling", ruling, subject=part, why=reason)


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
