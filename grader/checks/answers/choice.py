"""One option from a list."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, Unpack

from grader.checks.answers.compare.compared import unfit, verdict_of
from grader.checks.answers.compare.reading import as_items, folded, hashable, scalar
from grader.checks.answers.compare.rules import Difference
from grader.checks.answers.compare.showing import show
from grader.checks.answers.meanings import letter_in, words_of
from grader.checks.probes.observation import Observation
from grader.checks.questions.answer_type import AnswerType, Case, Form, Verdict
from grader.checks.questions.example import Example
from grader.checks.questions.model import Part, PartOptions
from grader.checks.questions.variant import Variant
from grader.errors import AuthorError

Listed = Sequence[Any] | Mapping[Any, str]
"""The options, or a dictionary from each one's label to its text."""
Among = Listed | Callable[[Variant], Listed]

_TRUTHS = {"yes": "true", "no": "false"}
LOOSELY = "' '.join(str({}).casefold().replace('_', ' ').split()).strip('\"().')"
"""`_loosely` for a self-check, which cannot import it."""


class Options:
    """The options of one variant, and which of them a value means."""

    def __init__(self, among: Among, variant: Variant | None = None) -> None:
        listed = among(variant) if callable(among) else among  # type: ignore[arg-type]
        self.values = [] if isinstance(listed, str) else [scalar(each) for each in listed]
        self.texts = list(map(str, listed.values())) if isinstance(listed, Mapping) else []
        self._exact = {hashable(each): at for at, each in enumerate(self.values)}
        if not 2 <= len(self.values) == len(self._exact):
            raise AuthorError(f"among lists two or more different options, not {show(listed)}.")

    def __str__(self) -> str:
        # Letters are dealt to the options at random, and their order here would undo that.
        listed = sorted(self.values) if self.are_letters else self.values
        return ", ".join(show(each, 60) for each in listed)

    def as_markdown(self) -> str:
        """In the order of the labels, so that dealing those at random shuffles the options."""
        pairs = sorted(zip(self.values, self.texts, strict=True))
        return "\n".join(f"- **{label}.** {text}" for label, text in pairs)

    @property
    def are_letters(self) -> bool:
        return all(isinstance(x, str) and len(x) == 1 and x.isalpha() for x in self.values)

    @property
    def spellings(self) -> list[str]:
        loose = {_loosely(each) for each in self.values}
        return sorted(loose.union(*(pair for pair in _TRUTHS.items() if loose & set(pair))))

    def find(self, value: Any) -> int | None:
        """The position of the option that `value` means, if it means just one."""
        value = scalar(value)
        if (position := self._exact.get(hashable(value))) is not None:
            return position
        if not isinstance(value, str | bool | int):
            return None
        for meaning in (_meaning, lambda each: words_of(_meaning(each))):
            meant = meaning(value)
            if alike := [at for at, each in enumerate(self.values) if meaning(each) == meant]:
                return alike[0] if len(alike) == 1 else None
        return self._in_words(value) if isinstance(value, str) else None

    def _in_words(self, text: str) -> int | None:
        """An option's text, its letter and then some words, or both if they agree."""
        texts = [words_of(each) for each in self.texts]
        if texts.count(said := words_of(text)) == 1:
            return texts.index(said)
        letters = [_loosely(each) for each in self.values]
        if not len(set(letters)) == len(letters) == len("".join(letters)):
            return None
        if not (letter := letter_in(text, letters)):
            return None
        at = letters.index(letter)
        label = rf"(option |answer:? )?\W*{letter}\W+"
        quoted = [i for i, each in enumerate(texts) if re.fullmatch(label + re.escape(each), said)]
        return at if at in quoted or not quoted else None


def _loosely(value: Any) -> str:
    text = value if isinstance(value, str) else show(value)
    return folded(text.replace("_", " ")).strip('"().')


def _meaning(value: Any) -> str:
    loose = _loosely(value)
    return _TRUTHS.get(loose, loose)


@dataclass(frozen=True)
class Choice(AnswerType):
    among: Among

    has_few_answers: ClassVar[bool] = True

    def option_position(self, value: Any, variant: Variant) -> int | None:
        return Options(self.among, variant).find(value) if callable(self.among) else None

    def option_text(self, value: Any, variant: Variant) -> str:
        options = Options(self.among, variant)
        chosen = _chosen(options, value)
        return options.texts[chosen] if options.texts and chosen is not None else ""

    def form(self, variant: Variant) -> Form:
        options = Options(self.among, variant)
        if options.are_letters:
            letters = "".join(options.spellings)
            return Form(f"one of {options}", f"str(x).strip(' \"().').casefold() in [*{letters!r}]")
        listed = sorted(each for each in options.values if type(each) in (int, float))
        test = f"{LOOSELY.format('x')} in {options.spellings!r}"
        return Form(f"one of {options}", f"{test} or x in {listed!r}" if listed else test)

    def in_range(self, value: Any, variant: Variant) -> Any:
        options = Options(self.among, variant)
        chosen = _chosen(options, value)
        return None if chosen is None else options.values[chosen]

    def verdict(self, seen: Observation, case: Case) -> Verdict:
        options = Options(self.among, case.variant)
        got, want = _chosen(options, seen.value), _chosen(options, case.expected.value)
        if want is None:
            raise unfit(case, f"one of {options}", case.expected.value)
        if got is None:
            return verdict_of(Difference(f"should be one of {options}", "unreadable"), seen, case)
        found = None if got == want else Difference("is not the right option")
        return verdict_of(found, seen, case)


def _chosen(options: Options, value: Any) -> int | None:
    position = options.find(value)
    if position is None and (items := as_items(value)) and len(items) == 1:
        return options.find(items[0])
    return position


def choice(name: str, *, among: Among, **options: Unpack[PartOptions]) -> Part:
    """One of the options in `among`, which may be a function of the variant.

    Given as a dictionary from label to text, `{{ options("name") }}` lists them in the template.
    """
    if not callable(among):
        Options(among)
    return Part(name, Choice(among), **options)


EXAMPLE = Example(
    "choice('trend', among=['rises', 'falls', 'stays level'])",
    "trend = 'falls'",
    right=["trend = 'Falls'"],
    wrong=["trend = 'stays_level'"],
    unreadable=["trend = 'down'"],
)
