"""What encoding and decoding share: the limits, and stand-ins for values with no plain form."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from decimal import Decimal
from typing import Any

MAX_DEPTH = 40
MAX_ITEMS = 2_000_000
_MAX_DIGITS = 3_000
FEW = 4
"""More like items than this are worth a quicker way."""
PACKED_KINDS = "biufcmM"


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


class Budget:
    def __init__(self) -> None:
        self.room = MAX_ITEMS

    def spend(self, items: int) -> None:
        self.room -= items
        if self.room < 0:
            raise TooLarge(f"it holds more than {MAX_ITEMS:,} items")


def extent(shape: Any) -> int:
    """An array's size, or for an empty one the number of empty lists that it would print as."""
    return math.prod(filter(None, shape))


def modest(number: Decimal) -> Decimal:
    if number.is_finite() and max(abs(number.adjusted()), len(str(number))) > _MAX_DIGITS:
        raise TooLarge(f"it is a number of more than {_MAX_DIGITS:,} digits")
    return number
