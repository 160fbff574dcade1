"""Refuting a claim of differential privacy from draws on neighbouring inputs.

The first fifth of the draws picks an output set, and the rest alone put confidence bounds on its
two chances. So the choice of set, however it is made, costs nothing of the confidence.
"""

import math
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import KW_ONLY, asdict, dataclass
from typing import Any

import numpy as np

from grader.checks.answers.compare.showing import show
from grader.checks.answers.sampling.batch import Batch, is_scalar
from grader.checks.answers.sampling.bounds import AUDIT_BUDGET, chance_bound, limit
from grader.checks.answers.sampling.laws import category
from grader.checks.probes.spec import Call
from grader.checks.questions.variant import Variant
from grader.errors import AuthorError

_THRESHOLDS = 60
_LISTED = 12

Event = tuple[str, Callable[[Any], int], int, int]
"""A set's description, a count of its hits, and the hits in the two samples that chose it."""


@dataclass(frozen=True)
class Breach:
    """An output set that is too much likelier for one input than for its neighbour."""

    called: str
    neighbour: str
    outputs: str
    at_least: float
    at_most: float
    epsilon: float
    delta: float

    def __str__(self) -> str:
        claim = f"ε = {self.epsilon:.4g}" + (f", δ = {self.delta:g}" if self.delta else "")
        return (
            f"It is not private at {claim}: the chance of an output {self.outputs} is at least "
            f"{self.at_least:.3g} for {self.called}, but at most {self.at_most:.3g} for its "
            f"neighbour {self.neighbour}."
        )

    def to_json(self) -> dict[str, Any]:
        return asdict(self)


@dataclass(frozen=True)
class Audit:
    """Claims that each pair in `neighbours`, given as positions in the part's calls, is
    (`epsilon`, `delta`)-indistinguishable. `epsilon` is a number or `lambda call, v: ...`."""

    _: KW_ONLY
    neighbours: Sequence[tuple[int, int]]
    epsilon: float | Callable[[Call, Variant], float]
    delta: float = 0.0

    def __post_init__(self) -> None:
        def is_pair(pair: Any) -> bool:
            return isinstance(pair, tuple | list) and len(pair) == 2 == len(set(pair))

        if not (self.neighbours and all(map(is_pair, self.neighbours))):
            raise AuthorError("An Audit's neighbours are pairs of positions in calls: [(0, 1)].")
        if not 0 <= self.delta < 1:
            raise AuthorError(f"An Audit's delta is from 0 up to 1, not {self.delta!r}.")

    def breach(
        self, calls: Sequence[Call], batches: Sequence[Batch], variant: Variant
    ) -> Breach | None:
        """A true claim is refuted with chance at most `AUDIT_BUDGET`."""
        surprise = limit(AUDIT_BUDGET, 2 * len(self.neighbours))
        for pair in self.neighbours:
            if not all(at in range(len(calls)) for at in pair):
                raise AuthorError(f"The Audit names calls {pair}, of only {len(calls)} (from 0).")
            epsilon = max(self._claimed(calls[at], variant) for at in pair)
            for one, other in (pair, pair[::-1]):
                if found := self._one_way(batches[one], batches[other], epsilon, surprise):
                    return found
        return None

    def _claimed(self, call: Call, variant: Variant) -> float:
        epsilon = float(self.epsilon(call, variant) if callable(self.epsilon) else self.epsilon)
        if not epsilon >= 0:
            raise AuthorError(f"An Audit's epsilon is 0 or more, not {epsilon!r}.")
        return epsilon

    def _one_way(self, one: Batch, other: Batch, epsilon: float, surprise: float) -> Breach | None:
        ratio = math.exp(min(epsilon, 100))
        mine, theirs = one.draws, other.draws
        if one.is_vector and other.is_vector:  # Only the direction between the centres can tell.
            apart = np.ravel(one.law.quantile(0.5) - other.law.quantile(0.5))
            mine, theirs = (each.reshape(len(each), -1) @ apart for each in (mine, theirs))
        scouts = len(mine) // 5
        rest = len(mine) - scouts

        def promise(hits: Any, neighbours_hits: Any) -> Any:
            low, _ = _rough_bounds(hits / scouts, rest, surprise)
            return low - ratio * _rough_bounds(neighbours_hits / scouts, rest, surprise)[1]

        events = _events(mine[:scouts], theirs[:scouts], promise)
        outputs, count, *_ = max(events, key=lambda event: promise(*event[2:]))
        hits, neighbours_hits = count(mine[scouts:]), count(theirs[scouts:])
        if hits <= ratio * neighbours_hits:
            return None
        at_least = chance_bound(hits, rest, surprise, upper=False)
        at_most = chance_bound(neighbours_hits, rest, surprise, upper=True)
        if at_least <= ratio * at_most + self.delta:
            return None
        if one.is_vector:
            outputs = f"whose dot product with the difference of the true results is {outputs}"
        return Breach(one.called, other.called, outputs, at_least, at_most, epsilon, self.delta)


def _rough_bounds(share: Any, draws: int, surprise: float) -> tuple[Any, Any]:
    """Wilson's interval: quick, and only used to choose a set."""
    pull = surprise / draws
    reach = np.sqrt(2 * pull * share * (1 - share) + pull**2)
    return (share + pull - reach) / (1 + 2 * pull), (share + pull + reach) / (1 + 2 * pull)


def _events(mine: Any, theirs: Any, promise: Callable[[Any, Any], Any]) -> Iterator[Event]:
    """The most promising set of each kind."""
    numeric = is_scalar(mine) and is_scalar(theirs)
    if numeric:
        yield _tail(mine, theirs, promise, 1)
        yield _tail(-mine, -theirs, promise, -1)
    if not numeric or len(np.unique(mine)) < len(mine):
        yield _listed(mine, theirs, promise)


def _tail(mine: Any, theirs: Any, promise: Callable[[Any, Any], Any], sign: int) -> Event:
    mine, theirs = np.sort(mine), np.sort(theirs)
    cuts = mine[:: max(1, len(mine) // _THRESHOLDS)]
    hits = [len(each) - np.searchsorted(each, cuts) for each in (mine, theirs)]
    best = int(promise(*hits).argmax())
    return (
        f"of {show(sign * cuts[best])} or {'more' if sign > 0 else 'less'}",
        lambda draws: int((sign * draws >= cuts[best]).sum()),
        hits[0][best],
        hits[1][best],
    )


def _listed(mine: Any, theirs: Any, promise: Callable[[Any, Any], Any]) -> Event:
    def tally(draws: Any) -> Counter[Any]:
        return Counter(draws.tolist() if is_scalar(draws) else map(category, draws))

    here, there = tally(mine), tally(theirs)
    ranked = sorted(here, key=lambda value: (there[value] + 1) / (here[value] + 1))[:_LISTED]
    hits = [np.cumsum([each[value] for value in ranked]) for each in (here, there)]
    best = int(promise(*hits).argmax())
    chosen = ranked[: best + 1]

    def count(draws: Any) -> int:
        counted = tally(draws)
        return sum(counted[value] for value in chosen)

    return f"in {show(chosen)}", count, hits[0][best], hits[1][best]
