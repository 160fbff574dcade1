"""A call as the Python that an author would type."""

import math
from typing import Any

import numpy as np

from grader.checks.answers.compare.reading import is_frame, is_series
from grader.checks.probes.spec import Call, Rng


def call_source(call: Call) -> str:
    named = (f"{name}={_source(each)}" for name, each in call.kwargs.items())
    return f"call({', '.join([*map(_source, call.args), *named])})"


def _source(value: Any) -> str:
    if isinstance(value, Rng):
        return "RNG"
    if isinstance(value, float):
        return repr(float(value)) if math.isfinite(value) else f"float('{value}')"
    if isinstance(value, dict):
        return f"{{{', '.join(f'{_source(k)}: {_source(x)}' for k, x in value.items())}}}"
    if isinstance(value, list):
        return f"[{', '.join(map(_source, value))}]"
    if isinstance(value, tuple):
        return f"({', '.join(map(_source, value))}{',' * (len(value) == 1)})"
    if isinstance(value, set | frozenset):
        items = f"{{{', '.join(sorted(map(_source, value)))}}}" if value else ""
        return items if items and type(value) is set else f"{type(value).__name__}({items})"
    if isinstance(value, np.ndarray):
        if not value.size:
            return f"np.empty({value.shape}, dtype={value.dtype.name!r})"
        return f"np.array({_source(value.tolist())}{_dtype(value, np.array(value.tolist()))})"
    if is_frame(value) or is_series(value):
        return _table(value)
    return f"pd.{value!r}" if type(value).__module__.startswith("pandas") else repr(value)


def _table(value: Any) -> str:
    labels = value.index.tolist()
    index = "" if labels == list(range(len(value))) else f", index={_source(labels)}"
    if is_series(value):
        name = "" if value.name is None else f", name={_source(value.name)}"
        kind = _dtype(value, type(value)(value.tolist()))
        return f"pd.Series({_source(value.tolist())}{index}{name}{kind})"
    columns = {name: column.tolist() for name, column in value.items()}
    read = type(value)(columns).dtypes
    kinds = {name: str(kind) for name, kind in value.dtypes.items() if kind != read[name]}
    return f"pd.DataFrame({_source(columns)}{index})" + (f".astype({kinds})" if kinds else "")


def _dtype(value: Any, as_read: Any) -> str:
    return "" if value.dtype == as_read.dtype else f", dtype={str(value.dtype)!r}"
