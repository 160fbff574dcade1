"""A quick guess at whether a result would be accepted. Only the judge's word counts."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from numbers import Number
from typing import Any

import numpy as np

from grader.checks.probes.spec import Call
from grader.checks.probes.value_kinds import Record
from grader.checks.probes.values import plain_result

_FLAT = frozenset({int, str, bool, type(None)})
_PLAIN = _FLAT | {float, list, tuple, set, frozenset, dict}
_ROWS = (list, tuple)
_SETS = (set, frozenset)


@dataclass(frozen=True)
class Likeness:
    relative: float = 0.0
    absolute: float = 0.0
    any_order: bool = False
    strict: bool = False
    prints: bool = False
    arguments: str = ""
    """ "unchanged", "compared", or empty where they do not count."""
    any_result: bool = False
    """Whether only effects count."""

    def settled(self, value: Any) -> Any:
        """`value` as built-in types. A generator is run to its end."""
        if type(value) in _PLAIN:
            return value
        value = plain_result(value, self.strict)
        if isinstance(value, Record):
            return dict(value.fields)
        if hasattr(value, "columns"):
            return value.to_dict("list")
        return value.tolist() if hasattr(value, "tolist") else value

    def same(self, got: Any, want: Any, is_outer: bool = True) -> bool:
        kind = type(want)
        if kind in _FLAT and type(got) is kind:
            return bool(got == want) or (kind is int and self._close(got, want))
        if self.strict and type(got) is not kind:
            return False
        got, want = self.settled(got), self.settled(want)
        if isinstance(want, _ROWS + _SETS):
            if not isinstance(got, _ROWS + _SETS) or len(got) != len(want):
                return False
            if isinstance(want, _SETS) or (is_outer and self.any_order):
                got, want = sorted(got, key=_order), sorted(want, key=_order)
            elif isinstance(got, _SETS) and len(got) > 1:
                return False
            return all(self.same(*pair, False) for pair in zip(got, want, strict=True))
        if isinstance(want, Mapping):
            has_keys = isinstance(got, Mapping) and got.keys() == want.keys()
            return has_keys and all(self.same(got[key], want[key], False) for key in want)
        if isinstance(got, Number) and isinstance(want, Number):
            return isinstance(got, bool) == isinstance(want, bool) and self._close(got, want)
        return bool(np.all(got == want)) if type(got) is type(want) else False

    def _close(self, got: Any, want: Any) -> bool:
        if got == want or (got != got and want != want):
            return True
        if type(got) is type(want) is int and self.relative <= 1e-6 and self.absolute < 1:
            return False
        return bool(abs(got - want) <= max(self.relative * abs(want), self.absolute) * 1.000001)


@dataclass(frozen=True)
class Tests:
    """One part's. Each script is a call, and for a class the calls of its methods."""

    scripts: Sequence[Sequence[Call]]
    likeness: Likeness
    forbidden: Sequence[str] = ()
    """The functions and methods that no edit may bring in."""


def nearness(got: Any, want: Any) -> int:
    """From 0 to 3, how near a wrong result is. It only steers the search."""
    if isinstance(want, _ROWS) and isinstance(got, _ROWS):
        shorter = min(len(got), len(want))
        starts_alike = shorter > 0 and repr(got[0]) == repr(want[0])
        return 1 + starts_alike + (len(got) == len(want))
    return 2 if type(got) is type(want) else 0


def _order(item: Any) -> Any:
    if isinstance(item, _ROWS):
        return 2, list(map(_order, item))
    return (0, item) if isinstance(item, int | float) else (1, repr(item))
