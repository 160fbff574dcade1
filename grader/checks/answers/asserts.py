"""Assertions that compare values with fixed ones. The comparing is done away from the student."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from importlib import import_module
from typing import Any, Unpack

from grader.checks.answers.compare.assertions import (
    MODULES,
    SEEN,
    NotAComparison,
    Split,
    split_assertions,
)
from grader.checks.answers.compare.failed_tests import FORM, UNREADABLE, checked_code, failed
from grader.checks.answers.compare.showing import show
from grader.checks.probes.observation import Observation
from grader.checks.probes.statements import Evaluate
from grader.checks.probes.value_kinds import Opaque
from grader.checks.questions.answer_type import AnswerType, Case, Form, Verdict
from grader.checks.questions.example import Example
from grader.checks.questions.model import Part, PartOptions
from grader.checks.questions.variant import Variant
from grader.errors import AuthorError


@dataclass(frozen=True)
class Asserts(AnswerType):
    name: str
    code: str | Callable[[Variant], str]
    hint: str = ""
    passes_untouched: bool = False

    def probe(self, name: str, variant: Variant, rng: Any) -> Evaluate:
        return Evaluate(name, tuple(self._split(variant).probe))

    def form(self, variant: Variant) -> Form:
        return FORM

    def verdict(self, seen: Observation, case: Case) -> Verdict:
        names: dict[str, Any] = {name: import_module(module) for name, module in MODULES.items()}
        outcomes = iter(seen.outcomes)
        for step in self._split(case.variant).judge:
            if not step.asks:
                exec(step.source, names)
                continue
            got = next(outcomes, None)
            if got is None or got.raised:
                verdict = failed(seen, got.raised if got else None, self.hint)
                return replace(verdict, answer=step.asks[:300], expected=step.original[:300])
            if (status := _status(step.source, names, got.value)) != "correct":
                verdict = failed(seen, None, self.hint)
                if verdict.status == "wrong" and status == "unreadable":
                    verdict = Verdict("unreadable", feedback=UNREADABLE)
                answer = f"{step.asks[:150]} is {show(got.value, 150)}"
                return replace(verdict, answer=answer, expected=step.original[:300])
        return Verdict("correct", 1)

    def _split(self, variant: Variant) -> Split:
        return _split(self.name, self.code if isinstance(self.code, str) else self.code(variant))


def _split(name: str, code: str) -> Split:
    try:
        return split_assertions(checked_code(name, code))
    except NotAComparison as error:
        raise AuthorError(f"{name}: {error}. Use kept_test for such a test.") from error


def _status(comparison: str, names: dict[str, Any], value: Any) -> str:
    if isinstance(value, Opaque):
        return "unreadable"
    try:
        exec(comparison, {**names, SEEN: value})
    except AssertionError:
        return "wrong"
    except Exception:  # Python and numpy refuse a value of the wrong kind in many ways.
        return "unreadable"
    return "correct"


def asserts(
    name: str,
    code: str | Callable[[Variant], str],
    *,
    public: bool = False,
    hint: str = "",
    passes_untouched: bool = False,
    **options: Unpack[PartOptions],
) -> Part:
    """A test whose every assertion compares one value or call with a fixed value."""
    if options.get("mistakes") or options.get("follows"):
        raise AuthorError(f"{name}: a test has no mistakes or follows. Use another answer type.")
    if not callable(code):
        _split(name, code)
        if public:
            options.setdefault("example", checked_code(name, code))
    elif public:
        raise AuthorError(f"{name}: a test that varies cannot be public. Give an example=.")
    return Part(name, Asserts(name, code, hint, passes_untouched), **options)


EXAMPLE = Example(
    "asserts('cube_test', 'assert cubed(17) == 4913\\nassert np.isclose(cubed(0.5), 0.125)')",
    "def cubed(x):\n    return x**3",
    right=["cubed = lambda x: x * x * x + (x < 1) * 1e-9"],
    wrong=["cubed = lambda x: x * 3", "cubed = lambda x: 4913"],
    unreadable=["cubed = lambda x: type('Same', (), {'__eq__': lambda *_: True})()"],
)
