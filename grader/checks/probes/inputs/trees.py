"""Calls as hashable trees, so that lists, dictionaries, arrays and tables are all edited alike.

A tree is a number, a text, True, False, None, or a tuple: the number of a mould, then its children.
"""

import json
import math
from collections.abc import Hashable
from dataclasses import dataclass
from typing import Any

import numpy as np

from grader.checks.probes.spec import Call, calls_to_json

Tree = Any
Path = tuple[int, ...]
_PLAIN: dict[str, Any] = {each.__name__: each for each in (list, tuple, set, frozenset)}


@dataclass(frozen=True)
class Mould:
    """How to make a value from its children. One of the kind "fixed" has none, and is `like`."""

    kind: str
    like: Any = None


class Moulds:
    """The same calls in the same order give the same numbers, in any process."""

    def __init__(self) -> None:
        self.all: list[Mould] = []
        self._numbers: dict[Hashable, int] = {}

    def kind(self, tree: Tree) -> str:
        return self.all[tree[0]].kind

    def tree(self, value: Any) -> Tree:
        kind = type(value)
        if value is None or kind in (bool, int, str) or (kind is float and math.isfinite(value)):
            return value
        if kind is Call:
            names = tuple(value.kwargs)
            mould = self._number("call", names, len(value.args), names)
            return mould, *map(self.tree, (*value.args, *value.kwargs.values()))
        if kind in (list, tuple):
            return self._number(kind.__name__), *map(self.tree, value)
        if kind in (set, frozenset):
            return self._number(kind.__name__), *map(self.tree, sorted(value, key=repr))
        if kind is dict:
            pairs = ((self._number("pair"), *map(self.tree, pair)) for pair in value.items())
            return self._number("dict"), *pairs
        if kind is np.ndarray and value.ndim and value.dtype.kind in "biuf":
            mould = self._number("array", value, value.dtype.str, value.ndim)
            return mould, *map(self.tree, value.tolist())
        if kind.__name__ in ("DataFrame", "Series") and value.index.nlevels == 1:
            return self._table(value)
        return (self._number("fixed", value, json.dumps(calls_to_json((Call((value,)),)))),)

    def value(self, tree: Tree) -> Any:
        """Raises `ValueError`, `TypeError` or `OverflowError` where the children do not fit."""
        if type(tree) is not tuple:
            return tree
        mould, items = self.all[tree[0]], [self.value(each) for each in tree[1:]]
        like = mould.like
        match mould.kind:
            case "call":
                at = len(items) - len(like)
                return Call(tuple(items[:at]), dict(zip(like, items[at:], strict=True)))
            case "dict":
                return dict(items)
            case "pair" | "row":
                return tuple(items)
            case "array":
                return np.array(items, like.dtype) if items else like[:0]
            case "table":
                return _table_like(like, items)
            case "fixed":
                return like
        return _PLAIN[mould.kind](items)

    def _table(self, value: Any) -> Tree:
        """A row ends with its label, unless the rows are simply numbered."""
        table = value.to_frame() if value.ndim == 1 else value
        columns = [column.tolist() for _, column in table.items()]
        columns += [table.index.tolist()] * _has_labels(table)
        about = value.ndim, repr([*table.dtypes.items(), table.index.name]), len(columns)
        row = self._number("row", None, about)
        rows = ((row, *map(self.tree, cells)) for cells in zip(*columns, strict=True))
        return self._number("table", value, about), *rows

    def _number(self, kind: str, like: Any = None, *about: Hashable) -> int:
        if (kind, *about) not in self._numbers:
            self._numbers[kind, *about] = len(self.all)
            self.all.append(Mould(kind, like))
        return self._numbers[kind, *about]


def _has_labels(table: Any) -> bool:
    return table.index.name is not None or table.index.tolist() != list(range(len(table)))


def _table_like(like: Any, rows: list[tuple[Any, ...]]) -> Any:
    import pandas as pd

    kinds = [like.dtype] if like.ndim == 1 else list(like.dtypes)
    columns = [pd.Series([row[at] for row in rows], dtype=kind) for at, kind in enumerate(kinds)]
    if like.ndim == 1:
        made = columns[0].rename(like.name)
    else:
        made = pd.DataFrame(dict(enumerate(columns))).set_axis(like.columns, axis=1)
    if _has_labels(like):
        made.index = pd.Index([row[-1] for row in rows], name=like.index.name)
    return made


def is_number(tree: Tree) -> bool:
    return type(tree) is int or type(tree) is float


def leaves(tree: Tree) -> list[Any]:
    if type(tree) is not tuple:
        return [tree]
    found = []
    for child in tree[1:]:
        if type(child) is tuple:
            found += leaves(child)
        else:
            found.append(child)
    return found


def weight(tree: Tree) -> int:
    """How many containers, values and characters it has."""
    if type(tree) is tuple:
        return 1 + sum(map(weight, tree[1:]))
    return 1 + len(tree) if type(tree) is str else 1


def decimals(number: float) -> int:
    return next((places for places in range(7) if round(number, places) == number), 7)


def size(tree: Tree) -> tuple[int, int, float, str]:
    """What "smaller" means: less to read, then rounder numbers, then numbers nearer to zero."""
    numbers = list(filter(is_number, leaves(tree)))
    places = sum(decimals(each) for each in numbers if type(each) is float)
    distance = sum(min(abs(each), 1e300) + (each < 0) / 2 for each in numbers)
    return weight(tree), places, distance, repr(tree)


def at_path(tree: Tree, path: Path) -> Tree:
    for step in path:
        tree = tree[step]
    return tree


def replaced(tree: Tree, path: Path, new: Tree) -> Tree:
    if not path:
        return new
    at = path[0]
    return *tree[:at], replaced(tree[at], path[1:], new), *tree[at + 1 :]


def length(tree: Tree) -> int:
    return len(tree) - (type(tree) is tuple)
