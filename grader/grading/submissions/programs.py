"""Taking the code of each program out of the order in which a student's statements run."""

from collections.abc import Sequence

from grader.checks.judge.programs import Lasting
from grader.grading.submissions.blocks import Block
from grader.grading.submissions.handout import NOT_RUN, Handout
from grader.grading.submissions.layout import Layout

Step = Block | str


def set_apart(
    order: Sequence[Step], questions: Sequence[str], layout: Layout, handout: Handout
) -> tuple[list[int], dict[str, list[Block]]]:
    """The positions of the steps that still run in order, and each program's statements.

    `questions` has the question of each step.
    """
    programs: dict[str, list[Block]] = {}
    dropped: set[int] = set()
    for name in handout.worksheet.programs:
        question = handout.coded[name]
        code = {
            at: step
            for at, step in enumerate(order)
            if isinstance(step, Block) and handout.role_of(step) not in NOT_RUN
            if questions[at] == question or (layout.whole_program == name and step.cell)
        }
        # What stands below the self-check is the student's scratch work, unless it is all they did.
        end = order.index(name)
        above = {at: block for at, block in code.items() if at < end}
        chosen = above if _is_answered(above, handout) and not layout.whole_program else code
        blocks = [block for block in chosen.values() if block.statement.kind != "magic"]
        if layout.whole_program == name:  # The givens that it lacks come first, as plain values.
            lacking = [block for block in blocks if not block.cell and block.statement.binds]
            blocks = [*lacking, *(block for block in blocks if block.cell)]
        programs[name] = blocks if _is_answered(chosen, handout) else []
        lasting = Lasting()
        dropped.update(at for at, block in code.items() if not lasting.keeps_source(block.source))
    return [at for at in range(len(order)) if at not in dropped], programs


def _is_answered(code: dict[int, Block], handout: Handout) -> bool:
    return any(handout.is_own(block) for block in code.values())
