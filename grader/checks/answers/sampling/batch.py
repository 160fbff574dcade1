"""The draws of one input, read from untrusted data and set beside the law they should follow."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from grader.checks.answers.compare.reading import as_floats, scalar
from grader.checks.answers.compare.showing import show
from grader.checks.answers.sampling.laws import FEW, Frozen, Named, Sampled, Table

RARE = 10
"""Values seen or expected fewer times than this are counted together."""
VAST = 1e100
"""Stands in for NaN, infinity and anything larger, so that no later sum overflows."""


def read_draws(value: Any, count: int) -> Any:
    """An array with a row for each draw if all are numbers, else a list; None if malformed."""
    is_array = isinstance(value, np.ndarray) and value.ndim == 1
    if not (is_array or isinstance(value, list)) or len(value) != count:
        return None
    numbers = as_floats(value)
    if numbers is None or not numbers.size:
        return [scalar(draw) for draw in value]
    numbers = np.where(np.abs(numbers) < VAST, numbers, VAST)
    return numbers.reshape(count, *(side for side in numbers.shape[1:] if side != 1))


def is_scalar(draws: Any) -> bool:
    return isinstance(draws, np.ndarray) and draws.ndim == 1


def is_constant(draws: Any) -> bool:
    return isinstance(draws, np.ndarray) and bool((draws == draws[0]).all())


@dataclass(frozen=True)
class Counts:
    """How often each of a few values came up."""

    labels: list[str]
    observed: Any
    chances: Any
    """As stated, or the shares among the student's draws and the reference's together."""
    reference: Any = None

    @property
    def expected(self) -> Any:
        return self.chances if self.reference is None else self.reference / self.reference.sum()


@dataclass(frozen=True)
class Batch:
    called: str
    draws: Any
    law: Named | Frozen | Table | Sampled

    @property
    def is_vector(self) -> bool:
        return isinstance(self.law, Named) and bool(self.law.shape)

    @cached_property
    def flat(self) -> "Batch":
        """Every coordinate as a draw of its own, in units of its scale."""
        if not (isinstance(self.law, Named) and self.law.shape):
            return self
        return Batch(self.called, self.law.standardised(self.draws).ravel(), Named(self.law.family))

    @property
    def is_ordered(self) -> bool:
        """Whether the law lies on the real line."""
        if isinstance(self.law, Sampled):
            return is_scalar(self.draws) and is_scalar(self.law.draws)
        return not isinstance(self.law, Table) or self.law.numbers is not None

    @property
    def is_few(self) -> bool:
        if isinstance(self.law, Sampled):
            return self._codes.max() < FEW
        return isinstance(self.law, Table) and len(self.law.values) <= FEW

    @cached_property
    def _codes(self) -> Any:
        if isinstance(self.law, Table):
            return self.law.positions(self.draws)
        assert isinstance(self.law, Sampled)
        return self.law.codes(self.draws)

    def ranks(self, rng: np.random.Generator) -> tuple[Any, Any]:
        """Of these draws and of those that stand for the law, among both."""
        assert isinstance(self.law, Sampled)
        return self.law.ranks(self._codes, rng)

    def impossible(self) -> int | None:
        """The position of a draw that a stated table of chances rules out."""
        if not isinstance(self.law, Table):
            return None
        barred = (self._codes < 0) | (self.law.chances[self._codes] == 0)
        return int(barred.argmax()) if barred.any() else None

    @cached_property
    def counts(self) -> Counts:
        size = len(self.draws)
        if isinstance(self.law, Table):
            values, chances = list(self.law.values), self.law.chances
            rows = [np.bincount(self._codes[self._codes >= 0], minlength=len(values)), chances]
            rare = chances * size < RARE
        else:
            assert isinstance(self.law, Sampled)
            _, first, both = np.unique(self._codes, return_index=True, return_counts=True)
            values = [self.draws[at] if at < size else self.law.draws[at - size] for at in first]
            mine = np.bincount(self._codes[:size], minlength=len(values))
            rows, rare = [mine, both / both.sum(), both - mine], both < RARE
        if rare.sum() < 2:
            return Counts([show(value, 30) for value in values], *rows)
        labels = [show(values[at], 30) for at in np.flatnonzero(~rare)]
        return Counts(
            [*labels, "rarer values"], *(np.append(r[~rare], r[rare].sum()) for r in rows)
        )
