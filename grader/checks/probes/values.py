"""Python values as typed JSON.

This is the only form in which a value leaves a student's process, and the stored form of a
variant's parameters. Decoding builds plain built-in, numpy and pandas values and runs no code,
so an object that equals everything arrives as its fields, or as an `Opaque` that equals nothing.
"""

import base64
import importlib
import json
import math
import re
import sys
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, MappingView
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from decimal import Decimal
from fractions import Fraction
from itertools import chain, islice
from types import GeneratorType
from typing import Any

from grader.checks.probes.objects import fields_of

MAX_DEPTH = 40
MAX_ITEMS = 2_000_000
MAX_TEXT = 4_000_000
MAX_OBJECT_ITEMS = 5_000
"""For an object and all that it holds. A larger one is `Opaque`."""
_MAX_INT_BITS = 10_000
_MAX_DIGITS = 3_000
_COLUMN_COST = 20
"""In items: pandas is slow to build even an empty column."""
_FEW = 4
_FLAT = frozenset({int, float, str, bool, type(None)})
_PACKED_KINDS = "biufcmM"
_PACKED_TYPE = re.compile(rf"[<>|][{_PACKED_KINDS}]\d\d?(\[\w+\])?")
_EXTENSION_TYPE = re.compile(
    r"category|str|string|boolean|(U?Int|Float)\d+|datetime64\[\w+, (?!dateutil)[\w/+:-]+\]"
)


class TooLarge(ValueError):
    """A value beyond the limits on size or nesting."""


@dataclass(frozen=True, eq=False)
class Opaque:
    """A value that has no plain form, such as a function or an instance of a class."""

    type_name: str

    def __repr__(self) -> str:
        return f"<{self.type_name}>"


@dataclass(frozen=True, eq=False)
class Record:
    """An object as its fields. Where types count, also a range, a deque or an iterator."""

    type_name: str
    fields: Mapping[str, Any]

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__") or name == "fields" or name not in self.fields:
            raise AttributeError(name)
        return self.fields[name]

    def __repr__(self) -> str:
        return f"{self.type_name}({', '.join(f'{k}={x!r}' for k, x in self.fields.items())})"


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
        return _Decoder().decode(data, 0)
    except (ValueError, MemoryError):
        raise
    except Exception as error:  # numpy and pandas refuse nonsense in many ways
        raise ValueError(f"not an encoded value: {error}") from error


def dumps(value: Any) -> str:
    return json.dumps(encode(value), separators=(",", ":"))


def loads(text: str | bytes) -> Any:
    try:
        return decode(json.loads(text))
    except RecursionError:
        raise TooLarge(f"it is nested more than {MAX_DEPTH} deep") from None


def plain(value: Any) -> Any:
    """A detached copy of `value`, as the judge would receive it."""
    if value is None or type(value) in (bool, float):
        return value
    return decode(encode(value))


def plain_result(value: Any, typed: bool = False) -> Any:
    """As `plain`, for what a call returns: objects keep their fields."""
    if value is None or type(value) in (bool, float):
        return value
    return decode(_ResultEncoder(typed).encode(value, 0))


class _Budget:
    def __init__(self) -> None:
        self.room = MAX_ITEMS

    def spend(self, items: int) -> None:
        self.room -= items
        if self.room < 0:
            raise TooLarge(f"it holds more than {MAX_ITEMS:,} items")


def _loaded(name: str) -> Any:
    """The library if it is in use. Importing waits for another thread that is still loading it."""
    return sys.modules.get(name) and importlib.import_module(name)


def _stand_as_they_are(items: Iterable[Any]) -> bool:
    for item in items:
        kind = type(item)
        is_number = kind is int or kind is float
        if not (-1e300 < item < 1e300 if is_number else kind is str and len(item) < 8):
            return False
    return True


class _Encoder(_Budget):
    def each(self, items: Any, depth: int) -> list[Any]:
        if type(items) in (list, tuple) and depth < MAX_DEPTH:
            if _stand_as_they_are(items):
                self.spend(len(items))
                return list(items)
            if len(items) > _FEW and depth + 2 < MAX_DEPTH and (alike := self._alike(items, depth)):
                return alike
        return [self.encode(item, depth + 1) for item in items]

    def _alike(self, items: Any, depth: int) -> list[Any] | None:
        """A quicker way for many arrays or flat rows, such as the draws of a random function."""
        kinds, np = set(map(type, items)), _loaded("numpy")
        if np and kinds == {np.ndarray}:
            self.spend(len(items))
            return [{"array": self.array(item, depth + 1)} for item in items]
        if kinds != {tuple} or (count := sum(map(len, items))) > self.room:
            return None
        if np and set(map(type, chain.from_iterable(items))) <= {float, np.float64}:
            items = [[*map(float, row)] for row in items]
        if not _stand_as_they_are(chain.from_iterable(items)):
            return None
        self.spend(len(items) + count)
        return [{"tuple": list(row)} for row in items]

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
        if issubclass(kind, list):
            return self.each(value, depth)
        if kind is Record:
            return self.record(value.type_name, value.fields, depth)
        if issubclass(kind, range | MappingView | Iterator) or kind.__name__ == "deque":
            return self.sequence(value, kind, depth)
        return self.scalar(value, kind) or self.library(value, kind, depth)

    def sequence(self, value: Any, kind: type, depth: int) -> Any:
        return self.each(value, depth)

    def record(self, name: str, fields: Mapping[str, Any], depth: int) -> Any:
        return {"object": [name[:100], list(fields), self.each(fields.values(), depth)]}

    def other(self, value: Any, kind: type, depth: int) -> Any:
        return {"opaque": kind.__name__[:100]}

    def scalar(self, value: Any, kind: type) -> Any:
        if value is Ellipsis:
            return {"ellipsis": None}
        if issubclass(kind, Fraction):
            return {"fraction": self.each((value.numerator, value.denominator), 0)}
        if issubclass(kind, Decimal):
            return {"decimal": str(_modest(Decimal(value)))}
        if issubclass(kind, complex):
            return {"complex": self.each((value.real, value.imag), 0)}
        if issubclass(kind, bytes | bytearray):
            self.spend(len(value) // 8)
            return {"bytes": base64.b64encode(value).decode()}
        if kind is Symbolic:
            return {"symbolic": value.text}
        if kind is Opaque:
            return {"opaque": value.type_name}
        return None

    def library(self, value: Any, kind: type, depth: int) -> Any:
        # A value can only belong to a library that is loaded, so none is imported here.
        np, pd, sympy = map(_loaded, ("numpy", "pandas", "sympy"))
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
            return self.encode(_numpy_item(value), depth)
        if issubclass(kind, date):
            return {"datetime" if issubclass(kind, datetime) else "date": value.isoformat()}
        if issubclass(kind, timedelta):
            return {"timedelta": [value.days, value.seconds, value.microseconds]}
        if sympy and issubclass(kind, sympy.Basic):
            return {"symbolic": self.encode(str(value), depth)}
        return self.other(value, kind, depth)

    def array(self, array: Any, depth: int) -> list[Any]:
        if array.dtype.kind not in _PACKED_KINDS:
            return ["O", list(array.shape), self.each(array.ravel().tolist(), depth)]
        self.spend(_extent(array.shape))
        return [array.dtype.str, list(array.shape), base64.b64encode(array.tobytes()).decode()]

    def column(self, column: Any, depth: int) -> list[Any]:
        numpy_backed = isinstance(column.dtype, sys.modules["numpy"].dtype)
        values = column.to_numpy() if numpy_backed else column.to_numpy(dtype=object)
        return [str(column.dtype), self.array(values, depth)]

    def index(self, index: Any, depth: int) -> Any:
        if index.name is None and index.equals(sys.modules["pandas"].RangeIndex(len(index))):
            return len(index)
        return [self.each(index.names, depth), self.each(index, depth)]


class _ResultEncoder(_Encoder):
    def __init__(self, typed: bool) -> None:
        super().__init__()
        self._typed = typed
        self._within: list[int] = []

    def sequence(self, value: Any, kind: type, depth: int) -> Any:
        is_iterator = issubclass(kind, Iterator)
        if is_iterator and self._within:  # Reading it would change the object that holds it.
            return super().other(value, kind, depth)
        if not self._typed:
            return self.each(value, depth)
        name = "iterator" if is_iterator and kind is not GeneratorType else kind.__name__
        return self.record(name, {"items": list(islice(value, MAX_ITEMS + 1))}, depth)

    def other(self, value: Any, kind: type, depth: int) -> Any:
        if self._within:
            return self._object(value, kind, depth)
        # A method may return its own object, of any size, where nothing asks for a result.
        room, self.room = self.room, MAX_OBJECT_ITEMS
        try:
            data = self._object(value, kind, depth)
        except Exception:
            data, self.room = super().other(value, kind, depth), MAX_OBJECT_ITEMS
        used, self.room, self._within = MAX_OBJECT_ITEMS - self.room, room, []
        self.spend(used)
        return data

    def _object(self, value: Any, kind: type, depth: int) -> Any:
        if id(value) in self._within:
            steps = len(self._within) - self._within.index(id(value))
            return self.record("link", {"back": steps}, depth)
        if not (fields := fields_of(value)):
            return super().other(value, kind, depth)
        self._within.append(id(value))
        data = self.record(kind.__name__, fields, depth)
        self._within.pop()
        return data


class Allowance(_Encoder):
    """Room for `items` in all, over several values."""

    def __init__(self, items: int) -> None:
        self.room = items

    def copy(self, value: Any) -> Any:
        """As `plain`. Raises `TooLarge` once the room is used up."""
        return decode(self.encode(value, 0))


class _Decoder(_Budget):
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
        self.spend(0 if dtype == "O" and content else _extent(shape))  # items pay for themselves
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
    if len(items) <= _FEW or set(map(type, items)) != {dict} or set(map(len, items)) != {1}:
        return []
    rows = [item.get("tuple") for item in items]
    are_lists = set(map(type, rows)) == {list}
    return rows if are_lists and _FLAT.issuperset(map(type, chain.from_iterable(rows))) else []


def _numpy_item(scalar: Any) -> Any:
    kind = scalar.dtype.kind
    if kind in "fc":
        return float(scalar) if kind == "f" else complex(scalar)
    return (scalar.astype(f"{kind}8[us]") if kind in "mM" else scalar).item()


def _extent(shape: Any) -> int:
    """An array's size, or for an empty one the number of empty lists that it would print as."""
    return math.prod(filter(None, shape))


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


def _modest(number: Decimal) -> Decimal:
    if number.is_finite() and max(abs(number.adjusted()), len(str(number))) > _MAX_DIGITS:
        raise TooLarge(f"it is a number of more than {_MAX_DIGITS:,} digits")
    return number


_SCALARS: dict[str, Callable[[Any], Any]] = {
    "float": float,
    "ellipsis": lambda body: Ellipsis,
    "fraction": lambda body: Fraction(int(body[0]), int(body[1])),
    "decimal": lambda body: _modest(Decimal(str(body))),
    "bytes": base64.b64decode,
    "date": date.fromisoformat,
    "datetime": datetime.fromisoformat,
    "timedelta": lambda body: timedelta(*body) if isinstance(body, list) else timedelta(0, body),
    "symbolic": lambda body: Symbolic(str(body)),
    "opaque": lambda body: Opaque(str(body)),
}
