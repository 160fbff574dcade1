"""Any number of options from a list."""

import re
from dataclasses import dataclass, replace
from typing import Any, ClassVar, Unpack

from grader.checks.answers.choice import LOOSELY, Among, Options
from grader.checks.answers.compare.compared import unfit, verdict_of
from grader.checks.answers.compare.reading import as_items
from grader.checks.answers.compare.rules import Difference
from grader.checks.probes.observation import Observation
from grader.checks.questions.answer_type import AnswerType, Case, Form, Verdict
from grader.checks.questions.example import Example
from grader.checks.questions.model import Part, PartOptions
from grader.checks.questions.variant import Variant

NEAR_MISS = 0.5


@dataclass(frozen=True)
class Choices(AnswerType):
    among: Among
    partial_credits: tuple[float, ...] = ()

    has_few_answers: ClassVar[bool] = True

    def form(self, variant: Variant) -> Form:
        options = Options(self.among, variant)
        return Form(
            f"a list of some of {options}",
            f"all({LOOSELY.format('item')} in {options.spellings!r}"
            " for item in ([x] if isinstance(x, str) else x))"
            " and not (isinstance(x, dict) and x)",
        )

    def in_range(self, value: Any, variant: Variant) -> list[Any] | None:
        options = Options(self.among, variant)
        chosen = _chosen(options, value)
        return None if chosen is None else [options.values[at] for at in sorted(chosen)]

    def verdict(self, seen: Observation, case: Case) -> Verdict:
        options = Options(self.among, case.variant)
        got, want = _chosen(options, seen.value), _chosen(options, case.expected.value)
        form = f"a list of some of {options}"
        if want is None:
            raise unfit(case, form, case.expected.value)
        if got is None:
            return verdict_of(Difference(f"should be {form}", "unreadable"), seen, case)
        if got == want:
            return verdict_of(None, seen, case)
        # Choosing nothing or everything takes no knowledge, so it is never a near miss.
        if (
            self.partial_credits
            and len(got ^ want) == 1
            and got & want
            and len(got) < len(options.values)
        ):
            near = verdict_of(Difference("is right but for one option"), seen, case)
            return replace(near, status="partial", credit=NEAR_MISS)
        return verdict_of(Difference("is not the right set of options"), seen, case)


def _chosen(options: Options, value: Any) -> set[int] | None:
    items = [] if isinstance(value, dict) and not value else as_items(value)
    if items is None:
        listing = isinstance(value, str) and options.find(value) is None
        items = _listed(options, value) if listing else [value]
    chosen = set()
    for item in items:
        if (position := options.find(item)) is None:
            return None
        chosen.add(position)
    return chosen


def _listed(options: Options, text: str) -> list[str]:
    """An option may itself hold an "and", so the commas are tried first."""
    pieces = text.split(",")
    if any(options.find(each) is None for each in pieces):
        return re.split(r",\s*and\b|[,;&]|\band\b", text)
    return pieces


def choices(
    name: str, *, among: Among, partial: bool = False, **options: Unpack[PartOptions]
) -> Part:
    """Every option in `among` that applies. With `partial`, being one option off earns half."""
    if not callable(among):
        Options(among)
    return Part(name, Choices(among, (NEAR_MISS,) if partial else ()), **options)


EXAMPLE = Example(
    "choices('primes', among=[23, 27, 29, 31, 33], partial=True)",
    "primes = [23, 29, 31]",
    right=["primes = {31, 29, 23}"],
    partial=["primes = [29, 31]"],
    wrong=["primes = [27]", "primes = [23, 27, 29, 31, 33]"],
    unreadable=["primes = [24]"],
)
