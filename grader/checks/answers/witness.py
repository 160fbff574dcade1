"""Any value that satisfies the author's check, such as a counterexample."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any, Unpack

from grader.checks.answers.compare.checks import Ruling, declared_credits, run_check
from grader.checks.answers.compare.compared import verdict_of
from grader.checks.answers.compare.rules import Rules
from grader.checks.answers.compare.showing import show
from grader.checks.answers.compare.values import difference
from grader.checks.probes.observation import Observation
from grader.checks.probes.values import plain
from grader.checks.questions.answer_type import AnswerType, Case, Form, Verdict
from grader.checks.questions.example import Example
from grader.checks.questions.model import Part, PartOptions
from grader.checks.questions.variant import Variant
from grader.errors import AuthorError


@dataclass(frozen=True)
class Witness(AnswerType):
    name: str
    check: Callable[[Any, Variant], Ruling]
    looks_like: str
    partial_credits: tuple[float, ...] = ()

    def form(self, variant: Variant) -> Form:
        return Form(self.looks_like, "True")

    def in_range(self, value: Any, variant: Variant) -> Any:
        """Only a witness that passes: later parts then build on the student's own."""
        verdict = self._checked(value, plain(variant[self.name]), variant)
        return value if verdict.status == "correct" else None

    def verdict(self, seen: Observation, case: Case) -> Verdict:
        want = case.expected.value
        if case.is_mistake:
            return verdict_of(difference(seen.value, want, Rules()), seen, case)
        verdict = self._checked(seen.value, want, case.variant)
        if verdict.status == "unreadable":
            verdict = replace(verdict, feedback=f"It should be {self.looks_like}.")
        return replace(verdict, answer=show(seen.value), expected=f"For example, {show(want)}")

    def _checked(self, got: Any, want: Any, variant: Variant) -> Verdict:
        return run_check(
            self.name, lambda: self.check(got, variant), got, want, self.partial_credits
        )


def witness(
    name: str,
    *,
    check: Callable[[Any, Variant], Ruling],
    partial_credits: Sequence[float] = (),
    looks_like: str = "in the form that the question gives",
    **options: Unpack[PartOptions],
) -> Part:
    """Any answer for which `check(answer, v)` is True. The solution gives one such answer."""
    if not callable(check):
        raise AuthorError(f"{name}: write check=lambda answer, v: ...")
    credits = declared_credits(name, partial_credits)
    return Part(name, Witness(name, check, looks_like, credits), **options)


EXAMPLE = Example(
    "witness('factors', check=lambda x, v: float(x[0]) * float(x[1]) == 697 and 1 not in x)",
    "factors = (17, 41)",
    right=["factors = [41, 17]"],
    wrong=["factors = (1, 697)"],
    unreadable=["factors = 697"],
)
