"""Printable copies, written beside the handouts under `build/`."""

from collections.abc import Sequence

from grader.course.folder import Course
from grader.course.variants.paper import Paper
from grader.course.worksheet import make_worksheet
from grader.documents.handouts.build import build_folder
from grader.documents.pages.pdf import worksheet_pdf
from grader.documents.pages.worksheet import worksheet_html
from grader.formats.files import write_atomically


def print_paper(
    course: Course, paper: Paper, name: str, formats: Sequence[str], staff: bool
) -> None:
    """`name` is the folder: the student's id, also when the paper is their group's."""
    worksheet, folder = make_worksheet(course, paper), build_folder(course, paper.assignment)
    copies = {folder / "students" / name / worksheet.assignment: False}
    if staff:
        copies[folder / "staff" / name / "solution"] = True
    for stem, solved in copies.items():
        for suffix in formats:
            make = worksheet_pdf if suffix == "pdf" else worksheet_html
            write_atomically(stem.with_suffix(f".{suffix}"), make(course, worksheet, solved))
