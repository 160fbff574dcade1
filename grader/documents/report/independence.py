"""Which parameters of one draw vary apart from each other, as far as many variants show."""

from collections.abc import Mapping, Sequence
from itertools import combinations

import numpy as np

from grader.documents.report.records import Numbers

Key = tuple[str, str]
FEWEST = 100
_MOST_VARIANTS = 2_000
_MOST_IN_A_FAMILY = 40
_DEVIATIONS = 3.0


def literal_families(variants: Sequence[Numbers], families: Mapping[str, str]) -> dict[Key, str]:
    """A family for each parameter's number. In doubt they are joined, which weakens evidence."""
    variants = variants[:_MOST_VARIANTS]
    columns: dict[str, dict[Key, list[float]]] = {family: {} for family in families.values()}
    for key in dict.fromkeys(key for each in variants for key in each.literals):
        values = [each.literals.get(key, -1.0) for each in variants]
        family = columns[families[key[0]]]
        if len(set(values)) > 1 and len(family) < _MOST_IN_A_FAMILY:
            family[key] = values
    found: dict[Key, str] = {}
    for name, family in columns.items():
        labels = _split(list(family.values())) if len(variants) >= FEWEST else [0] * len(family)
        found |= {key: f"{name} {label}" for key, label in zip(family, labels, strict=True)}
    return found


def _split(columns: Sequence[Sequence[float]]) -> list[int]:
    """Join columns that rise, spread or repeat together."""
    labels = list(range(len(columns)))
    if len(columns) < 2:
        return labels
    size = len(columns[0])
    codes = [np.unique(column, return_inverse=True)[1] for column in columns]
    centred = [code - code.mean() for code in codes]
    shapes = np.array([[x, np.abs(x) - np.abs(x).mean()] for x in centred])
    shapes /= np.maximum(np.linalg.norm(shapes, axis=2, keepdims=True), 1e-9)
    repeats = [_equal_pairs(code) for code in codes]
    for a, b in combinations(range(len(columns)), 2):
        if labels[a] == labels[b]:
            continue
        expected = repeats[a] * repeats[b] / (size * (size - 1) / 2)
        excess = _equal_pairs(codes[a] * size + codes[b]) - expected
        correlated = np.abs(shapes[a] @ shapes[b].T).max() * size**0.5 > _DEVIATIONS
        if correlated or excess > _DEVIATIONS * expected**0.5 + 2:
            labels = [labels[a] if label == labels[b] else label for label in labels]
    return labels


def _equal_pairs(codes: np.ndarray) -> float:
    counts = np.unique(codes, return_counts=True)[1]
    return float((counts * (counts - 1)).sum() / 2)
