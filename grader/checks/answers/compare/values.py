"""Comparing an untrusted value with the solution's: generous on form, strict on substance.

The walk follows the solution's value, so its cost does not depend on what a student nests.
"""

import datetime
from collections import Counter
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from grader.checks.answers.compare.objects import type_difference
from grader.checks.answers.compare.pairing import TooHard, can_pair
from grader.checks.answers.compare.reading import (
    as_float,
    as_floats,
    as_items,
    as_mapping,
    as_number,
    folded,
    hashable,
    is_frame,
    is_series,
    kind_of,
    scalar,
)
from grader.checks.answers.compare.rules import UNDECIDED, WRONG_VALUE, Difference, Rules
from grader.checks.answers.compare.showing import show
from grader.checks.probes.value_kinds import MAX_DEPTH, Opaque, Record
from grader.checks.probes.values import MAX_OBJECT_ITEMS
from grader.errors import AuthorError

_MAX_COMPARISONS = 250_000


def difference(got: Any, want: Any, rules: Rules) -> Difference | None:
    """The first way in which `got` is not `want`, or None."""
    if isinstance(want, Opaque):
        raise AuthorError(
            f"The solution gives {kind_of(want)}, which cannot be compared. Give numbers, text, "
            "containers, arrays, DataFrames, or objects with public fields that hold up to "
            f"{MAX_OBJECT_ITEMS:,} items and are nested up to {MAX_DEPTH} deep."
        )
    if rules.strict and (found := type_difference(got, want)):
        return found
    if isinstance(want, Record):
        return _object(got, want, rules)
    if is_frame(want):
        from grader.checks.answers.compare.tables import table_difference

        return table_difference(got, want, rules)
    if is_series(want):
        return _series(got, want, rules)
    if isinstance(want, Mapping):
        return _mapping(got, want, rules)
    if isinstance(want, np.ndarray) and want.dtype.kind in "biuf" and not rules.any_order:
        return array_difference(got, want, rules)
    if (items := as_items(want)) is not None:
        return _container(got, items, isinstance(want, set | frozenset), rules)
    return _single(got, scalar(want), rules)


def misshapen(got: Any, should_be: str) -> Difference:
    return Difference(f"should be {should_be}, not {kind_of(got)}", "unreadable")


def array_difference(got: Any, want: Any, rules: Rules) -> Difference | None:
    """`want` is an array of numbers. A row, a column and a flat array are one and the same."""
    numbers = as_floats(got)
    if numbers is None or (not numbers.ndim and want.size != 1):
        return misshapen(got, "a rectangular array of numbers")
    if not (numbers.size or want.size):
        return None
    if numbers.squeeze().shape != want.squeeze().shape:
        return Difference(f"has the shape {numbers.shape}, which is not the shape asked for")
    numbers = numbers.reshape(want.shape)
    close = rules.tolerance.each_close(numbers, want.astype(float))
    if want.dtype.kind != "f" and rules.tolerance.exact_for_integers:
        close &= np.round(numbers) == want
    if close.all():
        return None
    first = [int(each) for each in np.unravel_index(close.argmin(), want.shape)]
    return WRONG_VALUE.inside(str(first) if first else "")


def _object(got: Any, want: Record, rules: Rules) -> Difference | None:
    """Further fields are free: they are the student's own way of doing it."""
    if not isinstance(got, Record):
        return misshapen(got, "an object with the fields asked for")
    if want.type_name in rules.named_classes and got.type_name != want.type_name:
        return Difference("is not of the right class")
    is_sequence = rules.strict and list(want.fields) == ["items"]
    for name, item in want.fields.items():
        if name not in got.fields:
            return Difference("does not have the fields asked for")
        if found := difference(got.fields[name], item, rules if is_sequence else rules.inner):
            return found if is_sequence else found.inside(f".{name}")
    return None


def _single(got: Any, want: Any, rules: Rules) -> Difference | None:
    given, got = got, scalar(got)
    if isinstance(want, bool):
        if not isinstance(got, bool):
            return misshapen(given, "True or False")
        same = got == want
    elif isinstance(want, str):
        if not isinstance(got, str):
            return misshapen(given, "text")
        same = got == want or (rules.ignore_case and folded(got) == folded(want))
    elif (number := as_number(want)) is not None:
        if (mine := as_number(got)) is None:
            return misshapen(given, "a number")
        same = rules.tolerance.close(mine, number)
    elif isinstance(want, complex):
        mine = as_number(got)
        if mine is None and not isinstance(got, complex):
            return misshapen(given, "a number")
        room = max(rules.tolerance.relative * np.abs(want), rules.tolerance.absolute)
        same = np.abs((got if mine is None else as_float(mine)) - want) <= room
    else:
        same = hashable(_at_midnight(got)) == hashable(_at_midnight(want))
    return None if same else WRONG_VALUE


def _at_midnight(value: Any) -> Any:
    is_day = type(value) is datetime.date
    return datetime.datetime.combine(value, datetime.time()) if is_day else value


def has_labels(value: Any) -> bool:
    """Whether it is a Series whose labels mean something, and are not just row numbers."""
    if not is_series(value):
        return False
    is_tally = isinstance(value.name, str) and value.name in ("count", "proportion")
    return value.index.dtype.kind != "i" or value.index.name is not None or is_tally


def _series(got: Any, want: Any, rules: Rules) -> Difference | None:
    rules = replace(rules, strict=False)
    if rules.index and not (is_series(got) or isinstance(got, Mapping)):
        return misshapen(got, "a Series")
    if not (isinstance(got, Mapping) or ((rules.index or has_labels(want)) and is_series(got))):
        return difference(got, want.to_numpy(), rules)
    if want.index.is_unique:
        return _mapping(got, dict(want.items()), rules)
    return _container(list(got.items()), list(want.items()), False, rules)


def _mapping(got: Any, want: Mapping[Any, Any], rules: Rules) -> Difference | None:
    given = dict(got.items()) if is_series(got) and as_mapping(got) else as_mapping(got)
    if given is None:
        return misshapen(got, "a dictionary")

    def key_of(key: Any) -> Any:
        return folded(key) if rules.ignore_case and isinstance(key, str) else hashable(key)

    by_key = {key_of(key): item for key, item in given.items()}
    if len(given) != len(want) or by_key.keys() != set(map(key_of, want)):
        return Difference("does not have the keys asked for")
    inner = rules.inner
    for key, item in want.items():
        if found := difference(by_key[key_of(key)], item, inner):
            return found.inside(f"[{show(key, 40)}]")
    if rules.ordered and list(by_key) != list(map(key_of, want)):
        values = list(want.values())
        # Where the order is that of the values, ties may fall either way.
        if not _is_ranking(values) or difference(list(given.values()), values, inner):
            return Difference("has the right items, in another order than the one asked for")
    return None


def _is_ranking(values: list[Any]) -> bool:
    numbers = [number for number in map(as_number, values) if number is not None]
    is_sorted = sorted(numbers) in (numbers, numbers[::-1])
    return len(numbers) == len(values) and len(set(numbers)) > 1 and is_sorted


def _container(got: Any, want: list[Any], is_set: bool, rules: Rules) -> Difference | None:
    unordered = is_set or rules.any_order
    items = [] if unordered and isinstance(got, dict) and not got else as_items(got)
    if items is None:
        return misshapen(got, "a set or a list" if unordered else "a list or a tuple")
    if not unordered and isinstance(got, set | frozenset) and len(got) > 1:
        return Difference("should be in order, and a set has none", "unreadable")
    if is_set and len(items) > len(set(map(hashable, items))):
        return Difference("repeats an item, and each should be there once")
    if len(items) != len(want):
        return Difference("does not have the right number of items")
    inner = rules.inner
    if unordered:
        return _any_order(items, want, inner)
    for position, (mine, right) in enumerate(zip(items, want, strict=True)):
        if found := difference(mine, right, inner):
            return found.inside(f"[{position}]")
    return None


def _any_order(got: list[Any], want: list[Any], rules: Rules) -> Difference | None:
    if not rules.strict and Counter(map(hashable, got)) == Counter(map(hashable, want)):
        return None
    got, want = (sorted(items, key=lambda item: _rank(item, rules)) for items in (got, want))
    found = [difference(mine, right, rules) for mine, right in zip(got, want, strict=True)]
    unpaired = [position for position, each in enumerate(found) if each]

    def partners(position: int) -> list[int]:
        return [i for i, mine in enumerate(got) if not difference(mine, want[position], rules)]

    try:
        if can_pair(len(want), unpaired, partners, max(4, _MAX_COMPARISONS // len(want))):
            return None
    except TooHard:
        return UNDECIDED
    if all(each and each.status == "unreadable" for each in found):
        return Difference("holds items that are not of the kind asked for", "unreadable")
    return Difference("does not hold the right items")


def _rank(value: Any, rules: Rules) -> tuple[Any, ...]:
    """An order over all values in which near ones sort near each other."""
    if (items := as_items(value)) is not None:
        ranks = [_rank(item, rules) for item in items[:20]]
        return 2, sorted(ranks) if isinstance(value, set | frozenset) else ranks
    if isinstance(value, Record):
        return _rank(value.fields, rules)
    if isinstance(value, Mapping):
        return 3, sorted(_rank(pair, rules) for pair in value.items())
    if (number := as_number(value)) is not None and number == number:
        return 0, float(f"{as_float(number):.9g}")
    return 1, folded(show(value)) if rules.ignore_case else show(value)
