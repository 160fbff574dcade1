"""What a student handed in, read against their worksheet. Nothing is run here."""

import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from itertools import groupby
from typing import Literal

from grader.course.cells import Worksheet
from grader.formats.archives import REFUSED_NOTE, unpack
from grader.gradebook.findings import Finding
from grader.grading.submissions.blocks import Block, Image
from grader.grading.submissions.choosing import choose, other_assignment, supporting_files
from grader.grading.submissions.decoding import decode
from grader.grading.submissions.handout import NOT_RUN, Handout
from grader.grading.submissions.notebooks import (
    cell_source,
    parse_notebook,
    saved_images,
    saved_text,
)
from grader.grading.submissions.project import ProjectWork, read_project
from grader.grading.submissions.project_choice import choose_with_project
from grader.grading.submissions.reading import Reading, seems_cut_short
from grader.grading.submissions.written import Writing

_STAMP_LINE = re.compile(r"(?m)^# grader-stamp: .*\n")
_DOCUMENT = re.compile(
    r"\.(?:pdf|docx?|odt|rtf|pages|md|txt|tex|html|png|jpe?g|heic)$", re.IGNORECASE
)


@dataclass(frozen=True)
class WorkCell:
    number: int
    kind: Literal["code", "markdown"]
    source: str
    images: tuple[Image, ...] = ()
    """Pasted into a Markdown cell, or saved as a code cell's output."""
    output: str = ""
    """A code cell's saved text output; only `Work.whole_file` fills it."""


@dataclass(frozen=True)
class Work:
    handout: Handout
    reading: Reading | None
    """The file that counts, or None when there is none that can be graded."""
    problems: tuple[Finding, ...] = ()
    """Why a tutor must look."""
    flags: tuple[Finding, ...] = ()
    support: Mapping[str, bytes] = field(default_factory=dict)
    """The student's other files, named relative to the one that counts."""
    content: bytes = field(default=b"", repr=False)
    project: ProjectWork = field(default_factory=ProjectWork)

    @property
    def file(self) -> str:
        return self.reading.name if self.reading else ""

    @property
    def written(self) -> Mapping[str, Writing]:
        """Every written part. An untouched one is false."""
        found = self.reading.written if self.reading else {}
        return {name: found.get(name, Writing()) for name in self.handout.written}

    @property
    def documents(self) -> list[str]:
        """Files beside the work that may hold a written answer, such as a photo or a PDF."""
        ours = self.handout.worksheet.files
        return [name for name in self.support if _DOCUMENT.search(name) and name not in ours]

    def cells(self, question: str) -> list[WorkCell]:
        """The student's code, added text, pasted images and saved plots under a question."""
        if self.reading is None:
            return []
        layout = self.reading.layout
        blocks = (layout.blocks[at] for run in layout.stretches.get(question, ()) for at in run)
        runs = groupby(blocks, lambda block: (block.cell, block.kind == "text"))
        cells = (self._cell(number, is_text, list(run)) for (number, is_text), run in runs)
        return [cell for cell in cells if cell.source or cell.images] + self._modules(question)

    def whole_file(self) -> list[WorkCell]:
        """Every cell as it was saved. A script is one cell."""
        if self.reading is None:
            return []
        return (self._saved_cells(self.reading) if self.content else []) + self._modules()

    def _modules(self, question: str = "") -> list[WorkCell]:
        ours = self.handout.worksheet.project.modules
        return [
            WorkCell(number, "code", f"# ---- {path} ----\n{_STAMP_LINE.sub('', text)}")
            for number, (path, text) in enumerate(self.project.modules.items(), 1)
            if question in ("", ours[path].question)
        ]

    def _saved_cells(self, reading: Reading) -> list[WorkCell]:
        text = decode(self.content)
        if reading.document.is_script:
            return [WorkCell(1, "code", text)]
        return [
            WorkCell(
                number,
                "code" if cell.get("cell_type") == "code" else "markdown",
                cell_source(cell),
                saved_images(cell),
                saved_text(cell),
            )
            for number, cell in enumerate(parse_notebook(text)[0], 1)
        ]

    def _cell(self, number: int, is_text: bool, blocks: list[Block]) -> WorkCell:
        shown = []
        for block in blocks:
            if block.kind == "code":
                if self.handout.role_of(block) not in NOT_RUN:
                    shown.append(block.source)
            elif text := self.handout.added_text(block, block.source.split("\n")):
                shown.append(text if is_text else re.sub(r"(?m)^", "# ", text))
        images = tuple(image for block in blocks for image in block.images)
        return WorkCell(number, "markdown" if is_text else "code", "\n".join(shown), images)


def read_work(
    files: Mapping[str, bytes], worksheet: Worksheet, partners: Collection[str] = ()
) -> Work:
    """`partners` are the other ids that may stand in the stamp: the members of a group."""
    handout = Handout(worksheet)
    files, refusals = unpack(files)
    problems = [Finding("refused-zip", detail=refusal) for refusal in refusals]
    if REFUSED_NOTE in files:
        notes = decode(files.pop(REFUSED_NOTE)[:2_000]).strip().split("\n")
        problems += [Finding("not-taken-in", detail=note.rstrip(".")) for note in notes]
    project = read_project(files, worksheet) if worksheet.project else ProjectWork()
    if worksheet.project:
        choice = choose_with_project(files, handout, project)
    else:
        choice = choose(files, handout)
    problems += choice.problems
    if (reading := choice.chosen) is None:
        return Work(handout, None, tuple(problems or [Finding("no-files")]))
    flags = choice.flags
    if reading.assignments and worksheet.assignment not in reading.assignments:
        problems.append(other_assignment(reading, worksheet.assignment))
    content = files.get(reading.name, b"")
    if content and seems_cut_short(reading, handout, content):
        problems.append(Finding("cut-short", file=reading.name))
    stamps = [s for s in reading.document.stamps if s["assignment"] == worksheet.assignment]
    if strangers := sorted({stamp["owner"] for stamp in stamps} - {worksheet.owner, *partners}):
        owners = strangers[:20]
        flags.append(Finding("borrowed", owners=owners))
        problems.append(
            Finding("other-student", file=reading.name, owners=owners, owner=worksheet.owner)
        )
    elif members := sorted({stamp["owner"] for stamp in stamps} - {worksheet.owner}):
        # The marks hold this back only if that member's numbers are not the group's.
        flags.append(Finding("own-numbers", member=members[0]))
    if any(stamp["revision"] != worksheet.revision for stamp in stamps):
        flags.append(Finding("earlier-revision"))
    if worksheet.dealt and (absent := _questions_absent(reading, worksheet, stamps)):
        problems.append(Finding("other-questions", file=reading.name, questions=absent))
    others = {name: data for name, data in files.items() if name not in project.taken}
    support = supporting_files(others, reading.name, choice.loaded)
    if worksheet.project:
        support = {**project.extras, **{n: d for n, d in support.items() if _DOCUMENT.search(n)}}
    return Work(handout, reading, tuple(problems), tuple(flags), support, content, project)


def _questions_absent(
    reading: Reading, worksheet: Worksheet, stamps: Collection[Mapping[str, str]]
) -> list[str]:
    """Those with no answer or self-check in the file, unless its stamp shows that it had them."""
    if any(stamp["revision"] == worksheet.revision for stamp in stamps):
        return []
    statements = (block.statement for block in reading.layout.blocks if block.kind == "code")
    checked = {each.argument for each in statements if each.calls == "self_check"}
    return [
        question
        for question, parts in worksheet.parts.items()
        if question not in checked and reading.answered.isdisjoint(parts)
    ]
