"""The probes that try a function on other inputs than its tests. They hold no answer."""

import time
from collections.abc import Mapping
from dataclasses import dataclass
from random import Random
from typing import Any, Self

from grader.checks.probes.inputs.domain import Domain
from grader.checks.probes.inputs.nearby import Nearby
from grader.checks.probes.inputs.smaller import smaller
from grader.checks.probes.inputs.tracing import Tracer, Unfinished
from grader.checks.probes.inputs.trees import Tree, weight
from grader.checks.probes.observation import Observation, Outcome
from grader.checks.probes.observe import single_calls
from grader.checks.probes.probe import Probe
from grader.checks.probes.spec import Call, calls_from_json, calls_to_json

MOST_STEPS = 1_000_000
_MOST_UNFINISHED = 3
_MOST_EDGES = 2
_LIGHT, _PIECES = 300, 20


def is_unfinished(outcome: Outcome) -> bool:
    return outcome.raised is not None and outcome.raised.type == Unfinished.__name__


def _ran_away(outcome: Outcome) -> bool:
    return is_unfinished(outcome) or bool(
        outcome.raised and outcome.raised.type == "RecursionError"
    )


def ample(steps: int) -> int:
    """The limit for an input like those on which the work took up to `steps`."""
    return min(MOST_STEPS, 20_000 + 50 * steps)


@dataclass(frozen=True)
class Trials(Probe):
    """Make each call with the same seed, and stop it after `steps`.

    The value has the steps of each. After a few that never end, the rest are not made.
    """

    calls: tuple[Call, ...]
    seed: int
    typed: bool
    steps: int = MOST_STEPS

    is_repeated = False

    def to_json(self) -> dict[str, Any]:
        return {**vars(self), "calls": calls_to_json(self.calls)}

    @classmethod
    def from_json(cls, data: Mapping[str, Any]) -> Self:
        rest = {key: value for key, value in data.items() if key not in ("kind", "calls")}
        return cls(calls=calls_from_json(data["calls"]), **rest)

    def look(self, target: Any, namespace: Mapping[str, Any]) -> Observation:
        tracer, outcomes, steps = Tracer(target, self.steps), list[Outcome](), []
        with single_calls(tracer, namespace, self.seed, self.typed) as make:
            for each in self.calls:
                outcomes.append(make(each))
                steps.append(tracer.steps)
                if sum(map(_ran_away, outcomes)) >= _MOST_UNFINISHED:
                    break
        return Observation("ok", steps, tuple(outcomes))


def _light_calls(domain: Domain) -> list[tuple[Tree, Call]]:
    """The author's, or where all are heavy, the lightest and some pieces of it."""
    trees = sorted(domain.trees, key=weight)
    light = [each for each in trees if weight(each) < _LIGHT]
    light = light or [trees[0], *smaller(domain, trees[0], ())[:_PIECES]]
    return [(tree, call) for tree in light if (call := domain.call(tree))]


@dataclass(frozen=True)
class Search(Trials):
    """Make the calls, and then up to `tries` near to them. One that reaches new code is built on.

    The value has the tree of each call that was made, in the domain of `calls` and `words`, and
    the places of those that reached new code.
    """

    words: tuple[str, ...] = ()
    tries: int = 0
    seconds: float = 1.0
    """Of processor time, for a function so slow that `tries` would take long."""
    course: int = 0
    """Seeds the search itself, so that each piece of work is tried on other inputs."""

    def look(self, target: Any, namespace: Mapping[str, Any]) -> Observation:
        domain, random = Domain(self.calls, self.words), Random(self.course)
        tracer, made = Tracer(target, self.steps), dict[Tree, Outcome]()
        covered: set[object] = set()
        fertile: list[Tree] = []
        with single_calls(tracer, namespace, self.seed, self.typed) as make:

            def attempt(tree: Tree, call: Call) -> int:
                made[tree] = make(call)
                if not (reached := tracer.coverage()) <= covered:
                    covered.update(reached)
                    fertile.append(tree)
                return tracer.steps

            known = _light_calls(domain)
            tracer.limit = ample(max(attempt(*each) for each in known))
            nearby, near = Nearby(domain, random, tracer.constants()), list(made)
            end, unfinished = time.process_time() + self.seconds, 0
            for _ in range(10 * self.tries):
                tree = nearby.change(random.choice(random.choice((fertile or near, near))))
                edges = None if tree in made else domain.edges(tree)
                if edges is not None and len(edges) <= _MOST_EDGES and (call := domain.call(tree)):
                    unfinished += attempt(tree, call) > tracer.limit
                    near += [] if edges else [tree]
                is_spent = len(made) >= len(known) + self.tries or time.process_time() > end
                if is_spent or unfinished >= _MOST_UNFINISHED:
                    break
        places = {tree: at for at, tree in enumerate(made)}
        value = [list(made), [places[tree] for tree in fertile]]
        return Observation("ok", value, tuple(made.values()))
