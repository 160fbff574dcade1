"""A question as a runnable notebook with one variant's numbers, and back into its template."""

import json
from dataclasses import astuple
from pathlib import Path
from typing import Any

from grader.authoring.percent_cells import to_cells, to_text
from grader.authoring.samples import sample_paper
from grader.authoring.template_spans import Merged, Span, merge_edits, render_with_spans
from grader.course.assignment import Assignment
from grader.course.folder import Course
from grader.course.solution_cells import read_cells
from grader.course.worksheet import make_worksheet
from grader.documents.handouts.notebook import cell_json, notebook_json
from grader.errors import GraderError
from grader.formats.digests import digest
from grader.formats.files import write_atomically
from grader.formats.text import decode

FORMAT = 1
_CONTEXT = "grader_context"


def notebook_path(course: Course, assignment: Assignment) -> Path:
    question = assignment.questions[-1]
    relative = question.folder.relative_to(course.solutions)
    return course.root / "build" / "_edit" / relative / f"{question.id}.ipynb"


def open_as_notebook(course: Course, assignment: Assignment, variant: int, force: bool) -> Path:
    question, path = assignment.questions[-1], notebook_path(course, assignment)
    if path.exists() and not force and _has_unsaved_edits(path):
        raise GraderError(
            f"{path} has edits that are not in the template. Save them with --save, or discard "
            "them with --force."
        )
    paper = sample_paper(assignment, variant)
    worksheet = make_worksheet(course, paper)
    text, spans = render_with_spans(question.template, paper.key(question.id).params, paper.owner)
    context = [cell.source for cell in worksheet.cells if cell.role == "setup"]
    context += [code.source for used in question.uses for code in paper.key(used.id).code()]
    hidden = {_CONTEXT: True, "jupyter": {"source_hidden": True}}
    heading = "# What the question builds on. Run this cell; it is not saved to the template."
    cells = [cell_json("code", "context", "\n".join([heading, *context]), hidden), *to_cells(text)]
    base = {"format": FORMAT, "variant": variant, "text": text, "spans": list(map(astuple, spans))}
    for name, content in worksheet.files.items():
        write_atomically(path.parent / name, content)
    write_atomically(path, notebook_json(cells, {"grader_edit": base}))
    _remember(path, question.template.source, text)
    return path


def save_from_notebook(course: Course, assignment: Assignment, force: bool) -> Merged:
    question, path = assignment.questions[-1], notebook_path(course, assignment)
    base, edited = _read(path)
    file = question.template.path
    if not force and _remembered(path)[0] != digest(question.template.source):
        raise GraderError(
            f"{file} has changed since the notebook was made. Add --force to overwrite it with "
            "the notebook's version."
        )
    merged = merge_edits(base["text"], [Span(*span) for span in base["spans"]], edited)
    if merged.lost and not force:
        pieces = "; ".join(
            f"`{each.template.strip()[:60]}` ({base['text'][each.start : each.end][:40]!r})"
            for each in merged.lost
        )
        raise GraderError(
            f"Nothing was saved, because an edit changed text that the template fills in: {pieces}."
            " Undo it, or type the placeholder there again. To drop it for good, add --force."
        )
    paper = sample_paper(assignment, base["variant"])
    cells = question.template.with_source(merged.template).by_cell(
        paper.key(question.id).params, paper.owner
    )
    read_cells(cells, file, paper.owner)  # a broken marker is refused before anything is written
    if merged.template.rstrip("\n") != question.template.source.rstrip("\n"):
        write_atomically(file, merged.template)
        _remember(path, merged.template, edited)
    else:
        _remember(path, question.template.source, edited)
    return merged


def _read(path: Path) -> tuple[dict[str, Any], str]:
    """What the notebook was made from, and its cells as percent-format text."""
    try:
        notebook = json.loads(decode(path.read_bytes())[0])
        base = notebook["metadata"]["grader_edit"]
        if base["format"] != FORMAT:
            raise ValueError("it was made by a newer grader")
        return base, to_text([c for c in notebook["cells"] if _CONTEXT not in c["metadata"]])
    except FileNotFoundError as error:
        raise GraderError(f"There is no {path}. Make it by leaving out --save.") from error
    except (ValueError, LookupError, TypeError) as error:
        raise GraderError(
            f"{path} is not the notebook that `grader edit` made ({error}). Copy your edits out "
            "of it, and make it again with --force."
        ) from error


def _has_unsaved_edits(path: Path) -> bool:
    return _remembered(path)[1] != digest(_read(path)[1])


def _remember(path: Path, template: str, text: str) -> None:
    """Kept beside the notebook, which Jupyter may have open and would overwrite."""
    write_atomically(path.with_name(".in-step"), f"{digest(template)} {digest(text)}")


def _remembered(path: Path) -> list[str]:
    file = path.with_name(".in-step")
    return [*(file.read_text(encoding="ascii").split() if file.exists() else ()), "", ""]
