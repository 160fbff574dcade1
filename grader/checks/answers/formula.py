"""A formula in named symbols, right in any equivalent form.

Ratios of polynomials are compared symbolically. Equality of anything more general has no sure
algorithm, so those formulas are compared at fixed points scattered over the symbols' ranges.
"""

import math
import zlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Unpack

import numpy as np

from grader.checks.answers.compare.algebra import same_ratio
from grader.checks.answers.compare.compared import unfit, verdict_of
from grader.checks.answers.compare.expressions import BadFormula, Expression, parse, spellings
from grader.checks.answers.compare.reading import as_float, as_number, kind_of, scalar
from grader.checks.answers.compare.rules import Difference
from grader.checks.probes.observation import Observation
from grader.checks.probes.values import Symbolic
from grader.checks.questions.answer_type import AnswerType, Case, Form, Verdict
from grader.checks.questions.example import Example
from grader.checks.questions.model import Part, PartOptions
from grader.checks.questions.variant import Variant
from grader.errors import AuthorError

POINTS = 512
MIN_POINTS = 32
TOLERANCE = 1e-9
POSITIVE = (0.0, math.inf)


@dataclass(frozen=True)
class Formula(AnswerType):
    symbols: Mapping[str, tuple[float, float]]

    @cached_property
    def points(self) -> dict[str, Any]:
        return {name: _scatter(name, *span) for name, span in self.symbols.items()}

    def form(self, variant: Variant) -> Form:
        # The text is compiled to see that it parses and what it names. It is never run.
        names = "compile(x.replace('^', '**').replace('lambda', 'e').strip(), '', 'eval').co_names"
        return Form(
            f"a formula in {', '.join(self.symbols)}, in quotes, with * for every multiplication",
            "hasattr(x, 'free_symbols') or type(x) in (int, float) or isinstance(x, str) and ("
            "not x.isascii() or '|' in x or '=' in x or "
            f"all(name.lower() in {spellings(self.symbols)!r} for name in {names}))",
        )

    def in_range(self, value: Any, variant: Variant) -> str | None:
        try:
            formula = self._read(value)
        except BadFormula:
            return None
        return f"({formula})" if np.isfinite(self._values(formula)).sum() >= MIN_POINTS else None

    def verdict(self, seen: Observation, case: Case) -> Verdict:
        try:
            want = self._read(case.expected.value)
        except BadFormula as error:
            raise unfit(case, f"a formula ({error})", case.expected.value) from None
        try:
            got = self._read(seen.value)
        except BadFormula as error:
            unread = Difference(f"cannot be read as a formula: {error}", "unreadable")
            return verdict_of(unread, seen, case)
        right = self._values(want)
        defined = np.isfinite(right) if np.isfinite(right).any() else np.isinf(right)
        if defined.sum() < MIN_POINTS:
            raise unfit(case, "defined over its symbols' ranges", case.expected.value)
        same = str(got) == str(want) or same_ratio(str(got), str(want), tuple(self.symbols))
        if same is None:
            with np.errstate(all="ignore"):
                agree = np.abs(self._values(got) - right) < TOLERANCE * np.abs(right)
            agree |= self._values(got) == right
            doubtful = np.flatnonzero(defined & ~agree)
            same = all(self._agree_at(int(at), got, want) for at in doubtful)
        found = None if same else Difference("is not equivalent to the right formula")
        return verdict_of(found, seen, case)

    def _read(self, value: Any) -> Expression:
        value = value.text if isinstance(value, Symbolic) else scalar(value)
        if isinstance(value, str):
            return parse(value, self.symbols)
        if (number := as_number(value)) is None:
            raise BadFormula(f"it is {kind_of(value)}; write it in quotes")
        return parse(repr(as_float(number)), self.symbols)

    def _values(self, formula: Expression) -> Any:
        return np.broadcast_to(formula.at(self.points), POINTS)

    def _agree_at(self, position: int, got: Expression, want: Expression) -> bool:
        point = {name: float(values[position]) for name, values in self.points.items()}
        mine, right = got.precisely_at(point), want.precisely_at(point)
        if math.isnan(right):  # Only rounding error had made it look defined here.
            return math.isnan(mine)
        return math.isclose(mine, right, rel_tol=TOLERANCE, abs_tol=0 if right else 1e-14)


def _scatter(name: str, low: float, high: float) -> Any:
    """Points in (low, high). Without a bound they spread over several orders of magnitude."""
    # RandomState, unlike Generator, promises the same stream in every numpy.
    even, sign = np.random.RandomState(zlib.crc32(name.encode())).uniform(size=(2, POINTS))
    reach = 10 ** (5 * even - 2.5)
    if math.isfinite(low):
        return low + ((high - low) * even if math.isfinite(high) else reach)
    return high - reach if math.isfinite(high) else np.where(sign < 0.5, -reach, reach)


def formula(
    name: str,
    *,
    symbols: Sequence[str] | Mapping[str, tuple[float, float]],
    **options: Unpack[PartOptions],
) -> Part:
    """A formula, as text or from sympy. `symbols` are positive unless given with a range."""
    ranges = dict(symbols) if isinstance(symbols, Mapping) else dict.fromkeys(symbols, POSITIVE)
    if isinstance(symbols, str) or not ranges or not all(map(str.isidentifier, ranges)):
        raise AuthorError(f'{name}: symbols is a list of names, such as ["h", "epsilon"].')
    for symbol, span in ranges.items():
        if not (isinstance(span, tuple | list) and len(span) == 2 and span[0] < span[1]):
            raise AuthorError(f"{name}: the range of {symbol} is (low, high), not {span!r}.")
    return Part(name, Formula(ranges), **options)


EXAMPLE = Example(
    "formula('scale', symbols=['h', 'n'])",
    "scale = 'h / (17 * n)'",
    right=["scale = '(h/n) * 17^-1'"],
    wrong=["scale = 'h / 17 * n'"],
    unreadable=["scale = 'h / (n n)'"],
)
