"""The bank's table: the printed one, and new ones that teach the same lessons."""

from collections import defaultdict
from itertools import product
from typing import Any

import numpy as np
from numpy.random import Generator

Node = tuple[int, ...]
Table = dict[str, list[Any]]

K = 3
BANDS = {
    "postcode": [
        {"30*": (3000, 3099), "31*": (3100, 3199), "3[2,4,5]*": (3200, 3599)},
        {"3[0,1]*": (3000, 3199), "3[2,4,5]*": (3200, 3599)},
        {"3*": (3000, 3599)},
    ],
    "age": [
        {"21-30": (21, 30), "31-40": (31, 40), "41+": (41, 120)},
        {"21-30": (21, 30), "31+": (31, 120)},
        {"*": (21, 120)},
    ],
    "income": [
        {"0-49": (0, 49), "50-99": (50, 99), "100+": (100, 999)},
        {"*": (0, 999)},
    ],
}
NODES = list(product(*(range(len(levels)) for levels in BANDS.values())))

PRINTED: Table = {
    "postcode": [3000, 3100, 3022, 3001, 3140, 3101, 3200, 3516, 3097, 3482, 3561, 3000],
    "age": [29, 39, 22, 46, 41, 27, 25, 33, 40, 52, 41, 25],
    "income": [100, 70, 60, 80, 110, 40, 55, 80, 30, 50, 55, 45],
    "loan": list("YNYYYNYNYNYY"),
}

_ROWS = 15


def label(column: str, level: int, value: int) -> str:
    return next(name for name, (low, high) in BANDS[column][level].items() if low <= value <= high)


def classes_by_node(table: Table) -> dict[Node, list[list[int]]]:
    """The row numbers in each equivalence class, at each node."""
    labelled = [
        [[label(column, level, value) for value in table[column]] for level in range(len(levels))]
        for column, levels in BANDS.items()
    ]
    found = {}
    for node in NODES:
        classes = defaultdict(list)
        columns = (levels[level] for levels, level in zip(labelled, node, strict=True))
        for row, labels in enumerate(zip(*columns, strict=True)):
            classes[labels].append(row)
        found[node] = list(classes.values())
    return found


def at_most(finer: Node, coarser: Node) -> bool:
    return all(a <= b for a, b in zip(finer, coarser, strict=True))


def minimal(nodes: list[Node]) -> list[Node]:
    return [a for a in nodes if not any(b != a and at_most(b, a) for b in nodes)]


def draw_table(rng: Generator) -> tuple[Table, Node]:
    """A table, and a node that passes once a few rows are suppressed.

    It has two or three minimal releases, and among all their classes exactly one is homogeneous.
    """
    # Left to itself the smallest class after suppression is nearly always K, which is no task.
    smallest_left = K + rng.integers(4)
    while True:
        table = _quasi_identifiers(rng)
        classes = classes_by_node(table)
        releases = minimal([node for node in NODES if min(map(len, classes[node])) >= K])
        # Tables whose releases each keep just one column are common, and all have the same answer.
        mixed = [node for node in releases if sum(map(int.__lt__, node, NODES[-1])) > 1]
        near = [node for node in NODES if 2 <= _outliers(classes[node]) <= 4]
        near = [node for node in near if _smallest_kept(classes[node]) == smallest_left]
        if len(releases) not in (2, 3) or not mixed or not near:
            continue
        published = [rows for node in releases for rows in classes[node]]
        for loans in rng.choice(["Y", "N"], size=(20, _ROWS)).tolist():
            if sum(len({loans[row] for row in rows}) == 1 for rows in published) == 1:
                return {**table, "loan": loans}, near[rng.integers(len(near))]


def _outliers(classes: list[list[int]]) -> int:
    return sum(len(rows) for rows in classes if len(rows) < K)


def _smallest_kept(classes: list[list[int]]) -> int:
    return min(len(rows) for rows in classes if len(rows) >= K)


def _quasi_identifiers(rng: Generator) -> Table:
    """Customers come in groups of K who are mostly alike, which makes for varied lattices."""
    order = rng.permutation(_ROWS)

    def spread(*ranges: tuple[int, int]) -> list[int]:
        bands = np.repeat(rng.integers(len(ranges), size=_ROWS // K), K)
        bands[rng.integers(_ROWS, size=2)] = rng.integers(len(ranges), size=2)
        if len(set(bands)) < len(ranges):
            return spread(*ranges)
        lows, highs = np.array(ranges)[bands[order]].T
        return rng.integers(lows, highs + 1).tolist()

    postcodes = spread((3000, 3099), (3100, 3199), (3300, 3599))
    return {
        # The printed hierarchy has no band for 33xx.
        "postcode": [code - 100 if code // 100 == 33 else code for code in postcodes],
        "age": spread((21, 30), (31, 40), (41, 64)),
        "income": [5 * fives for fives in spread((5, 9), (10, 19), (20, 28))],
    }
