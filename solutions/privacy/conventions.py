"""What the privacy questions share: one precision, and lettered options."""

from collections.abc import Iterable
from typing import Any

from numpy.random import Generator

from grader import Mistake, Part, Variant, choice, number

TOLERANCE = 1e-3
"""Relative. The worksheet promises that four significant figures are enough."""

ROUNDED = 0.75
"""The credit for a right value that is given to only three."""

RIGHT = ""
"""Stands in a `Menu` for the option that needs no correcting."""

_LETTERS = "ABCDEFGHJKLMNPQRSTUVWXY"


def numeric(name: str, **options: Any) -> Part:
    return number(name, tolerance=TOLERANCE, rounded=ROUNDED, **options)


def positive(value: float, v: Variant) -> bool:
    return value > 0


class Menu:
    """A choice whose options have their own letters for each student, so that a copy shows.

    The options' text is in the template, which reads the letters from `<name>_options`. Here each
    option, in the same order, has the feedback for choosing it.
    """

    def __init__(self, name: str, *feedback: str) -> None:
        self.name, self.feedback, self.param = name, feedback, f"{name}_options"

    def part(self) -> Part:
        mistakes = [
            Mistake(lambda v, i=i: v[self.param][i], feedback=text, name=f"option {i + 1}")
            for i, text in enumerate(self.feedback)
            if text != RIGHT
        ]
        return choice(self.name, among=lambda v: v[self.param], mistakes=mistakes)


def letters(menus: Iterable[Menu], rng: Generator | None = None) -> dict[str, list[str]]:
    """The parameters that label each menu's options: A, B, C for the printed worksheet."""

    def pick(count: int) -> list[str]:
        places = range(count) if rng is None else rng.permutation(len(_LETTERS))[:count]
        return sorted(_LETTERS[place] for place in places)

    return {menu.param: pick(len(menu.feedback)) for menu in menus}


def between(rng: Generator, low: float, high: float, step: float = 1) -> Any:
    """A multiple of `step` from `low` to `high` inclusive, free of rounding dust."""
    return round(int(rng.integers(round(low / step), round(high / step) + 1)) * step, 9)
