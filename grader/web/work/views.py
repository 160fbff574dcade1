"""Pages and downloads that `Renderers` makes."""

import re
from dataclasses import dataclass

from markupsafe import Markup

from grader.course.cells import Worksheet
from grader.gradebook.attempts import Attempt, attempt_files
from grader.gradebook.practice import Practice
from grader.tutor.facade import OpenAssignment

MAX_SHOWN_TEXT = 100_000
_NAMES_OWNER = re.compile(r"^.*(?:grader-stamp:|Made for `).*$", re.MULTILINE)

# The imports below are late because the web process names these functions, and never runs them.


@dataclass(frozen=True)
class ShownCell:
    number: int
    body: Markup
    output: str
    plots: Markup
    boilerplate: bool


def worksheet(assignment: OpenAssignment, student: str, solved: bool = False) -> Markup:
    from grader.documents.pages.worksheet import worksheet_body

    return worksheet_body(assignment.course, _own_worksheet(assignment, student), solved)


def handout(assignment: OpenAssignment, student: str, form: str) -> tuple[str, bytes]:
    worksheet = _own_worksheet(assignment, student)
    return _as_download(worksheet, form, assignment.name)


def practice_worksheet(assignment: OpenAssignment, practice: Practice) -> Markup:
    from grader.documents.pages.worksheet import cells_html

    cells = _practice_worksheet(assignment, practice).cells
    return cells_html(assignment.course, [cell for cell in cells if cell.role != "title"])


def practice_handout(
    assignment: OpenAssignment, practice: Practice, form: str
) -> tuple[str, bytes]:
    worksheet = _practice_worksheet(assignment, practice)
    return _as_download(worksheet, form, f"{assignment.name}-practice-{practice.id}")


def notebook(assignment: OpenAssignment, attempt: Attempt, hide_names: bool) -> list[ShownCell]:
    """Every cell as it was saved. Nothing is run."""
    from grader.course.worksheet import make_worksheet
    from grader.formats.markup.render import code_html, to_html
    from grader.gradebook.papers import stored_paper
    from grader.grading.submissions.work import read_work

    paper = stored_paper(assignment.book, assignment.spec, attempt.owner)
    worksheet = make_worksheet(assignment.course, paper or assignment.issue_paper(attempt.owner))
    handed_out = {cell.source for cell in worksheet.cells if cell.role in ("setup", "data", "lab")}
    shown = []
    for cell in read_work(attempt_files(assignment.book, attempt), worksheet).whole_file():
        source, output = _clipped(cell.source), _clipped(cell.output)
        if hide_names:
            source, output = (_NAMES_OWNER.sub("", text) for text in (source, output))
        sources = [(image.name, f"data:{image.mime};base64,{image.data}") for image in cell.images]
        plots = "".join(f"![A saved plot]({uri})\n\n" for name, uri in sources if not name)
        body = code_html(source) if cell.kind == "code" else to_html(source, dict(sources))
        routine = cell.source.strip("\n") in handed_out and not plots
        shown.append(ShownCell(cell.number, body, output, to_html(plots), routine))
    return shown


def _clipped(text: str) -> str:
    if len(text) <= MAX_SHOWN_TEXT:
        return text
    return f"{text[:MAX_SHOWN_TEXT]}\n[cut short here: download the file for the rest]"


def _own_worksheet(assignment: OpenAssignment, student: str) -> Worksheet:
    from grader.course.worksheet import make_worksheet

    return make_worksheet(assignment.course, assignment.hand_out(student))


def _practice_worksheet(assignment: OpenAssignment, practice: Practice) -> Worksheet:
    from grader.course.worksheet import make_worksheet

    return make_worksheet(assignment.course, assignment.practice_paper(practice))


def _as_download(worksheet: Worksheet, form: str, stem: str) -> tuple[str, bytes]:
    """One file; or, where data must travel beside it, a zip."""
    from grader.documents.handouts.build import worksheet_files
    from grader.formats.zips import zip_bytes

    files, suffix = worksheet_files(worksheet), ".ipynb" if form == "notebook" else ".py"
    if worksheet.project:
        return f"{stem}.zip", files[f"{worksheet.assignment}.zip"]
    content = files[worksheet.assignment + suffix]
    if not worksheet.beside:
        return stem + suffix, content
    beside = {name: files[name] for name in worksheet.beside}
    return f"{stem}.zip", zip_bytes({stem + suffix: content, **beside})
