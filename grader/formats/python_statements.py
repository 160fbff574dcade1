"""Cutting Python into top-level statements, even where it does not parse.

parso cannot do this job: it takes `match` and `except*` for errors, and it lifts the lines of a
broken function to the top level, where they would run.
"""

import ast
import functools
import re
from collections.abc import Callable, Iterator

UNPARSABLE = (SyntaxError, ValueError, RecursionError, MemoryError)
ESCAPED_LINE = re.compile(r"[ \t]*+(?:[\w, ]++=[ \t]*+)?[!%](?!(?:time|debug|prun) )")
"""A line for the shell or for a magic, whose brackets and quotes are not Python's."""

_MAX_REREAD = 2_000_000
"""Each unclosed bracket has the rest read again, so only this many characters are."""
_LONG, _MAX_REMEMBERED = 1_000, 50_000
_UNINDENTED = re.compile(r"(?<=\n)\w+\W")
_COMMENTS = re.compile(r"(?:[^\S\n]*+(?:#.*+)?(?:\n|\Z))*+")
_TOKEN = re.compile(
    r'"{3}(?:[^"\\]++|\\.|"(?!""))*+"{3}'
    r"|'{3}(?:[^'\\]++|\\.|'(?!''))*+'{3}"
    r"""|(?P<unclosed>"{3}|'{3})|"(?:[^"\\\n]++|\\.)*+"?|'(?:[^'\\\n]++|\\.)*+'?"""
    r"|\#[^\n]*|\\\n|(?P<opens>[(\[{])|(?P<closes>[)\]}])|(?P<ends>\n)",
    re.DOTALL,
)
_REST_OF_LINE = re.compile(r"(?:.*\\\n)*+.*")
_CONTINUES = re.compile(r"[\s#)\]}]|(?:else|elif|except|finally)\b")
_SURELY_STARTS = re.compile(
    r"""(?<=\n)(?:
        (?:async\ +)?def\ \w | class\ \w | import\ \w | from\ [\w.]+\ import\b | [@%!]\w
        | (?:(?:for|while|if|with)\ .*|try):[ \t]*+(?:\#.*)?$
        | [^\W\d][\w.]*+\(.*\)$
        # An assignment, but no keyword argument, which ends in a comma outside its own brackets.
        | [^\W\d][\w, ]*+(?::[\w\[\], ]++)?=(?!=)
          (?:(?!.*,[ \t]*+(?:\#.*)?$)|(?=.*[(\[{][^()\[\]{}\n]*+$))
    )""",
    re.MULTILINE | re.VERBOSE,
)
_LONG_QUOTE = re.compile("\"{3}|'{3}")


def statements(source: str, is_sound: Callable[[str], bool]) -> Iterator[tuple[int, str]]:
    """Each statement with the index of its first line. Comments between are left out.

    One of several lines that is not sound ends where the next statement seems to start.
    """
    line = start = end = reread = 0
    while (comments := _COMMENTS.match(source, end)) and comments.end() < len(source):
        line, start = line + source.count("\n", start, comments.end()), comments.end()
        limit = len(source) if reread < _MAX_REREAD else _next_start(source, start, len(source))
        end, is_closed = _known_extent(source, start, limit)
        text = _trimmed(source[start:end])
        if "\n" in text and not (is_closed and is_sound(text)):
            reread += end - start
            end = _before_stray_indent(source, start, _next_start(source, start, end))
            text = _trimmed(source[start:end])
        yield line, text


def _known_extent(source: str, start: int, limit: int) -> tuple[int, bool]:
    """`_extent`, remembered for a long definition, which a whole class is apt to share."""
    if source.startswith(("def ", "class "), start) and limit == len(source):
        # Reading stops at the first such line unless a bracket or a quote is open there.
        after = _UNINDENTED.search(source, start)
        if after and _LONG < after.start() - start < _MAX_REMEMBERED:
            end, is_closed = _whole_extent(source[start : after.end()])
            if is_closed and start + end == after.start():
                return after.start(), True
    return _extent(source, start, limit)


@functools.lru_cache(maxsize=64)
def _whole_extent(text: str) -> tuple[int, bool]:
    return _extent(text, 0, len(text))


def _extent(source: str, start: int, limit: int) -> tuple[int, bool]:
    """Where the statement ends, and whether it closed all of its brackets and quotes."""
    decorating = source[start] == "@"
    for at in _line_ends(source, start, limit):
        if at == limit:
            return at, True
        if not _CONTINUES.match(source, at):
            if not decorating:
                return at, True
            decorating = source[at] == "@"
    return limit, False


def _line_ends(source: str, at: int, limit: int) -> Iterator[int]:
    """The end of each logical line. One that leaves a bracket or a long quote open has none."""
    while at < limit:
        if ESCAPED_LINE.match(source, at) and (rest := _REST_OF_LINE.match(source, at, limit)):
            at = rest.end()
        depth = 0
        for token in _TOKEN.finditer(source, at, limit):
            kind = token.lastgroup
            if kind == "unclosed":
                return
            if kind == "ends" and not depth:
                at = token.end()
                break
            depth = max(0, depth + (kind == "opens") - (kind == "closes"))
        else:
            if depth:
                return
            at = limit
        yield at


def _next_start(source: str, start: int, end: int) -> int:
    """An unclosed bracket or quote swallows what follows: find the next real statement."""
    decorating = source[start] == "@"
    for found in _SURELY_STARTS.finditer(source, start + 1, end):
        if not decorating:
            return found.start()
        decorating = found[0].startswith("@")
    return end


def _before_stray_indent(source: str, start: int, end: int) -> int:
    """A stray indent after a finished statement is the next statement's fault."""
    head = next(_line_ends(source, start, end), end)
    try:
        nodes = ast.parse(source[start:head], "<submission>").body if head < end else []
    except UNPARSABLE:
        return end
    return end if any(hasattr(node, "body") for node in nodes) else head


def _trimmed(text: str) -> str:
    lines = text.split("\n")
    # A line of a string may start with "#" too, and then the last one holds the closing quotes.
    while not lines[-1].strip() or (lines[-1][0] == "#" and not _LONG_QUOTE.search(lines[-1])):
        lines.pop()
    return "\n".join(lines)
