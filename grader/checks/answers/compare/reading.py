"""What an untrusted value is, whichever library's type it came in."""

import math
import sys
from collections.abc import Hashable, Mapping
from decimal import Decimal
from fractions import Fraction
from itertools import chain
from typing import Any

import numpy as np

from grader.checks.answers.compare.expressions import BadFormula, parse
from grader.checks.probes.value_kinds import Opaque, Record, Symbolic


def is_frame(value: Any) -> bool:
    # A value can only be a DataFrame once pandas is loaded, so it is not imported here.
    return isinstance(value, getattr(sys.modules.get("pandas"), "DataFrame", ()))


def is_series(value: Any) -> bool:
    return isinstance(value, getattr(sys.modules.get("pandas"), "Series", ()))


def scalar(value: Any) -> Any:
    """The item of a one-element array or Series, or else `value`."""
    if is_series(value) and len(value) == 1:
        value = value.iloc[0]
    if isinstance(value, np.ndarray) and value.size == 1:
        value = value.flat[0]
    if isinstance(value, np.datetime64 | np.timedelta64):
        return value.astype(f"{value.dtype.kind}8[us]").item()
    if isinstance(value, np.floating):
        return float(value)
    return value.item() if isinstance(value, np.generic) else value


def as_number(value: Any) -> float | None:
    """A real number, or None. Integers stay exact, and True and False are not numbers."""
    if type(value) in (float, int):
        return value
    value = scalar(value)
    if type(value) in (float, int):
        return value
    if isinstance(value, complex):
        return value.real if value.imag == 0 else None
    if isinstance(value, Symbolic):
        return number_in(value.text)
    if isinstance(value, Decimal) and not value.is_finite():
        return math.nan if value.is_nan() else float(value)
    return as_float(value) if isinstance(value, Fraction | Decimal) else None


def as_float(number: Any) -> float:
    """`number` as a float. One too large for that stays finite, so that it is not infinity."""
    if isinstance(number, float):
        return number
    try:
        near = float(number)
    except OverflowError:
        near = math.inf if number > 0 else -math.inf
    return max(-sys.float_info.max, min(near, sys.float_info.max))


def number_in(text: str) -> float | None:
    """The value of text such as "0.75", "3/4" or "inf", or None."""
    try:
        value = float(parse(text).at({}))
    except BadFormula:
        return None
    return value if math.isfinite(value) or text.strip(" +-").isalpha() or "∞" in text else None


def as_items(value: Any) -> list[Any] | None:
    """The members of a list, tuple, set, array or Series, the rows of a frame, or None."""
    if isinstance(value, list | tuple | set | frozenset):
        return list(value)
    if is_frame(value):
        return list(value.itertuples(index=False, name=None))
    if is_series(value):
        return value.tolist()
    if isinstance(value, np.ndarray) and value.ndim:
        if value.size == 0:  # Its shape may still claim a billion rows.
            return []
        return list(value) if value.dtype.kind in "mM" else value.tolist()
    return None


def as_mapping(value: Any) -> Mapping[Any, Any] | None:
    if is_series(value):
        labels = [hashable(label) for label in value.index]
        unique = len(set(labels)) == len(labels)
        return dict(zip(labels, value.tolist(), strict=True)) if unique else None
    return value if isinstance(value, Mapping) else None


def as_floats(value: Any) -> Any:
    """An array of floats from anything rectangular that holds only numbers, or None."""
    if is_frame(value) or is_series(value):
        value = value.to_numpy()
    if isinstance(value, np.ndarray):
        if value.dtype.kind in "biuf":
            with np.errstate(all="ignore"):
                return value.astype(float, copy=False) if value.size else np.empty(0)
        value = as_items(value) if value.ndim else scalar(value)
    if not isinstance(value, list | tuple):
        number = value if isinstance(value, bool) else as_number(value)
        return None if number is None else np.array(as_float(number))
    if (kinds := set(map(type, value))) <= {float, bool}:
        return np.array(value, dtype=float)
    if str in kinds:
        return None
    if _are_like_arrays(value) or _are_like_rows(value):  # the draws of a random vector
        return np.array(value, dtype=float)
    rows = [as_floats(item) for item in value]
    if any(row is None or row.shape != rows[0].shape for row in rows) or rows[0].ndim > 16:
        return None
    return np.array(rows)


def _are_like_arrays(items: Any) -> bool:
    if set(map(type, items)) != {np.ndarray}:
        return False
    kinds = {(each.dtype, each.shape) for each in items}
    return len(kinds) == 1 and items[0].dtype == float and items[0].size and items[0].ndim <= 16


def _are_like_rows(items: Any) -> bool:
    are_rows = set(map(type, items)) <= {list, tuple} and len(set(map(len, items))) == 1
    return are_rows and set(map(type, chain.from_iterable(items))) == {float}


def folded(text: str) -> str:
    """`text` without differences of letter case or spacing."""
    return " ".join(text.casefold().split())


def hashable(value: Any) -> Hashable:
    """A key that is equal for equal values in any container, and never for True and 1."""
    if type(value) in (str, int, float):
        return value
    if isinstance(value, Mapping):
        return frozenset((hashable(key), hashable(item)) for key, item in value.items()), "dict"
    if isinstance(value, set | frozenset):
        return frozenset(map(hashable, value))
    if (items := as_items(value)) is not None:
        return tuple(map(hashable, items))
    value = scalar(value)
    if isinstance(value, bool):
        return bool, value
    if (number := as_number(value)) is not None:
        return number
    if isinstance(value, Record):
        return value.type_name, hashable(value.fields)
    if isinstance(value, Opaque):
        return object()
    return value if isinstance(value, Hashable) else hashable(value)


def kind_of(value: Any) -> str:
    """A student's word for what `value` is."""
    if isinstance(value, Opaque | Record):
        return f"{'an' if value.type_name == 'iterator' else 'a'} {value.type_name[:40]}"
    if value is None or value is Ellipsis or isinstance(value, bool):
        return "..." if value is Ellipsis else str(value)
    names = {str: "text", np.ndarray: "an array", Symbolic: "a sympy expression"}
    if type(value) in names:
        return names[type(value)]
    return "a number" if type(value) in (int, float) else f"a {type(value).__name__}"
