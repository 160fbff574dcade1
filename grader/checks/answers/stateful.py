"""A class, put through sequences of calls and compared with the solution's at every step."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Unpack

from numpy.random import Generator

from grader.checks.answers.compare.effects import (
    Arguments,
    Demands,
    EffectOptions,
    gives_values,
    implied_channels,
    judge_result,
    returns_nothing,
)
from grader.checks.answers.compare.objects import for_solution
from grader.checks.answers.compare.outcomes import (
    CORRECT,
    GARBLED,
    about_call,
    checked_calls,
    exception_names,
    judge_raising,
    new_seed,
)
from grader.checks.answers.compare.rules import Rules
from grader.checks.answers.compare.showing import show_call
from grader.checks.answers.compare.tolerance import DEFAULT, RESIDUE, Tolerance
from grader.checks.probes.effects import Channel
from grader.checks.probes.mending.likeness import Likeness, Tests
from grader.checks.probes.observation import Observation, Outcome
from grader.checks.probes.spec import Call, Probe, Sequences
from grader.checks.questions.answer_type import AnswerType, Case, Form, Verdict
from grader.checks.questions.example import Example
from grader.checks.questions.model import Part, PartOptions
from grader.checks.questions.variant import Variant
from grader.errors import AuthorError

MakeScripts = Callable[[Variant, Generator], Sequence[Sequence[Call]]]

_STEPS_SHOWN = 8


@dataclass(frozen=True)
class Stateful(AnswerType):
    scripts: MakeScripts
    rules: Rules
    raises: tuple[str, ...] = ()
    effects: EffectOptions = field(default_factory=EffectOptions)
    returns_none: tuple[str, ...] | None = None
    """The methods whose None counts. By default, those that also return something else."""

    gets_hints = True

    def probe(self, name: str, variant: Variant, rng: Generator) -> Sequences:
        scripts = tuple(checked_calls(name, each) for each in self.scripts(variant, rng))
        if not scripts or any(s[0].method or not all(c.method for c in s[1:]) for s in scripts):
            raise AuthorError(f'{name}: each script is [call(...), method("name", ...), ...].')
        if unknown := set(self.returns_none or ()) - {c.method for s in scripts for c in s}:
            raise AuthorError(f"{name}: no script calls {min(unknown)}, which returns_none lists.")
        return Sequences(name, scripts, new_seed(rng))

    def reference_probe(self, probe: Probe, is_mistake: bool) -> Probe:
        assert isinstance(probe, Sequences)
        return probe if is_mistake else replace(probe, watch_object=True)

    def compares_output(self, probe: Probe, expected: Observation) -> bool:
        methods = _by_method(probe, expected).items()
        return any("printed" in self.effects.channels(_implied(*each)) for each in methods)

    def quick_tests(self, probe: Probe, expected: Observation) -> Tests:
        assert isinstance(probe, Sequences)
        close, prints = self.rules.tolerance, self.compares_output(probe, expected)
        return Tests(probe.scripts, Likeness(close.relative, close.absolute, prints=prints))

    def form(self, variant: Variant) -> Form:
        return Form("a class", "callable(x)")

    def verdict(self, seen: Observation, case: Case) -> Verdict:
        assert isinstance(case.probe, Sequences)
        scripts = case.probe.scripts
        steps = [(script, at) for script in scripts for at in range(len(script))]
        if len(seen.outcomes) != len(steps):
            return GARBLED
        solution = case.solution or case.expected
        methods = _by_method(case.probe, solution)
        implied = {method: _implied(method, outcomes) for method, outcomes in methods.items()}
        strict = self.returns_none
        if strict is None:
            strict = tuple(method for method, outcomes in methods.items() if gives_values(outcomes))
        doubt, rules = None, for_solution(self.rules, solution.outcomes)
        for (script, at), got, want, model in zip(
            steps, seen.outcomes, case.expected.outcomes, solution.outcomes, strict=True
        ):
            name, call = case.probe.name, script[at]
            if got.raised or want.raised:
                story = _story(name, script, at)
                verdict = judge_raising(story, got, want, self.raises, case.is_mistake) or GARBLED
            else:
                verdict = judge_result(got, want, rules, call.method not in strict)
            channels = self.effects.channels(implied[call.method] if returns_nothing(model) else ())
            if channels and verdict.status == "correct":
                demands = Demands(channels, self.effects, self.rules, case.is_mistake)
                verdict = demands.judge(name, call, got, want)
            if verdict.status != "correct":
                verdict = about_call(verdict, _story(name, script, at), got, want)
                if verdict.status != "needs-review":
                    return verdict
                doubt = doubt or verdict
        return doubt or replace(CORRECT, answer=f"Right on all {len(scripts)} sequences of calls.")


def _by_method(probe: Probe, seen: Observation) -> dict[str, list[Outcome]]:
    assert isinstance(probe, Sequences)
    methods: dict[str, list[Outcome]] = {}
    calls = (call for script in probe.scripts for call in script)
    for call, outcome in zip(calls, seen.outcomes, strict=True):
        methods.setdefault(call.method, []).append(outcome)
    return methods


def _implied(method: str, solution: Sequence[Outcome]) -> tuple[Channel, ...]:
    """A method that changes its object is there for that, and may chatter as it likes."""
    channels = implied_channels(solution) if method else ()
    if any(each.effects.changed_object for each in solution):
        return tuple(channel for channel in channels if channel in ("files", "plots"))
    return channels


def _story(name: str, script: Sequence[Call], at: int) -> str:
    made = show_call(name, script[0])
    if not at:
        return made
    *before, last = (show_call(f"x.{each.method}", each) for each in script[1 : at + 1])
    if len(before) > _STEPS_SHOWN:
        before = [f"{len(before) - _STEPS_SHOWN} more calls", *before[-_STEPS_SHOWN:]]
    return f"After {'; '.join([f'x = {made}', *before])}, {last}"


def stateful(
    name: str,
    *,
    scripts: MakeScripts,
    tolerance: float = DEFAULT,
    absolute: float = RESIDUE,
    prints: bool | None = None,
    arguments: Arguments | None = None,
    returns_none: Sequence[str] | None = None,
    raises: Any = None,
    **options: Unpack[PartOptions],
) -> Part:
    """A class whose instances behave as the solution's do on each of `scripts(v, rng)`."""
    if not callable(scripts):
        raise AuthorError(f"{name}: write scripts=lambda v, rng: [[call(...), method(...)], ...].")
    rules = Rules(Tolerance(tolerance, absolute))
    if not isinstance(returns_none, list | tuple | None):
        raise AuthorError(f'{name}: returns_none lists methods, as in returns_none=["find"].')
    kind = Stateful(
        scripts,
        rules,
        exception_names(name, raises),
        EffectOptions(prints, arguments).checked(name),
        None if returns_none is None else tuple(returns_none),
    )
    return Part(name, kind, **options)


EXAMPLE = Example(
    "stateful('Pile', scripts=lambda v, rng: [[call([17, 41]), method('sum')]])",
    "class Pile(list):\n    def sum(self): return sum(self)",
    right=["from numpy import array as Pile"],
    wrong=["class Pile(list):\n    def sum(self): return self[-1]"],
    unreadable=["class Pile(list):\n    def sum(self): return 'a lot'"],
)
