"""Which question each block of a file belongs to, and where each answer is read.

Headings decide. Where a question has lost its heading, its cells' ids, its handed-out code and
text, its self-check and at last the names of its answers show where it is.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import groupby, takewhile
from pathlib import PurePosixPath

from grader.grading.submissions.blocks import Block, Document
from grader.grading.submissions.handout import Handout


@dataclass(frozen=True)
class Layout:
    blocks: tuple[Block, ...]
    questions: tuple[str, ...]
    """For each block its question, or nothing above the first."""
    stretches: dict[str, list[range]]
    """The runs of blocks of each question that was found."""
    titled: frozenset[str]
    """The questions whose own heading is in the file."""
    whole_program: str = ""
    """The part that the whole file answers, where it is a plain program."""


def lay_out(document: Document, handout: Handout) -> Layout:
    pieces = [piece for block in document.blocks for piece in _at_headings(block, handout)]
    blocks = tuple(block for block, _, _ in pieces)
    titled = frozenset(question for _, question, sure in pieces if sure)
    headings = [question if sure or question not in titled else "" for _, question, sure in pieces]
    questions = _assign(blocks, headings, _clues(blocks, set(headings), handout), handout)
    stretches: dict[str, list[range]] = {}
    start = 0
    for question, run in groupby(questions):
        end = start + sum(1 for _ in run)
        if question:
            stretches.setdefault(question, []).append(range(start, end))
        start = end
    whole = "" if titled else _whole_program(document, set(stretches), handout)
    return Layout(blocks, tuple(questions), stretches, titled, whole)


def _whole_program(document: Document, found: set[str], handout: Handout) -> str:
    """The worksheet's only program, or the one after which the file is named."""
    stem = PurePosixPath(document.name).stem.lower()
    for name in (programs := handout.worksheet.programs):
        question = handout.coded[name]
        if stem in (name.lower(), question):
            return name
        is_alone = len(handout.worksheet.parts) == 1 or any(
            "print" in block.statement.reads for block in document.blocks
        )
        if len(programs) == 1 and is_alone and (question not in found or len(found) == 1):
            return name
    return ""


def answers(block: Block, handout: Handout) -> frozenset[str]:
    """The names to which a statement gives a real value, as opposed to a gap or a loop's."""
    if not block.statement.binds or handout.is_gap(block):
        return frozenset()
    return block.statement.binds - block.statement.borrows


def end_of_question(layout: Layout, handout: Handout, part: str, is_script: bool) -> int:
    """The index of the block before which `part` is read."""
    question, blocks = handout.coded[part], layout.blocks
    stretches = layout.stretches.get(question)
    if not stretches:
        return len(blocks)
    names = set(handout.tested[part])
    setters = [at for run in stretches for at in run if names & answers(blocks[at], handout)]
    own = [at for at in setters if handout.is_own(blocks[at])]
    first = (own or setters or [stretches[-1].start])[0]
    stretch = next(run for run in stretches if first in run)
    rest = range(first + 1, stretch.stop)
    checks = [
        at
        for at in rest
        if (blocks[at].statement.calls, blocks[at].statement.argument) == ("self_check", question)
    ]
    # The self-check closes a question, and so does the name's reuse as a loop variable, unless
    # that is in the very cell that gave the answer and a self-check follows.
    closing = checks[-1] if checks else stretch.stop
    for at in rest:
        if at > closing and (is_script or blocks[at].cell != blocks[closing].cell):
            return at
        within = checks and at < closing and blocks[at].cell == blocks[first].cell
        is_reused = part in blocks[at].statement.borrows and part not in handout.worksheet.programs
        if is_reused and not within:
            return at
    return stretch.stop


def _at_headings(block: Block, handout: Handout) -> Iterator[tuple[Block, str, bool]]:
    """The block, cut before each heading: with the question headed, and whether that is sure."""
    if block.kind not in ("text", "comment"):
        yield block, "", False
        return
    lines = block.source.split("\n")
    found = [
        (at, *handout.heading_in(line, block.kind == "comment")) for at, line in enumerate(lines)
    ]
    cuts = [cut for cut in found if cut[1] or cut[0] == 0]
    claimed = handout.cells.get(block.origin)
    if claimed and claimed.role == "heading" and not any(cut[1] for cut in cuts):
        yield block, claimed.question, False
        return
    for (at, question, sure), end in zip(
        cuts, [*(c[0] for c in cuts[1:]), len(lines)], strict=True
    ):
        piece = replace(block, source="\n".join(lines[at:end])) if len(cuts) > 1 else block
        yield piece, question, sure


def _clues(blocks: tuple[Block, ...], headed: set[str], handout: Handout) -> list[str]:
    """For each block, the question to which it seems to belong."""
    if headed.issuperset(handout.worksheet.parts):
        return [""] * len(blocks)
    clues = [handout.question_of(block) for block in blocks]
    unset = dict(handout.coded)
    shown = headed | set(clues)
    for at, block in enumerate(blocks):
        for name in sorted(answers(block, handout).intersection(unset)):
            question = unset.pop(name)
            if question not in shown and not clues[at]:
                clues[at] = question
    return clues


def _assign(
    blocks: tuple[Block, ...], headings: list[str], clues: list[str], handout: Handout
) -> list[str]:
    headed = set(headings)
    questions: list[str] = []
    current = under = ""
    last_clue = -1
    for at, (heading, clue) in enumerate(zip(headings, clues, strict=True)):
        if heading:
            current = under = heading
        elif clue and clue != current and (clue not in headed or clue == under):
            # Unplaced blocks above a clue are its helpers, unless they finish the last question.
            start = _finish(blocks, range(last_clue + 1, at), current, questions, handout)
            questions[start:] = [clue] * (at - start)
            current = clue
        if heading or (clue and clue == current):
            last_clue = at
        questions.append(current)
    return questions


def _finish(
    blocks: tuple[Block, ...], between: range, question: str, placed: list[str], handout: Handout
) -> int:
    """How far into the blocks `between` two questions' clues the earlier question reaches."""
    names = {name for name, home in handout.coded.items() if home == question}
    if not between or not names:
        return between.start
    above = takewhile(lambda at: placed[at] == question, reversed(range(between.start)))
    valued = {name for at in above for name in answers(blocks[at], handout) & names}
    end = between.start
    for at in between:
        statement = blocks[at].statement
        same_cell = blocks[end - 1].cell == blocks[at].cell != blocks[between.stop].cell
        afresh = statement.kind in ("assignment", "definition") and not statement.reads & names
        if statement.borrows & names or (afresh and statement.binds & valued and not same_cell):
            break
        if statement.binds & names or same_cell or _updates(blocks[at], names):
            end = at + 1
        valued |= answers(blocks[at], handout) & names
    return end


def _updates(block: Block, names: set[str]) -> bool:
    """Whether a statement may change an answer in place: `rows.append(1)`, `counts[k] = 2`."""
    statement = block.statement
    return bool(statement.reads & names) and (statement.kind == "other" or not statement.binds)
