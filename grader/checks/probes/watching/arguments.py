"""Telling whether a call changed what it was given."""

import io
import pickle
from operator import is_
from types import FunctionType
from typing import Any

import numpy as np

from grader.checks.probes.value_kinds import Opaque


def is_unchanged(now: Any, was: Any) -> bool:
    """`now` began as a copy of `was`. The walk follows `was`, so the call cannot lengthen it."""
    if now is was:
        return True
    if type(now) is not type(was):
        return False
    if isinstance(was, list | tuple):
        if len(now) != len(was):
            return False
        return all(map(is_, now, was)) or all(map(is_unchanged, now, was))
    if isinstance(was, dict):
        return now.keys() == was.keys() and all(is_unchanged(now[k], v) for k, v in was.items())
    if isinstance(was, np.ndarray):
        if now.shape != was.shape or now.dtype != was.dtype:
            return False
        if was.dtype == object:
            return is_unchanged(now.tolist(), was.tolist())
        return bool(np.array_equal(now, was, equal_nan=was.dtype.kind in "fcmM"))
    if hasattr(was, "equals"):  # pandas
        return bool(now.equals(was)) and now.index.names == was.index.names
    return isinstance(was, Opaque) or bool(now == was) or (now != now and was != was)


class _Walker(pickle.Pickler):
    def reducer_override(self, value: Any) -> Any:
        # A notebook's classes and functions cannot be pickled by name.
        is_code = isinstance(value, type | FunctionType) and value is not str
        return (str, (value.__qualname__,)) if is_code else NotImplemented


def state_of(thing: Any) -> object:
    """Equal results mean that `thing` holds the same. Pickle only walks: nothing is loaded."""
    sink = io.BytesIO()
    try:
        _Walker(sink).dump(thing)
    except Exception:
        return object()
    return sink.getvalue()
