"""Calling a student's function with some edits switched on, within a count of steps.

Steps are counted, and not seconds, so that a busy machine finds what an idle one does.
"""

import copy
import io
import pickle
import random
import re
import sys
import time
import warnings
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from itertools import repeat
from operator import length_hint
from types import FrameType
from typing import Any

import numpy as np

from grader.checks.probes.mending.likeness import Likeness, Tests, nearness
from grader.checks.probes.observe import supplier
from grader.checks.probes.spec import Call, Lookup, Rng

PREFIX = "_mend_"
"""Starts each name that the switched code reads, and that is set here."""
STOPPED, RAISED, WRONG, RIGHT = 0, 1, 2, 10
"""How a call went. `WRONG` rises by up to 3 as the result gets nearer."""

_STEPS_A_CALL = 12
"""Setting a call up takes about as long as this many turns of a loop."""
_MOST_STEPS = 2_000_000


class Stop(BaseException):
    """Ends one call that goes on too long, or builds something too large."""


def stop() -> None:
    raise Stop


@dataclass
class Trial:
    """One script, and what the solution does with it."""

    makers: list[Callable[[], Any]]
    keywords: list[str]
    methods: Sequence[Call]
    likeness: Likeness
    seed: int
    size: int
    weight: int = 0
    """The steps that it is charged, besides those that it takes."""
    want: Any = None
    raises: type[BaseException] | None = None
    printed: list[str] = field(default_factory=list)
    left: list[Any] = field(default_factory=list)
    steps: int = 0
    room: int = 0


class Trials:
    def __init__(
        self,
        namespace: dict[str, Any],
        name: str,
        source: str,
        switches: int,
        places: int,
    ) -> None:
        self._namespace, self._name = namespace, name
        with warnings.catch_warnings(action="ignore"):
            self._code = compile(source, "<mending>", "exec")
        self._keys = [f"{PREFIX}{number}" for number in range(switches)]
        self._on: Sequence[Sequence[int]] = ()
        self._is_random = bool(re.search(r"\brandom\.|\b(randint|choice|shuffle)\(", source))
        self._output = io.StringIO()
        self._unreached = bytes(places)
        self.reached = bytearray(places)
        self.spent = 0
        self.last: Any = None
        """What the last call gave, or the kind of exception that it raised."""
        self.is_calling = False
        self.slowest = 0.0
        """The processor seconds of the solution's slowest call."""
        tools = {"next": next, "size": sys.getsizeof, "stop": stop, "reached": self.reached}
        namespace.update({PREFIX + key: tool for key, tool in tools.items()})
        namespace.update(dict.fromkeys(self._keys, 0))
        words = set(re.findall(r"\w+", source))
        given = {key: namespace[key] for key in sorted(words & namespace.keys()) if key[0] != "_"}
        self._state = {key: make for key in given if (make := _remaker(given[key]))}

    def prepare(self, tests: Sequence[Tests], right: Callable[..., Any]) -> list[Trial]:
        """The lightest first, since they soonest show that an edit is no good."""
        sys.stdout = self._output
        scripts = [(script, each.likeness) for each in tests for script in each.scripts]
        trials = [self._trial(*each, seed, right) for seed, each in enumerate(scripts)]
        return sorted(trials, key=lambda each: each.steps)

    def switch(self, on: Sequence[Sequence[int]]) -> None:
        """Define the functions afresh, with each (switch, choice) of `on` and no other."""
        namespace, keys = self._namespace, self._keys
        for number, _ in self._on:
            namespace[keys[number]] = 0
        for number, choice in on:
            namespace[keys[number]] = choice
        self._on = on
        for key, make in self._state.items():
            namespace[key] = make()
        namespace["_mend_steps"], namespace["_mend_room"] = repeat(1, _MOST_STEPS), sys.maxsize
        exec(self._code, namespace)

    def forget_reached(self) -> None:
        self.reached[:] = self._unreached

    def run(self, trial: Trial) -> int:
        namespace = self._namespace
        steps = namespace["_mend_steps"] = repeat(1, trial.steps)
        namespace["_mend_room"] = trial.room
        try:
            self.is_calling = True
            arguments = [make() for make in trial.makers]
            self.last = self._call(namespace[self._name], trial, arguments)
            return self._grade(trial, arguments)
        except (Stop, MemoryError, RecursionError):
            self.last = Stop
            return STOPPED
        except (Exception, SystemExit) as error:
            self.last = type(error)
            return RIGHT if trial.raises and isinstance(error, trial.raises) else RAISED
        finally:
            self.is_calling = False
            self.spent += trial.weight + trial.steps - length_hint(steps)

    def _call(self, function: Any, trial: Trial, arguments: list[Any]) -> Any:
        if self._output.tell():
            self._output.seek(0)
            self._output.truncate()
        if self._is_random:
            random.seed(trial.seed)
            np.random.seed(trial.seed)
        if trial.keywords:
            first = len(arguments) - len(trial.keywords)
            named = dict(zip(trial.keywords, arguments[first:], strict=True))
            result = function(*arguments[:first], **named)
        else:
            result = function(*arguments)
        if trial.methods:
            return [_played(result, each, trial) for each in trial.methods]
        return trial.likeness.settled(result)

    def _grade(self, trial: Trial, arguments: list[Any]) -> int:
        like, got = trial.likeness, self.last
        if trial.raises:
            return WRONG
        if trial.methods:  # Where the solution's method returns nothing, anything will do.
            got = [w if w is None else g for g, w in zip(got, trial.want, strict=True)]
        if not (like.any_result or like.same(got, trial.want)):
            return WRONG + nearness(got, trial.want)
        if like.prints and self._printed(like) != trial.printed:
            return WRONG + nearness(self._printed(like), trial.printed)
        if like.arguments:
            for mine, right in zip(arguments, trial.left, strict=True):
                is_data = not (callable(mine) or isinstance(mine, np.random.Generator))
                if is_data and not like.same(mine, right, like.any_result):
                    return WRONG + nearness(mine, right)
        return RIGHT

    def _printed(self, like: Likeness) -> list[str]:
        lines = [line.rstrip() for line in self._output.getvalue().strip("\n").split("\n")]
        return sorted(lines) if like.any_order else lines

    def _trial(
        self, script: Sequence[Call], like: Likeness, seed: int, right: Callable[..., Any]
    ) -> Trial:
        call, methods = script[0], script[1:]
        given = [*call.args, *call.kwargs.values()]
        size = _size([*given, *([each.args] for each in methods)])
        trial = Trial(
            [_maker(g, seed) for g in given], list(call.kwargs), methods, like, seed, size
        )
        with suppress(Exception):  # A library's first call does work that later ones do not.
            self._call(right, trial, [make() for make in trial.makers])
        lines = elsewhere = 0

        def count(*_: Any) -> Any:
            nonlocal lines
            lines += 1
            return count

        def enter(frame: FrameType, *_: Any) -> Any:
            nonlocal elsewhere
            elsewhere += 1
            return count if frame.f_globals is self._namespace else None

        started = time.process_time()
        sys.settrace(enter)
        try:
            arguments = [make() for make in trial.makers]
            trial.want = self._call(right, trial, arguments)
        except Exception as error:
            trial.raises = type(error)
        finally:
            sys.settrace(None)
        self.slowest = max(self.slowest, time.process_time() - started)
        trial.printed = self._printed(like)
        is_unchanged = like.arguments == "unchanged"
        trial.left = [make() for make in trial.makers] if is_unchanged else arguments
        # A beginner's loop may well do what the solution leaves to a built-in or a formula.
        reach = max((abs(each) for each in given if type(each) is int), default=0)
        trial.steps = min(60 + 8 * lines + 3 * size**2 + 2 * min(reach, 5_000), _MOST_STEPS)
        trial.room = 4_000 + 64 * (size + _size(trial.want)) + 16 * trial.steps
        trial.weight = _STEPS_A_CALL + size // 8 + 2 * elsewhere
        return trial


def _played(thing: Any, call: Call, trial: Trial) -> Any:
    """What a method gives, or the name of what it raises."""
    try:
        member = getattr(thing, call.method)
        if callable(member) or call.args or call.kwargs:
            named = {key: _maker(each, trial.seed)() for key, each in call.kwargs.items()}
            member = member(*(_maker(each, trial.seed)() for each in call.args), **named)
        return copy.copy(trial.likeness.settled(member))
    except (MemoryError, RecursionError):
        raise
    except Exception as error:
        return type(error).__name__


def _maker(argument: Any, seed: int) -> Callable[[], Any]:
    if isinstance(argument, Rng):
        return lambda: np.random.default_rng(seed)
    if isinstance(argument, Lookup):
        return lambda: supplier(argument, None, [])()
    if _is_fixed(argument):
        return lambda: argument
    if type(argument) in (list, set) and all(map(_is_fixed, argument)):
        return argument.copy
    return supplier(argument, None, [])


def _remaker(value: Any) -> Callable[[], Any] | None:
    """What gives a global's value afresh, as one edit may have spoilt it for the next."""
    if _is_fixed(value):
        return lambda: value
    if type(value) in (list, dict, set, tuple):
        with suppress(Exception):
            return partial(pickle.loads, pickle.dumps(value))
    is_table = isinstance(value, np.ndarray) or hasattr(type(value), "iloc")
    return value.copy().copy if is_table and not isinstance(value, type) else None


def _is_fixed(value: Any) -> bool:
    if type(value) is tuple:
        return all(map(_is_fixed, value))
    return value is None or type(value) in (int, float, bool, str)


def _size(value: Any) -> int:
    if isinstance(value, list | tuple | set | frozenset):
        return 1 + sum(map(_size, value))
    if isinstance(value, dict):
        return 1 + sum(map(_size, value.values()))
    return 1 + len(value) if isinstance(value, str) else int(getattr(value, "size", 1))
