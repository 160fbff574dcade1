"""How likely it is that some classmate's variant fits a student's work as well by chance.

Hold an honest student's work fixed, whatever its mistakes. The other variants were dealt at
random, and one family of numbers apart from the next. So dealing each family's numbers out again
among the variants gives the exact chance that one of them collects so many clues. A value that
many variants share, or that a common mistake leads to, counts for as little as it should, and
clues from one family count as one.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

_STEPS = 8
"""Weights are whole numbers, this many to a factor of e, so that their sums can be tabulated."""


@dataclass(frozen=True, slots=True)
class Clue:
    """One thing in a student's work that belongs to other variants."""

    family: str
    where: str
    shown: str
    fits: Sequence[int]
    """The positions of those variants, never the student's own."""


@dataclass(frozen=True)
class Match:
    variant: int
    clues: tuple[Clue, ...]
    chance: float
    """That one given variant, dealt at random, would fit at least as well."""


def best_match(clues: Sequence[Clue], others: int, classmates: int) -> Match | None:
    """The best fit of two or more clues. `others` counts all variants but the student's own.

    Positions from `classmates` up are decoys, which only show how common a value is.
    """
    families: dict[str, list[Clue]] = defaultdict(list)
    for clue in clues:
        families[clue.family].append(clue)
    counts = Counter(at for clue in clues for at in clue.fits)
    if not (candidates := [at for at, count in counts.items() if count > 1 and at < classmates]):
        return None
    weights = [_weights(family, others) for family in families.values()]
    totals = {at: sum(weight.get(at, 0) for weight in weights) for at in candidates}
    best = max(totals, key=totals.__getitem__)
    fitting = tuple(clue for clue in clues if best in clue.fits)
    if len(set.intersection(*(set(clue.fits) for clue in fitting))) > 1:
        return Match(best, fitting, 1.0)  # Another variant fits them all, so they are not rare.
    return Match(best, fitting, _tail(weights, others, totals[best]))


def _weights(clues: Sequence[Clue], others: int) -> dict[int, int]:
    """For each variant that fits any of one family's clues, how rare it is to fit all of those."""
    fitted: dict[int, int] = defaultdict(int)
    for bit, clue in enumerate(clues):
        for at in clue.fits:
            fitted[at] |= 1 << bit
    kinds = Counter(fitted.values())
    weight = {
        kind: round(
            _STEPS * math.log(others / sum(n for k, n in kinds.items() if k & kind == kind))
        )
        for kind in kinds
    }
    return {at: weight[kind] for at, kind in fitted.items()}


def _tail(weights: Sequence[dict[int, int]], others: int, total: int) -> float:
    """The chance that one weight from each family, taken at random, reaches `total`."""
    law = np.ones(1)
    for weight in weights:
        counts = np.bincount(list(weight.values())).astype(float)
        counts[0] += others - len(weight)
        law = np.convolve(law, counts / others)
    return float(law[total:].sum())
