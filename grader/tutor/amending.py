"""A faulty question after release: accept another answer, drop a part, or credit everyone."""

from typing import Literal, Unpack

from grader.checks.judge.verdicts import observe_accepted
from grader.checks.questions.model import Part
from grader.course.assignment import Assignment
from grader.course.folder import Course
from grader.course.sandboxed import in_sandbox
from grader.course.variants.drawing import original_paper
from grader.course.variants.paper import Paper
from grader.errors import GraderError
from grader.gradebook.book import Gradebook
from grader.gradebook.decisions import accepted_answers, checked_text, decide
from grader.gradebook.groups import owners
from grader.gradebook.history import Change
from grader.gradebook.marks.changes import catch_up, changing
from grader.gradebook.marks.decided import Decided
from grader.gradebook.papers import drawn_paper
from grader.tutor.refusals import checked_part, checked_reason
from grader.tutor.regrading import Regrade, RunOptions, grade_and_adopt

_TRIED_VARIANTS = 10


def rule(
    course: Course,
    book: Gradebook,
    assignment: Assignment,
    part: str,
    ruling: Literal["dropped", "credited"] | None,
    *,
    reason: str,
    who: str,
) -> list[Change]:
    """Drop a part from every total, or give everyone who handed work in its full points. None
    takes either back."""
    checked_part(assignment, part)
    reason = checked_reason(reason)
    why = f"{part} {ruling or 'counts again'}: {reason}"
    with changing(course, book, assignment, who, why) as moved:
        decided = Decided.load(book, assignment.name, ())
        counting = {n for n in assignment.parts if decided.value("", "ruling", n) != "dropped"}
        if ruling == "dropped" and counting == {part}:
            raise GraderError(f"{part} is the last part that counts, so it cannot be dropped.")
        if ruling != decided.value("", "ruling", part):
            decide(book, assignment.name, "ruling", ruling, subject=part, who=who, why=reason)
    return moved


def accept(
    course: Course,
    book: Gradebook,
    assignment: Assignment,
    part: str,
    expression: str | None,
    *,
    reason: str,
    who: str,
    **run: Unpack[RunOptions],
) -> Regrade:
    """Give full marks for the value of a Python expression over the variant too, and regrade.
    None takes back every such answer to the part."""
    spec, reason = checked_part(assignment, part), checked_reason(reason)
    if expression is not None:
        expression = checked_text(expression, "An accepted answer")
        _try_out(book, assignment, spec, expression)
    with book.transaction():
        catch_up(course, book, assignment)
        old = accepted_answers(book, assignment.name).get(part, ())
        new = () if expression is None else tuple(dict.fromkeys([*old, expression]))
        if new != old:
            decide(
                book, assignment.name, "accepted", new or None, subject=part, who=who, why=reason
            )
    # Until the results are adopted every mark reads needs-review, so a kill here hides nothing.
    what = f"also accepts {expression}" if expression else "accepts only its solution"
    return grade_and_adopt(course, book, assignment, who, f"{part} {what}: {reason}", **run)


def _try_out(book: Gradebook, assignment: Assignment, part: Part, expression: str) -> None:
    """Refuse an expression that would be a grader fault, or that no answer could match."""
    if part.type.marked_by_hand:
        raise GraderError(f"{part.name} is marked by hand. Change its rubric with `grader rubric`.")
    papers: list[Paper] = []
    for owner in owners(book, assignment.name):
        if len(papers) < _TRIED_VARIANTS and (paper := drawn_paper(book, assignment, owner)):
            papers.append(paper)
    papers = papers or [original_paper(assignment)]
    in_sandbox(assignment, _try_on, papers, part.name, expression, papers=len(papers))


def _try_on(papers: list[Paper], name: str, expression: str) -> None:
    for paper in papers:
        key = paper.key(paper.assignment.question_of(name))
        seen = observe_accepted(key, key.parts[name], expression)
        if seen.state != "ok" or key.judge(name, seen, key.case(name)).status == "unreadable":
            form = key.form(name).description
            raise GraderError(f"{expression!r} cannot stand for {name}, which is {form}.")
