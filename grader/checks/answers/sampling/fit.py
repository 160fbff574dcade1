"""Whether draws follow their laws. Right draws fail with chance at most `FIT_BUDGET`."""

from collections.abc import Sequence
from itertools import accumulate, pairwise
from typing import Any

import numpy as np

from grader.checks.answers.sampling.batch import Batch
from grader.checks.answers.sampling.bounds import (
    FIT_BUDGET,
    count_surprise,
    limit,
    mean_surprise,
    relative_entropy,
    summed_surprise_chance,
)

_TAILS = np.array([1e-12, 1e-4, 1e-3, 0.005, 0.02, *np.arange(1, 10) / 20])
_CUTS = np.concatenate([_TAILS, [0.5], 1 - _TAILS[::-1]])
_CHANCES = np.concatenate([_CUTS, 2 * _TAILS])
"""Of the sets that are counted: all below a cut, and both tails together."""

# How the budget is shared. The pooled spread gets most, as a scale that is a little off is the
# hardest of the usual faults to see.
_POOLED_SPREAD, _POOLED_SETS, _EACH_SPREAD, _EACH_SETS, _COORDINATES = (
    FIT_BUDGET * share for share in (0.5, 0.2, 0.1, 0.1, 0.1)
)


def by_counts(batches: Sequence[Batch]) -> bool:
    """Whether these are judged as a few discrete values, or else as numbers in order."""
    return not all(each.is_ordered for each in batches) or all(each.is_few for each in batches)


def follow_their_laws(batches: Sequence[Batch], rng: np.random.Generator) -> bool:
    if any(each.impossible() is not None for each in batches):
        return False
    if by_counts(batches):
        return _counts_pass(batches, sum(count_misfit(each) for each in batches))
    flat = [each.flat for each in batches]
    spread, sets = surprises([each.law.uniforms(each.draws, rng) for each in flat])
    return _surprises_pass(spread, sets) and not coordinates_move_together(batches)


def look_alike(batches: Sequence[Batch], rng: np.random.Generator) -> bool:
    """Whether two functions' draws could share a law; for telling which mistake was made.

    Adding the evidence of both samples makes this sharper than `follow_their_laws`, at the price
    of an error rate that is only approximate. No right answer depends on it.
    """
    if by_counts(batches):
        total = 0.0
        for each in batches:
            other, chances = each.counts.reference, each.counts.chances
            total += count_misfit(each) + relative_entropy(other, other.sum() * chances).sum()
        return _counts_pass(batches, total)
    ranks = [each.ranks(rng) for each in batches]
    mine, theirs = (surprises(side) for side in zip(*ranks, strict=True))
    return _surprises_pass(mine[0] + theirs[0], mine[1] + theirs[1])


def count_misfit(batch: Batch) -> float:
    counts = batch.counts
    possible = counts.chances > 0
    expected = len(batch.draws) * counts.chances[possible]
    return float(relative_entropy(counts.observed[possible], expected).sum())


def surprises(groups: Sequence[Any]) -> tuple[Any, Any]:
    """How unlike uniform draws each group is, and in a last row all of them together: in how
    far out they lie on average, and in how many fall in each of the counted sets."""
    rising = [np.sort(uniforms) for uniforms in groups]
    sizes = np.array([[len(each)] for each in rising])
    below = np.array([each.searchsorted(_CUTS) for each in rising])
    tails = below[:, : len(_TAILS)] + sizes - below[:, : len(_TAILS) : -1]
    # This is exponential with mean 1 whatever the law; for Laplace it is |x - centre| / scale.
    pooled = np.concatenate(rising)
    distance = -np.log(2 * np.maximum(np.minimum(pooled, 1 - pooled), 1e-17))
    spans = pairwise(accumulate(map(len, rising), initial=0))
    rows = np.hstack([sizes, [[distance[start:end].sum()] for start, end in spans], below, tails])
    table = np.vstack([rows, rows.sum(axis=0)])
    spread = mean_surprise(table[:, 1], table[:, 0])
    return spread, count_surprise(table[:, 2:], table[:, :1], _CHANCES)


def coordinates_move_together(batches: Sequence[Batch]) -> bool:
    """Two independent coordinates lie on the same side of their centres half of the time."""
    alike = pairs = 0
    for each in batches:
        if each.is_vector:
            above = (each.draws > each.law.quantile(0.5)).reshape(len(each.draws), -1)
            same = above[:, :-1:2] == above[:, 1::2]
            alike, pairs = alike + same.sum(), pairs + same.size
    return bool(pairs and count_surprise(alike, pairs, 0.5) > limit(_COORDINATES, 1))


def _counts_pass(batches: Sequence[Batch], total: float) -> bool:
    free = sum(int((each.counts.chances > 0).sum()) - 1 for each in batches)
    return summed_surprise_chance(total, free) > FIT_BUDGET


def _surprises_pass(spread: Any, sets: Any) -> bool:
    return bool(
        spread[-1] <= limit(_POOLED_SPREAD, 1)
        and sets[-1].max() <= limit(_POOLED_SETS, len(_CHANCES))
        and spread[:-1].max() <= limit(_EACH_SPREAD, len(spread) - 1)
        and sets[:-1].max() <= limit(_EACH_SETS, sets[:-1].size)
    )
