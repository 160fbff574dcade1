"""Text that a student can see, as the words and numbers in which an answer might be found."""

import base64
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import chain, islice
from typing import Any, Literal

from grader.checks.answers.compare.reading import as_float, as_items, as_number, is_frame, scalar

_DATA_URI = re.compile(r"data:([\w/+.-]+);base64,([A-Za-z0-9+/=]+)")
_LATEX_POWER = re.compile(r"(?<=\d)\s*(?:\\times|\\cdot|×)\s*10\^\{?(-?\d+)\}?")
_LATEX_FRACTION = re.compile(r"\\[dt]?frac\{(\d+)\}\{(\d+)\}")
_THOUSANDS = re.compile(r"(?<![\d,.])\d{1,3}(?:(?:,|\{,\}|\\,)\d{3})+(?![\d]|,\d)")
NUMBER = r"(?<![\w.])-?(?:\d+\.\d+|\.\d+|\d+)(?:[eE][-+]?\d+)?(?:/\d+(?![\d.]))?"
_NUMBER = re.compile(NUMBER)
_ATOM = re.compile(rf"{NUMBER}|[^\W\d]\w*")
_CODE_TOKEN = re.compile(r"\d[\d.]*\d|\w+|\S")

MAX_ATOMS = 60
_LONG = 5_000


@dataclass(frozen=True)
class Shown:
    place: str
    """Completes "the answer is in ..."."""
    text: str
    kind: Literal["written", "output", "aside", "data"] = "written"
    """An `aside` is read on few variants, so only a long number in it counts. `data` is a file
    that the solution reads, so any number may rightly be in it."""

    @cached_property
    def plain(self) -> str:
        """With figures reduced to their words, and LaTeX's numbers written as Python's."""
        text = _DATA_URI.sub(_words_of_figure, self.text).replace("−", "-")
        return _LATEX_FRACTION.sub(r"\1/\2", _LATEX_POWER.sub(r"e\1", text))

    @cached_property
    def numbers(self) -> list[str]:
        each = self._paragraphs
        return [*chain(*(p.numbers for p in each)), *chain(*(p.grouped for p in each))]

    @cached_property
    def first_lines(self) -> list[str]:
        return self.text[:20_000].splitlines()[:4]

    @cached_property
    def values(self) -> dict[str, float]:
        return {token: value_of(token) for token in dict.fromkeys(self.numbers)}

    @cached_property
    def atoms(self) -> str:
        return "".join([" ", *(each.atoms[1:] for each in self._paragraphs if each.atoms.strip())])

    @cached_property
    def code(self) -> str:
        return "".join([" ", *(each.code[1:] for each in self._paragraphs if each.code.strip())])

    @cached_property
    def _paragraphs(self) -> list["_Paragraph"]:
        texts = self.plain.split("\n\n")
        return [(_usual_paragraph if len(each) < _LONG else _Paragraph)(each) for each in texts]


@dataclass(frozen=True)
class _Paragraph:
    text: str

    @cached_property
    def numbers(self) -> list[str]:
        return _NUMBER.findall(self.text)

    @cached_property
    def grouped(self) -> list[str]:
        return [re.sub(r"\D", "", each) for each in _THOUSANDS.findall(self.text)]

    @cached_property
    def atoms(self) -> str:
        return spaced(_ATOM.findall(self.text))

    @cached_property
    def code(self) -> str:
        return as_code(self.text)


_usual_paragraph = lru_cache(maxsize=2048)(_Paragraph)
"""Most are the same for the whole class."""


def value_of(token: str) -> float:
    top, _, bottom = token.partition("/")
    return float(top) / (float(bottom or 1) or 1)


def figures_of(token: str) -> int:
    """The significant figures that `token` shows. Round numbers have few."""
    return len(re.sub(r"\D", "", re.split("[eE]", token)[0]).strip("0"))


def spaced(tokens: list[str]) -> str:
    """Words and numbers in one spelling, so that a run of them can be found as a substring."""
    same = (f"{value_of(t):.4g}" if t[0] in "-.0123456789" else t.casefold() for t in tokens)
    return f" {' '.join(same)} "


def as_code(text: str) -> str:
    """`text` with no trace of its spacing or its style of quotes."""
    return f" {' '.join(_CODE_TOKEN.findall(text.replace(chr(39), chr(34))))} "


def numbers_in(value: Any) -> set[float]:
    if isinstance(value, str):
        return set(map(value_of, _NUMBER.findall(value, 0, 20_000)))
    if type(value) in (int, float):
        return {as_float(value)}
    if isinstance(value, Mapping):
        value = [*value.items()]
    if is_frame(value) and all(kind.kind in "iuf" for kind in value.dtypes):
        return set(value[:200].to_numpy(float, na_value=float("nan")).ravel().tolist())
    if is_frame(value):
        cells = list(chain.from_iterable(as_items(value[:200]) or ()))
        texts = {cell for cell in cells if type(cell) is str}  # few, and each many times
        return set().union(*map(numbers_in, [*texts, *(c for c in cells if type(c) is not str)]))
    if (items := as_items(value)) is not None:
        return set().union(*map(numbers_in, items[:2000]))
    return set() if (number := as_number(value)) is None else {as_float(number)}


def spellings_of(value: Any) -> list[list[str]]:
    """The first words and numbers of a container, in each order in which it might be printed."""
    forms = [value]
    if is_frame(value):
        head = value.head(MAX_ATOMS)
        forms = [head, head.to_dict("list"), head.reset_index()]
    elif isinstance(value, set | frozenset):
        forms = [sorted(value, key=repr), list(value)]
    return [list(islice(_atoms(form), MAX_ATOMS)) for form in forms]


def _atoms(value: Any) -> Iterator[str]:
    if isinstance(value, Mapping):
        value = [*value.items()]
    if (items := as_items(value)) is None:
        yield from _ATOM.findall(str(scalar(value)))
    for item in items or ():
        yield from _atoms(item)


def _words_of_figure(found: re.Match[str]) -> str:
    if "svg" not in found[1]:
        return ""
    drawing = base64.b64decode(found[2] + "==").decode(errors="replace")
    return " ".join(re.findall(r"<(?:text|tspan|title|!--)[^>]*?[> ]([^<>]+?)(?:<|-->)", drawing))
