"""Givens that are absent are restored. Edited ones run as submitted, and are flagged."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import takewhile

from grader.gradebook.findings import Finding
from grader.grading.submissions.blocks import Block
from grader.grading.submissions.handout import Handout
from grader.grading.submissions.layout import Layout


@dataclass
class Givens:
    restored: dict[int, list[Block]] = field(default_factory=lambda: defaultdict(list))
    """Handed-out statements, by the index of the block before which they run."""
    flags: list[Finding] = field(default_factory=list)
    edited: list[str] = field(default_factory=list)
    """The questions whose givens were changed."""


def restore_givens(layout: Layout, handout: Handout) -> Givens:
    givens = Givens()
    edited, absent = givens.edited, []
    for question in handout.worksheet.parts:
        outcomes = _restore(question, layout, handout, givens)
        if "edited" in outcomes:
            edited.append(question)
        elif "absent" in outcomes and question in layout.stretches:
            absent.append(question)
    if edited:
        givens.flags.append(Finding("edited-givens", questions=edited))
    if absent:
        givens.flags.append(Finding("restored-givens", questions=absent))
    return givens


def _restore(question: str, layout: Layout, handout: Handout, givens: Givens) -> set[str]:
    blocks = layout.blocks
    runs = layout.stretches.get(question, [])
    # A heading may stand a second time with no code under it, as in a table of contents.
    runs = [run for run in runs if any(blocks[at].kind == "code" for at in run)] or runs[-1:]
    inside = [at for run in runs for at in run]
    places = {blocks[at].statement.key: at for at in reversed(inside)}
    own = [blocks[at] for at in inside if handout.is_own(blocks[at])]
    position = inside[0] if inside else _start_of_next(question, layout, handout)
    outcomes: set[str] = set()
    answer_names: set[str] = set()
    for cell in handout.worksheet.cells:
        if cell.question == question and cell.role == "answer":
            answer_names.update(*(block.statement.binds for block in handout.code[cell.id]))
        if cell.question != question or cell.role != "given":
            continue
        handed = handout.code[cell.id]
        data = [block.statement for block in handed if block.statement.kind != "import"]
        lost = {name for each in data if each.key not in places for name in each.binds}
        names = {name for each in data for name in each.binds}
        is_edited = any(_sets(b, names if b.origin == cell.id else lost) for b in own)
        below = max((places[each.key] for each in data if each.key in places), default=len(blocks))
        between = _above_answers((blocks[at] for at in inside if at > below), handout)
        is_edited = is_edited or any(_sets(block, names) for block in between)
        is_present = is_edited or any(each.key in places for each in data)
        if is_edited or (is_present and any(each.key not in places for each in data)):
            outcomes.add("edited")
        elif data and not is_present:
            outcomes.add("absent")
        for block in handed:
            statement = block.statement
            if statement.key in places:
                position = max(position, places[statement.key] + 1) if data else position
            # What the student wrote in its place comes later, and so it still decides.
            elif statement.binds or not is_present:
                needed = statement.reads & answer_names
                setters = (at + 1 for at in inside if blocks[at].statement.binds & needed)
                position = max([position, *setters])
                givens.restored[position].append(block)
    return outcomes


def _above_answers(blocks: Iterable[Block], handout: Handout) -> Iterator[Block]:
    """The student's own statements up to the first answer."""
    above = takewhile(lambda block: block.statement.binds.isdisjoint(handout.coded), blocks)
    return filter(handout.is_own, above)


def _sets(block: Block, names: set[str]) -> bool:
    """Whether a statement gives one of `names` a value of its own making."""
    statement = block.statement
    return not names.isdisjoint(statement.binds - statement.reads - statement.borrows)


def _start_of_next(question: str, layout: Layout, handout: Handout) -> int:
    """Where a question that was deleted whole would be: later ones may use its givens."""
    questions = list(handout.worksheet.parts)
    later = (layout.stretches.get(each) for each in questions[questions.index(question) :])
    return next((runs[0].start for runs in later if runs), len(layout.blocks))
