"""A worksheet as a Python file in percent format."""

import json
from functools import lru_cache
from typing import Any

from grader.course.cells import Worksheet
from grader.documents.handouts.notebook import notebook_cells, notebook_node

_OPTIONS = {"notebook_metadata_filter": "-all", "cell_metadata_filter": "tags,otter,-all"}


def script_text(worksheet: Worksheet, solved: bool = False) -> str:
    return "\n".join(map(_cell_text, notebook_cells(worksheet, solved)))


def _cell_text(cell: dict[str, Any]) -> str:
    if cell["cell_type"] == "markdown":
        return _by_jupytext(json.dumps(cell))
    # Code goes in untouched: jupytext would break a line at a form feed or U+2028 in its data.
    return f"{_by_jupytext(json.dumps(cell | {'source': ''}))}{cell['source']}\n"


@lru_cache(maxsize=1024)  # most cells are the same for a whole class
def _by_jupytext(cell: str) -> str:
    import jupytext  # slow to load

    return jupytext.writes(notebook_node([json.loads(cell)], {"jupytext": _OPTIONS}), "py:percent")
