"""A word or a line of text."""

import re
import unicodedata
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Unpack

from grader.checks.answers.compare.compared import unfit, verdict_of
from grader.checks.answers.compare.reading import folded, scalar
from grader.checks.answers.compare.rules import WRONG_VALUE, Difference
from grader.checks.answers.compare.values import misshapen
from grader.checks.probes.observation import Observation
from grader.checks.questions.answer_type import AnswerType, Case, Form, Verdict
from grader.checks.questions.example import Example
from grader.checks.questions.model import Part, PartOptions
from grader.checks.questions.variant import Variant
from grader.errors import AuthorError

_TYPED = str.maketrans("‘’“”‐–—−", "''\"\"----")
_BETWEEN_WORDS = re.compile(r"(?<=[^\W\d_])[-_](?=[^\W\d_])")
_FULL_STOP = re.compile(r"(?<=\w)\.$")


@dataclass(frozen=True)
class ShortText(AnswerType):
    name: str
    also: Sequence[str] | Callable[[Variant], Sequence[str]]
    exact: bool

    def form(self, variant: Variant) -> Form:
        return Form("text, in quotes", "isinstance(x, str)")

    def in_range(self, value: Any, variant: Variant) -> Any:
        value = scalar(value)
        return value if isinstance(value, str) and value.strip() else None

    def verdict(self, seen: Observation, case: Case) -> Verdict:
        want = scalar(case.expected.value)
        if not isinstance(want, str):
            raise unfit(case, "text", want)
        others = () if case.is_mistake else self._others(case.variant)
        return verdict_of(self._difference(scalar(seen.value), [want, *others]), seen, case)

    def _others(self, variant: Variant) -> list[str]:
        others = self.also(variant) if callable(self.also) else self.also
        if isinstance(others, str) or not all(isinstance(each, str) for each in others):
            raise AuthorError(f'{self.name}: also is a list of texts, such as ["grey", "gray"].')
        return list(others)

    def _difference(self, got: Any, right: list[str]) -> Difference | None:
        if not isinstance(got, str):
            return misshapen(got, "text, in quotes")
        # An accented letter has two spellings that look the same.
        if unicodedata.normalize("NFC", got) in (unicodedata.normalize("NFC", x) for x in right):
            return None
        if _loose(got) not in map(_loose, right):
            return WRONG_VALUE
        if self.exact:
            return Difference("differs in capital letters, spacing or punctuation")
        return None


def _loose(text: str) -> str:
    text = unicodedata.normalize("NFC", text).translate(_TYPED)
    return _FULL_STOP.sub("", folded(_BETWEEN_WORDS.sub(" ", text)))


def short_text(
    name: str,
    *,
    also: Sequence[str] | Callable[[Variant], Sequence[str]] = (),
    exact: bool = False,
    **options: Unpack[PartOptions],
) -> Part:
    """The solution's text, or one of `also`. Capitals and spacing count only if `exact`."""
    return Part(name, ShortText(name, also, exact), **options)


EXAMPLE = Example(
    "short_text('search_kind', also=['bisection'])",
    "search_kind = 'binary search'",
    right=[
        "search_kind = ' Binary  Search.'",
        "search_kind = 'binary-search'",
        "search_kind = 'BISECTION'",
    ],
    wrong=[
        "search_kind = 'linear search'",
        "search_kind = 'not binary search'",
        "search_kind = 'binary'",
    ],
    unreadable=["search_kind = ['binary', 'search']"],
)
