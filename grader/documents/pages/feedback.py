"""One student's feedback: their question, their answer, the mark and the reason.

Nothing here shows a flag or a tutor's private reason, which may name another student. Expected
values and solutions appear only once solutions are released.
"""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from markupsafe import Markup

from grader.course.assignment import Assignment
from grader.course.folder import Course
from grader.course.variants.paper import Paper
from grader.course.worksheet import make_worksheet
from grader.documents.handouts.build import build_folder
from grader.documents.pages.feedback_cards import Shown, question_cards
from grader.documents.pages.worksheet import whole_page
from grader.errors import GraderError
from grader.formats.files import write_atomically
from grader.formats.progress import Progress, silent
from grader.gradebook.attempts import intact_files
from grader.gradebook.book import Gradebook
from grader.gradebook.decisions import is_released
from grader.gradebook.line_comments import LineComment, line_comments
from grader.gradebook.marks.derive import class_marks, student_mark
from grader.gradebook.marks.model import StudentMark, points
from grader.gradebook.marks.rubrics import rubric_of
from grader.gradebook.papers import drawn_paper
from grader.gradebook.result import Result
from grader.gradebook.results import latest_result
from grader.grading.submissions.work import read_work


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
    shown = Shown(make_worksheet(course, paper), parts, parts, solutions)
    questions = question_cards(course, paper.assignment, shown)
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
    shown = Shown(
        worksheet,
        mark.parts,
        results={part.name: part for part in result.parts} if result else {},
        solutions=released,
        work=read_work(files, worksheet) if mark.attempt and not lost else None,
        rubrics={name: rubric_of(book, assignment, name) for name in written},
    )
    questions = question_cards(course, paper.assignment, shown)
    return _render(course, assignment, mark, questions, released, line_comments(book, mark.attempt))


def _render(
    course: Course,
    assignment: Assignment,
    mark: StudentMark | None,
    questions: list[dict[str, Any]],
    released: bool,
    comments: Sequence[LineComment] = (),
) -> Markup:
    context = {"assignment": assignment, "mark": mark, "questions": questions, "comments": comments}
    return Markup(
        course.render("pages/feedback.html.j2", **context, released=released, points=points)
    )
