"""Python values as typed JSON.

This is the only form in which a value leaves a student's process, and the stored form of a
variant's parameters. Decoding builds plain built-in, numpy and pandas values and runs no code,
so an object that equals everything arrives as an `Opaque` that equals nothing.
"""

import base64
import json
import math
import sys
from collections.abc import Callable, Iterator, Mapping, MappingView
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from typing import Any

MAX_DEPTH = 40
MAX_ITEMS = 2_000_000
MAX_TEXT = 4_000_000
_MAX_INT_BITS = 10_000
_PACKED_KINDS = "biufcmM"


class TooLarge(ValueError):
    """A value beyond the limits on size or nesting."""


@dataclass(frozen=True, eq=False)
class Opaque:
    """A value that has no plain form, such as a function or an instance of a class."""

    type_name: str

    def __repr__(self) -> str:
        return f"<{self.type_name}>"


@dataclass(frozen=True)
class Symbolic:
    """The text of a sympy expression. It is never evaluated here."""

    text: str

    def __repr__(self) -> str:
        return self.text


def encode(value: Any) -> Any:
    """The JSON form of `value`. Raises `TooLarge`."""
    return _Encoder().encode(value, 0)


def decode(data: Any) -> Any:
    """The value that `encode` described. Raises `ValueError` for anything else."""
    try:
        return _decode(data, 0)
    except (TypeError, LookupError, ArithmeticError, AttributeError) as error:
        raise ValueError(f"not an encoded value: {error}") from error


def dumps(value: Any) -> str:
    return json.dumps(encode(value), separators=(",", ":"))


def loads(text: str | bytes) -> Any:
    return decode(json.loads(text))


def plain(value: Any) -> Any:
    """A detached copy of `value`, as the judge would receive it."""
    return decode(encode(value))


class _Encoder:
    def __init__(self) -> None:
        self.room = MAX_ITEMS

    def spend(self, items: int) -> None:
        self.room -= items
        if self.room < 0:
            raise TooLarge(f"it holds more than {MAX_ITEMS:,} items")

    def each(self, items: Any, depth: int) -> list[Any]:
        return [self.encode(item, depth + 1) for item in items]

    def encode(self, value: Any, depth: int) -> Any:
        self.spend(1)
        if depth > MAX_DEPTH:
            raise TooLarge(f"it is nested more than {MAX_DEPTH} deep")
        kind = type(value)
        if value is None or kind is bool:
            return value
        if issubclass(kind, float):
            number = float.__float__(value)
            return number if math.isfinite(number) else {"float": repr(number)}
        if issubclass(kind, int):
            if int.bit_length(value) > _MAX_INT_BITS:
                raise TooLarge("it is an integer of more than 3,000 digits")
            return int.__int__(value)
        if issubclass(kind, str):
            if len(value) > MAX_TEXT:
                raise TooLarge(f"it is a text of more than {MAX_TEXT:,} characters")
            self.spend(len(value) // 8)
            return str.__str__(value)
        if issubclass(kind, tuple):
            return {"tuple": self.each(value, depth)}
        if issubclass(kind, set | frozenset):
            # Sorted, so that equal sets have equal text whatever the hash seed.
            members = sorted(self.each(value, depth), key=json.dumps)
            return {"frozenset" if issubclass(kind, frozenset) else "set": members}
        if issubclass(kind, Mapping):
            return {"dict": [self.each(pair, depth) for pair in value.items()]}
        if issubclass(kind, list | range | MappingView | Iterator) or kind.__name__ == "deque":
            return self.each(value, depth)
        return self.scalar(value, kind) or self.library(value, kind, depth)

    def scalar(self, value: Any, kind: type) -> Any:
        if value is Ellipsis:
            return {"ellipsis": None}
        if issubclass(kind, Fraction):
            return {"fraction": self.each((value.numerator, value.denominator), 0)}
        if issubclass(kind, Decimal):
            return {"decimal": Decimal.__str__(value)}
        if issubclass(kind, complex):
            return {"complex": self.each((value.real, value.imag), 0)}
        if issubclass(kind, bytes):
            self.spend(len(value) // 8)
            return {"bytes": base64.b64encode(value).decode()}
        if kind is Symbolic:
            return {"symbolic": value.text}
        if kind is Opaque:
            return {"opaque": value.type_name}
        return None

    def library(self, value: Any, kind: type, depth: int) -> Any:
        # A value can only belong to a library that is loaded, so none is imported here.
        np, pd, sympy, dates = map(sys.modules.get, ("numpy", "pandas", "sympy", "datetime"))
        if pd:
            if value is pd.NA or value is pd.NaT:
                return None
            if issubclass(kind, pd.DataFrame):
                columns = [self.column(column, depth) for _, column in value.items()]
                labels = self.each(value.columns, depth)
                return {"frame": [labels, columns, self.index(value.index, depth)]}
            if issubclass(kind, pd.Series):
                name = self.encode(value.name, depth + 1)
                return {"series": [name, self.column(value, depth), self.index(value.index, depth)]}
            if issubclass(kind, pd.Index | pd.api.extensions.ExtensionArray):
                return self.each(value, depth)
            if issubclass(kind, pd.Interval | pd.Period):
                return str(value)
        if np and issubclass(kind, np.ndarray):
            return {"array": self.array(np.asarray(value), depth)}
        if np and issubclass(kind, np.generic):
            item = float(value) if issubclass(kind, np.floating) else value
            item = value.astype("datetime64[us]") if kind is np.datetime64 else item
            return self.encode(item.item() if isinstance(item, np.generic) else item, depth + 1)
        if dates and issubclass(kind, dates.date):
            return {"datetime" if issubclass(kind, dates.datetime) else "date": value.isoformat()}
        if dates and issubclass(kind, dates.timedelta):
            return {"timedelta": value.total_seconds()}
        if sympy and issubclass(kind, sympy.Basic):
            return {"symbolic": self.encode(str(value), depth)}
        return {"opaque": kind.__name__[:100]}

    def array(self, array: Any, depth: int) -> list[Any]:
        if array.dtype.kind not in _PACKED_KINDS:
            return ["O", list(array.shape), self.each(array.ravel().tolist(), depth)]
        self.spend(array.size)
        return [array.dtype.str, list(array.shape), base64.b64encode(array.tobytes()).decode()]

    def column(self, column: Any, depth: int) -> list[Any]:
        numpy_backed = isinstance(column.dtype, sys.modules["numpy"].dtype)
        values = column.to_numpy() if numpy_backed else column.to_numpy(dtype=object)
        return [str(column.dtype), self.array(values, depth)]

    def index(self, index: Any, depth: int) -> Any:
        if index.name is None and index.equals(sys.modules["pandas"].RangeIndex(len(index))):
            return len(index)
        return [self.each(index.names, depth), self.each(index, depth)]


def _decode(data: Any, depth: int) -> Any:
    if depth > MAX_DEPTH:
        raise TooLarge(f"it is nested more than {MAX_DEPTH} deep")
    if isinstance(data, list):
        return [_decode(item, depth + 1) for item in data]
    if not isinstance(data, dict):
        return data
    ((tag, body),) = data.items()
    if tag in _CONTAINERS:
        return _CONTAINERS[tag](body, depth)
    return _SCALARS[tag](body)


def _dates() -> Any:
    import datetime

    return datetime


def _array(body: Any, depth: int) -> Any:
    import numpy as np

    dtype, shape, content = body
    if dtype == "O":
        items = _decode(list(content), depth)
        return np.fromiter(items, dtype=object, count=len(items)).reshape(shape)
    if np.dtype(dtype).kind not in _PACKED_KINDS:
        raise ValueError(f"arrays of {dtype!r} are not carried")
    return np.frombuffer(base64.b64decode(content), dtype=dtype).reshape(shape).copy()


def _column(body: Any, depth: int) -> Any:
    import pandas as pd

    dtype, array = body
    values = _array(array, depth)
    if values.dtype != object:
        return values
    column = pd.Series(values, dtype=object)
    try:
        return column.astype(str(dtype)).array
    except (TypeError, ValueError, ImportError):
        return column.array


def _index(body: Any, depth: int, length: int | None) -> Any:
    import pandas as pd

    if isinstance(body, int):
        # With no column to vouch for it, a row count could claim any amount of memory.
        return pd.RangeIndex(min(body, MAX_ITEMS) if length is None else length)
    names, labels = (_decode(list(piece), depth) for piece in body)
    if len(names) > 1:
        return pd.MultiIndex.from_tuples(labels, names=names)
    return pd.Index(labels, name=names[0], tupleize_cols=False)


def _frame(body: Any, depth: int) -> Any:
    import pandas as pd

    labels, encoded, index = body
    columns = [_column(column, depth) for column in encoded]
    rows = _index(index, depth, len(columns[0]) if columns else None)
    frame = pd.DataFrame(dict(enumerate(columns)), index=rows)
    frame.columns = pd.Index(_decode(list(labels), depth))
    return frame


def _series(body: Any, depth: int) -> Any:
    import pandas as pd

    name, column, index = body
    values = _column(column, depth)
    return pd.Series(values, index=_index(index, depth, len(values)), name=_decode(name, depth + 1))


def _hashable(value: Any) -> Any:
    # An iterator or a range is hashable where it came from, and a list here.
    return tuple(map(_hashable, value)) if isinstance(value, list | tuple) else value


def _mapping(body: Any, depth: int) -> dict[Any, Any]:
    return {_hashable(_decode(key, depth + 1)): _decode(item, depth + 1) for key, item in body}


_CONTAINERS: dict[str, Callable[[Any, int], Any]] = {
    "tuple": lambda body, depth: tuple(_decode(list(body), depth)),
    "set": lambda body, depth: set(_hashable(_decode(list(body), depth))),
    "frozenset": lambda body, depth: frozenset(_hashable(_decode(list(body), depth))),
    "complex": lambda body, depth: complex(*_decode(list(body), depth)),
    "dict": _mapping,
    "array": _array,
    "frame": _frame,
    "series": _series,
}

_SCALARS: dict[str, Callable[[Any], Any]] = {
    "float": float,
    "ellipsis": lambda body: Ellipsis,
    "fraction": lambda body: Fraction(int(body[0]), int(body[1])),
    "decimal": lambda body: Decimal(str(body)),
    "bytes": base64.b64decode,
    "date": lambda body: _dates().date.fromisoformat(body),
    "datetime": lambda body: _dates().datetime.fromisoformat(body),
    "timedelta": lambda body: _dates().timedelta(seconds=body),
    "symbolic": lambda body: Symbolic(str(body)),
    "opaque": lambda body: Opaque(str(body)),
}
