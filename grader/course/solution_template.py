"""Rendering `solution.py.j2`, while keeping each line's place in the file."""

import base64
import functools
import mimetypes
import re
import traceback
from collections.abc import Iterator, Sequence
from itertools import chain, pairwise
from pathlib import Path
from typing import NamedTuple

from jinja2 import Environment, StrictUndefined, TemplateSyntaxError, UndefinedError
from jinja2.ext import Extension
from jinja2.lexer import Token, TokenStream

from grader.checks.answers.choice import Options
from grader.checks.questions.model import Params, Part
from grader.checks.questions.variant import Variant
from grader.course.filters import FILTERS
from grader.errors import AuthorError

_MARK = "\x00"
_GAP = re.compile(rf"\n#?{_MARK}\d+\n")
_BEFORE_CELL = re.compile(rf"{_MARK}\d+\n(?=# ?%%[\s{_MARK}])")
_LATEX_BRACE = re.compile(
    r"(\{%[-+]?\s*raw\s*[-+]?%\}.*?\{%[-+]?\s*endraw\s*[-+]?%\})|\{(?=\{\{)", re.DOTALL
)
"""Raw text is matched whole, to be left as it is."""
_OWN_BRACES = (
    "In LaTeX, put a space between braces that are not a placeholder: `\\frac{ {i} }{2}`. "
    'In code, mark them as raw: `{% raw %}f"{{{a}}}"{% endraw %}`.'
)


class Line(NamedTuple):
    text: str
    number: int
    """In the template."""
    continues: bool = False
    """Whether it is a further line of a value that spans several."""


class Stretch(NamedTuple):
    """Whole lines of a rendered template. Equal stretches have equal lines."""

    marked: str
    last: int
    """The number of the template's last line."""

    def lines(self) -> list[Line]:
        paragraphs = _cut_after(_GAP, self.marked)
        return list(chain.from_iterable(_lines(each, self.last) for each in paragraphs))


class _LineMarks(Extension):
    """Ends every line of literal text with its line number."""

    def filter_stream(self, stream: TokenStream) -> Iterator[Token]:
        for token in stream:
            if token.type == "data":
                *ended, rest = token.value.split("\n")
                marked = (f"{text}{_MARK}{token.lineno + i}\n" for i, text in enumerate(ended))
                token = Token(token.lineno, token.type, "".join(marked) + rest)
            yield token


_ENVIRONMENT = Environment(
    undefined=StrictUndefined,
    extensions=[_LineMarks],
    keep_trailing_newline=True,
    trim_blocks=False,
    # `{#` occurs in LaTeX macros.
    comment_start_string="{##",
    comment_end_string="##}",
)
_ENVIRONMENT.filters.update(FILTERS)
# A line that holds only a jinja statement, commented or not, leaves nothing behind.
_OWN_LINE = re.compile(
    r"(?:^|(?<=\x01))[ \t]*(?:# ?)?(\{%(?:(?!%\}|raw\b).)*)%\}[ \t]*\n", re.MULTILINE
)


_compiled = functools.lru_cache(maxsize=256)(_ENVIRONMENT.from_string)
"""A forked worker loads the questions again, and finds their templates here."""


@functools.lru_cache(maxsize=1024)  # most paragraphs are the same for the whole class
def _lines(marked: str, last: int) -> list[Line]:
    """What follows the final mark is on the template's `last` line."""
    lines: list[Line] = []
    waiting: list[str] = []
    for piece in marked.split("\n"):
        content, mark, number = piece.partition(_MARK)
        waiting.append(content)
        if mark:
            lines += [Line(each, int(number), i > 0) for i, each in enumerate(waiting)]
            waiting = []
    return lines + [Line(each, last, i > 0) for i, each in enumerate(waiting) if each]


def _cut_after(pattern: re.Pattern[str], text: str) -> list[str]:
    ends = [found.end() for found in pattern.finditer(text)]
    return [text[start:end] for start, end in pairwise([0, *ends, len(text)])]


class SolutionTemplate:
    def __init__(self, path: Path, source: str, parts: Sequence[Part] = ()) -> None:
        self.path, self.source, self._parts = path, source, parts
        prepared = _LATEX_BRACE.sub(
            lambda found: found[1] or '{{ "{" }}', source.rstrip("\n") + "\n"
        )
        prepared = _OWN_LINE.sub(lambda found: found[1].removesuffix("-") + "\n%}", prepared)
        try:
            self._template = _compiled(prepared)
        except TemplateSyntaxError as error:
            raise AuthorError(
                f"Template syntax: {str(error.message).rstrip('.')}. {_OWN_BRACES}",
                path,
                error.lineno,
            ) from error

    def with_source(self, source: str) -> "SolutionTemplate":
        return SolutionTemplate(self.path, source, self._parts)

    def render(self, params: Params, variant: str) -> list[Line]:
        return [line for stretch in self.by_cell(params, variant) for line in stretch.lines()]

    def by_cell(self, params: Params, variant: str) -> list[Stretch]:
        tools = {"figure": self._figure, "options": functools.partial(self._options, params)}
        try:
            text = self._template.render({**tools, **params})
        except Exception as error:
            raise self._located(error, params, variant) from error
        last = self.source.count("\n")
        return [Stretch(each, last) for each in _cut_after(_BEFORE_CELL, text)]

    def _figure(self, name: str) -> str:
        kind = mimetypes.guess_type(name)[0] or "image/png"
        content = (self.path.parent / name).read_bytes()
        return f"data:{kind};base64,{base64.b64encode(content).decode()}"

    def _options(self, params: Params, name: str) -> str:
        kind = next((part.type for part in self._parts if part.name == name), None)
        among = getattr(kind, "among", None)
        if among and (options := Options(among, Variant(params, None, self.path.parent))).texts:
            return options.as_markdown()
        raise ValueError(f'options({name!r}) needs a choice of that name with among={{"A": text}}')

    def _located(self, error: Exception, params: Params, variant: str) -> AuthorError:
        frames = traceback.walk_tb(error.__traceback__)
        lines = [line for frame, line in frames if frame.f_code.co_filename == "<template>"]
        problem = f"The template raised {type(error).__name__}: {error}"
        if isinstance(error, UndefinedError):
            problem = (
                f"{error.message}. This variant's parameters are: {', '.join(params) or 'none'}. "
                "A variant that was already built keeps its own until `grader build --redraw`."
            )
            line = self.source.split("\n")[lines[-1] - 1 : lines[-1]] if lines else []
            # A placeholder is usually written with spaces, and Python's and LaTeX's braces are not.
            if re.search(r"\{\{[^\s{]", "".join(line)):
                problem += f" Two opening braces start a placeholder. {_OWN_BRACES}"
        return AuthorError(problem, self.path, lines[-1] if lines else None, variant)
