"""Values and calls as short text, at a cost that does not grow with their size."""

from collections.abc import Iterable, Mapping
from fractions import Fraction
from itertools import islice
from typing import Any

import numpy as np

from grader.checks.answers.compare.reading import is_frame, is_series, scalar
from grader.checks.probes.observation import Outcome
from grader.checks.probes.spec import Call, Lookup, Rng
from grader.checks.probes.value_kinds import Record

_ITEMS = 12
_DEPTH = 3
_TABLES = 4


def show(value: Any, width: int = 300, tables: list[Any] | None = None) -> str:
    """With `tables`, each DataFrame is added to that list, and written as "table 1" and so on."""
    text = _text(value, 0, tables)
    return text if len(text) <= width else text[: width - 3] + "..."


def show_call(name: str, call: Call, tables: list[Any] | None = None) -> str:
    arguments = [show(each, 90, tables) for each in call.args]
    arguments += [f"{key}={show(each, 90, tables)}" for key, each in call.kwargs.items()]
    return f"{name}({', '.join(arguments)})"


def show_outcome(outcome: Outcome, tables: list[Any] | None = None) -> str:
    if outcome.raised:
        return f"raised {outcome.raised}"
    return f"returned {show(outcome.value, tables=tables)}"


def _listed(texts: Iterable[str], count: int, depth: int) -> str:
    room = _ITEMS if depth < _DEPTH else 0
    return ", ".join([*islice(texts, room), *(["..."] if count > room else [])])


def _text(value: Any, depth: int, tables: list[Any] | None = None) -> str:
    def each(items: Iterable[Any], count: int) -> str:
        return _listed((_text(item, depth + 1, tables) for item in items), count, depth)

    if isinstance(value, np.generic) or (isinstance(value, np.ndarray) and not value.ndim):
        return _text(scalar(value), depth)
    if isinstance(value, float):
        return repr(float(f"{value:.12g}"))
    if isinstance(value, int | Fraction) and not isinstance(value, bool):
        vast = max(value.numerator.bit_length(), value.denominator.bit_length()) > 1000
        return "<a number of over 300 digits>" if vast else str(value)
    if isinstance(value, str | bytes):
        return repr(value[:300])
    if isinstance(value, Rng | Lookup):
        return "rng" if isinstance(value, Rng) else "<function>"
    if isinstance(value, Record):
        fields = (f"{name[:40]}={_text(item, depth + 1)}" for name, item in value.fields.items())
        return f"{value.type_name}({_listed(fields, len(value.fields), depth)})"
    if isinstance(value, Mapping):
        pairs = (f"{_text(k, depth + 1)}: {_text(v, depth + 1, tables)}" for k, v in value.items())
        return f"{{{_listed(pairs, len(value), depth)}}}"
    if isinstance(value, set | frozenset):
        # Sorted, so that a regrade gives the same text whatever the hash seed.
        texts = sorted(_text(item, depth + 1) for item in islice(value, 200 if depth < 2 else 12))
        return f"{{{_listed(texts, len(value), depth)}}}" if value else "set()"
    if isinstance(value, tuple):
        return f"({each(value, len(value))}{',' if len(value) == 1 else ''})"
    if isinstance(value, list | np.ndarray):
        return f"[{each(value, len(value))}]"
    if is_series(value):
        return f"Series([{each(value.iloc[:_ITEMS], len(value))}])"
    if is_frame(value):
        if tables is not None and len(tables) < _TABLES:
            tables.append(value)
            return f"table {len(tables)}"
        rows = each(value.iloc[:_ITEMS, :_ITEMS].itertuples(index=False, name=None), len(value))
        return f"<table of {len(value):,} rows; {each(value.columns, value.shape[1])}: {rows}>"
    return "..." if value is Ellipsis else repr(value)[:300]
