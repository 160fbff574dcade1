"""Cutting source into top-level statements, even where it does not parse."""

import ast
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from IPython.core.inputtransformer2 import classic_prompt, ipython_prompt, leading_indent

from grader.sandbox.magics import WRAPS_A_CELL, WRAPS_A_LINE

_UNPARSABLE = (SyntaxError, ValueError, RecursionError, MemoryError)
_CELL_MAGIC = re.compile(r"\s*%%(\w+).*")
_TIMED_LINE = re.compile(rf"^([ \t]*)%(?:{'|'.join(WRAPS_A_LINE)})[ \t]+(?=[^\s-])", re.MULTILINE)
_COMMONEST_HABITS = re.compile(r"(!|%matplotlib|%pip).*\s*")
"""These do nothing here, and IPython is slow to say so."""
_BARE_COMMAND = re.compile(r"(pip3?|conda|mamba) +(install|list|show)\b|(ls|cd) +[\w~./-]")
_ESCAPED_LINE = re.compile(r"[ \t]*([\w, ]+=[ \t]*)?[!%]")
_CONTINUES = re.compile(r"[\s#)\]}]|(else|elif|except|finally)\b|$")
_SURELY_STARTS = re.compile(
    r"(async +)?def \w+|class \w+|import \w|from [\w.]+ import "
    r"|((for|while|if|with) .*|try):\s*(#.*)?$"
    r"|@\w|[A-Za-z_][\w, ]*(: *[\w\[\], ]+)?=(?!=)(?!.*,\s*(#.*)?$)"
)
_TOKEN = re.compile(
    r"""\#.* | \"\"\" | ''' | "(?:\\.|[^"\\\n])*" | '(?:\\.|[^'\\\n])*' | [(\[{}\])] | \\$""",
    re.VERBOSE,
)
_DEFINES = re.compile(r"^\s*(?:async +)?(?:def|class) +(\w+)", re.MULTILINE)
_ASSIGNS = re.compile(r"^\s*\(?([^\W\d][\w, ]*?)\)?\s*(?::[^=\n]+)?[-+*/]?=(?!=)", re.MULTILINE)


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
    except _UNPARSABLE:
        pass
    source = source.replace("\f", "")  # a line break to IPython, and a space to Python
    while magic := _CELL_MAGIC.match(source):
        if magic[1] not in WRAPS_A_CELL:
            return list(_parse(source, source.count("\n", 0, magic.start(1)), transform))
        source = "\n" * magic[0].count("\n") + source[magic.end() :]
    lines = [line + "\n" for line in _TIMED_LINE.sub(r"\1", source).split("\n")]
    first = next((n for n, line in enumerate(lines) if line.strip()), 0)
    lines[first:] = ipython_prompt(classic_prompt(leading_indent(lines[first:])))
    return list(_pieces(lines, transform))


def _pieces(lines: list[str], transform: Callable[[str], str]) -> Iterator[ast.stmt | Broken]:
    start = 0
    while start < len(lines):
        if not lines[start].strip() or lines[start].lstrip().startswith("#"):
            start += 1
            continue
        head, end = _extent(lines, start)
        try:
            yield from _parse("".join(lines[start:end]), start, transform)
        except _UNPARSABLE:
            end = _resume_at(lines, start, end)
            # A stray indent after a finished statement is the next statement's fault.
            if head < end and not lines[start][0].isspace() and _parses(lines[start:head]):
                end = head if _is_simple(lines[start:head]) else end
            yield from _salvage(lines, start, end, transform)
        start = end


def _salvage(
    lines: list[str], start: int, end: int, transform: Callable[[str], str]
) -> Iterator[ast.stmt | Broken]:
    text = "".join(lines[start:end])
    try:
        yield from _parse(text, start, transform)
    except _UNPARSABLE as error:
        if not _BARE_COMMAND.match(text):
            line = min(start + (getattr(error, "lineno", None) or 1), end)
            message = re.sub(
                r"(?<=line )\d+",
                lambda number: str(int(number[0]) + start),
                str(getattr(error, "msg", error)),
            )
            yield Broken(type(error).__name__, message, line, _guess_names(text))


def _parse(text: str, offset: int, transform: Callable[[str], str]) -> list[ast.stmt]:
    if _COMMONEST_HABITS.fullmatch(text):
        return []
    try:
        tree = ast.parse(text)
    except SyntaxError as error:
        if text[:1].isspace() and not _ESCAPED_LINE.match(text) and "%%" not in text:
            raise  # IPython would remove the indent, and run the tail of a broken function
        try:
            tree = ast.parse(transform(text))
        except Exception:
            raise error from None
    return ast.increment_lineno(tree, offset).body


def _parses(lines: list[str]) -> bool:
    try:
        ast.parse("".join(lines))
    except _UNPARSABLE:
        return False
    return True


def _is_simple(lines: list[str]) -> bool:
    return not any(hasattr(node, "body") for node in ast.parse("".join(lines)).body)


def _extent(lines: list[str], start: int) -> tuple[int, int]:
    """Where the first logical line ends, and where the whole statement does."""
    depth, quote, joined, decorating, head = 0, "", False, False, 0
    for number in range(start, len(lines)):
        line = lines[number]
        if not (depth or quote or joined):
            if number > start:
                head = head or number
                if not decorating and not _CONTINUES.match(line):
                    return head, number
            if not _CONTINUES.match(line):
                decorating = line.startswith("@")
            if _ESCAPED_LINE.match(line) and not line.rstrip().endswith("\\"):
                continue
        depth, quote, joined = _scan(line, depth, quote)
    return head or len(lines), len(lines)


def _scan(line: str, depth: int, quote: str) -> tuple[int, str, bool]:
    """The open brackets, open triple quote and trailing backslash after `line`."""
    position = 0
    while True:
        if quote:
            closing = re.compile(rf"(?:\\.|[^\\])*?{quote}").match(line, position)
            if not closing:
                return depth, quote, False
            position, quote = closing.end(), ""
        token = _TOKEN.search(line, position)
        if not token or token[0] == "\\":
            return depth, "", bool(token)
        position = token.end()
        if token[0] in ('"""', "'''"):
            quote = token[0]
        elif token[0] in "([{":
            depth += 1
        elif token[0] in ")]}":
            depth = max(0, depth - 1)


def _resume_at(lines: list[str], start: int, end: int) -> int:
    """An unclosed bracket or quote swallows what follows: find the next real statement."""
    decorating = lines[start].startswith("@")
    for number in range(start + 1, end):
        if _SURELY_STARTS.match(lines[number]):
            if not decorating:
                return number
            decorating = lines[number].startswith("@")
    return end


def _guess_names(text: str) -> tuple[str, ...]:
    defined = _DEFINES.search(text)
    if defined and re.match(r"\s*(@|async |def |class )", text):
        return (defined[1],)
    assigned = [name.strip() for found in _ASSIGNS.findall(text) for name in found.split(",")]
    names = [*_DEFINES.findall(text), *assigned]
    return tuple(dict.fromkeys(filter(str.isidentifier, names)))
