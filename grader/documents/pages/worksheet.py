"""A worksheet to read, as HTML."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from markupsafe import Markup

from grader.course.cells import Worksheet, WorksheetCell
from grader.course.folder import Course
from grader.formats.markup.render import code_html, to_html

# The rest is of use only in a running notebook.
_READABLE = ("title", "heading", "text", "given", "answer", "written", "worked")


def readable_cells(cells: Iterable[WorksheetCell], solved: bool) -> list[tuple[WorksheetCell, str]]:
    shown: list[tuple[WorksheetCell, str]] = []
    for cell in cells:
        if cell.role == "lab" and not (shown and shown[-1][0].role == "lab"):
            shown.append((replace(cell, kind="markdown"), "*This lab runs in the notebook.*"))
        elif cell.role in _READABLE and (text := cell.solved if solved else cell.source):
            shown.append((cell, text))
    return shown


def cells_html(course: Course, cells: Iterable[WorksheetCell], solved: bool = False) -> Markup:
    blocks = [
        (cell.role, code_html(text) if cell.kind == "code" else to_html(text))
        for cell, text in readable_cells(cells, solved)
    ]
    return Markup(course.render("pages/cells.html.j2", blocks=blocks, solved=solved))


def worksheet_body(course: Course, worksheet: Worksheet, solved: bool = False) -> Markup:
    """With no inline style or script; `pages/worksheet.css` styles it."""
    return Markup('<article class="worksheet">{}</article>').format(
        cells_html(course, worksheet.cells, solved)
    )


def worksheet_html(course: Course, worksheet: Worksheet, solved: bool = False) -> str:
    return whole_page(course, worksheet.title, worksheet_body(course, worksheet, solved))


def whole_page(course: Course, title: str, body: Markup, **context: Any) -> str:
    """A page that stands alone: it loads nothing and runs nothing."""
    return course.render("pages/page.html.j2", title=title, body=body, **context)
