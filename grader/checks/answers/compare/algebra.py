"""Deciding exactly whether two ratios of polynomials are the same function.

Both are multiplied out. Sympy's `simplify` may run for ever on a student's formula or fail to see
a zero, and importing it takes longer than marking a class's formulas.
"""

import ast
import functools
import operator
from collections import Counter
from fractions import Fraction

MAX_POWER = 12
MAX_PRODUCT_TERMS = 2_000
MAX_COEFFICIENT_BITS = 2_000
EXACT_DIGITS = 9
"""A longer decimal, such as 0.3333333333, stands for a number that it only approaches."""

_Polynomial = dict[tuple[int, ...], int]
"""Each term's coefficient, never 0, by the powers of the symbols in it."""
_Ratio = tuple[_Polynomial, _Polynomial]


class _BeyondAlgebra(Exception):
    """A function, a constant such as e, or more work than is allowed."""


@functools.lru_cache(maxsize=1024)
def same_ratio(first: str, second: str, symbols: tuple[str, ...]) -> bool | None:
    """For formulas that the allow-list has passed. None where algebra cannot tell."""
    try:
        a, b = _ratio(ast.parse(first, mode="eval").body, symbols)
        c, d = _ratio(ast.parse(second, mode="eval").body, symbols)
        return _times(a, d) == _times(c, b)
    except _BeyondAlgebra:
        return None


def _ratio(node: ast.expr, symbols: tuple[str, ...]) -> _Ratio:
    one = {(0,) * len(symbols): 1}
    match node:
        case ast.Name(name) if name in symbols:
            return {tuple(int(each == name) for each in symbols): 1}, one
        case ast.Constant(int() | float() as value) if abs(value) < 1e300 and _is_exact(value):
            exact = Fraction(repr(value))
            return _scaled(one, exact.numerator), _scaled(one, exact.denominator)
        case ast.UnaryOp(op, operand):
            top, bottom = _ratio(operand, symbols)
            return _scaled(top, -1 if isinstance(op, ast.USub) else 1), bottom
        case ast.BinOp(left, op, right):
            top, bottom = _combine(op, _ratio(left, symbols), _ratio(right, symbols), one)
            if bottom:
                return top, bottom
    raise _BeyondAlgebra


def _is_exact(value: float) -> bool:
    return isinstance(value, int) or float(f"{value:.{EXACT_DIGITS}g}") == value


def _combine(op: ast.operator, left: _Ratio, right: _Ratio, one: _Polynomial) -> _Ratio:
    (a, b), (c, d) = left, right
    match op:
        case ast.Add() | ast.Sub():
            total = Counter(_times(a, d))
            total.update(_scaled(_times(c, b), 1 if isinstance(op, ast.Add) else -1))
            return _scaled(total, 1), _times(b, d)
        case ast.Mult():
            return _times(a, c), _times(b, d)
        case ast.Div():
            return _times(a, d), _times(b, c)
    power = next((n for n in range(-MAX_POWER, MAX_POWER + 1) if c == _scaled(d, n)), None)
    if power is None:
        raise _BeyondAlgebra
    top, bottom = (functools.reduce(_times, [each] * abs(power), one) for each in (a, b))
    return (top, bottom) if power >= 0 else (bottom, top)


def _scaled(polynomial: _Polynomial, factor: int) -> _Polynomial:
    return {powers: size * factor for powers, size in polynomial.items() if size and factor}


def _times(first: _Polynomial, second: _Polynomial) -> _Polynomial:
    bits = max((size.bit_length() for size in (*first.values(), *second.values())), default=0)
    if len(first) * len(second) > MAX_PRODUCT_TERMS or bits > MAX_COEFFICIENT_BITS:
        raise _BeyondAlgebra
    product: Counter[tuple[int, ...]] = Counter()
    for powers, size in first.items():
        for other_powers, other_size in second.items():
            product[tuple(map(operator.add, powers, other_powers))] += size * other_size
    return _scaled(product, 1)
