"""A cell's statements as Python, with IPython's syntax translated and the broken ones named."""

import ast
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from IPython.core.inputtransformer2 import classic_prompt, ipython_prompt, leading_indent

from grader.formats.python_names import guessed_names
from grader.formats.python_statements import ESCAPED_LINE, UNPARSABLE, statements
from grader.sandbox.magics import WRAPS_A_CELL, WRAPS_A_LINE

_CELL_MAGIC = re.compile(r"\s*%%(\w+).*")
_TIMED_LINE = re.compile(rf"^([ \t]*)%(?:{'|'.join(WRAPS_A_LINE)})[ \t]+(?=[^\s-])", re.MULTILINE)
_COMMONEST_HABITS = re.compile(r"(!|%matplotlib|%pip).*\s*")
"""These do nothing here, and IPython is slow to say so."""
_BARE_COMMAND = re.compile(r"(pip3?|conda|mamba) +(install|list|show)\b|(ls|cd) +[\w~./-]")


@dataclass(frozen=True)
class Broken:
    """A top-level statement that does not parse."""

    type: str
    message: str
    line: int
    names: tuple[str, ...]


def split(source: str, transform: Callable[[str], str]) -> list[ast.stmt | Broken]:
    """The statements of a cell, with their own line numbers. `transform` is IPython's."""
    try:
        return list(ast.parse(source).body)
    except UNPARSABLE:
        pass
    source = source.replace("\f", "")  # a line break to IPython, and a space to Python
    while magic := _CELL_MAGIC.match(source):
        if magic[1] not in WRAPS_A_CELL:
            return list(_parse(source, source.count("\n", 0, magic.start(1)), transform))
        source = "\n" * magic[0].count("\n") + source[magic.end() :]
    lines = [line + "\n" for line in _TIMED_LINE.sub(r"\1", source).split("\n")]
    first = next((n for n, line in enumerate(lines) if line.strip()), 0)
    lines[first:] = ipython_prompt(classic_prompt(leading_indent(lines[first:])))
    pieces = statements("".join(lines), lambda text: _is_sound(f"{text}\n", transform))
    return [node for line, text in pieces for node in _salvage(f"{text}\n", line, transform)]


def _is_sound(text: str, transform: Callable[[str], str]) -> bool:
    try:
        _parse(text, 0, transform)
    except UNPARSABLE:
        return False
    return True


def _salvage(text: str, start: int, transform: Callable[[str], str]) -> Iterator[ast.stmt | Broken]:
    try:
        yield from _parse(text, start, transform)
    except UNPARSABLE as error:
        if not _BARE_COMMAND.match(text):
            line = start + min(getattr(error, "lineno", None) or 1, text.count("\n"))
            message = re.sub(
                r"(?<=line )\d+",
                lambda number: str(int(number[0]) + start),
                str(getattr(error, "msg", error)),
            )
            yield Broken(type(error).__name__, message, line, guessed_names(text))


def _parse(text: str, offset: int, transform: Callable[[str], str]) -> list[ast.stmt]:
    if _COMMONEST_HABITS.fullmatch(text):
        return []
    try:
        tree = ast.parse(text)
    except SyntaxError as error:
        if text[:1].isspace() and not ESCAPED_LINE.match(text) and "%%" not in text:
            raise  # IPython would remove the indent, and run the tail of a broken function
        try:
            tree = ast.parse(transform(text))
        except Exception:
            raise error from None
    return ast.increment_lineno(tree, offset).body
