"""Parameters and answers of any shape, as single numbers and labels."""

import math
import statistics
from collections.abc import Iterator, Mapping
from itertools import islice
from typing import Any

from grader.checks.answers.compare.reading import (
    as_float,
    as_items,
    as_mapping,
    as_number,
    folded,
    is_frame,
    number_in,
    scalar,
)
from grader.checks.answers.compare.showing import show
from grader.documents.report.records import Datum
from grader.formats.digests import digest

_MEMBERS = 8
"""How many members of a container are looked at one by one."""
_SHORT = 4
_LARGEST_ANSWER = 200
_NO_NUMBER = (str, list, tuple, dict)


def finite(value: Any) -> float | None:
    number = None if isinstance(value, _NO_NUMBER) else as_number(value)
    return None if number is None or not math.isfinite(as_float(number)) else as_float(number)


def features_of(label: str, value: Any, depth: int = 0) -> Iterator[tuple[str, Datum]]:
    """What a mark might depend on: the value, its few members, or summaries of many."""
    if isinstance(value, str):
        yield label, repr(value[:60])
    elif (number := finite(value)) is not None:
        yield label, number
    elif depth > 2:
        return
    elif is_frame(value):
        yield f"the length of {label}", float(len(value))
        for name, column in islice(value.select_dtypes("number").items(), _MEMBERS):
            yield from features_of(f"the mean of {label}[{name!r}]", column.mean())
    elif isinstance(value, Mapping):
        for key, member in islice(value.items(), _MEMBERS):
            yield from features_of(f"{label}[{key!r}]", member, depth + 1)
    elif (items := _ordered(value)) is None:
        yield label, show(scalar(value), 60)
    else:
        yield f"the length of {label}", float(len(items))
        if len(items) <= _SHORT:
            for at, member in enumerate(items):
                yield from features_of(f"{label}[{at}]", member, depth + 1)
        elif numbers := [n for item in items[:2000] if (n := finite(item)) is not None]:
            yield from features_of(f"the median of {label}", statistics.median(numbers))
            yield from features_of(f"the range of {label}", max(numbers) - min(numbers))


def literals_of(label: str, value: Any, most: int = _MEMBERS) -> Iterator[tuple[str, float]]:
    """The first numbers of a parameter, as `literal` spells them."""
    return islice(_leaves(label, value, most), most)


def literal(number: float) -> float:
    """Without its sign, which in code is an operator, and without rounding noise."""
    return float(f"{abs(number):.10g}")


def datum_of(value: Any, is_number: bool) -> Datum | None:
    """An answer in a form that is equal for equal answers in any container or order."""
    if is_number:
        value = value[0] if isinstance(value, list | tuple) and len(value) == 1 else scalar(value)
        return finite(number_in(value) if isinstance(value, str) else value)
    if value is None or (getattr(value, "shape", None) != () and _size(value) > _LARGEST_ANSWER):
        return None
    text = _canonical(value, top=True)
    return text if len(text) <= 40 else digest(text)[:16]


def _size(value: Any) -> int:
    return len(value) if hasattr(value, "__len__") else 1


def _canonical(value: Any, top: bool = False) -> str:
    if (number := finite(value)) is not None:
        return f"{number:.12g}" if number % 1 == 0 else f"{number:.4g}"
    if isinstance(value, Mapping):
        value, top = list(value.items()), True
    if (items := _ordered(value)) is None:
        return folded(str(scalar(value)))
    texts = [_canonical(item) for item in items]
    return f"({','.join(sorted(texts) if top else texts)})"


def _ordered(value: Any) -> list[Any] | None:
    return sorted(value, key=repr) if isinstance(value, set | frozenset) else as_items(value)


def _leaves(label: str, value: Any, most: int) -> Iterator[tuple[str, float]]:
    if isinstance(value, str):
        return
    if (number := finite(value)) is not None:
        yield label, literal(number)
        return
    if is_frame(value):
        value = {name: column.tolist() for name, column in value.head(most).items()}
    members = as_mapping(value) or dict(enumerate((_ordered(value) or [])[:most]))
    for key, member in islice(members.items(), most):
        yield from _leaves(f"{label}[{key!r}]", member, most)
