"""An existing otter autograder.zip as an assignment. Its tests stay as they are."""

import io
import json
import zipfile
from dataclasses import dataclass
from pathlib import Path

import nbformat
import tomlkit

from grader.authoring.importing.importer import check_name, install
from grader.authoring.importing.outline import identifier, unused
from grader.course.assignment import HANDOUT_NAMES
from grader.course.folder import Course
from grader.errors import GraderError
from grader.grading.otter.existing_batch import Grade, grade_one
from grader.grading.otter.existing_engine import WHOLE, ZIP
from grader.grading.otter.existing_zip import CONFIG, Autograder, read_autograder
from grader.grading.runners import hidden_paths
from grader.sandbox.job import Limits
from grader.sandbox.program import ProgramRunner

_LIMITS = {"total_seconds": 120, "memory_mb": 2048}
_TEXT = (
    "# %% [markdown]\n# Work in the notebook that came with this assignment, and hand that in.\n"
)


@dataclass(frozen=True)
class ImportedZip:
    parts: list[tuple[str, str, float]]
    """Each part's name, its test in the zip, and its points."""
    notes: list[str]


def import_zip(course: Course, path: Path, name: str, *, unsafe: bool = False) -> ImportedZip:
    check_name(course, name)
    autograder = read_autograder(path)
    config = json.loads(autograder.files[CONFIG])
    empty = _grade_empty(course, autograder, config.get("assignment_name"), unsafe)
    total = sum(possible for _, possible in empty.tests.values())
    if empty.may_be_ours or not total or not empty.possible:
        cause = empty.problem or "its tests are worth no points"
        raise GraderError(f"{path} cannot grade here: {cause}. Nothing was imported.")
    taken, notes = set(HANDOUT_NAMES), list(autograder.notes)
    parts = [
        (unused(identifier(test), taken), test, round(possible * empty.possible / total, 9))
        for test, (_, possible) in sorted(empty.tests.items())
    ]
    if config.get("score_threshold") is not None:
        parts = [("total", WHOLE, empty.possible)]
        notes.append("Its score_threshold makes it pass or fail, so it is one part.")
    if empty.score:
        notes.append(f"An empty notebook earns {empty.score:g} from these tests.")
    rows = "".join(f"        otter_test({n!r}, {t!r}, points={p:.10g}),\n" for n, t, p in parts)
    question = (
        "from grader import Question, otter_test\n\n"
        f'question = Question(\n    title="Tests",\n    parts=[\n{rows}    ],\n)\n'
    )
    settings = {"title": name, "questions": [f"{name}/tests"], "limits": _LIMITS}
    files = {
        f"solutions/{name}/tests/question.py": question.encode(),
        f"solutions/{name}/tests/solution.py.j2": _TEXT.encode(),
        f"solutions/{name}/tests/{ZIP}": _zipped(autograder),
        f"assignments/{name}/assignment.toml": tomlkit.dumps(settings).encode(),
    }
    install(course, name, files)
    return ImportedZip(parts, notes)


def _grade_empty(course: Course, autograder: Autograder, name: str | None, unsafe: bool) -> Grade:
    """Test files are programs, so only running them tells their names and points."""
    notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell("pass")])
    notebook.metadata["otter"] = {"assignment_name": name} if name else {}
    files = {"empty.ipynb": nbformat.writes(notebook).encode()}
    with ProgramRunner(hidden=hidden_paths(course), allow_open=unsafe) as runner:
        return grade_one("", files, autograder, runner, Limits(total_seconds=120, memory_mb=2048))


def _zipped(autograder: Autograder) -> bytes:
    """Made again, so that no Gradescope token comes into the course."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, content in sorted(autograder.files.items()):
            archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)
    return buffer.getvalue()
