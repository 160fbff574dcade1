"""Printable copies, written beside the handouts under `build/`."""

from collections.abc import Iterator, Sequence
from itertools import count
from pathlib import Path

from grader.course.assignment import Assignment
from grader.course.folder import Course
from grader.course.variants.paper import Paper
from grader.course.worksheet import make_worksheet
from grader.documents.handouts.build import build_folder, hand_out
from grader.documents.pages.pdf import worksheet_pdf
from grader.documents.pages.worksheet import worksheet_html
from grader.documents.unchanged import Made
from grader.formats.files import write_atomically
from grader.formats.parallel import map_in_workers
from grader.formats.progress import Progress, silent
from grader.gradebook.book import Gradebook


def print_students(
    course: Course,
    book: Gradebook,
    assignment: Assignment,
    students: Sequence[str],
    formats: Sequence[str],
    staff: bool,
    progress: Progress = silent,
) -> None:
    """On every core. Copies that are current are left alone."""
    settings, done = repr([assignment.revision, assignment.config]), count(1)

    def described(paper: Paper, name: str) -> list[tuple[str, Path]]:
        inputs = repr([settings, paper.owner, paper.digest])
        return [(inputs, file) for file in _copies(course, assignment, name, formats, staff)]

    def tasks() -> Iterator[tuple[Paper, str, Sequence[str], bool]]:
        for student in students:
            paper = hand_out(course, book, assignment, student)
            if all(made.is_current(*copy) for copy in described(paper, student)):
                progress(next(done), len(students))
            else:
                yield paper, student, formats, staff

    with Made(course, build_folder(course, assignment) / "print.made") as made:
        fork = "pdf" not in formats  # Typst keeps threads.
        printed = map_in_workers(print_paper, course, tasks(), len(students), fork=fork)
        for (paper, student, *_), _ in printed:
            for copy in described(paper, student):
                made.note(*copy)
            progress(next(done), len(students))


def print_paper(
    course: Course, paper: Paper, name: str, formats: Sequence[str], staff: bool
) -> None:
    """`name` is the folder: the student's id, also when the paper is their group's."""
    worksheet = make_worksheet(course, paper)
    for file, solved in _copies(course, paper.assignment, name, formats, staff).items():
        make = worksheet_pdf if file.suffix == ".pdf" else worksheet_html
        write_atomically(file, make(course, worksheet, solved))


def _copies(
    course: Course, assignment: Assignment, name: str, formats: Sequence[str], staff: bool
) -> dict[Path, bool]:
    """Each file, and whether it has the solutions."""
    folder = build_folder(course, assignment)
    stems = {folder / "students" / name / assignment.name: False}
    if staff:
        stems[folder / "staff" / name / "solution"] = True
    return {
        stem.with_suffix(f".{end}"): solved for stem, solved in stems.items() for end in formats
    }
