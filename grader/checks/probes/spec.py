"""The fixed set of probes. A probe is data: it ships no code to the runner."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from grader.checks.probes.values import decode, encode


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
class Read:
    """Observe the value of `name`."""

    name: str


@dataclass(frozen=True)
class Calls:
    """Call `name` once with each set of arguments."""

    name: str
    calls: tuple[Call, ...]
    seed: int = 0


@dataclass(frozen=True)
class Sample:
    """Call `name` `draws` times with each set of arguments."""

    name: str
    calls: tuple[Call, ...]
    draws: int
    seed: int = 0


@dataclass(frozen=True)
class Sequences:
    """For each script, call `name` with its first item, then the result's methods with the rest."""

    name: str
    scripts: tuple[tuple[Call, ...], ...]
    seed: int = 0
    watch_object: bool = False
    """Whether to tell, of each step, if it changed its object."""


Probe = Read | Calls | Sample | Sequences


def probe_to_json(probe: Probe) -> dict[str, Any]:
    match probe:
        case Read():
            body: dict[str, Any] = {}
        case Calls():
            body = {"calls": _calls_to_json(probe.calls), "seed": probe.seed}
        case Sample():
            body = {"calls": _calls_to_json(probe.calls), "draws": probe.draws, "seed": probe.seed}
        case Sequences():
            body = {"scripts": [_calls_to_json(s) for s in probe.scripts], "seed": probe.seed}
            body |= {"watch_object": True} if probe.watch_object else {}
    return {"kind": type(probe).__name__, "name": probe.name, **body}


def probe_from_json(data: Mapping[str, Any]) -> Probe:
    name = data["name"]
    match data["kind"]:
        case "Read":
            return Read(name)
        case "Calls":
            return Calls(name, _calls_from_json(data["calls"]), data["seed"])
        case "Sample":
            return Sample(name, _calls_from_json(data["calls"]), data["draws"], data["seed"])
        case "Sequences":
            scripts = tuple(map(_calls_from_json, data["scripts"]))
            return Sequences(name, scripts, data["seed"], data.get("watch_object", False))
    raise ValueError(f"unknown probe {data['kind']!r}")


def _calls_to_json(calls: tuple[Call, ...]) -> list[Any]:
    return [
        [
            [_argument_to_json(arg) for arg in each.args],
            {key: _argument_to_json(arg) for key, arg in each.kwargs.items()},
            each.method,
        ]
        for each in calls
    ]


def _calls_from_json(data: list[Any]) -> tuple[Call, ...]:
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
    return ["value", encode(argument)]


def _argument_from_json(data: list[Any]) -> Any:
    kind, body = data
    if kind == "rng":
        return RNG
    return Lookup(decode(body)) if kind == "lookup" else decode(body)
