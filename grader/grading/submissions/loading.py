"""Which notebooks and scripts another one runs or imports, as far as its text shows."""

import posixpath
import re
from collections.abc import Iterable, Mapping
from contextlib import suppress

from grader.grading.submissions.blocks import Unusable
from grader.grading.submissions.documents import read_document

_LOADS = re.compile(r"^[^#!\n]*(?:import|%run|run_line_magic|run_path|exec\(|read\().*", re.M)


def loads(code: str, name: str) -> bool:
    stem, suffix = posixpath.splitext(posixpath.basename(name))
    if suffix not in (".py", ".ipynb") or stem not in code:
        return False
    # `lab.ipynb` names one file, and a bare `lab` either of two.
    named = re.compile(
        rf"(?:\b(?:import|from) (?:[\w., ]*[., ])?|(?:%run|'run',) (?:.*[ /'\"])?|import_module\(.)"
        rf"{re.escape(stem)}(?![\w-]|\.py\b|\.ipynb\b)|(?<![\w-]){re.escape(stem + suffix)}\b"
    )
    lines = (line[:1000] for line in _LOADS.findall(code))
    return any(named.search(line) for line in lines)


def is_loaded(name: str, code: Mapping[str, str]) -> bool:
    """Whether a file is another's helper. `code` is each file's. A copy names its original too."""
    if loads(code.get(name, ""), name):
        return False
    return any(loads(text, name) for other, text in code.items() if other != name)


def loaded_by(start: str, code: Mapping[str, str], names: Iterable[str]) -> list[str]:
    """Those of `names` that `start` loads or so much as names, directly or through others."""
    found, others = [start], [name for name in names if name != start]
    for name in found:
        text = code.get(name, "")
        named = (n for n in others if loads(text, n) or posixpath.basename(n) in text)
        found += [each for each in named if each not in found]
    return found[1:]


def helpers_among(files: Mapping[str, bytes]) -> list[str]:
    """The notebooks and scripts that another of these files loads."""
    names = [name for name in files if name.endswith((".ipynb", ".py"))]
    if len(names) < 2:
        return []
    code = {}
    for name in names:
        with suppress(Unusable):
            blocks = read_document(name, files[name]).blocks
            code[name] = "\n".join(block.source for block in blocks if block.kind == "code")
    return [name for name in names if is_loaded(name, code)]
