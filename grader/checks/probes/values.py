"""Python values as typed JSON.

This is the only form in which a value leaves a student's process, and the stored form of a
variant's parameters. Decoding builds plain built-in, numpy and pandas values and runs no code,
so an object that equals everything arrives as its fields, or as an `Opaque` that equals nothing.
"""

import base64
import importlib
import json
import math
import sys
from collections.abc import Iterable, Iterator, Mapping, MappingView
from datetime import date, datetime, timedelta
from decimal import Decimal
from fractions import Fraction
from itertools import chain, islice
from types import GeneratorType
from typing import Any

from grader.checks.probes.decoding import decode
from grader.checks.probes.objects import fields_of
from grader.checks.probes.value_kinds import (
    FEW,
    MAX_DEPTH,
    MAX_ITEMS,
    PACKED_KINDS,
    Budget,
    Opaque,
    Record,
    Symbolic,
    TooLarge,
    extent,
    modest,
)

MAX_TEXT = 4_000_000
MAX_OBJECT_ITEMS = 5_000
"""For an object and all that it holds. A larger one is `Opaque`."""
_MAX_INT_BITS = 10_000


def encode(value: Any) -> Any:
    """The JSON form of `value`. Raises `TooLarge`."""
    return _Encoder().encode(value, 0)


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


class _Encoder(Budget):
    def each(self, items: Any, depth: int) -> list[Any]:
        if type(items) in (list, tuple) and depth < MAX_DEPTH:
            if _stand_as_they_are(items):
                self.spend(len(items))
                return list(items)
            if len(items) > FEW and depth + 2 < MAX_DEPTH and (alike := self._alike(items, depth)):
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
            return {"decimal": str(modest(Decimal(value)))}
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
        if array.dtype.kind not in PACKED_KINDS:
            return ["O", list(array.shape), self.each(array.ravel().tolist(), depth)]
        self.spend(extent(array.shape))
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


def _numpy_item(scalar: Any) -> Any:
    kind = scalar.dtype.kind
    if kind in "fc":
        return float(scalar) if kind == "f" else complex(scalar)
    return (scalar.astype(f"{kind}8[us]") if kind in "mM" else scalar).item()
