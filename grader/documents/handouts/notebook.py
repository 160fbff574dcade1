"""A worksheet as a Jupyter notebook."""

import json
from functools import lru_cache
from typing import Any

from grader.course.cells import Worksheet, WorksheetCell

FORMAT = 1
UNGRADED_ROLES = ("data", "lab", "check")


def visible_cells(worksheet: Worksheet, solved: bool) -> list[tuple[WorksheetCell, str]]:
    """The cells of a student's or a solved copy, each with its text."""
    if solved:
        label = {"worked": "**Worked solution**\n\n"}
        return [(cell, label.get(cell.role, "") + cell.solved) for cell in worksheet.cells]
    return [(cell, cell.source) for cell in worksheet.cells if cell.role != "worked"]


def notebook_cells(worksheet: Worksheet, solved: bool) -> list[dict[str, Any]]:
    return [_cell(cell, text) for cell, text in visible_cells(worksheet, solved)]


def notebook_text(worksheet: Worksheet, solved: bool = False) -> str:
    stamp = {
        "assignment": worksheet.assignment,
        "owner": worksheet.owner,
        "revision": worksheet.revision,
    }
    return notebook_json(notebook_cells(worksheet, solved), {"grader": {"format": FORMAT, **stamp}})


def notebook_json(cells: list[dict[str, Any]], metadata: dict[str, Any]) -> str:
    """A notebook file as Jupyter lays it out, in plain ASCII, which every locale reads alike."""
    # nbformat copies and validates it first, which takes several times as long as writing.
    listed = ",\n  ".join(map(_laid_out, map(json.dumps, cells)))
    frame = json.dumps(notebook_data([], metadata), indent=1, sort_keys=True) + "\n"
    return frame.replace("[]", f"[\n  {listed}\n ]", 1) if cells else frame  # "cells" sorts first


@lru_cache(maxsize=1024)  # indenting is slow, and most cells are the same for the whole class
def _laid_out(text: str) -> str:
    cell = json.loads(text)
    cell["source"] = cell["source"].splitlines(True)
    return json.dumps(cell, indent=1, sort_keys=True).replace("\n", "\n  ")


def notebook_data(cells: list[dict[str, Any]], metadata: dict[str, Any]) -> dict[str, Any]:
    kernel = {"display_name": "Python 3", "language": "python", "name": "python3"}
    metadata = {"kernelspec": kernel, "language_info": {"name": "python"}, **metadata}
    return {"cells": cells, "metadata": metadata, "nbformat": 4, "nbformat_minor": 5}


def cell_json(kind: str, cell_id: str, text: str, metadata: dict[str, Any]) -> dict[str, Any]:
    cell = {"cell_type": kind, "id": cell_id, "metadata": metadata, "source": text}
    return cell | {"execution_count": None, "outputs": []} if kind == "code" else cell


def _cell(cell: WorksheetCell, text: str) -> dict[str, Any]:
    metadata: dict[str, Any] = {
        "grader": {"id": cell.id, "role": cell.role, "question": cell.question}
    }
    if cell.role in UNGRADED_ROLES:
        metadata["tags"] = ["otter_ignore"]
    if cell.role in ("setup", "data"):
        # Folded away in JupyterLab and in Colab.
        metadata |= {"jupyter": {"source_hidden": True}, "cellView": "form"}
    if cell.tests:
        metadata["otter"] = {"tests": list(cell.tests)}
    return cell_json(cell.kind, cell.id, text, metadata)
