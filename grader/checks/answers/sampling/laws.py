"""The laws that draws are held against: stated by the author, or another function's draws.

A law's `uniforms` says where each draw falls in it: uniform on (0, 1) if the draws follow it.
"""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property
from statistics import NormalDist
from typing import Any

import numpy as np

from grader.checks.answers.compare.reading import as_floats, as_number, folded, hashable
from grader.checks.answers.compare.showing import show
from grader.errors import AuthorError

FEW = 8
"""Up to this many values, a law is judged by the count of each; beyond, by their order."""

_erfc = np.frompyfunc(math.erfc, 1, 1)

# Each family's distribution function and its inverse, at position 0 and scale 1.
_FAMILIES: dict[str, tuple[Callable[[Any], Any], Callable[[float], float]]] = {
    "laplace": (
        lambda z: 0.5 - np.copysign(0.5, z) * np.expm1(-np.abs(z)),
        lambda q: math.log(2 * q) if q < 0.5 else -math.log(2 - 2 * q),
    ),
    "normal": (lambda z: _erfc(-z / math.sqrt(2)).astype(float) / 2, NormalDist().inv_cdf),
    "uniform": (lambda z: np.clip(z, 0, 1), lambda q: q),
    "exponential": (lambda z: -np.expm1(-np.maximum(z, 0)), lambda q: -math.log1p(-q)),
}


@dataclass(frozen=True)
class Named:
    """One of the families that need no scipy. Arrays describe independent coordinates."""

    family: str
    position: Any = 0.0
    scale: Any = 1.0

    @cached_property
    def shape(self) -> tuple[int, ...]:
        return np.broadcast_shapes(np.shape(self.position), np.shape(self.scale))

    def standardised(self, x: Any) -> Any:
        return (x - self.position) / self.scale

    def cdf(self, x: Any) -> Any:
        return _FAMILIES[self.family][0](self.standardised(x))

    def quantile(self, share: float) -> float:
        return self.position + self.scale * _FAMILIES[self.family][1](share)

    def uniforms(self, x: Any, rng: np.random.Generator) -> Any:
        return self.cdf(x)


@dataclass(frozen=True)
class Frozen:
    """A frozen law from `scipy.stats`."""

    law: Any

    def cdf(self, x: Any) -> Any:
        return np.nan_to_num(self.law.cdf(x))

    def quantile(self, share: float) -> float:
        return float(self.law.ppf(share))

    def uniforms(self, x: Any, rng: np.random.Generator) -> Any:
        if not hasattr(self.law, "pmf"):
            return self.cdf(x)
        # Spreading each value evenly over its own share of (0, 1) makes a discrete law uniform.
        mass = np.nan_to_num(self.law.pmf(x))
        return np.where(mass > 0, self.cdf(x) - rng.random(len(x)) * mass, 0.0)


@dataclass(frozen=True)
class Table:
    """Values with their chances."""

    values: tuple[Any, ...]
    chances: Any

    @cached_property
    def numbers(self) -> Any:
        """The values as floats, or None if they are not all numbers or truth values."""
        numbers = as_floats(list(self.values))
        return numbers if numbers is not None and numbers.ndim == 1 else None

    def positions(self, draws: Any) -> Any:
        """Each draw's position in `values`, or -1."""
        if self.numbers is None or not isinstance(draws, np.ndarray):
            known = {category(value): at for at, value in enumerate(self.values)}
            return np.array([known.get(category(draw), -1) for draw in draws])
        order = np.argsort(self.numbers)
        rising = self.numbers[order]
        nearest = order[np.searchsorted((rising[1:] + rising[:-1]) / 2, draws)]
        return np.where(np.isclose(draws, self.numbers[nearest], 1e-9, 1e-12), nearest, -1)

    def cdf(self, x: Any) -> Any:
        order = np.argsort(self.numbers)
        below = np.concatenate([[0.0], np.cumsum(self.chances[order])])
        return below[np.searchsorted(self.numbers[order], x, side="right")]

    def quantile(self, share: float) -> float:
        return float(self.numbers[self.cdf(self.numbers) >= share].min())

    def uniforms(self, x: Any, rng: np.random.Generator) -> Any:
        at = self.positions(x)
        spread = self.cdf(self.numbers)[at] - rng.random(len(x)) * self.chances[at]
        return np.where(at >= 0, spread, 0.0)


@dataclass(frozen=True)
class Sampled:
    """The draws of the solution or of a named mistake, which stand in for its law."""

    draws: Any

    def cdf(self, x: Any) -> Any:
        return np.searchsorted(np.sort(self.draws), x, side="right") / len(self.draws)

    def quantile(self, share: float) -> float:
        return float(np.quantile(self.draws, share))

    def uniforms(self, x: Any, rng: np.random.Generator) -> Any:
        return self.ranks(self.codes(x), rng)[0]

    def codes(self, x: Any) -> Any:
        """`x` and then these draws as integers: equal for equal values, and rising with numbers."""
        if not (isinstance(x, np.ndarray) and isinstance(self.draws, np.ndarray)):
            known: dict[Any, int] = {}
            return np.array([known.setdefault(category(v), len(known)) for v in [*x, *self.draws]])
        both = np.concatenate([x, self.draws])
        order, codes = both.argsort(), np.zeros(len(both), int)
        rising = both[order]
        apart = rising[1:] - rising[:-1] > np.maximum(1e-13 * np.abs(rising[1:]), 1e-15)
        codes[order[1:]] = apart.cumsum()
        return codes

    def ranks(self, codes: Any, rng: np.random.Generator) -> tuple[Any, Any]:
        """From the `codes` of other draws, their ranks and ours among both, in (0, 1). Ties are
        broken by lot."""
        ranks, others = np.empty(len(codes)), len(codes) - len(self.draws)
        ranks[np.argsort(codes + rng.random(len(codes)) / 2)] = np.arange(len(codes))
        shares = (ranks + rng.random(len(codes))) / len(codes)
        return shares[:others], shares[others:]


def category(value: Any) -> Any:
    """A key for one discrete output. Sampling cannot tell True from 1, so neither does this."""
    if isinstance(value, str):
        return folded(value)
    return float(value) if isinstance(value, bool | np.bool_) else hashable(value)


def read_law(stated: Any) -> Named | Frozen | Table:
    """What an author's `law` returned."""
    if isinstance(stated, Mapping):
        return _table(stated)
    if hasattr(stated, "cdf") and hasattr(stated, "ppf"):
        return Frozen(stated)
    if isinstance(stated, tuple | list) and len(stated) == 3 and str(stated[0]) in _FAMILIES:
        position, scale = as_floats(stated[1]), as_floats(stated[2])
        if position is not None and scale is not None:
            scale = scale - position if stated[0] == "uniform" else scale
            if np.isfinite(position + scale).all() and (scale > 0).all():
                return Named(stated[0], position.squeeze(), scale.squeeze())
    raise AuthorError(
        f'law returned {show(stated)}. Return ("laplace", centre, scale), ("normal", centre, sd), '
        '("uniform", low, high) or ("exponential", start, scale) with a spread above 0, a '
        "dictionary of chances, or a frozen scipy.stats law."
    )


def _table(stated: Mapping[Any, Any]) -> Table:
    chances = np.array([as_number(chance) for chance in stated.values()], dtype=float)
    if not ((chances >= -1e-12).all() and math.isclose(chances.sum(), 1, abs_tol=1e-9)):
        raise AuthorError(f"The chances in the law {show(stated)} must add up to 1.")
    return Table(tuple(stated), chances.clip(0))
