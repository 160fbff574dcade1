"""Testing `incognito`: lattices behind a recording callback, and a reading of the record."""

from collections.abc import Mapping, Sequence
from itertools import product
from typing import Any

from numpy.random import Generator

from grader import Lookup, Outcome, Variant, call

from .tables import Node, at_most, minimal

Levels = Mapping[str, int]

WITHOUT_PRUNING = 0.5
_NAMES = ("suburb", "age", "job", "car")  # not in alphabetical order, which a node must not assume

# Each lattice is its top levels and its minimal passing nodes. As in a real table, leaving a
# column out is the same as taking it to its top level.
_LATTICES: list[tuple[Node, list[Node]]] = [
    ((3, 2, 2), [(1, 1, 1), (2, 0, 2), (3, 1, 0)]),  # pairs fail whose columns pass
    ((2, 2, 2), [(0, 0, 2), (0, 2, 0), (2, 0, 0), (0, 1, 1)]),  # triples fail whose pairs pass
    ((2, 1, 1, 1), [(1, 0, 0, 1), (0, 1, 0, 0), (2, 0, 1, 0)]),
    ((3, 3), [(0, 2), (2, 1)]),
    ((3,), [(1,)]),
    ((1, 2), [(0, 0)]),  # everything passes
    ((1, 1), []),  # fewer than k rows
]


def lattice_calls(v: Variant, rng: Generator) -> list[Any]:
    calls = []
    for tops, lowest in _LATTICES:
        order = rng.permutation(len(tops)).tolist()
        top_levels = {name: tops[axis] for name, axis in zip(_NAMES, order, strict=False)}
        passing = [tuple(node[axis] for axis in order) for node in lowest]
        calls.append(call(top_levels, Lookup(_results(top_levels, passing))))
    return calls


def _results(top_levels: Levels, lowest: Sequence[Node]) -> dict[tuple[Any, ...], bool]:
    """What `is_anonymous` says of every node on every set of columns."""
    results = {}
    for picks in product(*([None, *range(top + 1)] for top in top_levels.values())):
        levels = {c: pick for c, pick in zip(top_levels, picks, strict=True) if pick is not None}
        node = tuple({**top_levels, **levels}.values())
        results[(tuple(sorted(levels.items())),)] = any(at_most(low, node) for low in lowest)
    return results


def check_search(made: Any, got: Outcome, expected: Outcome, v: Variant) -> Any:
    top_levels, test = made.args
    found = {
        tuple(node[c] for c in top_levels) if isinstance(node, dict) else tuple(node)
        for node in got.value
    }
    passing = set(map(tuple, expected.value))
    if found != passing:
        if found == set(minimal(list(passing))):
            return "This returns only the minimal nodes. Return every full node that passes."
        return "The nodes returned are not exactly the full nodes that pass."
    waste = first_waste([(dict(key[0]), test.table[key]) for key in got.lookups])
    return (WITHOUT_PRUNING, f"The nodes are right, but {waste}") if waste else True


def first_waste(tests: Sequence[tuple[Levels, bool]]) -> str:
    """Why the first needless test in a record was needless, or "" if none was."""
    passed: list[Levels] = []
    failed: list[Levels] = []
    for node, result in tests:
        if node in passed or node in failed:
            return f"it tested {node} twice. Remember each result."
        for known in passed:
            if _reveals_no_more(node, known):
                return f"it tested {node} after {known} had passed, which settles it (roll-up)."
        for known in failed:
            if _reveals_no_more(known, node):
                return f"it tested {node} after {known} had failed, which settles it."
        for dropped in node if len(node) > 1 else ():
            smaller = {column: level for column, level in node.items() if column != dropped}
            if not any(_reveals_no_more(smaller, known) for known in passed):
                return f"it tested {node} before {smaller} was known to pass (subset property)."
        (passed if result else failed).append(node)
    return ""


def _reveals_no_more(node: Levels, other: Levels) -> bool:
    return all(column in other and level >= other[column] for column, level in node.items())
