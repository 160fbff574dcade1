"""Opening a notebook, and telling which tool it was written for."""

import json
import re
from pathlib import Path
from typing import Any

from grader.authoring.importing.from_nbgrader import read_nbgrader
from grader.authoring.importing.from_otter import is_master, read_otter
from grader.authoring.importing.outline import CellError, Outline, SourceCell
from grader.errors import GraderError
from grader.formats.text import decode

MAX_MB = 50


def read_outline(path: Path) -> Outline:
    cells = _cells(path)
    if is_master(cells):
        outline = read_otter(cells, path.parent)
    elif any(cell.metadata.get("nbgrader", {}).get("grade") for cell in cells):
        outline = read_nbgrader(cells)
    else:
        for cell in cells:
            if cell.kind == "markdown" and re.search(r"```\s*BEGIN QUESTION", cell.source):
                problem = "this is the format of otter 3, with questions declared in Markdown."
                raise CellError(cell.number, f"{problem} Move it to otter's raw cells first.")
        raise GraderError(
            "it is neither an otter master notebook (no cell starts with `# BEGIN QUESTION`) nor "
            "an nbgrader source notebook (no cell is graded). Give the copy with the solutions."
        )
    if not outline.sections:
        raise GraderError("it has no test and no manual question, so nothing could be marked.")
    return outline


def _cells(path: Path) -> list[SourceCell]:
    if path.stat().st_size > MAX_MB * 2**20:
        raise GraderError(f"it is over {MAX_MB} MB. Clear its outputs, apart from the tests'.")
    try:
        notebook = json.loads(decode(path.read_bytes())[0])
        about = notebook.get("metadata", {})
        kernel, info = about.get("kernelspec", {}), about.get("language_info", {})
        named = "R" if kernel.get("name") == "ir" else "python"
        language = str(kernel.get("language") or info.get("name") or named)
        cells = [_cell(number, cell) for number, cell in enumerate(notebook["cells"], 1)]
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError) as error:
        problem = "it is not a notebook in format 4. Open it in Jupyter and save it as .ipynb."
        raise GraderError(problem) from error
    if "python" not in language.lower():
        raise GraderError(f"its kernel is for {language}. Only Python can be graded.")
    return cells


def _cell(number: int, cell: Any) -> SourceCell:
    source = "".join(cell["source"]).replace("\r\n", "\n").replace("\r", "\n")
    metadata = dict(cell.get("metadata", {}))
    metadata["nbgrader"] = dict(metadata.get("nbgrader") or {})
    outputs = tuple(map(dict, cell.get("outputs", ())))
    attachments = dict(cell.get("attachments") or {})
    return SourceCell(number, str(cell["cell_type"]), source, metadata, outputs, attachments)
