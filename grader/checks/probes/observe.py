"""Running a probe against a namespace: a student's, a solution's or a named mistake's."""

import copy
import dis
import linecache
import random
import traceback
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from itertools import repeat, starmap
from numbers import Real
from types import FunctionType
from typing import Any

import numpy as np

from grader.checks.probes.effects import NO_EFFECTS
from grader.checks.probes.observation import Failure, Observation, Outcome
from grader.checks.probes.shipped import Shipped
from grader.checks.probes.spec import Call, Calls, Lookup, Probe, Rng, Sample, Sequences
from grader.checks.probes.trouble import find_trouble
from grader.checks.probes.value_kinds import TooLarge
from grader.checks.probes.values import plain, plain_result
from grader.checks.probes.watching.arguments import state_of
from grader.checks.probes.watching.output import captured_output
from grader.checks.probes.watching.watch import Lent, Watch, watching

CELL_PREFIX = "<cell "
"""Code compiled under the file name `<cell LABEL>` counts as the student's own."""

MAX_LOOKUPS = 20_000
_MUTABLE = frozenset({list, dict, set, np.ndarray})
_LOAD_GLOBAL = dis.opmap["LOAD_GLOBAL"]
_IMMUTABLE = (int, float, bool, str, bytes, type(None))


class Interrupted(BaseException):
    """Raised into student code when its time is up; `except Exception` does not catch it."""


def observe(probe: Probe, namespace: Mapping[str, Any]) -> Observation:
    """Run `probe`. Only `Interrupted`, `MemoryError` and `KeyboardInterrupt` get through."""
    name = probe.subjects[0]
    if probe.needs_name and name not in namespace:
        return Observation("undefined", None if name == probe.name else name)
    target = namespace.get(name)
    if probe.needs_name and (target is None or target is Ellipsis):
        return Observation("blank")
    try:
        if probe.runs_code and probe.needs_name and is_stub(target):
            return Observation("blank")
        if type(probe).look is not Probe.look or not isinstance(probe, Calls | Sample | Sequences):
            return probe.look(target, namespace)
        if not callable(target):
            wrong = f"{name} is a {type(target).__name__}, which cannot be called"
            return Observation("error", failure=Failure("TypeError", wrong))
        outcomes = _exercise(probe, target, namespace)
    except TooLarge as error:
        return Observation("too-large", failure=Failure("TooLarge", str(error)))
    except (Exception, SystemExit) as error:
        _raise_if_out_of_memory(error)
        return Observation("error", failure=describe(error))
    if outcomes and all(map(is_unanswered, outcomes)):
        return Observation("blank")
    return Observation("ok", outcomes=tuple(outcomes))


def is_out_of_memory(error: object) -> bool:
    # With no memory for another frame, Python 3.11 fails without saying why.
    unexplained = isinstance(error, SystemError) and "without" in str(error)
    return unexplained or isinstance(error, MemoryError)


def _raise_if_out_of_memory(error: BaseException) -> None:
    if is_out_of_memory(error):
        raise MemoryError from None


def describe(error: BaseException) -> Failure:
    """`error` with the innermost line of the student's code that it passed through."""
    cell, line, code = "", 0, ""
    for frame, number in traceback.walk_tb(error.__traceback__):
        file = frame.f_code.co_filename
        if file.startswith(CELL_PREFIX):
            cell, line = file[len(CELL_PREFIX) : -1], number or 0
            code = linecache.getline(file, line).strip()
    try:
        message = str(error)
    except Exception:
        message = ""
    bases = tuple(base.__name__ for base in type(error).__mro__[1:-1])
    trouble = find_trouble(error)
    return Failure(type(error).__name__, message[:500], cell, line, code[:300], bases, trouble)


def is_unanswered(outcome: Outcome) -> bool:
    if outcome.raised:
        return outcome.raised.type == "NotImplementedError"
    return outcome.value is Ellipsis


def is_stub(target: Any) -> bool:
    """Whether a function, or every method of a class, still does nothing but hold `...`."""
    if isinstance(target, type):
        members = [getattr(m, "fget", m) for m in vars(target).values()]
        methods = [m for m in members if isinstance(m, FunctionType)]
        return bool(methods) and all(map(is_stub, methods))
    if not isinstance(target, FunctionType):
        return False
    code = target.__code__
    if Ellipsis not in code.co_consts and _LOAD_GLOBAL in code.co_code[::2]:
        return False  # as most are, and known without reading each instruction
    in_gap = False  # a statement such as `values[:] = ...`, from its `...` to its end
    for step in dis.get_instructions(target):
        name = step.opname
        if in_gap:
            in_gap = not name.startswith(("STORE_", "RETURN_", "POP_TOP"))
        elif name.endswith("_CONST") and step.argval in (None, Ellipsis):
            in_gap = name == "LOAD_CONST" and step.argval is Ellipsis
        elif name not in ("RESUME", "NOP", "RETURN_VALUE", "POP_TOP", "STORE_FAST", "NOT_TAKEN"):
            return False
    return True


def run_once(
    action: Callable[[Any], Any], namespace: Mapping[str, Any], seed: int, typed: bool = False
) -> Outcome:
    """The outcome of `action(rng)`, with its effects."""
    with captured_output() as output, watching(output, namespace) as watch:
        return _call_once(action, Call((Rng(),)), _seeded(seed), watch, typed)


@contextmanager
def single_calls(
    function: Any, namespace: Mapping[str, Any], seed: int, typed: bool
) -> Iterator[Callable[[Call], Outcome]]:
    """Gives a way to make calls, each with the random numbers that it would get alone."""
    with captured_output() as output, watching(output, namespace) as watch:
        yield lambda call: _call_once(function, call, _seeded(seed), watch, typed)


def _seeded(seed: int) -> np.random.Generator:
    # Seeding the global generators too lets a regrade repeat for code that ignores `rng`.
    random.seed(seed)
    np.random.seed(seed % 2**32)
    return np.random.default_rng(seed)


def _exercise(
    probe: Calls | Sample | Sequences, target: Any, namespace: Mapping[str, Any]
) -> list[Outcome]:
    rng = _seeded(probe.seed)
    with captured_output() as output:
        if isinstance(probe, Sample):
            return [_sample(target, each, probe.draws, rng) for each in probe.calls]
        with watching(output, namespace) as watch:
            if isinstance(probe, Calls):
                return [_call_once(target, each, rng, watch, probe.typed) for each in probe.calls]
            plays = (_play(target, each, rng, watch, probe.watch_object) for each in probe.scripts)
            return [outcome for play in plays for outcome in play]


def _guarded(action: Callable[[], Any], lookups: list[Any], typed: bool = False) -> Outcome:
    try:
        return Outcome(plain_result(action(), typed), None, tuple(plain(lookups)))
    except TooLarge:
        raise
    except (Exception, SystemExit) as error:
        _raise_if_out_of_memory(error)
        return Outcome(None, describe(error), tuple(plain(lookups)))


def _fresh_arguments(call: Call, rng: Any, times: int) -> Iterator[tuple[Any, ...]]:
    """There are thousands, so only the arguments that need copying are made again."""

    def copies(argument: Any) -> Iterator[Any]:
        make = supplier(argument, rng, [])
        first = make()
        return repeat(first, times) if make() is first else starmap(make, repeat((), times))

    return zip(*map(copies, call.args), strict=True) if call.args else repeat((), times)


def supplier(argument: Any, rng: Any, lookups: list[Any]) -> Callable[[], Any]:
    if isinstance(argument, Rng):
        return lambda: rng
    if isinstance(argument, Lookup):
        recorder = _recorder(argument.table, lookups)
        return lambda: recorder
    if isinstance(argument, Shipped):
        return argument.build
    if isinstance(argument, _IMMUTABLE):
        return lambda: argument
    if isinstance(argument, list) and all(isinstance(item, _IMMUTABLE) for item in argument):
        return argument.copy
    if isinstance(argument, np.ndarray):
        return argument.copy
    return lambda: copy.deepcopy(argument)


def _recorder(table: Mapping[Any, Any], lookups: list[Any]) -> Callable[..., Any]:
    def look_up(*args: Any) -> Any:
        key = _as_key(args)
        if len(lookups) >= MAX_LOOKUPS:
            raise RuntimeError(f"the function passed in was called over {MAX_LOOKUPS:,} times")
        lookups.append(key)
        if key not in table:
            shown = ", ".join(map(repr, args))
            raise ValueError(f"the function passed in does not accept ({shown})")
        return table[key]

    return look_up


def _as_key(value: Any) -> Any:
    if isinstance(value, Mapping):
        return tuple(sorted(map(_as_key, value.items()), key=repr))
    if isinstance(value, set | frozenset):
        return tuple(sorted(map(_as_key, value), key=repr))
    if isinstance(value, list | tuple | np.ndarray):
        return tuple(map(_as_key, value))
    return value.item() if isinstance(value, np.generic) else value


def _watched(
    action: Callable[..., Any], call: Call, rng: Any, watch: Watch, typed: bool = False
) -> Outcome:
    """The outcome of `action` on fresh copies of the call's arguments, with its effects."""
    lookups: list[Any] = []
    lent: list[Lent] = []

    def lend(key: int | str, argument: Any) -> Any:
        given = supplier(argument, rng, lookups)()
        if given is not argument and not isinstance(argument, Rng | Lookup | Shipped):
            lent.append((key, given, argument))
        return given

    def act() -> Any:
        args = [lend(position, each) for position, each in enumerate(call.args)]
        return action(*args, **{key: lend(key, each) for key, each in call.kwargs.items()})

    outcome = _guarded(act, lookups, typed)
    effects = watch.take(lent)
    return outcome if effects is NO_EFFECTS else replace(outcome, effects=effects)


def _call_once(function: Any, call: Call, rng: Any, watch: Watch, typed: bool = False) -> Outcome:
    watch.new_page()
    return _watched(function, call, rng, watch, typed)


def _sample(function: Any, call: Call, draws: int, rng: Any) -> Outcome:
    keywords = {key: supplier(arg, rng, []) for key, arg in call.kwargs.items()}

    def with_keywords(*args: Any) -> Any:
        return function(*args, **{key: make() for key, make in keywords.items()})

    apply, arguments = with_keywords if keywords else function, _fresh_arguments(call, rng, draws)

    def draw() -> Any:
        # A function may return the same list each time, changed in place.
        values = [
            value.copy() if type(value := apply(*args)) in _MUTABLE else value for args in arguments
        ]
        if all(issubclass(kind, Real | np.bool_) for kind in set(map(type, values))):
            return np.array(values, dtype=float)
        return values

    return _guarded(draw, [])


def _play(
    constructor: Any, script: tuple[Call, ...], rng: Any, watch: Watch, watch_object: bool
) -> list[Outcome]:
    made: list[Any] = []
    first = _call_once(lambda *a, **k: made.append(constructor(*a, **k)), script[0], rng, watch)
    if first.raised:
        return [first, *[replace(first, effects=NO_EFFECTS)] * (len(script) - 1)]

    def step(call: Call) -> Outcome:
        def act(*args: Any, **kwargs: Any) -> Any:
            member = getattr(made[0], call.method)
            return member(*args, **kwargs) if callable(member) or args or kwargs else member

        before = watch_object and state_of(made[0])
        outcome = _watched(act, call, rng, watch)
        if watch_object and state_of(made[0]) != before:
            return replace(outcome, effects=replace(outcome.effects, changed_object=True))
        return outcome

    return [first, *map(step, script[1:])]
