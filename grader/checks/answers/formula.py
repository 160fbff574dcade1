"""A formula in named symbols, right in any equivalent form.

Ratios of polynomials are compared symbolically. Equality of anything more general has no sure
algorithm, so those formulas are compared at fixed points scattered over the symbols' ranges.
"""

import math
import re
import unicodedata
import zlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Unpack

import numpy as np

from grader.checks.answers.compare.algebra import same_ratio
from grader.checks.answers.compare.compared import unfit, verdict_of
from grader.checks.answers.compare.expressions import (
    MAX_LENGTH,
    BadFormula,
    Expression,
    parse,
    spellings,
)
from grader.checks.answers.compare.reading import as_float, as_number, kind_of, scalar
from grader.checks.answers.compare.rules import Difference
from grader.checks.probes.observation import Observation
from grader.checks.probes.value_kinds import Symbolic
from grader.checks.probes.values import plain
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
    name: str
    symbols: Mapping[str, tuple[float, float]]

    @cached_property
    def points(self) -> dict[str, Any]:
        return {name: _scatter(name, *span) for name, span in self.symbols.items()}

    def form(self, variant: Variant) -> Form:
        # The text is compiled to see that it parses and what it names. It is never run.
        signs = {"^": "**", "×": "*", "·": "*", "÷": "/", "−": "-", "²": "**2", "³": "**3"}
        signs |= {letter: name for name in self.symbols if (letter := _greek(name))}
        text = f"x.split('=', 1)[-1].translate(str.maketrans({signs!r})).replace('lambda', 'e')"
        names = "compile(t.replace('|', '').strip(), '', 'eval').co_names"
        unfit = rf"[^\w\s.,+*/()|-]|//|(\)|\b[\d.]+|\b({'|'.join(self.symbols)}))\s*\("
        # Without its quotes, `h / n` is worked out to a number wherever those names are set.
        bare = "" if isinstance(variant[self.name], str) else "type(x) in (int, float) or "
        return Form(
            f"a formula in {', '.join(self.symbols)}, in quotes, with * for every multiplication",
            f"{bare}(hasattr(x, 'free_symbols') or isinstance(x, str)) and "
            f"all(name.lower() in {spellings(self.symbols)!r} "
            f"and not __import__('re').search({unfit!r}, t) "
            f"for x in [str(x)] for t in [{text}] for name in ('e', *{names}))",
        )

    def written_out(self, value: Any, name: str, earlier: Any) -> Any:
        """`value` with an `earlier` formula in place of its `name`."""
        earlier = earlier.text if isinstance(earlier, Symbolic) else earlier
        if name in self.symbols or not isinstance(value, str) or len(value) > MAX_LENGTH:
            return value
        if type(earlier) not in (str, int, float):
            return value
        text = str(earlier).split("=", 1)[-1][:MAX_LENGTH]
        return re.sub(rf"\b{name}\b(?!\s*=)", lambda _: f"({text})", value)

    def in_range(self, value: Any, variant: Variant) -> str | None:
        try:
            formula = self._read(value)
        except BadFormula:
            return None
        if not np.ndim(formula.at(self.points)) and self._has_symbols(variant):
            return None  # A bare number is a guess.
        return f"({formula})" if np.isfinite(self._values(formula)).sum() >= MIN_POINTS else None

    def _has_symbols(self, variant: Variant) -> bool:
        return bool(np.ndim(self._read(plain(variant[self.name])).at(self.points)))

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
        if found and as_number(seen.value) is not None:
            found = Difference("is a number, and not the right formula. A formula goes in quotes")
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


def _greek(name: str) -> str:
    try:
        return unicodedata.lookup(f"GREEK {'SMALL' if name.islower() else 'CAPITAL'} LETTER {name}")
    except KeyError:
        return ""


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
    return Part(name, Formula(name, ranges), **options)


def formula_value(text: str, /, **values: float) -> float:
    """A formula's value, as in `formula_value("h / n", h=6, n=4)`. Nothing in it is run."""
    return float(parse(text, values).at({name: float(x) for name, x in values.items()}))


EXAMPLE = Example(
    "formula('scale', symbols=['h', 'n'])",
    "scale = 'h / (17 * n)'",
    right=["scale = '(h/n) * 17^-1'"],
    wrong=["scale = 'h / 17 * n'"],
    unreadable=["scale = 'h / (n n)'"],
)
