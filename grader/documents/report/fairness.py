"""Whether a question's marks depend on the parameters drawn.

Parameters are dealt at random, so shuffling the marks among students gives the exact
distribution of any statistic under fairness. Taking the largest statistic of a question in each
shuffle corrects for its many parameters; Holm's method corrects for the many questions.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from grader.documents.report.items import Floats, Table, varies
from grader.documents.report.records import Cohort, Datum, Topic

LEVEL = 0.05
FEWEST = 20
_FEWEST_IN_A_BAND = 5
_MOST_VALUES = 8
_BATCH = 100


@dataclass(frozen=True)
class Band:
    label: str
    count: int
    mean: float
    """The share of the question's points."""


@dataclass(frozen=True)
class Fairness:
    topic: Topic
    verdict: Literal["unfair", "no-sign", "too-few", "same-variant", "same-marks"]
    tested: int = 0
    chance: float = 1.0
    """Corrected for every test in the report."""
    parameters: tuple[str, ...] = ()
    """Those that marks depend on, the clearest first."""
    bands: tuple[Band, ...] = ()
    """Marks by the first of them."""


@dataclass(frozen=True)
class _Feature:
    label: str
    names: list[str]
    band: NDArray[np.intp]
    """Each student's position in `names`."""
    contrasts: list[Floats]
    """Each is one test: orthonormal columns that sum to zero."""


def check_fairness(cohort: Cohort, table: Table) -> list[Fairness]:
    shuffles = _BATCH * max(20, 2 * len(cohort.topics))
    tests = [_test(cohort, table, topic, shuffles) for topic in cohort.topics]
    order = sorted((at for at, t in enumerate(tests) if t[1]), key=lambda at: tests[at][0].chance)
    found, floor = [each for each, _ in tests], 0.0
    for rank, at in enumerate(order):
        (result, chances), times = tests[at], len(order) - rank
        floor = min(1.0, max(floor, result.chance * times))
        named = tuple(label for label, p in chances.items() if max(floor, p * times) <= LEVEL)
        found[at] = replace(result, chance=floor, parameters=named)
        found[at] = replace(found[at], verdict="unfair") if named else replace(found[at], bands=())
    return found


def _test(
    cohort: Cohort, table: Table, topic: Topic, shuffles: int
) -> tuple[Fairness, dict[str, float]]:
    """With each parameter's p-value, corrected within the question, the clearest first."""
    rows = [at for at, entry in enumerate(cohort.settled) if topic.id not in entry.not_given]
    cohort = replace(cohort, entries=[e for e in cohort.settled if topic.id not in e.not_given])
    table = Table(table.items, table.scores[rows], table.given[rows])
    variants = [entry.numbers for entry in cohort.settled]
    points = sum(item.points for item in table.items if item.question == topic.id)
    if not topic.draws:
        return Fairness(topic, "same-variant"), {}
    if len(variants) < FEWEST or not points:
        return Fairness(topic, "too-few"), {}
    shares = table.of_question(topic.id) / points
    if not varies(shares):
        return Fairness(topic, "same-marks"), {}
    keys = sorted({key for each in variants for key in each.features if key[0] in topic.draws})
    made = (_feature(key[1], [each.features.get(key) for each in variants]) for key in keys)
    if not (features := [feature for feature in made if feature]):
        return Fairness(topic, "too-few"), {}
    marks = _beyond_ability(cohort, table, topic, shares)
    observed = _statistics(features, marks[None, :])[0]
    rng = np.random.default_rng(0)
    largest = np.concatenate(
        [
            _statistics(features, rng.permuted(np.tile(marks, (_BATCH, 1)), axis=1)).max(axis=1)
            for _ in range(shuffles // _BATCH)
        ]
    )
    order = np.argsort(-observed, kind="stable")
    chances: dict[str, float] = {}
    for at in order:
        chance = (1 + int((largest >= observed[at] - 1e-9).sum())) / (1 + shuffles)
        chances.setdefault(features[at].label, chance)
    bands = tuple(_bands(features[order[0]], shares))
    return Fairness(topic, "no-sign", len(features), min(chances.values()), (), bands), chances


def _beyond_ability(cohort: Cohort, table: Table, topic: Topic, shares: Floats) -> Floats:
    """Standardised marks, less what is foretold by questions that were drawn independently."""
    family = cohort.families()
    others = [
        t for t in cohort.topics if not t.draws or family[t.draws[0]] != family[topic.draws[0]]
    ]
    ability = sum((table.of_question(other.id) for other in others), np.zeros(len(shares)))
    marks = shares - shares.mean()
    if varies(ability):
        ability = ability - ability.mean()
        rest = marks - ability * (ability @ marks) / (ability @ ability)
        marks = rest if varies(rest) else marks
    return marks / marks.std()


def _statistics(features: Sequence[_Feature], marks: Floats) -> Floats:
    """For each row of marks and each feature, its strongest test as a normal deviate."""

    def deviate(contrast: Floats) -> Floats:
        freedom = contrast.shape[1]
        squares, spread = ((marks @ contrast) ** 2).sum(axis=1), 2 / (9 * freedom)
        return (np.cbrt(squares / freedom) - 1 + spread) / spread**0.5  # Wilson and Hilferty

    return np.array([np.max([deviate(c) for c in f.contrasts], axis=0) for f in features]).T


def _feature(label: str, values: Sequence[Datum | None]) -> _Feature | None:
    counts = Counter(values)
    if len(counts) < 2:
        return None
    contrasts = []
    if all(isinstance(value, float) for value in counts):
        numbers = np.array(values, float)
        ordered = np.sort(numbers)
        ranks = np.searchsorted(ordered, numbers) + np.searchsorted(ordered, numbers, "right")
        contrasts.append(_orthonormal(ranks[:, None].astype(float)))
        edges = np.unique(numbers)
        if len(counts) > _MOST_VALUES:
            bands = min(_MOST_VALUES, max(3, len(values) // 50))
            edges = np.unique(ordered[np.arange(bands) * len(values) // bands])
        band = np.searchsorted(edges, numbers, "right") - 1
        names = [_span(numbers[band == at]) for at in range(len(edges))]
    else:
        common = [v for v, count in counts.most_common(30) if count >= _FEWEST_IN_A_BAND]
        band = np.array([common.index(v) if v in common else len(common) for v in values])
        names = ["absent" if value is None else str(value) for value in common]
        names += ["others"] * (len(common) < len(counts))
    if len(names) > 1:
        contrasts.append(_orthonormal(np.eye(len(names))[band][:, 1:]))
    return _Feature(label, names, band, contrasts) if contrasts else None


def _orthonormal(columns: Floats) -> Floats:
    return np.linalg.qr(columns - columns.mean(axis=0))[0]


def _span(numbers: Floats) -> str:
    low, high = numbers.min(), numbers.max()
    return f"{low:.6g}" if low == high else f"{low:.6g} to {high:.6g}"


def _bands(feature: _Feature, shares: Floats) -> Iterator[Band]:
    for at, name in enumerate(feature.names):
        inside = shares[feature.band == at]
        yield Band(name, len(inside), float(inside.mean()))
