"""Counting the steps that a function takes on small and on large inputs. No clock is read."""

import contextlib
import copy
import sys
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from types import FrameType
from typing import Any, Self

from grader.checks.probes.code_use import OwnLines, WatchedCalls, forget_cached
from grader.checks.probes.counted_values import counting_copier
from grader.checks.probes.observation import Observation
from grader.checks.probes.observe import observe
from grader.checks.probes.probe import Probe
from grader.checks.probes.spec import Call, Calls, calls_from_json, calls_to_json
from grader.checks.probes.watching.output import captured_output

MOST_STEPS = 3_000_000
"""For the calls of one size together."""


class _TooMany(BaseException):
    """Stops work that has already taken too many steps."""


class _Counter:
    """A step is a line of the work's own code, or one thing done with a counted value."""

    def __init__(self, limit: int) -> None:
        self.steps, self._limit, self._is_on = 0, limit, False
        self._hook = OwnLines(self._line)

    def spend(self, steps: int) -> None:
        if self._is_on:
            self.steps += steps
            if self.steps > self._limit:
                raise _TooMany

    @contextlib.contextmanager
    def counting(self) -> Iterator[None]:
        before, self._is_on = sys.gettrace(), True
        sys.settrace(self._hook)
        try:
            yield
        finally:
            sys.settrace(before)
            self._is_on = False

    def _line(self, frame: FrameType, event: str, argument: Any) -> Any:
        if event == "line":
            self.spend(1)
        return self._line


@dataclass(frozen=True)
class Counted(Probe):
    """Count the steps of the `small` and `large` calls, and observe the results of all calls.

    The value holds the "steps" of each size and what the code "uses". Counting stops as soon as
    the work is too much, and then only the first calls have outcomes.
    """

    calls: tuple[Call, ...]
    small: tuple[Call, ...]
    large: tuple[Call, ...]
    factor: float
    """How many times the steps of the small calls the large ones may take."""
    floor: int
    """The small calls count as at least this many steps, so that a lucky one sets no standard."""
    seed: int = 0
    sought: tuple[str, ...] = ()

    def to_json(self) -> dict[str, Any]:
        groups = [calls_to_json(each) for each in (self.calls, self.small, self.large)]
        rest = [self.factor, self.floor, self.seed]
        return {"groups": groups, "rest": rest, "sought": list(self.sought)}

    @classmethod
    def from_json(cls, data: Mapping[str, Any]) -> Self:
        calls, small, large = map(calls_from_json, data["groups"])
        factor, floor, seed = data["rest"]
        return cls(data["name"], calls, small, large, factor, floor, seed, tuple(data["sought"]))

    def limit(self, small_steps: int) -> int:
        return min(MOST_STEPS, int(self.factor * max(small_steps, self.floor)))

    def look(self, target: Any, namespace: Mapping[str, Any]) -> Observation:
        steps = [_steps(target, self.small, MOST_STEPS, namespace)]
        calls = self.calls
        if steps[0] <= MOST_STEPS:
            calls += self.small
            steps.append(_steps(target, self.large, self.limit(steps[0]), namespace))
        is_quick = len(steps) == 2 and steps[1] <= self.limit(steps[0])
        plain = Calls(self.name, calls + self.large * is_quick, self.seed)
        seen = observe(WatchedCalls.around(plain, self.sought), namespace)
        if seen.state != "ok":
            return seen
        return replace(seen, value={"steps": steps, "uses": seen.value})


def _steps(
    function: Callable[..., Any], calls: tuple[Call, ...], limit: int, namespace: Mapping[str, Any]
) -> int:
    """The larger of two counts, with plain values and with counted ones; `limit + 1` if over.

    Code that asks `type(x) is int` may refuse counted values, and its lines still count.
    """
    most = 0
    for is_counted in (False, True):
        counter = _Counter(limit)
        convert = counting_copier(counter.spend) if is_counted else lambda value: value
        for each in calls:
            args, kwargs = copy.deepcopy((each.args, dict(each.kwargs)))
            args, kwargs = convert(args), {key: convert(item) for key, item in kwargs.items()}
            forget_cached(namespace)
            # An error is reported from the ordinary call that follows.
            ignored = contextlib.suppress(Exception, SystemExit, _TooMany)
            with captured_output(), ignored, counter.counting():
                function(*args, **kwargs)
            if counter.steps > limit:
                return limit + 1
        most = max(most, counter.steps)
    return most
