"""A digest of all that a function or class can reach, to tell whether it needs probing again."""

import functools
import hashlib
import pickle
import random
from collections.abc import Iterator
from types import CellType, CodeType, FunctionType, MethodType, ModuleType, SimpleNamespace
from typing import Any

import numpy as np

_DATA_LIBRARIES = {"numpy", "pandas", "collections", "fractions", "decimal", "datetime"}
_DATA_TYPES = (complex, range, slice, functools.partial, SimpleNamespace)
_GENERATORS = (random.Random, np.random.Generator, np.random.RandomState)
_LOOKS_UP_BY_TEXT = {"globals", "eval", "exec"}


def fingerprint(name: str, namespace: dict[str, Any]) -> bytes:
    """Equal digests mean that nothing changed. Pickle only walks here: nothing is ever loaded."""
    digest = hashlib.sha1(usedforsecurity=False)
    _Walker(SimpleNamespace(write=digest.update), namespace).dump(namespace.get(name))
    return digest.digest()


class _Walker(pickle.Pickler):
    def __init__(self, sink: Any, namespace: dict[str, Any]) -> None:
        super().__init__(sink, protocol=4)
        self._namespace = namespace

    def reducer_override(self, value: Any) -> Any:
        if value is tuple:
            return NotImplemented
        parts = self._parts(value)
        # As state, the parts are walked after `value` is remembered, so cycles end.
        return NotImplemented if parts is None else (tuple, (), [parts])

    def _parts(self, value: Any) -> Any:
        kind = type(value)
        if kind is FunctionType:
            return self._function(value)
        if kind is CodeType:
            return value.co_code, value.co_consts, value.co_names, value.co_varnames
        if kind is CellType:
            return [value.cell_contents] if value != CellType() else []
        if kind is MethodType:
            return value.__func__, value.__self__
        if kind in (staticmethod, classmethod):
            return [value.__func__]
        if kind is property:
            return value.fget, value.fset
        if isinstance(value, type):
            if value.__module__ != "__main__":
                return id(value)
            return value.__bases__, {k: v for k, v in vars(value).items() if k != "_abc_impl"}
        if isinstance(value, _GENERATORS):
            return kind.__name__  # drawing from it is no change to the answer
        if kind.__module__ == "__main__":
            return None
        if kind.__module__.partition(".")[0] in _DATA_LIBRARIES and not callable(value):
            return None
        if kind in _DATA_TYPES:
            return None
        if isinstance(value, ModuleType):
            return value.__name__
        if kind.__name__ in ("getset_descriptor", "member_descriptor"):
            return kind.__name__
        return [getattr(value, "__wrapped__", None) or id(value)]

    def _function(self, function: Any) -> Any:
        if function.__globals__ is not self._namespace:
            return id(function.__code__), getattr(function, "__wrapped__", None)
        names = set(_names_in(function.__code__))
        if names & _LOOKS_UP_BY_TEXT:
            names = {name for name in self._namespace if not name.startswith("_")}
        reached = {name: self._namespace[name] for name in sorted(names) if name in self._namespace}
        defaults = function.__defaults__, function.__kwdefaults__
        return function.__code__, defaults, function.__closure__, vars(function), reached


def _names_in(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _names_in(constant)
