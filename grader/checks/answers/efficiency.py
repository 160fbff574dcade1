"""A function that must be right, and whose work may grow only so fast with its input."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Unpack

from numpy.random import Generator

from grader.checks.answers.compare.code_rules import CodeRules, code_rules
from grader.checks.answers.compare.outcomes import CALLABLE, GARBLED, checked_calls, new_seed
from grader.checks.answers.compare.tolerance import DEFAULT
from grader.checks.answers.function import MakeCalls, function
from grader.checks.probes.counting import MOST_STEPS, Counted
from grader.checks.probes.observation import Observation
from grader.checks.probes.spec import Call, Calls
from grader.checks.questions.answer_type import AnswerType, Case, Form, Verdict
from grader.checks.questions.example import Example
from grader.checks.questions.model import Part, PartOptions
from grader.checks.questions.variant import Variant
from grader.errors import AuthorError

_GROWTH: dict[str, Callable[[int], float]] = {
    "1": lambda n: 1,
    "log n": math.log2,
    "sqrt n": math.sqrt,
    "n": float,
    "n log n": lambda n: n * math.log2(n),
    "n^2": lambda n: n**2,
}
_SLACK = 3
"""Steps may grow this many times more than the stated rate, which leaves room for a log n."""
_DRAWS = 3
_LEAST_STEPS = 20
_LEAST_SPREAD = 16
_SECONDS = 60
"""Counting is slow, and the count, not the clock, must be what stops a function."""


@dataclass(frozen=True)
class Efficiency(AnswerType):
    results: AnswerType
    """Judges what the calls return."""
    calls: MakeCalls | None
    sized: Callable[[Variant, Generator, int], Call]
    grows: str
    sizes: tuple[int, int]
    code: CodeRules
    partial_credits: tuple[float, ...] = ()

    def probe(self, name: str, variant: Variant, rng: Generator) -> Counted:
        calls = checked_calls(name, self.calls(variant, rng)) if self.calls else ()
        small, large = (
            tuple(self.sized(variant, rng, size) for _ in range(_DRAWS)) for size in self.sizes
        )
        if not all(isinstance(each, Call) for each in (*small, *large)):
            raise AuthorError(f"{name}: sized must give one call(...), whose input has size n.")
        low, high = map(_GROWTH[self.grows], self.sizes)
        floor = _DRAWS * max(_LEAST_STEPS, round(low))
        factor = round(_SLACK * high / low, 6)
        return Counted(name, calls, small, large, factor, floor, new_seed(rng), self.code.sought)

    def form(self, variant: Variant) -> Form:
        return CALLABLE

    def instructions(self, name: str) -> list[str]:
        rule = (
            f"The steps that `{name}` takes on an input of size n must grow no faster than "
            f"O({self.grows}). Steps inside built-ins, such as `in` on a list, count too."
        )
        return [rule, *self.code.sentences(name)]

    def verdict(self, seen: Observation, case: Case) -> Verdict:
        probe = case.probe
        assert isinstance(probe, Counted)
        steps, right_steps = _steps(seen), _steps(case.expected)
        if not steps or len(seen.outcomes) != len(_made(probe, steps)):
            return GARBLED
        is_slow = _is_slow(probe, steps)
        if case.is_mistake and is_slow != _is_slow(probe, right_steps):
            return Verdict("wrong")
        if not case.is_mistake and _is_slow(probe, right_steps):
            raise AuthorError(
                f"The solution is too slow for grows={self.grows!r}. "
                f"{self._slowness(probe, right_steps)} Change grows or sizes."
            )
        count = min(len(seen.outcomes), len(case.expected.outcomes))
        got, want, solution = (
            Observation("ok", each.value["uses"], each.outcomes[:count])
            for each in (seen, case.expected, case.solution or case.expected)
        )
        calls = Calls(probe.name, _made(probe, steps)[:count], probe.seed)
        plain = Case(calls, want, case.variant, case.is_mistake, solution)
        verdict = self.code.enforce(self.results.verdict(got, plain), got, plain)
        if verdict.status != "correct" or case.is_mistake or not is_slow:
            return verdict
        credit = max(self.partial_credits, default=0.0) if count else 0.0
        opening = "The results are right, but it is too slow. " if count else "It is too slow. "
        advice = (
            " Look for work that is done again and again: a loop inside a loop, the same call made "
            "twice, or `in`, `count`, `index`, `sum` or a slice of a list inside a loop."
        )
        text = opening + self._slowness(probe, steps) + advice
        return Verdict("partial" if credit else "wrong", credit, text, detail={"steps": steps})

    def _slowness(self, probe: Counted, steps: Sequence[int]) -> str:
        (small, large), each = self.sizes, [count // _DRAWS for count in steps]
        if steps[-1] > MOST_STEPS:
            size = self.sizes[len(steps) - 1]
            return (
                f"{probe.name} was stopped after {each[-1]:,} steps on an input of size {size:,}."
            )
        return (
            f"{probe.name} took {each[0]:,} steps at size {small:,}, and over {each[1]:,} at size "
            f"{large:,}. That grows faster than O({self.grows})."
        )


def _steps(seen: Observation) -> list[int]:
    match seen.value:
        case {"steps": [_] | [_, _] as steps, "uses": _}:
            if all(type(each) is int and 0 <= each <= MOST_STEPS + 1 for each in steps):
                return list(steps)
    return []


def _is_slow(probe: Counted, steps: Sequence[int]) -> bool:
    return len(steps) < 2 or steps[1] > probe.limit(steps[0])


def _made(probe: Counted, steps: Sequence[int]) -> tuple[Call, ...]:
    """The calls that have outcomes."""
    return (
        probe.calls + probe.small * (len(steps) == 2) + probe.large * (not _is_slow(probe, steps))
    )


def efficiency(
    name: str,
    *,
    sized: Callable[[Variant, Generator, int], Call],
    grows: str,
    sizes: tuple[int, int] | None = None,
    calls: MakeCalls | None = None,
    slow_credit: float = 0.0,
    tolerance: float = DEFAULT,
    any_order: bool = False,
    raises: Any = None,
    forbid: Sequence[str] = (),
    require: Sequence[str] = (),
    **options: Unpack[PartOptions],
) -> Part:
    """A function that gives the solution's results, in steps that grow no faster than `grows`.

    `sized(v, rng, n)` gives a call of size `n`, the hardest that there is. `calls` adds small
    cases that are only compared. Right but slow work earns `slow_credit`.
    """
    if not callable(sized) or not (calls is None or callable(calls)):
        raise AuthorError(
            f"{name}: write sized=lambda v, rng, n: call(...), and calls=lambda v, rng: [...]."
        )
    if grows not in _GROWTH:
        raise AuthorError(f"{name}: grows is one of {', '.join(map(repr, _GROWTH))}.")
    match sizes or ((10, 160) if grows == "n^2" else (50, 800)):
        case [int(small), int(large)] if small >= 2 and large >= _LEAST_SPREAD * small:
            pass
        case _:
            raise AuthorError(
                f"{name}: sizes are two whole numbers from 2 up, the second at least "
                f"{_LEAST_SPREAD} times the first. Closer ones cannot tell growth apart."
            )
    if not 0 <= slow_credit < 1:
        raise AuthorError(f"{name}: slow_credit is from 0 up to 1, not {slow_credit}.")
    results = function(
        name, calls=lambda v, rng: [], tolerance=tolerance, any_order=any_order, raises=raises
    )
    code, credits = code_rules(name, forbid, require), (slow_credit,) if slow_credit else ()
    options.setdefault("seconds", _SECONDS)
    kind = Efficiency(results.type, calls, sized, grows, (small, large), code, credits)
    return Part(name, kind, **options)


EXAMPLE = Example(
    "efficiency('distinct', grows='n', sizes=(20, 320), slow_credit=0.5, "
    "sized=lambda v, rng, n: call([7, 7, *rng.integers(10**6, size=n).tolist()]))",
    "def distinct(xs): return len(set(xs))",
    right=[
        "def distinct(xs): return len({x: 0 for x in xs})",
        "def distinct(xs):\n    xs = sorted(xs)\n"
        "    return 1 + sum(a != b for a, b in zip(xs, xs[1:]))",
        "def distinct(xs):\n    seen = set()\n    for x in xs:\n        if x not in seen:\n"
        "            seen.add(x)\n    return len(seen)",
    ],
    partial=[
        "def distinct(xs):\n    seen = []\n    for x in xs:\n        if x not in seen:\n"
        "            seen.append(x)\n    return len(seen)",
        "def distinct(xs): return sum(xs.index(x) == i for i, x in enumerate(xs))",
        "def distinct(xs): return sum(all(x != y for y in xs[:i]) for i, x in enumerate(xs))",
    ],
    wrong=["def distinct(xs): return len(xs)", "def distinct(xs): return len(set(xs)) + 1"],
    unreadable=["def distinct(xs): return 'many'"],
)
