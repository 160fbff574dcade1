"""A function, called on generated inputs and compared with the solution's."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, Unpack

from grader.answers.compare.checks import Ruling, declared_credits, run_check
from grader.answers.compare.outcomes import (
    CALLABLE,
    CORRECT,
    GARBLED,
    about_call,
    checked_calls,
    exception_names,
    judge_raising,
    judge_returned,
    new_seed,
)
from grader.answers.compare.reading import hashable
from grader.answers.compare.rules import Rules
from grader.answers.compare.showing import show_call
from grader.answers.compare.tolerance import DEFAULT, RESIDUE, Tolerance
from grader.errors import AuthorError
from grader.probes.observation import Observation, Outcome
from grader.probes.spec import Call, Calls
from grader.questions.answer_type import AnswerType, Case, Form, Verdict
from grader.questions.model import Part, PartOptions
from grader.questions.variant import Variant

if TYPE_CHECKING:
    from numpy.random import Generator

MakeCalls = Callable[[Variant, "Generator"], Sequence[Call]]
Check = Callable[[Call, Outcome, Outcome, Variant], Ruling]


@dataclass(frozen=True)
class Function(AnswerType):
    calls: MakeCalls
    rules: Rules
    raises: tuple[str, ...] = ()
    check: Check | None = None
    partial_credits: tuple[float, ...] = ()

    def probe(self, name: str, variant: Variant, rng: "Generator") -> Calls:
        return Calls(name, checked_calls(name, self.calls(variant, rng)), new_seed(rng))

    def form(self, variant: Variant) -> Form:
        return CALLABLE

    def verdict(self, seen: Observation, case: Case) -> Verdict:
        assert isinstance(case.probe, Calls)
        calls = case.probe.calls
        if len(seen.outcomes) != len(calls):
            return GARBLED
        worst: tuple[Verdict, Call, Outcome, Outcome] | None = None
        for trial in zip(calls, seen.outcomes, case.expected.outcomes, strict=True):
            verdict = self._judge(*trial, case)
            if verdict.status != "correct" and (not worst or _rank(verdict) < _rank(worst[0])):
                worst = (verdict, *trial)
                if not any(_rank(verdict)):
                    break
        if worst is None:
            return replace(CORRECT, answer=f"Right on all {len(calls)} test calls.")
        verdict, call, got, want = worst
        return about_call(verdict, show_call(case.probe.name, call), got, want)

    def _judge(self, call: Call, got: Outcome, want: Outcome, case: Case) -> Verdict:
        name, check = case.probe.name, self.check
        if got.raised or want.raised:
            called = show_call(name, call)
            return judge_raising(called, got, want, self.raises, case.is_mistake) or GARBLED
        if check is None:
            return judge_returned(got.value, want.value, self.rules)
        if case.is_mistake:
            same_way = hashable(got.lookups) == hashable(want.lookups)
            return judge_returned(got.value, want.value, self.rules) if same_way else GARBLED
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
    raises: Any = None,
    check: Check | None = None,
    partial_credits: Sequence[float] = (),
    **options: Unpack[PartOptions],
) -> Part:
    """A function that gives the solution's result for each of `calls(v, rng)`.

    Where the solution raises an exception named in `raises`, so must the student's.
    `check(call, got, expected, v)` replaces equality where more than one result is right.
    """
    if not callable(calls):
        raise AuthorError(f"{name}: write calls=lambda v, rng: [call(...), ...].")
    if partial_credits and check is None:
        raise AuthorError(f"{name}: only a check can give partial_credits.")
    rules = Rules(Tolerance(tolerance, absolute), any_order=any_order)
    credits = declared_credits(name, partial_credits)
    return Part(
        name, Function(calls, rules, exception_names(name, raises), check, credits), **options
    )
