"""When the class of a value counts, and not only what it holds."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

from grader.checks.answers.compare.reading import kind_of
from grader.checks.answers.compare.rules import Difference, Rules
from grader.checks.probes.observation import Outcome
from grader.checks.probes.value_kinds import Record

_WORDS = {
    int: "a whole number (int)",
    float: "a float",
    bool: "True or False",
    dict: "a dictionary",
}


def for_solution(rules: Rules, solution: Sequence[Outcome]) -> Rules:
    """Classes count where fields cannot tell them apart, as with `Add(a, b)` and `Mul(a, b)`."""
    found = {(x.type_name, frozenset(x.fields)) for one in solution for x in _records(one.value)}
    shapes = Counter(fields for _, fields in found)
    alike = frozenset(name for name, fields in found if shapes[fields] > 1)
    return replace(rules, named_classes=alike) if alike else rules


def _records(value: Any) -> Iterator[Record]:
    if isinstance(value, Record):
        yield value
        value = value.fields
    if isinstance(value, Mapping | list | tuple | set | frozenset):
        for item in value.values() if isinstance(value, Mapping) else value:
            yield from _records(item)


def type_difference(got: Any, want: Any) -> Difference | None:
    """For `strict`. It looks at this value and its keys; the comparison comes back for items."""
    mine, right = _type_of(got), _type_of(want)
    if mine != right and (mine, right) != ("a generator", "an iterator"):
        return Difference(f"should be {right}, not {mine}") if want is not None else None
    if isinstance(want, dict) and len(got) == len(want):
        is_same = Counter(map(_type_of, got)) == Counter(map(_type_of, want))
        return None if is_same else Difference("has keys of another type than the one asked for")
    return None


def _type_of(value: Any) -> str:
    return _WORDS.get(type(value)) or kind_of(value)
