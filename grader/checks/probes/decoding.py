"""From typed JSON back to plain built-in, numpy and pandas values. It runs no code."""

import base64
import re
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from datetime import date, datetime, timedelta
from decimal import Decimal
from fractions import Fraction
from itertools import chain
from typing import Any

from grader.checks.probes.value_kinds import (
    FEW,
    MAX_DEPTH,
    PACKED_KINDS,
    Budget,
    Opaque,
    Record,
    Symbolic,
    TooLarge,
    extent,
    modest,
)

_COLUMN_COST = 20
"""In items: pandas is slow to build even an empty column."""
_FLAT = frozenset({int, float, str, bool, type(None)})
_PACKED_TYPE = re.compile(rf"[<>|][{PACKED_KINDS}]\d\d?(\[\w+\])?")
_EXTENSION_TYPE = re.compile(
    r"category|str|string|boolean|(U?Int|Float)\d+|datetime64\[\w+, (?!dateutil)[\w/+:-]+\]"
)


def decode(data: Any) -> Any:
    """The value that `encode` described. Raises `ValueError` for anything else."""
    try:
        return _Decoder().decode(data, 0)
    except (ValueError, MemoryError):
        raise
    except Exception as error:  # numpy and pandas refuse nonsense in many ways
        raise ValueError(f"not an encoded value: {error}") from error


class _Decoder(Budget):
    """The data may be hostile: it must not get more time or memory than its length suggests."""

    def decode(self, data: Any, depth: int) -> Any:
        self.spend(1)
        if depth > MAX_DEPTH:
            raise TooLarge(f"it is nested more than {MAX_DEPTH} deep")
        if isinstance(data, list):
            return self.each(data, depth)
        if not isinstance(data, dict):
            return data
        ((tag, body),) = data.items()
        match tag:
            case "tuple":
                return tuple(self.each(body, depth))
            case "set" | "frozenset":
                members = _as_keys(self.each(body, depth))
                return set(members) if tag == "set" else frozenset(members)
            case "dict":
                keys = _as_keys(self.each([key for key, _ in body], depth))
                return dict(zip(keys, self.each([item for _, item in body], depth), strict=True))
            case "object":
                name, names, items = body
                fields = zip(map(str, names), self.each(items, depth), strict=True)
                return Record(str(name)[:100], dict(fields))
            case "complex":
                return complex(*self.each(body, 0))
            case "array":
                return self.array(body, depth)
            case "frame":
                return self.frame(body, depth)
            case "series":
                return self.series(body, depth)
        return _SCALARS[tag](body)

    def each(self, items: Any, depth: int) -> list[Any]:
        if type(items) is list and depth < MAX_DEPTH and _FLAT.issuperset(map(type, items)):
            self.spend(len(items))
            return items.copy()
        if type(items) is list and depth + 1 < MAX_DEPTH and (rows := _flat_rows(items)):
            self.spend(len(rows) + sum(map(len, rows)))
            return list(map(tuple, rows))
        return [self.decode(item, depth + 1) for item in items]

    def array(self, body: Any, depth: int) -> Any:
        import numpy as np

        dtype, shape, content = body
        if len(shape) > 64 or not all(type(side) is int and side >= 0 for side in shape):
            raise ValueError("not the shape of an array")
        self.spend(0 if dtype == "O" and content else extent(shape))  # items pay for themselves
        if dtype == "O":
            items = self.each(content, depth)
            return np.fromiter(items, dtype=object, count=len(items)).reshape(shape)
        if not _PACKED_TYPE.fullmatch(dtype):
            raise ValueError(f"arrays of {dtype!r} are not carried")
        return np.frombuffer(base64.b64decode(content), dtype=dtype).reshape(shape).copy()

    def column(self, body: Any, depth: int) -> Any:
        """As an array where pandas would keep its type, since a Series is slow to make."""
        import pandas as pd

        dtype, array = body
        self.spend(_COLUMN_COST)
        values = self.array(array, depth)
        if values.dtype == object and _EXTENSION_TYPE.fullmatch(dtype):
            with suppress(TypeError, ValueError, LookupError, ImportError):
                return pd.Series(values, dtype=dtype).array
        if values.dtype.kind in "biuf" and values.ndim == 1:
            return values
        return pd.Series(values, dtype=values.dtype, copy=False)

    def index(self, body: Any, depth: int) -> Any:
        import pandas as pd

        self.spend(_COLUMN_COST)
        if isinstance(body, int):
            self.spend(max(body, 0) // 8)
            return pd.RangeIndex(body)
        names, labels = (self.each(piece, depth) for piece in body)
        if len(names) > 1:
            self.spend(len(names) * _COLUMN_COST)
            if any(len(label) != len(names) for label in labels):
                raise ValueError("not the labels of an index")
            return pd.MultiIndex.from_tuples(labels, names=names)
        return pd.Index(labels, name=names[0], tupleize_cols=False)

    def frame(self, body: Any, depth: int) -> Any:
        import pandas as pd

        labels, encoded, index = body
        columns = [self.column(column, depth) for column in encoded]
        rows = self.index(index, depth)
        if any(len(column) != len(rows) for column in columns):
            raise ValueError("the columns differ in length")
        self.spend(0 if columns else len(rows))
        frame = pd.DataFrame(dict(enumerate(columns)), index=None if columns else rows)
        names = self.each(labels, depth)
        is_ragged = len({len(name) if isinstance(name, tuple) else 0 for name in names}) > 1
        frame.index, frame.columns = rows, pd.Index(names, tupleize_cols=not is_ragged)
        return frame

    def series(self, body: Any, depth: int) -> Any:
        import pandas as pd

        name, column, index = body
        series = pd.Series(self.column(column, depth), copy=False)
        series.index, series.name = self.index(index, depth), self.decode(name, depth + 1)
        return series


def _flat_rows(items: list[Any]) -> list[Any]:
    """The contents of many encoded tuples, if none holds a container."""
    if len(items) <= FEW or set(map(type, items)) != {dict} or set(map(len, items)) != {1}:
        return []
    rows = [item.get("tuple") for item in items]
    are_lists = set(map(type, rows)) == {list}
    return rows if are_lists and _FLAT.issuperset(map(type, chain.from_iterable(rows))) else []


def _hashable(value: Any) -> Any:
    # An iterator or a range is hashable where it came from, and a list here.
    if not isinstance(value, (list, tuple)):
        return value
    return tuple(value if _FLAT.issuperset(map(type, value)) else map(_hashable, value))


def _as_keys(values: list[Any]) -> list[Any]:
    keys = list(map(_hashable, values))
    # Keys chosen to share a hash would take quadratic time to store.
    if len(keys) > 100 and sum(n * n for n in Counter(map(hash, keys)).values()) > 100 * len(keys):
        raise TooLarge("too many of its keys have the same hash")
    return keys


_SCALARS: dict[str, Callable[[Any], Any]] = {
    "float": float,
    "ellipsis": lambda body: Ellipsis,
    "fraction": lambda body: Fraction(int(body[0]), int(body[1])),
    "decimal": lambda body: modest(Decimal(str(body))),
    "bytes": base64.b64decode,
    "date": date.fromisoformat,
    "datetime": datetime.fromisoformat,
    "timedelta": lambda body: timedelta(*body) if isinstance(body, list) else timedelta(0, body),
    "symbolic": lambda body: Symbolic(str(body)),
    "opaque": lambda body: Opaque(str(body)),
}
