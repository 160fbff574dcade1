"""Tail bounds that hold at every sample size. None is an approximation.

Each `*_surprise` is an s for which the chance of a deviation at least as large, on the same
side, is at most exp(-s). That is Chernoff's bound.
"""

import math
from typing import Any

import numpy as np

FALSE_FAILURE = 1e-6
"""The most that a whole part may risk of failing right work."""
FIT_BUDGET = 0.8 * FALSE_FAILURE
AUDIT_BUDGET = 0.2 * FALSE_FAILURE


def limit(budget: float, tests: int) -> float:
    """The surprise that any of so many two-sided tests exceeds with chance at most `budget`."""
    return math.log(2 * tests / budget)


def relative_entropy(count: Any, expected: Any) -> Any:
    """count * log(count / expected), which is 0 for a count of 0."""
    return count * np.log(np.maximum(count, 1e-300) / expected)


def count_surprise(count: Any, draws: Any, chance: Any) -> Any:
    """For `count` hits in `draws` tries, each with `chance`."""
    hits = relative_entropy(count, draws * chance)
    return hits + relative_entropy(draws - count, draws * (1 - chance))


def mean_surprise(total: Any, draws: Any) -> Any:
    """For the sum of so many draws from the exponential law of mean 1."""
    mean = np.maximum(total / draws, 1e-300)
    return draws * (mean - 1 - np.log(mean))


def summed_surprise_chance(total: float, counts: int) -> float:
    """At most the chance that the surprises of so many counts add up to `total`.

    Each exceeds log 2 + t with chance at most exp(-t), so the sum, less log 2 for each, is no
    more than a sum of exponentials. Its tail is a Poisson sum.
    """
    excess = total - counts * math.log(2)
    if excess <= 0 or not counts:
        return 1.0
    return sum(math.exp(k * math.log(excess) - excess - math.lgamma(k + 1)) for k in range(counts))


def chance_bound(count: int, draws: int, surprise: float, upper: bool) -> float:
    """The furthest chance, above or below count / draws, that leaves `count` unsurprising."""
    inside, outside = count / draws, float(upper)
    for _ in range(30 if inside != outside else 0):
        middle = (inside + outside) / 2
        if count_surprise(count, draws, middle) > surprise:
            outside = middle
        else:
            inside = middle
    return outside
