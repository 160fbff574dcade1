"""Playing a test's recorded steps on one version of the code. The steps are untrusted data."""

import copy
import math
import re
from collections.abc import Mapping
from dataclasses import dataclass
from numbers import Number
from types import SimpleNamespace
from typing import Any

import numpy as np

from grader.checks.probes.objects import is_library
from grader.checks.probes.recording.steps import OPERATORS, TYPES, UNDER_TEST, CannotFollow
from grader.checks.probes.watching.arguments import is_unchanged

_IDENTITY = re.compile(r" at 0x[0-9a-fA-F]+>|<class '\w+\.")
"""Text like this tells versions apart by their names, and not by what they do."""
_DICT_VIEWS: tuple[type, ...] = (type({}.keys()), type({}.values()), type({}.items()))
_ARRAY_MEMBERS = ("all", "any", "max", "mean", "min", "ndim", "shape", "size", "sum", "tolist")


@dataclass(frozen=True)
class Failed:
    place: Any
    error: str
    """The class of the exception. Its message might give the solution's result away."""


def first_failure(steps: Any, version: Any, is_right: bool = False) -> Failed | None:
    """Raises `CannotFollow`."""
    player = _Player(version)
    try:
        player.play(steps)
    except _Stop:  # Only steps that were tampered with stop outside a function.
        return None
    except MemoryError:
        raise CannotFollow from None
    except Exception as error:
        # The test may have read its own list after the call, and so recorded the old contents.
        if is_right and not all(is_unchanged(*pair) for pair in player.lent):
            raise CannotFollow from None
        return Failed(player.place, type(error).__name__)
    return None


class _Stop(BaseException):
    pass


class _Player:
    def __init__(self, version: Any) -> None:
        self.place: Any = None
        self.lent: list[tuple[Any, Any]] = []
        """Each container that the test passed in, as it is and as it was."""
        self._results: dict[int, Any] = {UNDER_TEST: version}
        self._caught: BaseException | None = None

    def play(self, steps: Any) -> None:
        for action, self.place, number, *details in steps:
            result = self._results[number] = getattr(self, f"_do_{action}")(self.place, *details)
            if isinstance(result, str) and _IDENTITY.search(result):
                raise CannotFollow

    def _get(self, operand: Any) -> Any:
        kind, body = operand
        if kind == "value":
            return copy.deepcopy(body)
        if kind == "result":
            if body not in self._results:  # It was set in a branch that was not taken.
                raise CannotFollow
            return self._results[body]
        if kind == "type":
            return TYPES[body]
        items = list(map(self._get, body))
        if kind == "range":
            return range(*items)
        return (
            dict(zip(items[::2], items[1::2], strict=True))
            if kind == "dict"
            else TYPES[kind](items)
        )

    def _apply(self, function: Any, args: Any, kwargs: Any) -> Any:
        named = {key: self._get(each) for key, each in kwargs.items()}
        return function(*map(self._get, args), **named)

    def _do_keep(self, place: Any, operand: Any) -> Any:
        return self._get(operand)

    def _do_lend(self, place: Any, value: Any) -> Any:
        self.lent.append((copy.deepcopy(value), value))
        return self.lent[-1][0]

    def _do_call(self, place: Any, function: Any, args: Any, kwargs: Any) -> Any:
        return self._apply(self._get(function), args, kwargs)

    def _do_operate(self, place: Any, name: str, args: Any, kwargs: Any) -> Any:
        if name == "type" and (len(args) != 1 or callable(self._get(args[0]))):
            raise CannotFollow
        result = self._apply(_Approx if name == "approx" else OPERATORS[name], args, kwargs)
        if name == "type" and result not in TYPES.values() and is_library(result.__module__):
            raise CannotFollow
        return result

    def _do_attribute(self, place: Any, operand: Any, name: str) -> Any:
        owner = self._get(operand)
        if not _may_read(owner, name):
            raise CannotFollow
        return getattr(owner, name)

    def _do_claim(self, place: Any, operand: Any) -> None:
        if not self._get(operand):
            raise AssertionError

    def _do_join(self, place: Any, name: str, first: Any, steps: Any, second: Any) -> Any:
        if bool(value := self._get(first)) != (name == "And"):
            return value
        self.play(steps)
        return self._get(second)

    def _do_if(self, place: Any, test: Any, then: Any, otherwise: Any) -> None:
        self.play(then if self._get(test) else otherwise)

    def _do_try(self, place: Any, kinds: Any, attempt: Any, handler: Any, otherwise: Any) -> None:
        self.play(handler if self._catches(kinds, attempt) else otherwise)

    def _do_raises(self, place: Any, kinds: Any, steps: Any, pattern: Any, number: int) -> None:
        if not self._catches(kinds, steps) or not re.search(pattern or "", str(self._caught)):
            self.place = place
            raise AssertionError
        self._results[number] = SimpleNamespace(value=self._caught, type=type(self._caught))

    def _do_error(self, place: Any) -> Any:
        return self._caught

    def _do_assign(self, place: Any, number: int, operand: Any) -> None:
        self._results[number] = self._get(operand)

    def _do_for(self, place: Any, items: Any, numbers: Any, unpacks: bool, steps: Any) -> None:
        for item in self._get(items):
            self._results.update(zip(numbers, item if unpacks else [item], strict=True))
            self.play(steps)

    def _do_function(self, place: Any, steps: Any, last: Any) -> Any:
        try:
            self.play(steps)
        except _Stop as stop:
            return stop.args[0]
        return self._get(last)

    def _do_stop(self, place: Any, operand: Any) -> None:
        raise _Stop(self._get(operand))

    def _catches(self, kinds: Any, steps: Any) -> bool:
        try:
            self.play(steps)
        except Exception as error:
            if not any(base.__name__ in kinds for base in type(error).__mro__):
                raise
            self._caught = error
            return True
        return False


def _may_read(owner: Any, name: str) -> bool:
    """Nothing that leads to code, a frame or a file. `format` can read any attribute."""
    if name.startswith("_") or name in ("format", "format_map"):
        return False
    if isinstance(owner, type):
        return any(name in vars(each) for each in owner.__mro__ if not is_library(each.__module__))
    if isinstance(owner, np.ndarray | np.generic):
        return name in _ARRAY_MEMBERS
    if isinstance(owner, BaseException):
        return name == "args" or name in vars(owner)
    plain = (*TYPES.values(), *_DICT_VIEWS, SimpleNamespace)
    return isinstance(owner, plain) or not is_library(type(owner).__module__)


class _Approx:
    """As `pytest.approx`, which may not be installed where the marking is done."""

    __array_ufunc__ = None

    def __init__(
        self, expected: Any, rel: Any = None, abs: Any = None, nan_ok: Any = False
    ) -> None:
        self._expected, self._options = expected, (rel, abs, nan_ok)

    def __eq__(self, got: Any) -> bool:
        want, (rel, absolute, nan_ok) = self._expected, self._options
        if isinstance(want, Mapping):
            is_alike = isinstance(got, Mapping) and got.keys() == want.keys()
            return is_alike and all(_Approx(want[k], *self._options) == got[k] for k in want)
        if isinstance(want, list | tuple | np.ndarray):
            is_alike = hasattr(got, "__len__") and len(got) == len(want)
            return is_alike and all(
                _Approx(w, *self._options) == g for w, g in zip(want, got, strict=True)
            )
        numbers: list[Any] = [each for each in (got, want) if isinstance(each, Number)]
        if len(numbers) < 2 or got == want or isinstance(want, bool):
            return bool(got == want)
        if want != want or abs(numbers[1]) == math.inf:
            return bool(nan_ok and want != want and got != got)
        relative = (1e-6 if absolute is None else 0) if rel is None else rel
        room = max(relative * abs(want), 1e-12 if absolute is None else absolute)
        return bool(abs(got - want) <= room)
