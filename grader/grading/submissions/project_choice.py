"""The worksheet that goes with a project: the student's notebook, or else our own cells."""

from collections.abc import Mapping
from dataclasses import replace

from grader.gradebook.findings import Finding
from grader.grading.submissions.blocks import Block, Document, code_blocks
from grader.grading.submissions.choosing import Choice, choose
from grader.grading.submissions.handout import Handout
from grader.grading.submissions.project import ProjectWork
from grader.grading.submissions.reading import Reading, read_against


def choose_with_project(files: Mapping[str, bytes], handout: Handout, work: ProjectWork) -> Choice:
    """The reading also tells of the modules: their stamps, and which questions they answer."""
    worksheet, choice = handout.worksheet, Choice()
    if worksheet.has_answer_cells:
        notebooks = {name: data for name, data in files.items() if ".ipynb" in name.lower()}
        choice = choose(notebooks, handout)
        if choice.chosen is None and not choice.problems:
            choice.problems.append(Finding("no-worksheet", file=f"{worksheet.assignment}.ipynb"))
    if not work.modules:
        problem = Finding("no-modules", detail=list(files)[:5]) if files else Finding("no-files")
        choice.problems.insert(0, problem)
        if choice.chosen is None:
            return choice
    reading = choice.chosen or _as_handed_out(handout)
    worked = {worksheet.project.modules[path].question for path in work.changed}
    names = frozenset(stamp["assignment"] for stamp in work.stamps)
    choice.chosen = replace(
        reading,
        document=replace(reading.document, stamps=(*reading.document.stamps, *work.stamps)),
        own_code=reading.own_code.union(work.changed),
        answered=reading.answered.union(n for n, home in handout.coded.items() if home in worked),
        assignments=reading.assignments | names,
    )
    choice.problems += work.problems
    choice.flags += work.flags
    return choice


def _as_handed_out(handout: Handout) -> Reading:
    """In cell 0, which feedback calls the given code."""
    blocks: list[Block] = []
    for cell in handout.worksheet.cells:
        if cell.role == "heading":
            blocks.append(Block("text", cell.source, 0, 0, cell.id))
        elif cell.role == "given":
            blocks += code_blocks(cell.source, 0, 0, cell.id)
    return read_against(Document("The project", False, tuple(blocks)), handout)
