"""A worksheet as a Python file in percent format."""

import json
import re
from dataclasses import replace
from functools import lru_cache
from typing import Any

from grader.course.cells import TOOLS_MARK, Worksheet, WorksheetCell
from grader.documents.handouts.notebook import notebook_cells, notebook_data
from grader.formats.percent import commented

_OPTIONS = {"notebook_metadata_filter": "-all", "cell_metadata_filter": "tags,otter,-all"}
_LONG_RUN = re.compile(r"[A-Za-z0-9+/]{84}(?=[A-Za-z0-9+/]{8})")

# An editor that runs one cell at a time may not say which file it is from, hence the search.
_LOADER = """\
# Set-up: run this cell first. It loads the lines that end this file. Leave both as they are.
# {stamp}
def _worksheet_tools(names, heading={heading!a}):
    import glob, linecache

    for file in [names.get("__file__", ""), (lambda: 0).__code__.co_filename, *glob.glob("*.py")]:
        lines = [line[{skip}:] for line in linecache.getlines(file) if line.startswith("{mark} ")]
        if lines and heading in lines[0]:
            return exec("".join(lines), names)
    print("The self-checks and data are missing. Save the whole file here, and run it again.")
    for name in ("self_check", "self_check_results", "show_lab"):
        names[name] = lambda *args, **kwargs: []


_worksheet_tools(globals())"""


def script_text(worksheet: Worksheet, solved: bool = False) -> str:
    """A script cannot fold its set-up and data away, so they are comments at its end."""
    tools = [cell for cell in worksheet.cells if cell.role in ("setup", "data")]
    heading = f"The tools of {worksheet.assignment} for {worksheet.owner}"
    loader = _LOADER.format(
        stamp=worksheet.stamp, heading=heading, mark=TOOLS_MARK, skip=len(TOOLS_MARK) + 1
    )
    cells = (
        replace(cell, source=loader, solved=loader) if cell.role == "setup" else cell
        for cell in worksheet.cells
        if cell.role != "data"
    )
    texts = list(map(_cell_text, notebook_cells(replace(worksheet, cells=tuple(cells)), solved)))
    if tools:
        code = "\n".join([f"# {heading}. There is nothing here to edit.", *map(_code_of, tools)])
        lines = (f"{TOOLS_MARK} {line}\n" for line in code.split("\n") if line)
        texts.append("".join(["# %%\n", *lines]))
    return "\n".join(texts)


def _code_of(cell: WorksheetCell) -> str:
    code = re.sub(r"\A(?:#.*\n)+", "", cell.source)
    return _LONG_RUN.sub("\\g<0>\\\\\n", code) if cell.role == "data" else code


def _cell_text(cell: dict[str, Any]) -> str:
    header = _header(json.dumps(cell | {"source": ""}))
    if cell["cell_type"] == "markdown":
        lines = f"{cell['source']}\n".splitlines()
        return "\n".join([header, commented("\n".join(lines)), ""])
    # Code goes in untouched: jupytext would break a line at a form feed or U+2028 in its data.
    return f"{header}\n{cell['source']}\n"


@lru_cache(maxsize=1024)  # they are the same for a whole class
def _header(cell: str) -> str:
    import jupytext  # slow to load
    import nbformat

    notebook = nbformat.from_dict(notebook_data([json.loads(cell)], {"jupytext": _OPTIONS}))
    return jupytext.writes(notebook, "py:percent").partition("\n")[0]
