"""Whether an answer was to be made by a magic or a shell command, which the runner skips."""

import ast
import functools
import re
from collections.abc import Sequence
from contextlib import suppress

from grader.grading.our_trouble import failures_in
from grader.grading.reliance import ANY_NAME, Undone, rests_on
from grader.grading.submissions.plan import Plan
from grader.grading.submissions.statements import describe, split
from grader.sandbox import magics
from grader.sandbox.job import Cell, Report
from grader.sandbox.observations import outline

_RUN = magics.LINE_MAGICS | magics.CELL_MAGICS | magics.WRAPS_A_LINE | magics.WRAPS_A_CELL
_ONLY_SHOW = {"html", "HTML", "markdown", "latex", "svg", "SVG", "javascript", "js"}
_ANY_SIGN = re.compile(r"(?:^|=|return)[ \t]*[%!]|get_ipython\(\)", re.MULTILINE)
_EXPORTED = re.compile(r"get_ipython\(\)\.(run_cell_magic|run_line_magic|getoutput|system)(\(.*\))")
_CELL = re.compile(r"\s*%%(\w+|!)(.*)")
_LINE = re.compile(
    r"^[ \t]*(?:([\w, .\[\]'\"]+?)[ \t]*=[ \t]*)?(?:%(?=[a-zA-Z])(\w+)|!(?!=))(.*)", re.MULTILINE
)
_OUTPUTS = re.compile(r"(?:\s-[or]|--out|--err|--save)[ =]+([\w, ]+)|(\w+)\s*=?\s*<<")
_DEFINES = re.compile(
    r"^(?:c?p?def|class|function|subroutine)\b[^(:\n]*?(\w+) *[(:]|^(\w+) *(?:=|<-)", re.M
)
_INPUTS = re.compile(r"\s-i +[\w,]+|[${:]\w+")
_WORD = re.compile(r"[^\W\d]\w*")


def skipped_magic(part: str, report: Report, plan: Plan) -> str:
    """The magic that a failed part needed, as in "%%sql", or nothing."""
    if not any(isinstance(step, Cell) and _has_sign(step.source) for step in plan.steps):
        return ""
    seen = outline(report.in_place, part)
    failures = [*failures_in(seen), *(each.failure for each in report.skipped)]
    if magic := rests_on(part, plan.steps, _undone, failures):
        return magic
    return _in_place_of(part, plan.steps) if seen.state in ("undefined", "blank") else ""


@functools.lru_cache(maxsize=256)  # every failed part asks, of every cell
def _has_sign(source: str) -> bool:
    return bool(_ANY_SIGN.search(source))


def _undone(text: str) -> Undone[str] | None:
    source = _EXPORTED.sub(_as_typed, text[:20_000])
    if cell := _CELL.match(source):
        name, options = cell[1], _INPUTS.sub("", cell[2])
        if name == "capture" and options.strip():
            return Undone("%%capture", frozenset(_WORD.findall(options)[-1:]))
        if name not in _RUN | _ONLY_SHOW:
            names = _words([options, *_DEFINES.findall(source[cell.end() :])])
            return Undone(f"%%{name}", names | {"_"})
        if name not in magics.WRAPS_A_CELL:
            return None
    # Python that parses holds no magic, whatever its strings hold.
    elif source == text and describe(text).kind not in ("magic", "broken"):
        return None
    lines = [line for line in _LINE.finditer(source) if line[2] not in _RUN - {"timeit"}]
    for line in sorted(lines, key=lambda each: not each[1]):
        magic = f"%{line[2]}" if line[2] else f"!{line[3].strip().partition(' ')[0]}"[:40]
        names = _words([(line[1] or "").partition("[")[0], *_OUTPUTS.findall(line[3])])
        if names or line.start() == 0:
            if line[2] == "store" and line[3].strip() == "-r":
                names = frozenset({ANY_NAME})
            around = describe(text).binds if names else frozenset()
            return Undone(magic, names | around | {"_"})
    return None


def _as_typed(call: re.Match[str]) -> str:
    """A magic as it stood in the notebook, from the call that an exported script has for it."""
    with suppress(SyntaxError, ValueError, TypeError, IndexError, RecursionError, MemoryError):
        words = ast.literal_eval(f"{call[2][:-1]},)")
        form = {"run_cell_magic": "%%{} {}\n{}", "run_line_magic": "%{} {}"}.get(call[1], "!{}")
        return form.format(*words)
    return call[0]


def _words(found: Sequence[str | tuple[str, ...]]) -> frozenset[str]:
    texts = (each if isinstance(each, str) else " ".join(each) for each in found)
    return frozenset(_WORD.findall(" ".join(texts)))


def _in_place_of(part: str, steps: Sequence[Cell | str]) -> str:
    """A skipped cell in the part's own question, where nothing else gave an answer."""
    found, question_ended = "", False
    for step in steps:
        if step == part:
            return found
        if isinstance(step, Cell):
            found = "" if question_ended else found
            for undone in filter(None, (_undone(text) for _, text in split(step.source))):
                if undone.cause.startswith("%%") and undone.cause != "%%capture":
                    found = undone.cause
        question_ended = isinstance(step, str)
    return ""
