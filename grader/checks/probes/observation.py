"""What a probe saw."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass
from typing import Any, Literal, get_args

from grader.checks.probes.decoding import decode
from grader.checks.probes.effects import NO_EFFECTS, Effects, effects_from_json, effects_to_json
from grader.checks.probes.trouble import Trouble, trouble_from_json
from grader.checks.probes.values import encode

State = Literal["ok", "blank", "undefined", "error", "too-large", "timeout", "out-of-memory"]


@dataclass(frozen=True)
class Failure:
    """An exception, with the line of the student's own code that raised it."""

    type: str
    message: str
    cell: str = ""
    line: int = 0
    code: str = ""
    bases: tuple[str, ...] = ()
    """The names of the exception's base classes, nearest first."""
    trouble: Trouble | None = None
    """What this machine refused or lacked, if that was the cause."""

    def __str__(self) -> str:
        return f"{self.type}: {self.message}" if self.message else self.type


@dataclass(frozen=True)
class Outcome:
    """One call: what it returned or raised, and the keys it asked of a `Lookup`, in order.

    For a `Sample`, `value` holds all the draws of one input: a float array when every draw is a
    real number or a boolean, otherwise a list.
    """

    value: Any = None
    raised: Failure | None = None
    lookups: tuple[Any, ...] = ()
    effects: Effects = NO_EFFECTS
    """What else it did. The draws of a `Sample` are not watched."""


@dataclass(frozen=True)
class Observation:
    """The result of one probe.

    When `state` is "ok", a `Read` fills `value`. `Calls` and `Sample` fill `outcomes`, one for
    each input; `Sequences` gives one for each item of each script, in order, the constructor's
    with no value. A call that raises is an outcome, since raising can be the right answer.
    """

    state: State
    value: Any = None
    outcomes: tuple[Outcome, ...] = ()
    failure: Failure | None = None


def observation_to_json(seen: Observation) -> dict[str, Any]:
    return {
        "state": seen.state,
        "value": encode(seen.value),
        "outcomes": list(map(_outcome_to_json, seen.outcomes)),
        "failure": _failure_to_json(seen.failure),
    }


def observation_from_json(data: Mapping[str, Any]) -> Observation:
    """Rebuild an observation from untrusted JSON. Raises `ValueError` when it is malformed."""
    try:
        if data["state"] not in get_args(State):
            raise ValueError("unknown state")
        outcomes = tuple(_outcome_from_json(*each) for each in data["outcomes"])
        failure = failure_from_json(data["failure"])
        return Observation(data["state"], decode(data["value"]), outcomes, failure)
    except (TypeError, LookupError, OverflowError, AttributeError) as error:
        raise ValueError(f"not an observation: {error}") from error


def _outcome_to_json(outcome: Outcome) -> list[Any]:
    data = [encode(outcome.value), _failure_to_json(outcome.raised), encode(list(outcome.lookups))]
    return data if outcome.effects is NO_EFFECTS else [*data, effects_to_json(outcome.effects)]


def _outcome_from_json(value: Any, raised: Any, lookups: Any, effects: Any = None) -> Outcome:
    done = NO_EFFECTS if effects is None else effects_from_json(effects)
    return Outcome(decode(value), failure_from_json(raised), tuple(decode(lookups)), done)


def failure_from_json(data: Mapping[str, Any] | None) -> Failure | None:
    if data is None:
        return None
    texts = {key: str(data[key])[:500] for key in ("type", "message", "cell", "code")}
    bases = tuple(str(name)[:100] for name in data.get("bases", ())[:20])
    line, trouble = min(max(int(data["line"]), 0), 10**9), trouble_from_json(data.get("trouble"))
    return Failure(line=line, bases=bases, trouble=trouble, **texts)


def _failure_to_json(failure: Failure | None) -> dict[str, Any] | None:
    return None if failure is None else asdict(failure)
