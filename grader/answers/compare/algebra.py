"""Deciding exactly whether two ratios of polynomials are the same function.

Sympy's `simplify` may run for ever on a student's formula, or fail to see a zero. Multiplying out
in its polynomial rings does neither.
"""

import ast
import functools
from fractions import Fraction
from typing import Any

MAX_POWER = 12
MAX_PRODUCT_TERMS = 5_000
MAX_COEFFICIENT_BITS = 2_000
EXACT_DIGITS = 9
"""A longer decimal, such as 0.3333333333, stands for a number that it only approaches."""

_Ratio = tuple[Any, Any]


class _BeyondAlgebra(Exception):
    """A function, a constant such as e, or more work than is allowed."""


@functools.lru_cache(maxsize=1024)
def same_ratio(first: str, second: str, symbols: tuple[str, ...]) -> bool | None:
    """For formulas that the allow-list has passed. None where algebra cannot tell."""
    from sympy import QQ
    from sympy.polys.rings import ring

    polynomials, *generators = ring(list(symbols), QQ)
    named = dict(zip(symbols, generators, strict=True))
    try:
        (a, b), (c, d) = (
            _ratio(ast.parse(text, mode="eval").body, polynomials, named)
            for text in (first, second)
        )
        return _times(a, d) == _times(c, b)
    except _BeyondAlgebra:
        return None


def _ratio(node: ast.expr, polynomials: Any, named: dict[str, Any]) -> _Ratio:
    def of(inner: ast.expr) -> _Ratio:
        return _ratio(inner, polynomials, named)

    match node:
        case ast.Name(name) if name in named:
            return named[name], polynomials.one
        case ast.Constant(int() | float() as value) if abs(value) < 1e300 and _is_exact(value):
            exact = Fraction(repr(value))
            return polynomials(exact.numerator), polynomials(exact.denominator)
        case ast.UnaryOp(op, operand):
            top, bottom = of(operand)
            return (-top if isinstance(op, ast.USub) else top), bottom
        case ast.BinOp(left, op, right):
            top, bottom = _combine(op, of(left), of(right))
            if bottom:
                return top, bottom
    raise _BeyondAlgebra


def _is_exact(value: float) -> bool:
    return isinstance(value, int) or float(f"{value:.{EXACT_DIGITS}g}") == value


def _combine(op: ast.operator, left: _Ratio, right: _Ratio) -> _Ratio:
    (a, b), (c, d) = left, right
    match op:
        case ast.Add():
            return _times(a, d) + _times(c, b), _times(b, d)
        case ast.Sub():
            return _times(a, d) - _times(c, b), _times(b, d)
        case ast.Mult():
            return _times(a, c), _times(b, d)
        case ast.Div():
            return _times(a, d), _times(b, c)
    power = next((n for n in range(-MAX_POWER, MAX_POWER + 1) if c == n * d), None)
    if power is None:
        raise _BeyondAlgebra
    top, bottom = (functools.reduce(_times, [p] * abs(power), a.ring.one) for p in (a, b))
    return (top, bottom) if power >= 0 else (bottom, top)


def _times(first: Any, second: Any) -> Any:
    bits = (int(c.numerator).bit_length() for each in (first, second) for c in each.values())
    if len(first) * len(second) > MAX_PRODUCT_TERMS or max(bits, default=0) > MAX_COEFFICIENT_BITS:
        raise _BeyondAlgebra
    return first * second
