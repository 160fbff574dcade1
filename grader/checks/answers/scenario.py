"""Hidden code that drives a student's objects, compared with what it gives on the solution's."""

import ast
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, Unpack

from numpy.random import Generator

from grader.checks.answers.compare.effects import (
    Demands,
    EffectOptions,
    implied_channels,
    judge_result,
)
from grader.checks.answers.compare.objects import for_solution
from grader.checks.answers.compare.outcomes import (
    CORRECT,
    GARBLED,
    exception_names,
    judge_raising,
    judge_returned,
    new_seed,
)
from grader.checks.answers.compare.rules import Rules
from grader.checks.answers.compare.showing import show
from grader.checks.answers.compare.tolerance import DEFAULT, RESIDUE, Tolerance
from grader.checks.probes.effects import Channel
from grader.checks.probes.observation import Observation, Outcome
from grader.checks.probes.packing import Packer
from grader.checks.probes.script import Script, arguments_taken
from grader.checks.probes.spec import Call, Probe
from grader.checks.questions.answer_type import AnswerType, Case, Form, Verdict
from grader.checks.questions.example import Example
from grader.checks.questions.model import Part, PartOptions
from grader.checks.questions.variant import Variant
from grader.errors import AuthorError


@dataclass(frozen=True)
class Scenario(AnswerType):
    name: str
    run: Callable[..., Any]
    rules: Rules
    raises: tuple[str, ...]
    effects: EffectOptions

    def probe(self, name: str, variant: Variant, rng: Generator) -> Script:
        return replace(self._script(variant), seed=new_seed(rng))

    def _script(self, variant: Variant) -> Script:
        packer = Packer()
        code = packer.ship((self.run, variant if arguments_taken(self.run) > 1 else None))
        nodes = [node for tree in packer.trees for node in ast.walk(tree)]
        if any(isinstance(node, ast.Assert) for node in nodes):
            raise AuthorError(
                f"{self.name}: an assert would carry the right answer into the student's "
                "sandbox. Return the value instead; it is compared with the solution's."
            )
        work = next((node.arg for node in nodes if isinstance(node, ast.arg)), "work")
        reads = (
            node.attr
            for node in nodes
            if isinstance(node, ast.Attribute) and getattr(node.value, "id", "") in (work, "work")
        )
        return Script(self.name, code, tuple(sorted(set(reads))), typed=self.rules.strict)

    def form(self, variant: Variant) -> Form:
        return Form("set", "True", self._script(variant).subjects)

    def compares_output(self, probe: Probe, expected: Observation) -> bool:
        return "printed" in self._channels(expected)

    def _channels(self, solution: Observation) -> tuple[Channel, ...]:
        return self.effects.channels(implied_channels(solution.outcomes))

    def verdict(self, seen: Observation, case: Case) -> Verdict:
        if len(seen.outcomes) != 1:
            return GARBLED
        (got,), (want,) = seen.outcomes, case.expected.outcomes
        solution = case.solution or case.expected
        rules, channels = for_solution(self.rules, solution.outcomes), self._channels(solution)
        tried = f"Trying your {' and '.join(case.probe.subjects)}"
        if got.raised or want.raised:
            verdict = judge_raising("scenario", got, want, self.raises, case.is_mistake) or GARBLED
        elif _has_labels(want.value) and _has_labels(got.value):
            verdict = _by_label(got.value, want.value, rules)
        else:
            verdict = judge_result(got, want, rules, is_free=bool(channels))
        if channels and verdict.status == "correct":
            demands = Demands(channels, self.effects, rules, case.is_mistake)
            verdict = demands.judge(self.name, Call(), got, want)
        if verdict.status == "correct":
            return replace(CORRECT, answer="Right in the hidden scenario.")
        answer = f"{tried} {verdict.answer or _did(got)}"
        return replace(
            verdict,
            feedback=f"{answer.rstrip('.')}. {verdict.feedback}".strip(),
            answer=answer,
            expected=f"It {verdict.expected or _did(want)}",
        )


def _did(outcome: Outcome) -> str:
    return f"raised {outcome.raised}" if outcome.raised else f"gave {show(outcome.value)}"


def _has_labels(value: Any) -> bool:
    return isinstance(value, dict) and all(isinstance(key, str) for key in value)


def _by_label(got: dict[str, Any], want: dict[str, Any], rules: Rules) -> Verdict:
    """The first entry that differs, under the author's own words for it."""
    if got.keys() != want.keys():
        return judge_returned(got, want, rules)
    doubt = CORRECT
    for label in want:
        verdict = judge_returned(got[label], want[label], rules)
        if verdict.status != "correct":
            did, should = (f"gave {show(x[label])} for {show(label, 120)}" for x in (got, want))
            doubt = replace(verdict, answer=did, expected=should)
            if verdict.status != "needs-review":
                break
    return doubt


def scenario(
    name: str,
    *,
    run: Callable[..., Any],
    tolerance: float = DEFAULT,
    absolute: float = RESIDUE,
    any_order: bool = False,
    strict: bool = False,
    index: bool = False,
    prints: bool | None = None,
    raises: Any = None,
    **options: Unpack[PartOptions],
) -> Part:
    """`run(work)` gives the same on the student's names as on the solution's.

    It may also take the student's parameters, and then a seeded generator: `run(work, v, rng)`.
    `name` need not be a name in the student's code, so one class can have several parts.
    """
    if not callable(run) or not 1 <= arguments_taken(run) <= 3:
        raise AuthorError(f"{name}: write run=lambda work: ..., or with work, v, or work, v, rng.")
    near = Tolerance(tolerance, absolute)
    rules = Rules(near, any_order=any_order, any_dtype=not strict, index=index, strict=strict)
    effects = EffectOptions(prints).checked(name)
    return Part(name, Scenario(name, run, rules, exception_names(name, raises), effects), **options)


EXAMPLE = Example(
    """
def add(work):
    a, b = work.Coins(17), work.Coins(41)
    return {"a + b": a + b, "a afterwards": a.cents}

scenario("Coins", run=add)
""",
    """\
class Coins:
    def __init__(self, cents): self.cents = cents
    def __add__(self, other): return Coins(self.cents + other.cents)""",
    right=[
        "import dataclasses\n@dataclasses.dataclass(frozen=True, slots=True)\nclass Coins:\n"
        "    cents: int\n    def __add__(a, b): return Coins(b.cents + a.cents)",
        "class Coins:\n    def __init__(self, n): self._cents = n\n"
        "    cents = property(lambda self: self._cents)\n"
        "    def __add__(self, o): return type(self)(self._cents + o._cents)",
        "class Coins:\n    def __init__(self, n): self.cents, self.euros = n, n / 100\n"
        "    def __add__(*both): return Coins(sum(each.cents for each in both))",
    ],
    wrong=[
        "class Coins:\n    def __init__(self, n): self.cents = n\n"
        "    def __add__(self, o):\n        self.cents += o.cents\n        return self",
        "class Coins:\n    def __init__(self, n): self.cents = n\n"
        "    def __add__(self, o): return Coins(o.cents + o.cents)",
        "class Coins:\n    def __init__(self, n): self.cents = n\n"
        "    def __add__(self, o): return self\n    def __eq__(self, o): return True",
    ],
    unreadable=[
        "class Coins:\n    def __init__(self, n): self.cents = n\n"
        "    def __add__(self, o): return 'both'"
    ],
)
