"""A function, called on generated inputs and compared with the solution's."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Unpack

from numpy.random import Generator

from grader.checks.answers.compare.checks import Ruling, declared_credits, run_check
from grader.checks.answers.compare.effects import (
    Arguments,
    Demands,
    EffectOptions,
    gives_values,
    implied_channels,
    judge_result,
    returns_nothing,
)
from grader.checks.answers.compare.outcomes import (
    CALLABLE,
    CORRECT,
    GARBLED,
    about_call,
    checked_calls,
    exception_names,
    judge_raising,
    new_seed,
)
from grader.checks.answers.compare.reading import hashable
from grader.checks.answers.compare.rules import Rules
from grader.checks.answers.compare.showing import show_call
from grader.checks.answers.compare.tolerance import DEFAULT, RESIDUE, Tolerance
from grader.checks.probes.effects import Channel
from grader.checks.probes.observation import Observation, Outcome
from grader.checks.probes.spec import Call, Calls, Probe
from grader.checks.questions.answer_type import AnswerType, Case, Form, Verdict
from grader.checks.questions.example import Example
from grader.checks.questions.model import Part, PartOptions
from grader.checks.questions.variant import Variant
from grader.errors import AuthorError

MakeCalls = Callable[[Variant, Generator], Sequence[Call]]
Check = Callable[[Call, Outcome, Outcome, Variant], Ruling]


@dataclass(frozen=True)
class Function(AnswerType):
    calls: MakeCalls
    rules: Rules
    raises: tuple[str, ...] = ()
    check: Check | None = None
    partial_credits: tuple[float, ...] = ()
    effects: EffectOptions = field(default_factory=EffectOptions)
    returns_none: bool = False

    def probe(self, name: str, variant: Variant, rng: Generator) -> Calls:
        return Calls(name, checked_calls(name, self.calls(variant, rng)), new_seed(rng))

    def form(self, variant: Variant) -> Form:
        return CALLABLE

    def compares_output(self, probe: Probe, expected: Observation) -> bool:
        return "printed" in self.effects.channels(self._implied(expected.outcomes))

    def side_effect(self, name: str, seen: Observation) -> str:
        is_changed = any(each.effects.arguments for each in seen.outcomes)
        if is_changed and self.effects.arguments == "unchanged":
            return f"Your {name} changes what it is given, which may be the cause. Fix that first."
        return ""

    def verdict(self, seen: Observation, case: Case) -> Verdict:
        assert isinstance(case.probe, Calls)
        calls = case.probe.calls
        if len(seen.outcomes) != len(calls):
            return GARBLED
        worst: tuple[Verdict, Call, Outcome, Outcome] | None = None
        solution = (case.solution or case.expected).outcomes
        implied = self._implied(solution)
        is_free = bool(implied) and not (self.returns_none or gives_values(solution))
        for call, got, want, model in zip(
            calls, seen.outcomes, case.expected.outcomes, solution, strict=True
        ):
            trial = call, got, want
            verdict = self._judge(*trial, case, is_free)
            channels = self.effects.channels(implied if returns_nothing(model) else ())
            if channels and (verdict.credit or verdict.status == "needs-review"):
                demands = Demands(channels, self.effects, self.rules, case.is_mistake)
                done = demands.judge(case.probe.name, *trial)
                verdict = min(verdict, done, key=_rank)
            if verdict.status != "correct" and (not worst or _rank(verdict) < _rank(worst[0])):
                worst = (verdict, *trial)
                if not any(_rank(verdict)):
                    break
        if worst is None:
            return replace(CORRECT, answer=f"Right on all {len(calls)} test calls.")
        verdict, call, got, want = worst
        return about_call(verdict, show_call(case.probe.name, call), got, want)

    def _implied(self, solution: Sequence[Outcome]) -> tuple[Channel, ...]:
        """A check is handed the effects, and decides for itself."""
        return () if self.check else implied_channels(solution)

    def _judge(self, call: Call, got: Outcome, want: Outcome, case: Case, is_free: bool) -> Verdict:
        name, check = case.probe.name, self.check
        if got.raised or want.raised:
            called = show_call(name, call)
            return judge_raising(called, got, want, self.raises, case.is_mistake) or GARBLED
        if check is None:
            return judge_result(got, want, self.rules, is_free)
        if case.is_mistake:
            same_way = hashable(got.lookups) == hashable(want.lookups)
            return judge_result(got, want, self.rules, is_free) if same_way else GARBLED
        return run_check(
            name,
            lambda: check(call, got, want, case.variant),
            got.value,
            want.value,
            self.partial_credits,
        )


def _rank(verdict: Verdict) -> tuple[float, bool]:
    """A call that is surely wrong settles the part, whatever another leaves in doubt."""
    return verdict.credit, verdict.status == "needs-review"


def function(
    name: str,
    *,
    calls: MakeCalls,
    tolerance: float = DEFAULT,
    absolute: float = RESIDUE,
    any_order: bool = False,
    ordered: bool = False,
    prints: bool | None = None,
    arguments: Arguments | None = None,
    returns_none: bool = False,
    raises: Any = None,
    check: Check | None = None,
    partial_credits: Sequence[float] = (),
    **options: Unpack[PartOptions],
) -> Part:
    """A function that gives the solution's result for each of `calls(v, rng)`.

    Where the solution raises an exception named in `raises`, so must the student's.
    `check(call, got, expected, v)` replaces equality where more than one result is right.
    Where the solution returns None, its effects are compared. `prints` and `arguments` say which
    effects count on every call.
    """
    if not callable(calls):
        raise AuthorError(f"{name}: write calls=lambda v, rng: [call(...), ...].")
    if partial_credits and check is None:
        raise AuthorError(f"{name}: only a check can give partial_credits.")
    if ordered and any_order:
        raise AuthorError(f"{name}: give ordered or any_order, not both.")
    kind = Function(
        calls,
        Rules(Tolerance(tolerance, absolute), any_order=any_order, ordered=ordered),
        exception_names(name, raises),
        check,
        declared_credits(name, partial_credits),
        EffectOptions(prints, arguments).checked(name),
        returns_none,
    )
    return Part(name, kind, **options)


EXAMPLE = Example(
    "function('spread', calls=lambda v, rng: [call([58, 17]), call([-4, 90, 3])])",
    "def spread(xs): return max(xs) - min(xs)",
    right=["def spread(xs): return sorted(xs)[-1] - sorted(xs)[0]"],
    wrong=["def spread(xs): return max(xs)"],
    unreadable=["def spread(xs): return 'wide'"],
)
