"""A worksheet as a Python file in percent format."""

import json

from grader.course.cells import Worksheet, WorksheetCell
from grader.documents.handouts.notebook import UNGRADED_ROLES, visible_cells
from grader.formats.percent import commented


def script_text(worksheet: Worksheet, solved: bool = False) -> str:
    return "\n\n".join(_cell(cell, text) for cell, text in visible_cells(worksheet, solved)) + "\n"


def _cell(cell: WorksheetCell, text: str) -> str:
    if cell.kind == "markdown":
        return f"# %% [markdown]\n{commented(text)}"
    header = "# %%"
    if cell.role in UNGRADED_ROLES:
        header += ' tags=["otter_ignore"]'
    if cell.tests:
        header += f" otter={json.dumps({'tests': cell.tests})}"
    return f"{header}\n{text}"
