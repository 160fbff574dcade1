"""What a marker sees of one written answer: on a page of a pack, or on the server."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass

from markupsafe import Markup

from grader.course.cells import Worksheet, WorksheetCell, written_label
from grader.course.folder import Course
from grader.course.variants.paper import Paper
from grader.course.worksheet import make_worksheet
from grader.formats.markup.render import DATA_IMAGE, code_html, to_html
from grader.gradebook.attempts import Attempt, intact_files
from grader.gradebook.blobs import MEND, LostFile
from grader.gradebook.groups import members
from grader.gradebook.papers import stored_paper
from grader.gradebook.result import PartResult
from grader.gradebook.results import latest_result
from grader.grading.submissions.blocks import Image
from grader.grading.submissions.work import Work, WorkCell, read_work
from grader.tutor.facade import OpenAssignment
from grader.tutor.marking.code_lines import Listing, listing

_LOST = Markup("<p><em>Our copy of this work is damaged. Do not mark it yet.</em></p>")


@dataclass(frozen=True)
class ShownAnswer:
    part: str
    title: str
    question: Markup
    """With the student's own numbers, down to this part's prompt."""
    background: Markup
    """The questions that this one uses."""
    model: Markup
    answer: Markup
    work: Markup
    """Everything else that they put under the question: code, added cells, saved plots."""
    documents: Mapping[str, bytes]
    """Photos and PDFs handed in beside the notebook."""
    problems: tuple[str, ...]
    code: Listing
    beside_code: Markup
    """`work` without its code."""
    lost: tuple[str, ...] = ()
    """About each of its files that is lost or damaged. The answer may be in one."""


@dataclass(frozen=True)
class StoredWork:
    paper: Paper
    partners: Sequence[str]
    files: Mapping[str, bytes]
    lost: Sequence[str]
    drawn: Sequence[PartResult]
    """The results that have a figure."""


def shown_answer(self: OpenAssignment, attempt: Attempt, part: str) -> ShownAnswer:
    return next(answers_in(self.course, stored_work(self, attempt), [part]))


def answers_in(course: Course, stored: StoredWork, parts: Sequence[str]) -> Iterator[ShownAnswer]:
    """One for each part, from one reading of the files. A worker can do this, with no gradebook."""
    paper, lost, drawn = stored.paper, stored.lost, stored.drawn
    worksheet = make_worksheet(course, paper)
    work = read_work(stored.files, worksheet, stored.partners)
    for part in parts:
        question = paper.question(paper.assignment.question_of(part))
        cells = _cells(worksheet, question.id)
        at = next(index for index, cell in enumerate(cells) if cell.part == part)
        writing = work.written[part]
        model = cells[at].solved.removeprefix(written_label(part))
        related = {question.id, *(used.id for used in question.uses)}
        figures = [_figure(each) for each in drawn if each.question in related]
        other = list(_other_work(work, question.id, part))
        yield ShownAnswer(
            part=part,
            title=question.title,
            question=_asked(cells[:at]),
            background=_joined(_asked(_cells(worksheet, used.id)) for used in question.uses),
            model=to_html(model),
            answer=_LOST if lost else _text_with_images(writing.text, writing.images),
            work=_joined([*figures, *map(_work_cell, other)]),
            documents={name: work.support[name] for name in work.documents},
            problems=tuple(lost or (problem.statement for problem in work.problems)),
            code=_listing(work, question.id, question.title),
            beside_code=_joined([*figures, *(_work_cell(cell, code=False) for cell in other)]),
            lost=tuple(lost),
        )


def shown_code(self: OpenAssignment, attempt: Attempt) -> list[Listing]:
    """The student's own code under each of their questions."""
    stored = stored_work(self, attempt)
    if stored.lost:
        raise LostFile(" ".join([*stored.lost, MEND]))
    work = read_work(stored.files, make_worksheet(self.course, stored.paper), stored.partners)
    return [_listing(work, each.id, each.title) for each in stored.paper.assignment.questions]


def stored_work(self: OpenAssignment, attempt: Attempt) -> StoredWork:
    # With the stored answer keys, or setting the worksheet would run the solution.
    paper = stored_paper(self.book, self.spec, attempt.owner) or self.issue_paper(attempt.owner)
    result = latest_result(self.book, attempt)
    drawn = [each for each in result.parts if each.figure] if result else []
    partners = members(self.book, self.name, attempt.owner)
    return StoredWork(paper, partners, *intact_files(self.book, attempt), drawn)


def _listing(work: Work, question: str, title: str) -> Listing:
    return listing(question, title, (c.source for c in work.cells(question) if c.kind == "code"))


def _cells(worksheet: Worksheet, question: str) -> list[WorksheetCell]:
    return [cell for cell in worksheet.cells if cell.question == question]


def _asked(cells: Iterable[WorksheetCell]) -> Markup:
    return _joined(
        to_html(cell.source) if cell.role == "text" else code_html(cell.source)
        for cell in cells
        if cell.role in ("text", "given")
    )


def _other_work(work: Work, question: str, part: str) -> Iterator[WorkCell]:
    writing = work.written[part]
    for cell in work.cells(question):
        text = cell.source.replace(written_label(part), "").strip()
        shown_already = (text if cell.kind == "markdown" else f"python\n{text}\n`") in writing.text
        if not (shown_already and all(image in writing.images for image in cell.images)):
            yield cell


def _work_cell(cell: WorkCell, code: bool = True) -> Markup:
    if cell.kind == "markdown":
        return _text_with_images(cell.source, cell.images)
    source = code_html(cell.source) if code and cell.source else Markup()
    return source + _joined(map(_picture, cell.images))


def _text_with_images(markdown: str, images: Sequence[Image]) -> Markup:
    html = to_html(markdown, {image.name: _uri(image) for image in images if image.name})
    return html + _joined(_picture(image) for image in images if _uri(image) not in html)


def _uri(image: Image) -> str:
    return f"data:{image.mime};base64,{''.join(image.data.split())}"


def _picture(image: Image) -> Markup:
    if not DATA_IMAGE.fullmatch(_uri(image)):
        return Markup("<p><em>[an image that cannot be shown]</em></p>")
    return Markup('<p><img src="{}" alt="{}"></p>').format(_uri(image), image.name or "Saved plot")


def _figure(result: PartResult) -> Markup:
    caption = Markup("<p><code>{}</code>, as their code drew it:</p>").format(result.name)
    return caption + Markup('<p><img src="{}" alt="Their figure"></p>').format(result.figure)


def _joined(pieces: Iterable[Markup]) -> Markup:
    return Markup("\n").join(piece for piece in pieces if piece)
