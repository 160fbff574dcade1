"""The probes that read a value or make calls, and the arguments of those calls."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Self

from grader.checks.probes.decoding import decode
from grader.checks.probes.observation import Observation
from grader.checks.probes.packing import holds_function, ship
from grader.checks.probes.probe import Idle
from grader.checks.probes.probe import Probe as Probe
from grader.checks.probes.shipped import Shipped
from grader.checks.probes.values import encode, plain


@dataclass(frozen=True)
class Rng:
    """An argument that becomes a seeded numpy `Generator`."""


RNG = Rng()


@dataclass(frozen=True)
class Lookup:
    """An argument that becomes a function backed by `table`, and records what it is asked.

    Keys are tuples of the call's positional arguments. Lists, arrays and dictionaries among the
    arguments are matched as tuples, sets as sorted tuples, and a dictionary as its sorted items.
    """

    table: Mapping[tuple[Any, ...], Any]


@dataclass(frozen=True)
class Call:
    """Arguments for one call. `method` names the method or attribute in a sequence of calls."""

    args: tuple[Any, ...] = ()
    kwargs: Mapping[str, Any] = field(default_factory=dict)
    method: str = ""


def call(*args: Any, **kwargs: Any) -> Call:
    """The arguments of one call of a student's function or class."""
    return Call(args, kwargs)


def method(name: str, /, *args: Any, **kwargs: Any) -> Call:
    """One call of a method; with no arguments, `name` may also be a plain attribute."""
    return Call(args, kwargs, name)


@dataclass(frozen=True)
class Read(Probe):
    """Observe the value of `name`."""

    runs_code = False

    def look(self, target: Any, namespace: Mapping[str, Any]) -> Observation:
        return Observation("ok", plain(target))


@dataclass(frozen=True)
class Calls(Probe):
    """Call `name` once with each set of arguments."""

    calls: tuple[Call, ...]
    seed: int = 0
    of: str = ""
    """The function, where the part has another name."""
    typed: bool = False
    """Whether to tell a list from a range, a deque or an iterator."""
    groups: tuple[int, ...] = ()
    """How many of the calls, in turn, earn each share of the credit."""

    @property
    def subjects(self) -> tuple[str, ...]:
        return (self.of or self.name,)

    def to_json(self) -> dict[str, Any]:
        extras = {"of": self.of, "typed": self.typed, "groups": list(self.groups)}
        used = {key: value for key, value in extras.items() if value}
        return {"calls": calls_to_json(self.calls), "seed": self.seed, **used}

    @classmethod
    def from_json(cls, data: Mapping[str, Any]) -> Self:
        extras = data.get("of", ""), data.get("typed", False), tuple(data.get("groups", ()))
        return cls(data["name"], calls_from_json(data["calls"]), data["seed"], *extras)


@dataclass(frozen=True)
class Sample(Probe):
    """Call `name` `draws` times with each set of arguments."""

    calls: tuple[Call, ...]
    draws: int
    seed: int = 0

    def to_json(self) -> dict[str, Any]:
        return {"calls": calls_to_json(self.calls), "draws": self.draws, "seed": self.seed}

    @classmethod
    def from_json(cls, data: Mapping[str, Any]) -> Self:
        return cls(data["name"], calls_from_json(data["calls"]), data["draws"], data["seed"])


@dataclass(frozen=True)
class Sequences(Probe):
    """For each script, call `name` with its first item, then the result's methods with the rest."""

    scripts: tuple[tuple[Call, ...], ...]
    seed: int = 0
    watch_object: bool = False
    """Whether to tell, of each step, if it changed its object."""

    def to_json(self) -> dict[str, Any]:
        body = {"scripts": [calls_to_json(each) for each in self.scripts], "seed": self.seed}
        return body | ({"watch_object": True} if self.watch_object else {})

    @classmethod
    def from_json(cls, data: Mapping[str, Any]) -> Self:
        scripts = tuple(map(calls_from_json, data["scripts"]))
        return cls(data["name"], scripts, data["seed"], data.get("watch_object", False))

    def idle_answer(self) -> Any:
        return Idle


def probe_to_json(probe: Probe) -> dict[str, Any]:
    return {"kind": type(probe).__name__, "name": probe.name, **probe.to_json()}


def calls_to_json(calls: tuple[Call, ...]) -> list[Any]:
    return [
        [
            [_argument_to_json(arg) for arg in each.args],
            {key: _argument_to_json(arg) for key, arg in each.kwargs.items()},
            each.method,
        ]
        for each in calls
    ]


def calls_from_json(data: list[Any]) -> tuple[Call, ...]:
    return tuple(
        Call(
            tuple(map(_argument_from_json, args)),
            {key: _argument_from_json(arg) for key, arg in kwargs.items()},
            name,
        )
        for args, kwargs, name in data
    )


def _argument_to_json(argument: Any) -> list[Any]:
    if isinstance(argument, Rng):
        return ["rng", None]
    if isinstance(argument, Lookup):
        return ["lookup", encode(argument.table)]
    if holds_function(argument):
        code = argument if isinstance(argument, Shipped) else ship(argument)
        return ["code", [code.entries, code.text]]
    return ["value", encode(argument)]


def _argument_from_json(data: list[Any]) -> Any:
    kind, body = data
    if kind == "rng":
        return RNG
    if kind == "code":
        return Shipped(*body)
    return Lookup(decode(body)) if kind == "lookup" else decode(body)
