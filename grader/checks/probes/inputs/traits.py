"""What an author's values at one place all have in common.

A trait that a task could rest on, such as sortedness, is never broken. One that is as likely an
oversight in the tests has an *edge*: a search may cross it, and must then say so.
"""

import ast
import json
import math
import re
import warnings
from collections.abc import Callable, Iterable, Iterator, Sequence
from datetime import datetime
from functools import partial
from itertools import pairwise
from typing import Any, Literal, NamedTuple

from grader.checks.probes.inputs.trees import Tree, decimals, is_number, leaves, length

Edge = Literal["negative", "zero", "range", "repeat", "empty", "longer", "equal", "absent"]
_SEVERAL = 6
"""Fewer values than this share a divisor or a parity too often by chance."""
_MOST_FIELDS = 12
_FORMAT = 30
"""A longer layout that all texts share is that of one passage, and no format."""


class Trait(NamedTuple):
    holds: Callable[[Any], object]
    edge: Edge | None = None


def shared(traits: Iterable[Trait], samples: Sequence[Any]) -> list[Trait]:
    return [trait for trait in traits if all(map(trait.holds, samples))]


def of_numbers(seen: Sequence[float], is_measure: bool) -> Iterator[Trait]:
    """A measure is an argument or a field, such as a count or an age: its sign is never free."""
    low, high, values = min(seen), max(seen), set(seen)
    if values in ({0, 1}, {-1, 1}) and not (is_measure and len(seen) < _SEVERAL):
        yield Trait(values.__contains__)
    if low >= 0:
        yield Trait(lambda x: x >= 0, None if is_measure else "negative")
    if any(0 < each < 1 for each in values):
        yield Trait(lambda x: abs(x) <= 1)
    yield Trait(lambda x: x != 0 or low < 0 < high, "zero")
    yield Trait(lambda x: low <= x <= high or x == 0 or x < 0 <= low, "range")
    if len(values) * 4 <= len(seen) and len(values) < high - low:  # codes, such as postcodes
        yield Trait(lambda x: x in values or not low <= x <= high, "range")
    if any(type(each) is float for each in seen):
        places = max(map(decimals, values))
        yield Trait(lambda x: decimals(x) <= places)
    elif len(values) >= _SEVERAL and (step := math.gcd(*(int(x - low) for x in values))) > 1:
        yield Trait(lambda x: (x - low) % step == 0)


def of_texts(seen: Sequence[str]) -> Iterator[Trait]:
    alphabet = set("".join(seen))
    neighbours = {pair for text in seen for pair in pairwise(f"^{_classes(text)}$")}
    neighbours |= {(each, each) for each in "a9"} | {("^", "$")}
    yield Trait(alphabet.issuperset)
    yield Trait(lambda text: neighbours.issuperset(pairwise(f"^{_classes(text)}$")))
    yield Trait(bool, "empty")
    yield Trait(_is_balanced)
    if len(set(seen)) > 1:
        yield Trait(lambda text: len(text) == len(seen[0]) or len(seen[0]) > 10)
    if re.search(r"[^a-zA-Z9 ]", layout := _layout(seen[0])) and len(layout) <= _FORMAT:
        yield Trait(lambda text: _layout(text) == layout)
    parsers: list[Callable[[str], object]] = [float, json.loads, datetime.fromisoformat]
    if any(re.search(r"[^\w\s]", text) for text in seen):
        parsers.append(ast.parse)
    for parse in parsers:
        yield Trait(partial(_is_read_by, parse))


def _classes(text: str) -> str:
    return "".join(
        "9" if each.isdigit() else "A" if each.isupper() else "a" if each.isalpha() else each
        for each in text
    )


def _layout(text: str) -> str:
    return re.sub("[aA]+", "a", _classes(text))


def _is_balanced(text: str) -> bool:
    brackets = re.sub(r"[^()\[\]{}]", "", text)
    while brackets != (fewer := re.sub(r"\(\)|\[]|{}", "", brackets)):
        brackets = fewer
    return not brackets


def _is_read_by(parse: Callable[[str], object], text: str) -> bool:
    try:
        with warnings.catch_warnings(action="ignore"):
            parse(text)
    except (ValueError, SyntaxError, RecursionError):
        return False
    return True


def column(items: Sequence[Tree], field: int) -> Sequence[Tree]:
    """Field 0 is the items themselves."""
    if not field:
        return items
    return [each[field] if type(each) is tuple and len(each) > field else None for each in items]


def order_key(item: Tree) -> Any:
    return leaves(item) if type(item) is tuple else item


def is_in_order(items: Sequence[Tree], descending: bool) -> bool:
    keys = list(map(order_key, items))
    try:
        return keys == sorted(keys, reverse=descending)
    except TypeError:
        return False


def of_collections(samples: Sequence[Sequence[Tree]], fields: int) -> Iterator[Trait]:
    """Each is a test of the items. `fields` is how many each has, where they are records."""
    lengths = set(map(len, samples))
    yield Trait(bool, "empty")
    if len(lengths) == 1:
        yield Trait(lambda items: len(items) <= max(lengths), "longer")
    if len(lengths) >= _SEVERAL - 2:
        yield Trait(lambda items: (len(items) - min(lengths)) % 2 == 0)
    if not fields and any(type(each) is tuple for items in samples for each in items):
        yield from (Trait(test) for test in (_is_rectangle, _is_square, _is_symmetric, _is_hollow))
    values = [each for items in samples for each in items]
    if any(map(is_number, values)) and str in map(type, values):  # tokens, as of a formula
        neighbours = {pair for items in samples for pair in _kinds_in_turn(items)}
        yield Trait(lambda items: neighbours.issuperset(_kinds_in_turn(items)))
    for first in (0, 1):
        yield Trait(partial(_is_permutation, first=first))
    for field in range(min(fields, _MOST_FIELDS) + 1):
        for test, edge in _of_values([column(items, field) for items in samples]):
            yield Trait(lambda xs, test=test, at=field: test(column(xs, at)), edge)  # type: ignore[misc]


def _of_values(samples: Sequence[Sequence[Tree]]) -> Iterator[Trait]:
    yield Trait(lambda items: len(set(items)) == len(items), "repeat")
    values = {each for items in samples for each in items}
    if len(values) == 2:  # two classes, of which a score may need both
        yield Trait(lambda items: len(set(items)) == 2)
    if not all(map(is_number, values)):
        return
    for total in (0, 1, 100):
        if total == 1 or len(set(samples[0])) > 2:
            yield Trait(partial(_adds_up, total=total))
    if len({tuple(items) for items in samples if len(items) > 2}) > 1:
        yield Trait(_has_even_steps)


def _kinds_in_turn(items: Sequence[Tree]) -> Iterator[tuple[object, object]]:
    return pairwise(["start", *map(is_number, items), "end"])


def _adds_up(items: Sequence[Tree], total: float) -> bool:
    return all(map(is_number, items)) and abs(sum(items) - total) < 1e-6


def _is_permutation(items: Sequence[Tree], first: int) -> bool:
    return set(items) == set(range(first, first + len(items)))


def _has_even_steps(items: Sequence[Tree]) -> bool:
    return all(map(is_number, items)) and len({round(b - a, 9) for a, b in pairwise(items)}) < 2


def _is_rectangle(rows: Sequence[Tree]) -> bool:
    return all(type(row) is tuple for row in rows) and len(set(map(length, rows))) < 2


def _is_square(rows: Sequence[Tree]) -> bool:
    return all(type(row) is tuple and length(row) == len(rows) for row in rows)


def _is_symmetric(rows: Sequence[Tree]) -> bool:
    cells = [row[1:] for row in rows] if _is_square(rows) else None
    return cells is not None and cells == list(zip(*cells, strict=True))


def _is_hollow(rows: Sequence[Tree]) -> bool:
    return _is_square(rows) and not any(row[at] for at, row in enumerate(rows, 1))
