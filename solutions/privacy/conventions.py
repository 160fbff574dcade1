"""What the privacy questions share: one precision, and lettered options."""

from collections.abc import Iterable
from typing import Any, NamedTuple

from numpy.random import Generator

from grader import Form, Mistake, Part, Variant, choice, number

TOLERANCE = 1e-3
"""Relative. The worksheet promises that four significant figures are enough."""

ROUNDED = 0.75
"""The credit for a right value that is given to only three."""

RIGHT = ""
"""Stands in a `Menu` for the option that needs no correcting."""

SHARE = Form("a number from 0 to 1, not a percentage", "0 <= x <= 1")

_LETTERS = "ABCDEFGHJKLMNPQRSTUVWXY"


def numeric(name: str, **options: Any) -> Part:
    return number(name, tolerance=TOLERANCE, rounded=ROUNDED, **options)


def positive(value: float, v: Variant) -> bool:
    return value > 0


class Option(NamedTuple):
    text: str
    feedback: str
    """For choosing it."""


class Menu:
    """A choice whose options have their own letters and order for each student.

    The parameter `<name>_options` has a letter for each option, in the order given here. The
    handout lists them alphabetically. Stored variants depend on this order, so keep it.
    """

    def __init__(self, name: str, *options: Option) -> None:
        self.name, self.options, self.param = name, options, f"{name}_options"

    def part(self) -> Part:
        mistakes = [
            Mistake(lambda v, i=i: v[self.param][i], feedback=feedback, name=text)
            for i, (text, feedback) in enumerate(self.options)
            if feedback != RIGHT
        ]
        return choice(self.name, among=self._lettered, mistakes=mistakes)

    def _lettered(self, v: Variant) -> dict[str, str]:
        return {letter: each.text for letter, each in zip(v[self.param], self.options, strict=True)}


def letters(menus: Iterable[Menu], rng: Generator | None = None) -> dict[str, list[str]]:
    """The parameters that label each menu's options: A, B, C for the printed worksheet."""

    def pick(count: int) -> list[str]:
        places = range(count) if rng is None else rng.permutation(len(_LETTERS))[:count]
        return [_LETTERS[place] for place in places]

    return {menu.param: pick(len(menu.options)) for menu in menus}


def between(rng: Generator, low: float, high: float, step: float = 1) -> Any:
    """A multiple of `step` from `low` to `high` inclusive, free of rounding dust."""
    return round(int(rng.integers(round(low / step), round(high / step) + 1)) * step, 9)
