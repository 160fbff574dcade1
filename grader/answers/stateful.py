"""A class, put through sequences of calls and compared with the solution's at every step."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, Unpack

from grader.answers.compare.outcomes import (
    CORRECT,
    GARBLED,
    about_call,
    checked_calls,
    exception_names,
    judge_raising,
    judge_returned,
    new_seed,
)
from grader.answers.compare.rules import Rules
from grader.answers.compare.showing import show_call
from grader.answers.compare.tolerance import DEFAULT, RESIDUE, Tolerance
from grader.errors import AuthorError
from grader.probes.observation import Observation, Outcome
from grader.probes.spec import Call, Sequences
from grader.questions.answer_type import AnswerType, Case, Form, Verdict
from grader.questions.model import Part, PartOptions
from grader.questions.variant import Variant

if TYPE_CHECKING:
    from numpy.random import Generator

MakeScripts = Callable[[Variant, "Generator"], Sequence[Sequence[Call]]]

_STEPS_SHOWN = 8


@dataclass(frozen=True)
class Stateful(AnswerType):
    scripts: MakeScripts
    rules: Rules
    raises: tuple[str, ...] = ()

    def probe(self, name: str, variant: Variant, rng: "Generator") -> Sequences:
        scripts = tuple(checked_calls(name, each) for each in self.scripts(variant, rng))
        if not scripts or any(s[0].method or not all(c.method for c in s[1:]) for s in scripts):
            raise AuthorError(f'{name}: each script is [call(...), method("name", ...), ...].')
        return Sequences(name, scripts, new_seed(rng))

    def form(self, variant: Variant) -> Form:
        return Form("a class", "callable(x)")

    def verdict(self, seen: Observation, case: Case) -> Verdict:
        assert isinstance(case.probe, Sequences)
        scripts = case.probe.scripts
        steps = [(script, at) for script in scripts for at in range(len(script))]
        if len(seen.outcomes) != len(steps):
            return GARBLED
        for (script, at), got, want in zip(
            steps, seen.outcomes, case.expected.outcomes, strict=True
        ):
            verdict = self._judge(script, at, got, want, case)
            if verdict.status != "correct":
                return about_call(verdict, _story(case.probe.name, script, at), got, want)
        return replace(CORRECT, answer=f"Right on all {len(scripts)} sequences of calls.")

    def _judge(
        self, script: Sequence[Call], at: int, got: Outcome, want: Outcome, case: Case
    ) -> Verdict:
        if got.raised or want.raised:
            story = _story(case.probe.name, script, at)
            return judge_raising(story, got, want, self.raises, case.is_mistake) or GARBLED
        if want.value is None:  # A method called for its effect may return what it likes.
            return CORRECT
        return judge_returned(got.value, want.value, self.rules)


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
    raises: Any = None,
    **options: Unpack[PartOptions],
) -> Part:
    """A class whose instances behave as the solution's do on each of `scripts(v, rng)`."""
    if not callable(scripts):
        raise AuthorError(f"{name}: write scripts=lambda v, rng: [[call(...), method(...)], ...].")
    rules = Rules(Tolerance(tolerance, absolute))
    return Part(name, Stateful(scripts, rules, exception_names(name, raises)), **options)
