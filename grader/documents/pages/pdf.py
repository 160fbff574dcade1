"""A worksheet as a PDF. Typst sets it, with fonts of its own, so no LaTeX or browser is needed."""

import functools
from typing import Any

from grader.course.cells import Worksheet, written_label
from grader.course.folder import Course
from grader.documents.pages.worksheet import readable_cells
from grader.errors import GraderError
from grader.formats.markup.typst_maths import quoted
from grader.formats.markup.typst_text import to_typst


def worksheet_pdf(course: Course, worksheet: Worksheet, solved: bool = False) -> bytes:
    blocks = []
    for cell, text in readable_cells(worksheet.cells, solved):
        if cell.role == "written" and not solved:
            text = written_label(cell.part)
        blocks.append((cell.role, quoted(text) if cell.kind == "code" else to_typst(text)))
    source = course.render(
        "pages/worksheet.typ.j2",
        title=quoted(worksheet.title),
        owner=quoted(worksheet.owner),
        blocks=blocks,
        solved=solved,
    )
    try:
        return _compiler().compile(input=source.encode())
    except RuntimeError as error:
        raise GraderError(
            f"The PDF for {worksheet.owner} could not be set: {error}. Simplify that formula or "
            "figure, or print the HTML copy (--format html) from a browser."
        ) from error


@functools.cache
def _compiler() -> Any:
    import typst

    return typst.Compiler()
