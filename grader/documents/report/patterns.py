"""Wrong numbers that follow one rule, each from its own variant."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import combinations, permutations

import numpy as np

from grader.documents.report.items import Floats
from grader.documents.report.records import Cohort, Entry, Item

_CLOSE = 6e-4
"""Allows for an answer rounded to four figures."""
_NEAR = 0.02
_TERMS = 10
_RIGHT = "the right answer"
_LEAST_CHANCE = 2e-4
_TRIED = 30


def number_patterns(
    cohort: Cohort, item: Item, wrong: Sequence[Entry], fewest: int
) -> Iterator[tuple[str, list[Entry]]]:
    entries = [
        entry
        for entry in wrong
        if isinstance(entry.slips[item.name].value, float)
        and isinstance(entry.numbers.right.get(item.name), float)
    ]
    if len(entries) < fewest:
        return
    got = np.array([entry.slips[item.name].value for entry in entries], float)
    right = np.array([entry.numbers.right[item.name] for entry in entries], float)
    with np.errstate(all="ignore"):
        found = list(_explain(got, right, _terms(cohort, item, entries), fewest))
    for what, rows in found:
        yield what, [entries[at] for at in rows]


def _explain(
    got: Floats, right: Floats, terms: dict[str, Floats], fewest: int
) -> Iterator[tuple[str, list[int]]]:
    rules = dict(_rules(got, right, terms))
    names = list(rules)
    # A rule must explain the error too, or any rule near the right answer would fit a near miss.
    margin = np.minimum(_CLOSE * np.abs(got), 0.1 * np.abs(got - right))
    fits = np.array([np.abs(rule - got) <= margin for rule in rules.values()])
    free = np.ones(len(got), bool)
    for _ in range(_TRIED):
        best = int((fits & free).sum(axis=1).argmax())  # Of equals the first, which is simplest.
        rows = np.flatnonzero(fits[best] & free)
        if len(rows) < fewest:
            break
        if _chance(got[free], rules[names[best]][free], len(rows)) * len(rules) < 0.05:
            yield f"is {names[best]}", rows.tolist()
            free[rows] = False
        fits[best] = False
    for value, count in Counter(got[free].tolist()).most_common(3):
        if count >= max(fewest, len(got) // 10):
            yield f"is {value:.6g}", np.flatnonzero(free & (got == value)).tolist()
            free &= got != value
    rows = np.flatnonzero(free & (np.abs(got - right) <= _NEAR * np.abs(right)))
    if len(rows) >= max(fewest, len(got) // 5):
        yield f"is within {_NEAR:.0%} of {_RIGHT}, as after early rounding", rows.tolist()


def _chance(got: Floats, rule: Floats, fitted: int) -> float:
    """Of so many fits, if the rule fitted a student's answer no better than a classmate's."""
    from scipy.special import pdtrc

    ordered, margin = np.sort(rule), _CLOSE * np.abs(got)
    hits = np.searchsorted(ordered, got + margin, "right") - np.searchsorted(ordered, got - margin)
    expected = max((hits.sum() - fitted) / (len(got) - 1), _LEAST_CHANCE * len(got))
    # One fit is free, since a constant in the rule may have come from it.
    return float(pdtrc(fitted - 2, expected))


def _terms(cohort: Cohort, item: Item, entries: Sequence[Entry]) -> dict[str, Floats]:
    """The question's parameters, its own first, and the right answers to its other parts."""
    draws = next(topic.draws for topic in cohort.topics if topic.id == item.question)
    variants = [entry.numbers for entry in entries]
    columns = {
        label: [each.features.get((draw, label)) for each in variants]
        for draw in draws[::-1]
        for source, label in variants[0].features
        if source == draw and label.isidentifier()
    }
    for other in cohort.items:
        if other.question == item.question and other != item:
            columns[other.name] = [each.right.get(other.name) for each in variants]
    numeric = [name for name, row in columns.items() if all(isinstance(x, float) for x in row)]
    return {name: np.array(columns[name], float) for name in numeric[:_TERMS]}


def _rules(got: Floats, right: Floats, terms: dict[str, Floats]) -> Iterator[tuple[str, Floats]]:
    """The simplest first."""
    yield from terms.items()
    for ratio in _commonest(got / right, 3) + _commonest(got / right, 4):
        yield f"{ratio:g} × {_RIGHT}", ratio * right
    for gap in _commonest(got - right, 4):
        yield f"{_RIGHT} {'+' if gap > 0 else '−'} {abs(gap):g}", right + gap
    yield f"{_RIGHT} rounded to a whole number", np.round(right)
    yield f"{_RIGHT} rounded down", np.floor(right)
    for name, x in {_RIGHT: right, **terms}.items():
        yield from {f"1 / {name}": 1 / x, f"1 − {name}": 1 - x, f"{name} squared": x**2}.items()
        yield from {f"the square root of {name}": x**0.5, f"exp({name})": np.exp(x)}.items()
        yield from {f"ln({name})": np.log(x), f"2 × {name}": 2 * x, f"{name} / 2": x / 2}.items()
    yield from (pairs := dict(_pairs(terms))).items()
    for name, x in terms.items():
        yield from _pairs({_RIGHT: right, name: x})
    for name, x in pairs.items():
        yield from {f"2 × ({name})": 2 * x, f"({name}) / 2": x / 2}.items()
    for (a, x), (b, y) in permutations(terms.items(), 2):
        yield from {f"2 × {a} + {b}": 2 * x + y, f"{a} / ({a} + {b})": x / (x + y)}.items()


def _pairs(terms: dict[str, Floats]) -> Iterator[tuple[str, Floats]]:
    for (a, x), (b, y) in combinations(terms.items(), 2):
        yield from {f"{a} + {b}": x + y, f"{a} × {b}": x * y}.items()
    for (a, x), (b, y) in permutations(terms.items(), 2):
        yield from {f"{a} − {b}": x - y, f"{a} / {b}": x / y}.items()


def _commonest(values: Floats, figures: int) -> list[float]:
    rounded = Counter(float(f"{x:.{figures}g}") for x in values[np.isfinite(values)] if x)
    return [value for value, count in rounded.most_common(8) if count > 1]
