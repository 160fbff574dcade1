"""The filters with which a solution template prints its parameters."""

import datetime
import math
import pprint
from collections.abc import Callable, Mapping
from decimal import Decimal
from fractions import Fraction
from typing import Any

from jinja2 import Undefined

from grader.checks.answers.compare.reading import is_frame


class _Literal(str):
    """Source text that `pprint` leaves as it is."""

    def __repr__(self) -> str:
        return str(self)


def _defined(value: Any) -> Any:
    if isinstance(value, Undefined):
        value._fail_with_undefined_error()
    return value


def _builtin(value: Any) -> Any:
    """`value` made of things whose `repr` is Python that needs no import."""
    value = _defined(value)
    if is_frame(value):
        return _builtin(value.to_dict("list"))
    if hasattr(value, "tolist"):
        return _builtin(value.tolist())
    if isinstance(value, Mapping):
        return {_builtin(key): _builtin(item) for key, item in value.items()}
    if isinstance(value, set | frozenset):
        members = sorted(repr(_builtin(item)) for item in value)
        return _Literal("{" + ", ".join(members) + "}" if members else "set()")
    if isinstance(value, list | tuple):
        return (tuple if isinstance(value, tuple) else list)(map(_builtin, value))
    if isinstance(value, Fraction):
        whole = value.denominator == 1
        return value.numerator if whole else _Literal(f"({value.numerator} / {value.denominator})")
    if isinstance(value, Decimal):
        return _Literal(value)
    if isinstance(value, float) and not math.isfinite(value):
        return _Literal(f'float("{value}")')
    return value.isoformat() if isinstance(value, datetime.date) else value


def py(value: Any) -> str:
    """Python source for `value`. A DataFrame becomes a dictionary of columns."""
    source = _builtin(value)
    text = repr(source)
    return text if len(text) <= 88 else pprint.pformat(source, compact=True, sort_dicts=False)


def tex(value: Any) -> str:
    """A number as LaTeX."""
    if isinstance(_defined(value), Fraction) and value.denominator != 1:
        return f"{'-' if value < 0 else ''}\\frac{{{abs(value.numerator)}}}{{{value.denominator}}}"
    if not isinstance(value, float):
        return str(value)
    if math.isinf(value):
        return r"\infty" if value > 0 else r"-\infty"
    digits, _, power = f"{value:.12g}".partition("e")
    if not power:
        return digits
    return f"10^{{{int(power)}}}" if digits == "1" else f"{digits} \\times 10^{{{int(power)}}}"


def table(value: Any) -> str:
    """A DataFrame, or a dictionary of columns, as a Markdown table."""
    columns = value.to_dict("list") if is_frame(value) else dict(_defined(value))
    rows = [list(columns), ["---"] * len(columns), *zip(*columns.values(), strict=True)]
    return "\n".join(
        "| " + " | ".join(str(cell).replace("|", "\\|") for cell in row) + " |" for row in rows
    )


def csv(value: Any) -> str:
    """A DataFrame as CSV text, without its index or a final line end."""
    return _defined(value).to_csv(index=False, lineterminator="\n").removesuffix("\n")


FILTERS: dict[str, Callable[..., str]] = {"py": py, "tex": tex, "table": table, "csv": csv}
