"""The solution's side of a trial. It runs in the authors' sandbox, apart from students' code."""

import json
import math
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any, Protocol, cast

import numpy as np

from grader.checks.answers.compare.outcomes import CORRECT, is_one_of
from grader.checks.answers.compare.reading import is_frame, is_series
from grader.checks.answers.compare.showing import show_call, show_outcome
from grader.checks.probes.inputs.domain import Domain
from grader.checks.probes.inputs.trials import MOST_STEPS, Search, Trials, ample, is_unfinished
from grader.checks.probes.observation import (
    Observation,
    Outcome,
    observation_from_json,
    observation_to_json,
)
from grader.checks.probes.spec import Call, Calls, calls_from_json, calls_to_json
from grader.checks.questions.answer_type import Case, Verdict
from grader.checks.questions.variant import Variant
from grader.course.variants.paper import Paper
from grader.errors import AuthorError

_AT_ONCE = 24
_MORE_DRAWS = 4
_MOST_DRAWN = 20
_SOLUTION_TRIES, _SOLUTION_SECONDS = 300, 0.15
_SLOWER = 20
"""Unfinished work differs only where it took this many times the solution's steps."""


class TakesOtherInputs(Protocol):
    """What trials need of an answer type."""

    raises: Sequence[str]
    check: object
    valid: object

    def probe(self, name: str, variant: Variant, rng: np.random.Generator) -> Calls: ...

    def allows(self, call: Call, variant: Variant) -> bool: ...

    def judge_of_others(self, case: Case) -> Callable[[Call, Outcome, Outcome], Verdict]: ...


def kind_of_failure(status: str, raised: str) -> str:
    """What must stay the same while a call shrinks, so that it goes on showing the same fault."""
    return {"error": raised, "timeout": "timeout"}.get(status, "wrong")


def compare(
    paper: Paper, name: str, calls: Sequence[Call], sent: Any, steps: int, sought: str | None
) -> list[Verdict | None]:
    """A verdict on each call that the work made, or None where the task has no answer to it.

    With `sought`, it ends at the first failure of that kind after the first call.
    """
    solution, verdicts = _Solution(paper, name), list[Verdict | None]()
    for call, got, answer in zip(calls, sent["outcomes"], solution.answers(calls), strict=False):
        verdict = answer and solution.verdict(call, got, *answer, steps)
        verdicts.append(verdict)
        if len(verdicts) > 1 and sought is not None and failure_in(verdict) == sought:
            break
    return verdicts


def failure_in(verdict: Verdict | None) -> str | None:
    if verdict is None or verdict.status == "correct":
        return None
    return kind_of_failure(verdict.status, verdict.failure.type if verdict.failure else "")


def starting_calls(paper: Paper, name: str, words: tuple[str, ...]) -> list[Any]:
    """As JSON: the tests, more that the author's `calls` draws, and some for each branch."""
    solution = _Solution(paper, name)
    calls = solution.drawn_again()
    probe, domain = solution.probe, Domain(calls, words)
    search = Search(solution.function, calls, probe.seed, probe.typed, MOST_STEPS, words)
    seen = solution.observe(replace(search, tries=_SOLUTION_TRIES, seconds=_SOLUTION_SECONDS))
    trees, fertile = seen.value or ([], [])
    inside = [trees[at] for at in fertile if domain.edges(trees[at]) == frozenset()]
    more = [call for tree in inside if tree not in domain.trees and (call := domain.call(tree))]
    return calls_to_json((*calls, *solution.answered(more)))


class _Solution:
    def __init__(self, paper: Paper, name: str) -> None:
        key = self._key = paper.key(paper.assignment.question_of(name))
        self._name, self._case = name, key.case(name)
        kind, probe = cast(TakesOtherInputs, key.parts[name].type), self._case.probe
        assert isinstance(probe, Calls)
        self._type, self.probe, self.function = kind, probe, probe.subjects[0]
        self._usual = {_kind(each) for each in self._case.expected.outcomes}
        self._judge = kind.judge_of_others(self._case)
        self._runs, self._steps = 0, MOST_STEPS

    def observe(self, probe: Trials) -> Any:
        self._runs += 1
        seconds = self._key.parts[self._name].seconds
        return self._key.solved("again").observe(f"trials {self._runs}", probe, seconds, 1, None)

    def drawn_again(self) -> tuple[Call, ...]:
        """Inputs that `calls` could as well have given are valid for certain."""
        key, more = self._key, list[Call]()
        for draw in range(_MORE_DRAWS):
            rng = np.random.default_rng([key.seed, draw])
            with suppress(AuthorError):
                probe = key.call("Drawing", partial(self._type.probe, self._name, key.variant, rng))
                more += calls_from_json(calls_to_json(probe.calls))
            if len(more) >= _MOST_DRAWN:
                break
        domain = Domain([*self.probe.calls, *more])
        count = len(self.probe.calls)
        new = dict(zip(domain.trees[count:], more, strict=True))
        unseen = [call for tree, call in new.items() if tree not in domain.trees[:count]]
        return *self.probe.calls, *self.answered(unseen)

    def answered(self, calls: Sequence[Call]) -> list[Call]:
        return [call for call, answer in zip(calls, self.answers(calls), strict=True) if answer]

    def answers(self, calls: Sequence[Call]) -> Iterator[tuple[Outcome, int] | None]:
        """Each outcome and its steps, worked out a few at a time as they are asked for."""
        waiting = list(calls)
        while waiting:
            allowed = [self._allows(each) for each in waiting[:_AT_ONCE]]
            batch = tuple(each for each, fine in zip(waiting, allowed, strict=False) if fine)
            probe = Trials(self.function, batch, self.probe.seed, self.probe.typed, self._steps)
            seen = self.observe(probe)
            found = zip(seen.outcomes, seen.value or (), strict=True)
            for fine in allowed:
                answer = next(found, None) if fine else None
                if answer and is_unfinished(answer[0]):
                    self._steps = ample(0)  # or a solution that loops would be waited for often
                yield answer if answer and self._is_answer(answer[0]) else None
            del waiting[:_AT_ONCE]

    def _allows(self, call: Call) -> bool:
        if self._type.valid is None:
            return True
        try:
            return self._key.call("valid", lambda: self._type.allows(call, self._case.variant))
        except AuthorError:
            return False

    def _is_answer(self, outcome: Outcome) -> bool:
        """A None, a NaN or an error that no test gets shows that the input was not foreseen."""
        if outcome.raised and not is_one_of(outcome.raised, self._type.raises):
            return False
        return _kind(outcome) in self._usual and not is_unfinished(outcome)

    def verdict(
        self, call: Call, sent: Any, want: Outcome, taken: int, steps: int
    ) -> Verdict | None:
        """`sent` is the work's outcome, as untrusted JSON."""
        same = observation_to_json(Observation("ok", outcomes=(want,)))
        if json.dumps([sent]) == json.dumps(same["outcomes"]):
            return CORRECT
        try:
            (got,) = observation_from_json({**same, "outcomes": [sent]}).outcomes
        except (ValueError, RecursionError):
            return None
        if is_unfinished(got):
            called = show_call(self.function, call)
            text = f"{called} had not finished after {steps:,} lines of code had run."
            stopped = Verdict("timeout", 0, text, text, f"{called} {show_outcome(want)}")
            return stopped if taken * _SLOWER <= steps else None
        verdict = self._judged(call, got, want)
        if verdict is None or verdict.status == "correct":
            return verdict
        # An author's check may hold only for the inputs that they thought of.
        own = self._judged(call, want, want)
        is_fair = own is not None and own.status == "correct" and verdict.status != "needs-review"
        return verdict.plain() if is_fair else None

    def _judged(self, call: Call, got: Outcome, want: Outcome) -> Verdict | None:
        judge = partial(self._judge, call, got, want)
        try:
            return self._key.call("Judging", judge) if self._type.check else judge()
        except AuthorError:
            return None


def _kind(outcome: Outcome) -> str:
    if outcome.raised:
        return outcome.raised.type
    return "nothing" if outcome.value is None else "odd" if _is_odd(outcome.value) else "value"


def _is_odd(value: Any) -> bool:
    """Whether it holds a number that is not finite, or not real."""
    if is_frame(value) or is_series(value):
        value = value.to_numpy()
    if isinstance(value, np.ndarray):
        value = value.ravel().tolist()
    if isinstance(value, dict | list | tuple):
        return any(map(_is_odd, value.values() if isinstance(value, dict) else value))
    return isinstance(value, complex) or (isinstance(value, float) and not math.isfinite(value))
