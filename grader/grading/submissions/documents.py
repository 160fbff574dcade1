"""Telling what a file is from its content, and reading it if it is a notebook or a script."""

import re

from grader.course.cells import STAMP
from grader.gradebook.findings import Finding
from grader.grading.submissions.blocks import Document, Unusable
from grader.grading.submissions.decoding import decode
from grader.grading.submissions.notebooks import cell_source, notebook_blocks, parse_notebook
from grader.grading.submissions.scripts import script_blocks

MAX_SOURCE_CHARACTERS = 20_000_000
MAX_BLOCKS = 20_000

_OTHER_KINDS = {
    b"%PDF": "a PDF",
    b"\x89PNG": "a picture",
    b"\xff\xd8\xff": "a picture",
    b"GIF8": "a picture",
    b"PK\3\4": "an office document",
    b"\xd0\xcf\x11\xe0": "an office document",
    b"{\\rtf": "a rich-text document",
    b"Rar!": "a RAR archive",
    b"7z\xbc\xaf": "a 7-Zip archive",
    b"\x1f\x8b": "a gzip archive",
    b"<!doctype": "a web page",
    b"<!DOCTYPE": "a web page",
    b"<html": "a web page",
    b"[InternetShortcut]": "a link to a web page",
}
_WORK_NAME = re.compile(r"\.(?:ipynb|pyw?)(?: ?\(\d+\)|[-_ ]\w+)?(?:\.(?:json|txt))?\s*$", re.I)
_NOTEBOOK_KEY = re.compile(r'"(?:cell_type|nbformat)"\s*:')
_SNIFFED = 20_000


def is_named_as_work(name: str) -> bool:
    return _WORK_NAME.search(name) is not None


def kind_of(content: bytes) -> str:
    """What a file plainly is instead of code, as in "a PDF", or nothing."""
    start = content[:100].removeprefix(b"\xef\xbb\xbf").lstrip()
    return next((kind for magic, kind in _OTHER_KINDS.items() if start.startswith(magic)), "")


def may_be_work(name: str, content: bytes) -> bool:
    """Whether the name or the content says that this is a notebook or a script."""
    if is_named_as_work(name):
        return True
    if kind_of(content) or name.lower().endswith((".md", ".tex", ".pyc", ".tar", ".log")):
        return False
    start = decode(content[:_SNIFFED])
    if start.lstrip().startswith("{"):
        return _NOTEBOOK_KEY.search(start) is not None
    return "grader-stamp:" in start or "\n# %%" in start


def read_document(name: str, content: bytes) -> Document:
    """Raises `Unusable`."""
    if kind := kind_of(content):
        raise Unusable(Finding("not-code", detail=kind))
    text = decode(content)
    if not text.strip():
        raise Unusable(Finding("empty-file"))
    is_script = not text.lstrip().startswith(("{", "["))
    stamps: list[dict[str, str]] = []
    if is_script:
        blocks = script_blocks(text)
    else:
        cells, stamps = parse_notebook(text)
        text, blocks = "\n".join(map(cell_source, cells)), notebook_blocks(cells)
    if len(text) > MAX_SOURCE_CHARACTERS or text.count("\n") > 10 * MAX_BLOCKS:
        raise Unusable(
            Finding("too-much-text", characters=MAX_SOURCE_CHARACTERS, lines=10 * MAX_BLOCKS)
        )
    kept = []
    for block in blocks:
        kept.append(block)
        if len(kept) > MAX_BLOCKS:
            raise Unusable(Finding("too-many-statements", limit=MAX_BLOCKS))
    stamps += [found.groupdict() for found in STAMP.finditer(text)]
    return Document(name, is_script, tuple(kept), tuple(stamps))
