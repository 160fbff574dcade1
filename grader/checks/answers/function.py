"""A function, called on generated inputs and compared with the solution's."""

from collections.abc import Callable, Sequence
from copy import deepcopy
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import accumulate, pairwise
from typing import Any, Literal, Unpack

from numpy.random import Generator

from grader.checks.answers.compare.checks import Ruling, declared_credits, run_check
from grader.checks.answers.compare.code_rules import CodeRules, code_rules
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
from grader.checks.answers.compare.shares import Shares
from grader.checks.answers.compare.showing import show_call
from grader.checks.answers.compare.shown_tables import with_call_tables
from grader.checks.answers.compare.strategies import (
    USUAL_DRAWS,
    checked_draws,
    is_strategy,
    with_draws,
)
from grader.checks.answers.compare.tolerance import DEFAULT, RESIDUE, Tolerance
from grader.checks.probes.effects import Channel
from grader.checks.probes.mending.likeness import Likeness, Tests
from grader.checks.probes.observation import Observation, Outcome
from grader.checks.probes.spec import Call, Calls, Probe
from grader.checks.questions.answer_type import AnswerType, Case, Form, Verdict
from grader.checks.questions.example import Example
from grader.checks.questions.model import Part, PartOptions
from grader.checks.questions.variant import Variant
from grader.errors import AuthorError

MakeCalls = Callable[[Variant, Generator], Sequence[Call | Sequence[Call]]]
Check = Callable[[Call, Outcome, Outcome, Variant], Ruling]
Valid = Callable[..., object] | Literal[False]


@dataclass(frozen=True)
class Function(AnswerType):
    calls: MakeCalls
    rules: Rules
    raises: tuple[str, ...] = ()
    check: Check | None = None
    partial_credits: tuple[float, ...] = ()
    effects: EffectOptions = field(default_factory=EffectOptions)
    returns_none: bool = False
    of: str = ""
    shares: Shares | None = None
    code: CodeRules = field(default_factory=CodeRules, kw_only=True)
    one_edit: float = field(default=0.0, kw_only=True)
    valid: Valid | None = field(default=None, kw_only=True)
    draws: int = field(default=USUAL_DRAWS, kw_only=True)

    gets_hints = True

    def probe(self, name: str, variant: Variant, rng: Generator) -> Calls:
        given = self.calls(variant, rng)
        drawn = partial(with_draws, name, rng=rng, count=self.draws)
        if self.shares and isinstance(given, list | tuple):
            given = list(map(drawn, given))
        elif self.shares and is_strategy(given):
            raise AuthorError(f"{name}: with shares, give a list with a strategy for each share.")
        groups = self.shares.groups(name, given) if self.shares else []
        calls = sum(groups, ()) if groups else checked_calls(name, drawn(given))
        for each in calls if self.valid else ():
            if not self.allows(each, variant):
                raise AuthorError(f"{name}: valid refuses its own {show_call('call', each)}.")
        sizes = tuple(map(len, groups))
        return self.code.watched(
            Calls(name, calls, new_seed(rng), self.of, self.rules.strict, sizes)
        )

    def instructions(self, name: str) -> list[str]:
        near = (
            f"If one small change would make `{self.of or name}` right, it earns "
            f"{self.one_edit * 100:.3g}% of its points."
        )
        return [*self.code.sentences(self.of or name), *[near] * bool(self.one_edit)]

    def quick_tests(self, probe: Probe, expected: Observation) -> Tests:
        assert isinstance(probe, Calls)
        rules, implied = self.rules, self._implied(expected.outcomes)
        channels = self.effects.channels(implied)
        likeness = Likeness(
            *(rules.tolerance.relative, rules.tolerance.absolute, rules.any_order, rules.strict),
            prints="printed" in channels,
            arguments=(self.effects.arguments or "compared") if "arguments" in channels else "",
            any_result=bool(implied) and not (self.returns_none or gives_values(expected.outcomes)),
        )
        return Tests([(each,) for each in probe.calls], likeness, self.code.forbid)

    def form(self, variant: Variant) -> Form:
        return replace(CALLABLE, names=[self.of] if self.of else [])

    def compares_output(self, probe: Probe, expected: Observation) -> bool:
        return "printed" in self.effects.channels(self._implied(expected.outcomes))

    def side_effect(self, name: str, seen: Observation) -> str:
        is_changed = any(each.effects.arguments for each in seen.outcomes)
        if is_changed and self.effects.arguments == "unchanged":
            name = self.of or name
            return f"Your {name} changes what it is given, which may be the cause. Fix that first."
        return ""

    def verdict(self, seen: Observation, case: Case) -> Verdict:
        return self.code.enforce(self._judge_calls(seen, case), seen, case)

    @property
    def takes_other_inputs(self) -> bool:
        return self.valid is not False

    def allows(self, call: Call, variant: Variant) -> bool:
        """Whether the author's `valid` lets a call be tried. It may raise."""
        if self.valid is None or self.valid is False:
            return self.valid is None
        args, kwargs = deepcopy((call.args, dict(call.kwargs)))
        return bool(self.valid(variant, *args, **kwargs))

    def judge_of_others(self, case: Case) -> Callable[[Call, Outcome, Outcome], Verdict]:
        """For calls besides those of `case`: the verdict, given the work's and the solution's."""
        judge = replace(self, rules=for_solution(self.rules, case.expected.outcomes))
        one = judge._judge_of_one(case)

        def verdict(call: Call, got: Outcome, want: Outcome) -> Verdict:
            found = one(call, got, want, want)
            return (
                CORRECT if found.status == "correct" else judge._told(found, call, got, want, case)
            )

        return verdict

    def _judge_calls(self, seen: Observation, case: Case) -> Verdict:
        assert isinstance(case.probe, Calls)
        calls = case.probe.calls
        if len(seen.outcomes) != len(calls):
            return GARBLED
        judge = replace(
            self, rules=for_solution(self.rules, (case.solution or case.expected).outcomes)
        )
        if not self.shares:
            return judge._worst(seen, case, slice(None))
        ends = accumulate(case.probe.groups, initial=0)
        each = [judge._worst(seen, case, slice(*span)) for span in pairwise(ends)]
        return self.shares.verdict(each, len(calls))

    def _worst(self, seen: Observation, case: Case, span: slice) -> Verdict:
        assert isinstance(case.probe, Calls)
        calls, judge = case.probe.calls, self._judge_of_one(case)
        worst: tuple[Verdict, Call, Outcome, Outcome] | None = None
        solution = (case.solution or case.expected).outcomes
        trials = zip(calls, seen.outcomes, case.expected.outcomes, solution, strict=True)
        for call, got, want, model in list(trials)[span]:
            verdict = judge(call, got, want, model)
            if verdict.status != "correct" and (not worst or _rank(verdict) < _rank(worst[0])):
                worst = verdict, call, got, want
                if not any(_rank(verdict)):
                    break
        if worst is None:
            return replace(CORRECT, answer=f"Right on all {len(calls)} test calls.")
        return self._told(*worst, case)

    def _judge_of_one(self, case: Case) -> Callable[[Call, Outcome, Outcome, Outcome], Verdict]:
        solution = (case.solution or case.expected).outcomes
        implied = self._implied(solution)
        is_free = bool(implied) and not (self.returns_none or gives_values(solution))

        def judge(call: Call, got: Outcome, want: Outcome, model: Outcome) -> Verdict:
            verdict = self._judge(call, got, want, case, is_free)
            channels = self.effects.channels(implied if returns_nothing(model) else ())
            if channels and (verdict.credit or verdict.status == "needs-review"):
                demands = Demands(channels, self.effects, self.rules, case.is_mistake)
                done = demands.judge(case.probe.subjects[0], call, got, want)
                verdict = min(verdict, done, key=_rank)
            return verdict

        return judge

    def _told(
        self, verdict: Verdict, call: Call, got: Outcome, want: Outcome, case: Case
    ) -> Verdict:
        if case.credit_only:
            return verdict
        verdict = with_call_tables(verdict, call, got, want, self.rules, case)
        return about_call(verdict, show_call(case.probe.subjects[0], call), got, want)

    def _implied(self, solution: Sequence[Outcome]) -> tuple[Channel, ...]:
        """A check is handed the effects, and decides for itself."""
        return () if self.check else implied_channels(solution)

    def _judge(self, call: Call, got: Outcome, want: Outcome, case: Case, is_free: bool) -> Verdict:
        name, check = case.probe.subjects[0], self.check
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
    calls: MakeCalls | Any,
    draws: int = USUAL_DRAWS,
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
    shares: int | Sequence[int] | None = None,
    of: str = "",
    strict: bool = False,
    index: bool = False,
    forbid: Sequence[str] = (),
    require: Sequence[str] = (),
    one_edit: float = 0.0,
    valid: Valid | None = None,
    **options: Unpack[PartOptions],
) -> Part:
    """A function that gives the solution's result for each of `calls(v, rng)`.

    A Hypothesis strategy may be `calls`, or stand among them, for up to `draws` calls.
    Where the solution raises an exception named in `raises`, so must the student's.
    `check(call, got, expected, v)` replaces equality where more than one result is right.
    Where the solution returns None, its effects are compared. `prints` and `arguments` say which
    effects count on every call. `shares` gives credit for each call or list of calls, and `of`
    names the function where the part has another name. `one_edit` is the credit for work that
    one small edit would make right. `valid(v, *args)` says which other inputs may be tried, for
    feedback and by `verify --class`; with `valid=False` none is.
    """
    if not (callable(calls) or is_strategy(calls)):
        raise AuthorError(f"{name}: write calls=lambda v, rng: [call(...), ...].")
    if not (valid is None or valid is False or callable(valid)):
        raise AuthorError(f"{name}: write valid=lambda v, xs: len(xs) > 1, or valid=False.")
    if partial_credits and check is None:
        raise AuthorError(f"{name}: only a check can give partial_credits.")
    if ordered and any_order:
        raise AuthorError(f"{name}: give ordered or any_order, not both.")
    if partial_credits and shares is not None:
        raise AuthorError(f"{name}: give shares or partial_credits, not both.")
    if not isinstance(of, str) or (of and not of.isidentifier()):
        raise AuthorError(f'{name}: of is the name of a function, as in of="median".')
    if isinstance(one_edit, bool) or not (isinstance(one_edit, int | float) and 0 <= one_edit < 1):
        raise AuthorError(f"{name}: one_edit is a share from 0 up to 1, as in one_edit=0.5.")
    split = None if shares is None else Shares.checked(name, shares)
    rules = Rules(Tolerance(tolerance, absolute), any_order=any_order, ordered=ordered)
    kind = Function(
        calls if callable(calls) else lambda v, rng: calls,
        replace(rules, any_dtype=not strict, index=index, strict=strict),
        exception_names(name, raises),
        check,
        split.steps if split else declared_credits(name, partial_credits),
        EffectOptions(prints, arguments).checked(name),
        returns_none,
        of,
        split,
        code=code_rules(name, forbid, require),
        one_edit=float(one_edit),
        valid=valid,
        draws=checked_draws(name, draws),
    )
    return Part(name, kind, **options)


EXAMPLE = Example(
    "function('spread', calls=lambda v, rng: [call([58, 17]), call([-4, 90, 3])])",
    "def spread(xs): return max(xs) - min(xs)",
    right=["def spread(xs): return sorted(xs)[-1] - sorted(xs)[0]"],
    wrong=["def spread(xs): return max(xs)"],
    unreadable=["def spread(xs): return 'wide'"],
)

HIGHER_ORDER = Example(
    """
def calls(v, rng):
    step = 17
    return [call(lambda x: x + step, 41), [call(abs, -3), call(str.upper, "kw")]]

function("twice", calls=calls, shares=[3, 1])
""",
    "def twice(f, x): return f(f(x))",
    right=[
        "twice = lambda f, x: f(f(x))",
        "def twice(f, x):\n    for _ in 1, 2: x = f(x)\n    return x",
        "def twice(g, x):\n    once = g(x)\n    return g(once)",
    ],
    partial=["def twice(f, x): return f(x)", "def twice(f, x): return f(f(x)) if x > 0 else x"],
    wrong=["def twice(f, x): return x", "def twice(f, x): return 2 * f(x)"],
)

STRICT = Example(
    "function('odds_are_lazy', of='odds', calls=lambda v, rng: [call(17, 22)], strict=True)",
    "def odds(a, b): yield from range(a | 1, b, 2)",
    right=[
        "def odds(a, b): return (n for n in range(a, b) if n % 2)",
        "def odds(a, b):\n    for n in range(a, b):\n        if n % 2: yield n",
        "odds = lambda a, b: (2 * k + 1 for k in range(a // 2, b // 2))",
    ],
    wrong=[
        "def odds(a, b): return list(range(a | 1, b, 2))",
        "def odds(a, b): return range(a | 1, b, 2)",
        "def odds(a, b): return (n / 1 for n in range(a | 1, b, 2))",
    ],
)

WITH_RULES = Example(
    "function('lowest', forbid=['min', 'sorted', 'sort'], require=['loop'], "
    "calls=lambda v, rng: [call([58, 17, 33]), call([-4, 90, 3])])",
    "def lowest(xs):\n    for x in xs:\n        if all(x <= y for y in xs):\n            return x",
    right=[
        "def lowest(xs):\n    min = xs[0]  # not sorted(xs)\n    for x in xs:\n"
        "        min = x if x < min else min\n    return min",
        "def lowest(xs):\n    while len(xs) > 1:\n        xs.remove(max(xs))\n    return xs[0]",
        "import statistics\ndef lowest(xs):\n    for _ in xs:\n"
        "        return statistics.median_low([xs[0], statistics.median_low(xs[1:])])",
    ],
    wrong=[
        "least = min\ndef lowest(xs):\n    for _ in xs:\n        return least(xs)",
        "def arrange(xs): xs.sort()\ndef lowest(xs):\n    arrange(xs)\n    for x in xs: return x",
        "def lowest(xs): return -max([-x for x in xs])",
    ],
)
