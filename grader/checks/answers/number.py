"""A single real number."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, Unpack

from grader.checks.answers.compare.objects import type_difference
from grader.checks.answers.compare.reading import as_float, as_number, kind_of, scalar
from grader.checks.answers.compare.showing import show
from grader.checks.answers.compare.tolerance import DEFAULT, Tolerance
from grader.checks.answers.meanings import number_meant
from grader.checks.probes.observation import Observation
from grader.checks.questions.answer_type import AnswerType, Case, Form, Status, Verdict
from grader.checks.questions.example import Example
from grader.checks.questions.model import Part, PartOptions
from grader.checks.questions.variant import Variant
from grader.errors import AuthorError


@dataclass(frozen=True)
class Number(AnswerType):
    name: str
    tolerance: Tolerance
    figures: int | None = None
    decimals: int | None = None
    valid: Callable[[float, Variant], bool] | None = None
    strict: bool = False
    partial_credits: tuple[float, ...] = ()
    """The credit for a value that is rounded too far, if there is any."""

    def form(self, variant: Variant) -> Form:
        return Form(
            "a number",
            "hasattr(x, '__float__') and getattr(x, 'size', 1) == 1"
            " and not type(x).__name__.startswith('bool') and x == x"
            " and not getattr(x, 'free_symbols', 0) and not getattr(x, 'imag', 0)",
        )

    def number_tolerance(self) -> tuple[float, float]:
        by_figures = 5 * 10.0**-self.figures if self.figures else 0
        by_decimals = 0 if self.decimals is None else 10.0**-self.decimals / 2
        return max(self.tolerance.relative, by_figures), max(self.tolerance.absolute, by_decimals)

    def in_range(self, value: Any, variant: Variant) -> float | None:
        got = _read(value, _read(variant[self.name]))
        if got is None or math.isnan(as_float(got)):
            return None
        try:
            if not (self.valid(got, variant) if self.valid else math.isfinite(as_float(got))):
                return None
        except (ArithmeticError, ValueError):  # Such as a logarithm of the student's 0.
            return None
        # Of the solution's own type: range(3.0) raises, and np.full(2, 3) cannot hold a half.
        is_count = isinstance(as_number(variant[self.name]), int)
        return int(got) if is_count and got % 1 == 0 else as_float(got)

    def verdict(self, seen: Observation, case: Case) -> Verdict:
        want = _read(case.expected.value)
        got = _read(seen.value, want)
        if want is None or math.isnan(as_float(want)):
            giver = "a Mistake" if case.is_mistake else "the solution"
            raise AuthorError(
                f"{case.probe.name} is a number part, and {giver} gives "
                f"{show(case.expected.value)}."
            )

        def verdict(status: Status, feedback: str = "") -> Verdict:
            credit = float(status == "correct")
            return Verdict(status, credit, feedback, show(seen.value), show(want))

        if got is None:
            return verdict("unreadable", f"This should be a number; it is {kind_of(seen.value)}.")
        if math.isnan(as_float(got)):
            return verdict("unreadable", "This should be a number; it is NaN (not a number).")
        if self.strict and (found := type_difference(seen.value, case.expected.value)):
            return verdict("wrong", found.sentence)
        if self._agrees(got, want):
            return verdict("correct")
        if self.partial_credits and self._is_rounded_too_far(as_float(got), as_float(want)):
            near = verdict("partial", "This is right, but rounded further than was asked.")
            return replace(near, credit=self.partial_credits[0])
        if Tolerance(0.005).close(as_float(got), want) and isinstance(got, float):
            return verdict("wrong", "This is near, but not to the precision asked. Round last.")
        return verdict("wrong", "This is not the right value.")

    def _is_rounded_too_far(self, got: float, want: float) -> bool:
        """To three or more significant figures, or to one place fewer than was asked."""
        if not (got and want and math.isfinite(got) and math.isfinite(want)):
            return False
        first = -math.floor(math.log10(abs(want)))  # the place of the first figure
        fewest = first + 2
        if self.figures:
            fewest = min(fewest, first + max(self.figures - 2, 0))
        elif self.decimals:
            fewest = min(fewest, self.decimals - 1)
        return any(
            math.isclose(got, round(got, places), rel_tol=1e-14)
            and abs(got - want) <= 10.0**-places / 2 * (1 + 1e-9)
            for places in range(fewest, first + 12)
        )

    def _agrees(self, got: float, want: float) -> bool:
        if self.tolerance.close(got, want):
            return True
        got, want = as_float(got), as_float(want)
        if not (math.isfinite(got) and math.isfinite(want)):
            return False
        if self.figures and want:
            digits = self.figures - 1
            unit = 10.0 ** (math.floor(math.log10(abs(want))) - digits)
            rounds_alike = f"{got:.{digits}e}" == f"{want:.{digits}e}"
        elif self.decimals is not None:
            unit = 10.0**-self.decimals
            rounds_alike = round(got, self.decimals) == round(want, self.decimals)
        else:
            return False
        return rounds_alike or Tolerance(0, unit / 2).close(got, want)


def _read(value: Any, right: float | None = None) -> float | None:
    """Text counts too: `f"{x:.3g}"` is how many students give three figures."""
    if isinstance(value, list | tuple) and len(value) == 1:
        value = value[0]
    value = scalar(value)
    return number_meant(value, right or 0) if isinstance(value, str) else as_number(value)


def number(
    name: str,
    *,
    tolerance: float = DEFAULT,
    absolute: float = 0.0,
    figures: int | None = None,
    decimals: int | None = None,
    valid: Callable[[float, Variant], bool] | None = None,
    strict: bool = False,
    rounded: float = 0.0,
    **options: Unpack[PartOptions],
) -> Part:
    """A number within a relative `tolerance` or an `absolute` one, or right to so many
    significant `figures` or `decimals`. `valid(x, v)` is the range for follow-through.
    `rounded` is the credit for the right value rounded a little too far."""
    if not 0 <= rounded < 1:
        raise AuthorError(f"{name}: rounded is a share of the points below 1, such as 0.5.")
    if figures is not None and decimals is not None:
        raise AuthorError(f"{name}: give figures or decimals, not both.")
    if figures not in (None, *range(1, 16)) or decimals not in (None, *range(16)):
        raise AuthorError(f"{name}: figures is a whole number from 1 to 15, and decimals from 0.")
    if valid is not None and not callable(valid):
        raise AuthorError(f"{name}: valid is a function, such as lambda x, v: x > 0.")
    near, credits = Tolerance(tolerance, absolute), (rounded,) if rounded else ()
    return Part(name, Number(name, near, figures, decimals, valid, strict, credits), **options)


EXAMPLE = Example(
    "number('mean', figures=3, rounded=0.5)",
    "mean = 230 / 3",
    right=["mean = 76.7", "mean = sum([42, 88, 100]) / 3"],
    partial=["mean = 77"],
    wrong=["mean = 76.6", "mean = -230 / 3"],
    unreadable=["mean = True", "mean = 'high'"],
)
