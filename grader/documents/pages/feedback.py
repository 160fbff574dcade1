"""One student's feedback: their question, their answer, the mark and the reason.

Nothing here shows a flag or a tutor's private reason, which may name another student. Expected
values and solutions appear only once solutions are released.
"""

import pickle
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import count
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
from grader.documents.unchanged import Made
from grader.errors import GraderError
from grader.formats.digests import digest
from grader.formats.files import write_atomically
from grader.formats.parallel import map_in_workers
from grader.formats.progress import Progress, silent
from grader.gradebook.attempts import intact_files
from grader.gradebook.book import Gradebook
from grader.gradebook.decisions import is_released
from grader.gradebook.line_comments import LineComment, line_comments
from grader.gradebook.marks.derive import class_marks, student_mark
from grader.gradebook.marks.model import StudentMark, points
from grader.gradebook.marks.rubrics import RubricItem, rubric_of
from grader.gradebook.papers import drawn_paper, stored_paper
from grader.gradebook.result import Result
from grader.gradebook.results import latest_result
from grader.grading.submissions.work import read_work


@dataclass(frozen=True)
class _Facts:
    """All that a page takes from the gradebook, but for the paper. Workers have no gradebook."""

    mark: StudentMark
    released: bool
    result: Result | None
    files: Mapping[str, bytes] | None
    """None if any is lost. A page then still has the marks, and the answers in the result."""
    rubrics: Mapping[str, Sequence[RubricItem]]
    comments: Sequence[LineComment]


def feedback_html(
    course: Course, book: Gradebook, assignment: Assignment, student_id: str, heading: str = ""
) -> str:
    """`heading` stands for the student's name and id, on a page that is shared or anonymous."""
    mark = student_mark(course, book, assignment, student_id)
    return next(feedback_pages(course, book, assignment, [(mark, heading)]))


def feedback_pages(
    course: Course,
    book: Gradebook,
    assignment: Assignment,
    readers: Sequence[tuple[StudentMark, str]],
) -> Iterator[str]:
    """The page for each mark and heading, in order, made on every core."""
    marks = (replace(mark, student=head, name="") if head else mark for mark, head in readers)
    tasks = ((each, _paper(book, assignment, each)) for each in _facts(book, assignment, marks))
    return (page for _, page in map_in_workers(_page, (course, assignment), tasks, len(readers)))


def feedback_body(
    course: Course, book: Gradebook, assignment: Assignment, student_id: str
) -> Markup:
    """With no inline style or script; `pages/worksheet.css` styles it."""
    [facts] = _facts(book, assignment, [student_mark(course, book, assignment, student_id)])
    return _body(course, assignment, facts, _paper(book, assignment, facts))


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
    """A page for each student named, or for the whole class. Current pages are left alone."""
    named = [student_mark(course, book, assignment, each) for each in student_ids]
    marks = named or class_marks(course, book, assignment)
    if not marks:
        raise GraderError("The class is empty. Import it with `grader roster FILE`.")
    folder = build_folder(course, assignment) / "feedback"
    settings, done = repr([assignment.revision, assignment.config]), count(1)

    def described(facts: _Facts, paper: Paper | None) -> tuple[str, Path]:
        inputs = digest(settings, paper.digest if paper else "", pickle.dumps(facts))
        return inputs, folder / f"{facts.mark.student}.html"

    def tasks() -> Iterator[tuple[_Facts, Paper | None]]:
        for facts in _facts(book, assignment, marks):
            if made.is_current(*described(facts, drawn_paper(book, assignment, facts.mark.owner))):
                progress(next(done), len(marks))
            else:
                yield facts, _paper(book, assignment, facts)

    with Made(course, folder.parent / "feedback.made") as made:
        for task, page in map_in_workers(_page, (course, assignment), tasks(), len(marks)):
            inputs, path = described(*task)
            write_atomically(path, page.encode(errors="replace"))
            made.note(inputs, path)
            progress(next(done), len(marks))
    return folder, marks


def _facts(
    book: Gradebook, assignment: Assignment, marks: Iterable[StudentMark]
) -> Iterator[_Facts]:
    released = is_released(book, assignment.name, "solutions")
    written = [name for name, part in assignment.parts.items() if part.type.marked_by_hand]
    rubrics = {name: rubric_of(book, assignment, name) for name in written}
    for mark in marks:
        attempt = mark.attempt
        files, lost = intact_files(book, attempt) if attempt else ({}, [])
        yield _Facts(
            mark,
            released,
            latest_result(book, attempt) if attempt else None,
            files if attempt and not lost else None,
            rubrics,
            line_comments(book, attempt),
        )


def _paper(book: Gradebook, assignment: Assignment, facts: _Facts) -> Paper | None:
    """With its stored answer keys, or setting its worksheet would run the solution."""
    load = drawn_paper if facts.mark.status == "missing" else stored_paper
    return load(book, assignment, facts.mark.owner)


def _page(common: tuple[Course, Assignment], facts: _Facts, paper: Paper | None) -> str:
    course, assignment = common
    body = _body(course, assignment, facts, paper)
    return whole_page(course, f"{assignment.title}: feedback", body)


def _body(course: Course, assignment: Assignment, facts: _Facts, paper: Paper | None) -> Markup:
    mark, released = facts.mark, facts.released
    if paper is None or mark.status == "missing":
        return _render(course, assignment, mark, [], released)
    worksheet = make_worksheet(course, paper)
    shown = Shown(
        worksheet,
        mark.parts,
        results={part.name: part for part in facts.result.parts} if facts.result else {},
        solutions=released,
        work=None if facts.files is None else read_work(facts.files, worksheet),
        rubrics=facts.rubrics,
    )
    questions = question_cards(course, paper.assignment, shown)
    return _render(course, assignment, mark, questions, released, facts.comments)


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
