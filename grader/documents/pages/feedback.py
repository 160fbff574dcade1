"""One student's feedback: their question, their answer, the mark and the reason.

Nothing here shows a flag or a tutor's private reason, which may name another student. Expected
values and solutions appear only once solutions are released.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from markupsafe import Markup

from grader.course.assignment import Assignment
from grader.course.cells import Worksheet
from grader.course.folder import Course
from grader.course.variants.paper import Paper
from grader.course.worksheet import make_worksheet
from grader.documents.handouts.build import build_folder
from grader.documents.pages.draws_plot import draws_plot
from grader.documents.pages.worksheet import cells_html, whole_page
from grader.errors import GraderError
from grader.formats.files import write_atomically
from grader.formats.markup.render import code_html, to_html
from grader.formats.progress import Progress, silent
from grader.gradebook.attempts import intact_files
from grader.gradebook.book import Gradebook
from grader.gradebook.decisions import is_released
from grader.gradebook.marks.derive import class_marks, student_mark
from grader.gradebook.marks.model import PartMark, StudentMark, points
from grader.gradebook.marks.rubrics import RubricItem, rubric_of
from grader.gradebook.papers import drawn_paper
from grader.gradebook.result import PartResult, Result
from grader.gradebook.results import latest_result
from grader.grading.submissions.work import Work, read_work

MAX_SHOWN_CODE = 20_000
_WORDS = {
    "correct": ("Correct", "good"),
    "partial": ("Partly right", "warn"),
    "wrong": ("Not right", "bad"),
    "blank": ("No answer", "plain"),
    "unreadable": ("Could not be read", "bad"),
    "error": ("Raised an error", "bad"),
    "timeout": ("Ran out of time", "bad"),
    "out-of-memory": ("Ran out of memory", "bad"),
    "unmarked": ("Not marked yet", "plain"),
    "needs-review": ("A tutor will look", "warn"),
    "grader-fault": ("A tutor will look", "warn"),
}


@dataclass(frozen=True)
class _Shown:
    """What one page may draw on."""

    worksheet: Worksheet
    marks: Mapping[str, PartMark | PartResult]
    results: Mapping[str, PartResult]
    solutions: bool
    work: Work | None = None
    rubrics: Mapping[str, Sequence[RubricItem]] | None = None


def feedback_html(
    course: Course, book: Gradebook, assignment: Assignment, student_id: str, heading: str = ""
) -> str:
    """`heading` stands for the student's name and id, on a page that is shared or anonymous."""
    mark = student_mark(course, book, assignment, student_id)
    return _page(
        course, book, assignment, replace(mark, student=heading, name="") if heading else mark
    )


def feedback_body(
    course: Course, book: Gradebook, assignment: Assignment, student_id: str
) -> Markup:
    """With no inline style or script; `pages/worksheet.css` styles it."""
    return _body(course, book, assignment, student_mark(course, book, assignment, student_id))


def result_body(course: Course, paper: Paper, result: Result, solutions: bool = False) -> Markup:
    """Feedback on a practice variant. Expected values come with `solutions` only."""
    parts = {part.name: part for part in result.parts if not part.manual}
    shown = _Shown(make_worksheet(course, paper), parts, parts, solutions)
    questions = _questions(course, paper.assignment, shown)
    return _render(course, paper.assignment, None, questions, solutions)


def write_feedback(
    course: Course,
    book: Gradebook,
    assignment: Assignment,
    student_ids: Sequence[str] = (),
    progress: Progress = silent,
) -> tuple[Path, list[StudentMark]]:
    """A page for each student named, or for the whole class."""
    named = [student_mark(course, book, assignment, each) for each in student_ids]
    marks = named or class_marks(course, book, assignment)
    if not marks:
        raise GraderError("The class is empty. Import it with `grader roster FILE`.")
    folder = build_folder(course, assignment) / "feedback"
    for done, mark in enumerate(marks, 1):
        write_atomically(folder / f"{mark.student}.html", _page(course, book, assignment, mark))
        progress(done, len(marks))
    return folder, marks


def _page(course: Course, book: Gradebook, assignment: Assignment, mark: StudentMark) -> str:
    body = _body(course, book, assignment, mark)
    return whole_page(course, f"{assignment.title}: feedback", body)


def _body(course: Course, book: Gradebook, assignment: Assignment, mark: StudentMark) -> Markup:
    released = is_released(book, assignment.name, "solutions")
    paper = drawn_paper(book, assignment, mark.owner)
    if paper is None or mark.status == "missing":
        return _render(course, assignment, mark, [], released)
    worksheet = make_worksheet(course, paper)
    result = latest_result(book, mark.attempt) if mark.attempt else None
    written = [name for name, part in assignment.parts.items() if part.type.marked_by_hand]
    # Without its files, a page still has the marks, and the answers as the result keeps them.
    files, lost = intact_files(book, mark.attempt) if mark.attempt else ({}, [])
    shown = _Shown(
        worksheet,
        mark.parts,
        results={part.name: part for part in result.parts} if result else {},
        solutions=released,
        work=read_work(files, worksheet) if mark.attempt and not lost else None,
        rubrics={name: rubric_of(book, assignment, name) for name in written},
    )
    return _render(course, assignment, mark, _questions(course, paper.assignment, shown), released)


def _render(
    course: Course,
    assignment: Assignment,
    mark: StudentMark | None,
    questions: list[dict[str, Any]],
    released: bool,
) -> Markup:
    context = {"assignment": assignment, "mark": mark, "questions": questions}
    return Markup(
        course.render("pages/feedback.html.j2", **context, released=released, points=points)
    )


def _questions(course: Course, assignment: Assignment, shown: _Shown) -> list[dict[str, Any]]:
    questions = []
    for question in assignment.questions:
        marks = [shown.marks[n] for n in shown.worksheet.parts[question.id] if n in shown.marks]
        cells = [cell for cell in shown.worksheet.cells if cell.question == question.id]
        asked = [cell for cell in cells if cell.role in ("text", "given", "lab")]
        solved = [cell for cell in cells if cell.role in ("answer", "written", "worked")]
        own = shown.work.cells(question.id) if shown.work else []
        code = "\n\n".join(cell.source for cell in own if cell.kind == "code")
        questions.append(
            {
                "title": question.title,
                "score": sum(mark.score or 0 for mark in marks),
                "possible": sum(m.possible for m in marks if not assignment.parts[m.name].bonus),
                "pending": any(mark.score is None for mark in marks),
                "text": cells_html(course, asked),
                "code": code and code_html(code[:MAX_SHOWN_CODE]),
                "solution": shown.solutions and cells_html(course, solved, solved=True),
                "parts": [_part(course, m, shown, assignment.parts[m.name].bonus) for m in marks],
            }
        )
    return questions


def _part(
    course: Course, mark: PartMark | PartResult, shown: _Shown, bonus: bool
) -> dict[str, Any]:
    result = shown.results.get(mark.name)
    # Once a tutor has set the score, what the tests found no longer explains it.
    tested = result if getattr(mark, "source", "tests") == "tests" else None
    plot = tested.detail.get("plot") if tested else None
    line = tested.failure.code if tested and tested.failure else ""
    word, tone = _WORDS[mark.status]
    # An item that was not earned says what the answer should have been.
    marked = getattr(mark, "source", "") == "marker" and mark.status != "correct"
    rubric = (shown.rubrics or {}).get(mark.name, ()) if marked and shown.solutions else ()
    # A part that is worth 0 still tells the student whether the tests found it right.
    if not mark.possible and (mark.manual or getattr(mark, "source", "") == "dropped"):
        word, tone = "Not counted", "plain"
    return {
        "mark": mark,
        "bonus": bonus,
        "word": word,
        "tone": tone,
        "answer": result.answer if result and not mark.manual else "",
        "writing": _writing(mark.name, result, shown.work) if mark.manual else "",
        "line": line,
        # The feedback quotes the line too, for readers that have only text.
        "reason": mark.feedback.replace(f": {line}", ".") if line else mark.feedback,
        "figure": result.figure if result else "",
        "plot": plot and draws_plot(course, plot, numbered=shown.solutions),
        "expected": result.expected if result and shown.solutions else "",
        "missed": [i for i in rubric if i.points > 0 and i.key not in getattr(mark, "items", ())],
    }


def _writing(name: str, result: PartResult | None, work: Work | None) -> Markup:
    if work is None or not work.written[name]:
        return to_html(result.answer) if result else Markup()
    writing = work.written[name]
    sources = [(image.name, f"data:{image.mime};base64,{image.data}") for image in writing.images]
    plots = "".join(f"\n\n![A saved plot]({source})" for label, source in sources if not label)
    return to_html(writing.text + plots, dict(sources))
