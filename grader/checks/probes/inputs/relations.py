"""What holds between the arguments of all an author's calls, or the fields of all their records."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import permutations
from typing import Any

from grader.checks.probes.inputs.traits import Edge, Trait, column
from grader.checks.probes.inputs.trees import Tree, is_number, leaves, length

_MOST_FIELDS = 10
Test = Callable[[Any, Any], object]


def of_records(samples: Sequence[Tree]) -> Iterator[Trait]:
    fields = range(1, min(len(samples[0]), _MOST_FIELDS + 1))
    for first, second in permutations(fields, 2):
        values = [each[first] for each in samples], [each[second] for each in samples]
        for test, edge in _between(*values):
            yield Trait(partial(_on_fields, test, first, second), edge)


def counts_in(samples: Sequence[Tree]) -> list[tuple[int, int]]:
    """Each field that is a count or a position, with the field whose length bounds it."""
    return [
        (count, items)
        for count, items in permutations(range(1, len(samples[0]))[:_MOST_FIELDS], 2)
        if all(
            type(each[count]) is int and _is_long(each[items]) and _fits(each[count], each[items])
            for each in samples
        )
    ]


def _on_fields(test: Test, first: int, second: int, record: Tree) -> object:
    try:
        return test(record[first], record[second])
    except TypeError:  # a field has another of its types here
        return False


def _between(firsts: list[Tree], seconds: list[Tree]) -> Iterator[tuple[Test, Edge | None]]:
    is_single = not any(type(each) is tuple for each in firsts)
    if all(map(is_number, firsts + seconds)):
        yield (lambda a, b: a <= b), None
    if is_single and not any(type(each) is tuple for each in seconds):
        yield (lambda a, b: a != b), "equal"
    if not all(map(_is_long, seconds)):
        return
    if all(type(each) is int for each in firsts):
        yield _fits, None
        yield (lambda a, b: a == length(b)), None
        yield (lambda a, b: a != length(b) or not all(map(_fits, firsts, seconds))), "equal"
    if all(map(_is_long, firsts)):
        yield (lambda a, b: length(a) == length(b)), None
        yield (lambda a, b: length(a) == length(b) + 1), None
    if all(type(each) is str for each in firsts + seconds):
        yield (lambda a, b: a in b), "absent"
    if not all(type(each) is tuple for each in seconds) or not any(map(length, seconds)):
        return
    if is_single:
        yield (lambda a, b: a in leaves(b)), "absent"
        yield (lambda a, b: a not in leaves(b)), "repeat"
        yield (lambda a, b: all(0 <= each < a for each in leaves(b))), None
        yield (lambda a, b: all(0 < each <= a for each in leaves(b))), None
    elif all(type(each) is tuple for each in firsts) and any(map(length, firsts)):
        yield (lambda a, b: set(leaves(a)) <= set(leaves(b))), None
        yield (lambda a, b: all(0 <= each < length(b) for each in leaves(a))), None
        yield (lambda a, b: all(length(row) == length(a) for row in b[1:])), None


def _is_long(tree: Tree) -> bool:
    return type(tree) in (tuple, str)


def _fits(count: int, items: Tree) -> bool:
    return 0 <= count <= length(items)


def names_only_its_keys(pairs: Sequence[Tree]) -> bool:
    """As a graph does, whose values list neighbours."""
    named = {each for value in column(pairs, 2) for each in leaves(value)}
    return any(type(each) is tuple for each in column(pairs, 2)) <= (named <= set(column(pairs, 1)))
