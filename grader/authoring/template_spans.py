"""Carrying edits of a rendered solution back into its template.

A span is a piece of jinja, either one `{{ value }}` or a whole block, with the text that it
rendered. Everything between spans is literal, so an edit there is an edit of the template.
"""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from itertools import accumulate

from grader.checks.questions.model import Params
from grader.course.solution_template import SolutionTemplate
from grader.errors import AuthorError

_OPEN, _CLOSE = "\x01", "\x02"
_STRING = r"""(?:"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*')"""
_TAG = re.compile(
    r"\{##.*?##\}"
    r"|\{%-?\s*raw\s*-?%\}.*?\{%-?\s*endraw\s*-?%\}"
    rf"|\{{%[-+]?\s*(?P<word>\w+)(?P<rest>(?:{_STRING}|.)*?)%\}}"
    rf"|\{{\{{(?!\{{)(?:{_STRING}|\{{[^{{}}]*\}}|.)*?\}}\}}",
    re.DOTALL,
)
_BLOCKS = ("for", "if", "macro", "call", "filter", "with", "block")
_TOKEN = re.compile(r"\d+(?:\.\d+)?|\w+|\s|.")


@dataclass(frozen=True)
class Span:
    start: int
    end: int
    """Both in the rendered text."""
    template: str


@dataclass(frozen=True)
class Merged:
    template: str
    lost: tuple[Span, ...]
    """Spans whose rendered text was edited or deleted."""
    frozen: tuple[Span, ...]
    """Spans whose number also stands in new text, where it will not vary."""


def render_with_spans(
    template: SolutionTemplate, params: Params, variant: str
) -> tuple[str, list[Span]]:
    source = template.source.rstrip("\n") + "\n"
    places = list(_places(source))
    marked, position = [], 0
    for start, end in places:
        marked += [source[position:start], _OPEN, source[start:end], _CLOSE]
        position = end
    plain = _text(template, params, variant)
    ending = source[position:] or "\n"
    text = _text(template.with_source("".join(marked) + ending), params, variant)
    pieces = re.split(f"[{_OPEN}{_CLOSE}]", text)
    offsets = [0, *accumulate(map(len, pieces))]
    if "".join(pieces).rstrip("\n") != plain.rstrip("\n") or len(pieces) != 2 * len(places) + 1:
        raise AuthorError("This template is too intricate for a notebook. Edit the file itself.")
    return plain, [
        Span(offsets[2 * i + 1], offsets[2 * i + 2], source[start:end])
        for i, (start, end) in enumerate(places)
    ]


def _text(template: SolutionTemplate, params: Params, variant: str) -> str:
    return "".join(f"{line.text}\n" for line in template.render(params, variant))


def _places(source: str) -> Iterator[tuple[int, int]]:
    """Where each outermost piece of jinja is, with the white space that it swallows."""
    depth = start = floor = 0
    for tag in _TAG.finditer(source):
        first, last = _reach(source, tag)
        start = start if depth else max(first, floor)
        word = tag["word"] or ""
        depth += word in _BLOCKS or (word == "set" and "=" not in tag["rest"])
        depth -= word.startswith("end")
        if not depth:
            yield start, last
            floor = last


def _reach(source: str, tag: re.Match[str]) -> tuple[int, int]:
    first, last = tag.span()
    line_start, line_end = source.rfind("\n", 0, first) + 1, source.find("\n", last) + 1
    alone = source[line_start:first].strip() in ("", "#") and not source[last:line_end].strip()
    if tag["word"] and alone and "\n" not in tag[0]:
        first, last = line_start, line_end
    elif tag[0][-3] == "-":
        last = len(source) - len(source[last:].lstrip())
    if tag[0][2] == "-":
        first = len(source[:first].rstrip())
    return first, last


def merge_edits(before: str, spans: Sequence[Span], after: str) -> Merged:
    """`after` with each span that came through the edit turned back into its jinja."""
    kept = _unchanged(before, after)
    placed: list[tuple[int, int, Span]] = []
    lost = []
    for span in spans:
        start = _new_start(span, before, after, kept)
        end = None if start is None else start + span.end - span.start
        if start is None or end is None or any(start < e and s < end for s, e, _ in placed):
            lost.append(span)
        else:
            placed.append((start, end, span))
    pieces, position = [], 0
    for start, end, span in sorted(placed, key=lambda item: item[:2]):
        pieces += [after[position:start], span.template]
        position = max(end, position)
    pieces.append(after[position:])
    template = "".join(pieces)
    uses = Counter(span.template for span in spans)
    # An author who typed the placeholder again has lost nothing.
    lost = [s for s in lost if template.count(s.template) < uses[s.template]]
    return Merged(template, tuple(lost), _frozen(before, spans, "\n".join(pieces[::2])))


def _frozen(before: str, spans: Sequence[Span], literal_after: str) -> tuple[Span, ...]:
    edges = [0, *(edge for span in spans for edge in (span.start, span.end)), len(before)]
    literal = "\n".join(before[a:b] for a, b in zip(edges[::2], edges[1::2], strict=True))
    old, new = _TOKEN.findall(literal), _TOKEN.findall(literal_after)
    numbers = {before[span.start : span.end]: span for span in spans}
    return tuple(
        span
        for text, span in numbers.items()
        if text[:1].isdigit() and len(text) > 1 and new.count(text) > old.count(text)
    )


def _unchanged(before: str, after: str) -> list[tuple[int, int, int]]:
    """Runs of equal text, as (start before, start after, length): by line, then by word."""
    runs = []
    for tag, a, b, old, new in _differences(before.splitlines(True), after.splitlines(True)):
        if tag == "equal":
            runs.append((a, b, len(old)))
        elif tag == "replace":
            inner = _differences(_TOKEN.findall(old), _TOKEN.findall(new))
            runs += [(a + i, b + j, len(text)) for same, i, j, text, _ in inner if same == "equal"]
    return runs


def _differences(old: list[str], new: list[str]) -> Iterator[tuple[str, int, int, str, str]]:
    old_at, new_at = ([0, *accumulate(map(len, pieces))] for pieces in (old, new))
    for tag, i, i2, j, j2 in SequenceMatcher(None, old, new, autojunk=False).get_opcodes():
        yield tag, old_at[i], new_at[j], "".join(old[i:i2]), "".join(new[j:j2])


def _new_start(span: Span, before: str, after: str, kept: list[tuple[int, int, int]]) -> int | None:
    line_start = before.rfind("\n", 0, span.start) + 1
    lines = before[line_start : before.find("\n", max(span.start, span.end - 1)) + 1]
    # Lines that stand once, before and after, are the same lines wherever they have moved to.
    if lines.strip() and f"\n{before}".count(f"\n{lines}") == f"\n{after}".count(f"\n{lines}") == 1:
        return f"\n{after}".index(f"\n{lines}") + span.start - line_start
    for old, new, length in kept:
        if old <= span.start and span.end <= old + length:
            return new + span.start - old
    if span.start == span.end:
        # It rendered nothing, so nothing of it was edited: it stays at the start of a line.
        ends = [new + length for old, new, length in kept if old + length <= span.start]
        return after.rfind("\n", 0, max(ends, default=0)) + 1
    return None
