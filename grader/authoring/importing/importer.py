"""`grader import`. The assignment is made and verified aside, and only then put in the course."""

import re
import shutil
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import nullcontext
from dataclasses import dataclass
from itertools import count
from pathlib import Path

from grader.authoring.importing.data_files import files_beside, flattened
from grader.authoring.importing.notebooks import read_outline
from grader.authoring.importing.outline import CellError, Code, Outline, Test, Text
from grader.authoring.importing.preparing import prepare, title_of
from grader.authoring.importing.python_code import bound_by
from grader.authoring.importing.question_files import Draft, draft_of
from grader.authoring.verify.verification import Stage, Verification, verify
from grader.course.assignment import load_assignment
from grader.course.folder import Course
from grader.course.sources import NAME, NAME_RULE
from grader.course.variants.checks import Fault
from grader.errors import GraderError
from grader.formats.files import write_atomically
from grader.formats.progress import silent

_PLACE = re.compile(r".*[/\\]([\w-]+)[/\\](?:solution\.py\.j2|question\.py)(?:, line (\d+))?.*?: ")


@dataclass(frozen=True)
class Imported:
    outline: Outline
    data_files: list[str]
    verification: Verification


def import_notebook(
    course: Course,
    path: Path,
    name: str,
    *,
    jobs: int | None = None,
    unsafe: bool = False,
    stage: Stage = lambda label: nullcontext(silent),
) -> Imported:
    check_name(course, name)
    folder = path.parent.resolve()
    try:
        outline = read_outline(path)
        beside = files_beside(folder, outline)
        data, unpacking = flattened(beside)
        prepare(outline, unpacking)
        with tempfile.TemporaryDirectory(prefix="grader-import-") as scratch:
            for attempt in count():
                draft = draft_of(name, title_of(outline) or name, outline, folder, data)
                root = Path(scratch).resolve() / str(attempt)
                _write(root, draft.files)
                assignment = load_assignment(root / "assignments" / name, root / "solutions")
                # No number varies yet, so one variant tells all that twenty would.
                result = verify(course, assignment, 0, jobs=jobs, unsafe=unsafe, stage=stage)
                faults = [finding.fault for finding in result.faults]
                if not (_adjust(outline, faults) or _show_as_text(outline, draft, faults)):
                    break
            for error in _refusals(outline, draft, faults):
                raise error
    except GraderError as error:
        raise GraderError(f"{path}: {error} Nothing was imported.") from error
    install(course, name, draft.files)
    return Imported(outline, list(beside), result)


def check_name(course: Course, name: str) -> None:
    if not NAME.fullmatch(name):
        raise GraderError(f"{name!r} cannot name an assignment: a name has {NAME_RULE}.")
    for home in ("assignments", "solutions"):
        if (course.root / home / name).exists():
            raise GraderError(f"{home}/{name} is taken. Choose another --name, or delete it.")


def install(course: Course, name: str, files: Mapping[str, bytes]) -> None:
    """All of `files`, or none."""
    try:
        _write(course.root, files)
    except BaseException:
        for home in ("assignments", "solutions"):
            shutil.rmtree(course.root / home / name, ignore_errors=True)
        raise


def _write(root: Path, files: Mapping[str, bytes]) -> None:
    for name, content in files.items():
        write_atomically(root / name, content)


def _adjust(outline: Outline, faults: list[Fault]) -> bool:
    """Apply what only running could show, and say whether there was any."""
    tests = {test.name: test for test in outline.tests}
    before = [(test.kept_because, test.passes_untouched) for test in tests.values()]
    for fault in faults:
        if test := tests.get(fault.part):
            if fault.kind == "stub":
                test.passes_untouched = True
            elif not test.kept_because:
                test.kept_because = "the solution's value cannot be compared outside its process"
    return before != [(test.kept_because, test.passes_untouched) for test in tests.values()]


def _show_as_text(outline: Outline, draft: Draft, faults: list[Fault]) -> bool:
    """Both tools go on after a given cell that raises. One that sets no name can become text."""
    for fault in faults:
        place = _PLACE.match(fault.message)
        if not (place and place[2] and place[1] in draft.solutions and "raised" in fault.message):
            continue
        number = draft.solutions[place[1]].cell_at(int(place[2]))
        for section in outline.sections:
            for at, piece in enumerate(section.pieces):
                if not isinstance(piece, Code) or piece.cell.number != number:
                    continue
                if piece.solved == piece.stub and not bound_by(piece.solved):
                    section.pieces[at] = Text(piece.cell, f"```python\n{piece.stub}\n```")
                    cause = fault.message[place.end() :].removeprefix("The solution ").rstrip(".")
                    outline.note(piece.cell, f"it is now text, since it {cause}.")
                    return True
    return False


def _refusals(outline: Outline, draft: Draft, faults: list[Fault]) -> Iterator[GraderError]:
    """The faults with which no marks could be trusted. Any other is the author's to fix."""
    tests: dict[str, Test] = {test.name: test for test in outline.tests}
    for fault in faults:
        if fault.kind not in ("error", "solution", "engine", "unrepeatable"):
            continue
        place = _PLACE.match(fault.message)
        cause = fault.message[place.end() :] if place else fault.message
        cause = cause.rstrip(". ") + "."
        if "ModuleNotFoundError" in cause:
            cause += " Install it beside grader."
        if test := tests.get(fault.part):
            advice = "Fix the solution or the test."
            if test.output is not None and "It fails this test" in cause:
                advice = "Otter expects a test's saved output: run the notebook, and save it."
            if fault.kind == "solution":
                cause = f"{cause.partition('. ')[2]} {advice}"
            yield CellError(test.cell.number, f"the solution fails its own test. {cause}")
        elif place and place[2] and place[1] in draft.solutions:
            yield CellError(draft.solutions[place[1]].cell_at(int(place[2])), cause)
        else:
            yield GraderError(cause)
