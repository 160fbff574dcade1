"""Reading a notebook's JSON. It is lenient, because editors and students bend the schema."""

import json
from collections.abc import Iterator
from typing import Any

from grader.course.cells import STAMP
from grader.gradebook.findings import Finding
from grader.grading.submissions.blocks import LABEL_START, Block, Image, Unusable, code_blocks
from grader.grading.submissions.decoding import tidy

MAX_BRACKETS = 4_000_000
"""Each can cost the reader some hundred bytes of memory."""
_PICTURES = ("image/png", "image/jpeg", "image/gif", "image/webp")
_MAX_OUTPUT = 10_000


def parse_notebook(text: str) -> tuple[list[dict[str, Any]], list[dict[str, str]]]:
    """The cells, and the stamp in the notebook's metadata if it has one."""
    if text.count("[") + text.count("{") > MAX_BRACKETS:
        raise Unusable(Finding("too-many-brackets", limit=MAX_BRACKETS))
    try:
        # Not strict: a line break typed into a string with a text editor is harmless.
        notebook, _ = json.JSONDecoder(strict=False).raw_decode(text.lstrip())
    except (ValueError, RecursionError) as error:
        if "\n<<<<<<< " in text:
            raise Unusable(Finding("git-merge")) from error
        if not text.rstrip().endswith("\n}"):
            raise Unusable(Finding("unended-json")) from error
        place = f" at line {error.lineno}" if isinstance(error, json.JSONDecodeError) else ""
        raise Unusable(Finding("invalid-json", detail=place)) from error
    cells = _field(notebook, "cells")
    if cells is None and isinstance(sheets := _field(notebook, "worksheets"), list) and sheets:
        cells = _field(sheets[0], "cells")  # format 3
    if not isinstance(cells, list):
        raise Unusable(Finding("other-json"))
    ours = _field(_field(notebook, "metadata"), "grader")
    stamp = {key: tidy(_joined(_field(ours, key))) for key in STAMP.groupindex}
    return [cell for cell in cells if isinstance(cell, dict)], [stamp] * all(stamp.values())


def cell_source(cell: dict[str, Any]) -> str:
    source = _joined(cell.get("source", cell.get("input")))
    return tidy(f"# {source}" if cell.get("cell_type") == "heading" else source)


def notebook_blocks(cells: list[dict[str, Any]]) -> Iterator[Block]:
    for number, cell in enumerate(cells, 1):
        source, origin = cell_source(cell), _origin(cell)
        if cell.get("cell_type", "code") == "code" and not LABEL_START.match(source):
            yield from code_blocks(source, number, 0, origin)
            if plots := tuple(_plots(cell.get("outputs"))):
                yield Block("plots", "", number, 0, origin, images=plots)
        else:
            pasted = tuple(_attachments(cell.get("attachments")))
            yield Block("text", source, number, 0, origin, images=pasted)


def saved_text(cell: dict[str, Any]) -> str:
    """What a code cell printed, returned or raised when the student last ran it."""
    outputs, pieces = cell.get("outputs"), []
    for output in outputs if isinstance(outputs, list) else ():
        if error := _joined(_field(output, "ename")):
            pieces.append(f"{error}: {_joined(_field(output, 'evalue'))}")
        elif not any(_pictures("", data := _field(output, "data"))):
            pieces.append(_joined(_field(output, "text") or _field(data, "text/plain")).rstrip())
    text = "\n".join(pieces)
    return tidy(text if len(text) <= _MAX_OUTPUT else f"{text[:_MAX_OUTPUT]}\n[cut short]")


def saved_images(cell: dict[str, Any]) -> tuple[Image, ...]:
    return (*_attachments(cell.get("attachments")), *_plots(cell.get("outputs")))


def _field(holder: Any, key: str) -> Any:
    return holder.get(key) if isinstance(holder, dict) else None


def _joined(text: Any) -> str:
    if isinstance(text, list):
        return "".join(line for line in text if isinstance(line, str))
    return text if isinstance(text, str) else ""


def _origin(cell: dict[str, Any]) -> str:
    metadata = cell.get("metadata")
    # Colab keeps the cell's id in its metadata.
    claims = (_field(_field(metadata, "grader"), "id"), cell.get("id"), _field(metadata, "id"))
    return next((claim for claim in claims if isinstance(claim, str)), "")


def _pictures(name: str, bundle: Any) -> Iterator[Image]:
    for mime in _PICTURES:
        if data := _joined(_field(bundle, mime)):
            yield Image(name, mime, "".join(tidy(data).split()))
            return


def _plots(outputs: Any) -> Iterator[Image]:
    for output in outputs if isinstance(outputs, list) else ():
        yield from _pictures("", _field(output, "data"))


def _attachments(attachments: Any) -> Iterator[Image]:
    for name, bundle in attachments.items() if isinstance(attachments, dict) else ():
        yield from _pictures(tidy(name), bundle)
