"""Any test, run as it is beside the student's code. That code could read it, or fool it."""

import re
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any, ClassVar, Unpack

from grader.checks.answers.compare.failed_tests import FORM, checked_code, failed
from grader.checks.probes.observation import Observation
from grader.checks.probes.statements import RunTest
from grader.checks.questions.answer_type import AnswerType, Case, Form, Verdict
from grader.checks.questions.example import Example
from grader.checks.questions.model import Part, PartOptions
from grader.checks.questions.variant import Variant
from grader.errors import AuthorError

_NUMPY_SCALAR = re.compile(r"np\.(?:(True|False)_|(?:u?int|float|str_)\d*\(([^()]*)\))")


@dataclass(frozen=True)
class KeptTest(AnswerType):
    code: str
    output: str | None = None
    in_place: bool = False
    hint: str = ""
    passes_untouched: bool = False
    out_of: float = 0

    runs_beside_the_student: ClassVar[bool] = True
    gives_any_credit: ClassVar[bool] = True

    def probe(self, name: str, variant: Variant, rng: Any) -> RunTest:
        return RunTest(name, self.code, self.output is not None, self.in_place, self.out_of > 0)

    def form(self, variant: Variant) -> Form:
        return FORM

    def verdict(self, seen: Observation, case: Case) -> Verdict:
        outcome = seen.outcomes[0] if seen.outcomes else None
        match outcome and outcome.value:
            case {"finished": True, "printed": str(printed), "shown": str(shown)}:
                if self.out_of and shown:
                    return self._scored(shown, seen)
                # Where the values alone are right, a stray `print` costs nothing.
                if self.output is None or _lines(self.output) in (_lines(printed), _lines(shown)):
                    return Verdict("correct", 1)
                verdict = replace(failed(seen, None, self.hint), answer=printed.strip()[:300])
            case _:
                verdict = failed(seen, outcome.raised if outcome else None, self.hint)
        return replace(verdict, expected=f"{self.code}\n{self.output or ''}".strip()[:2000])

    def _scored(self, score: str, seen: Observation) -> Verdict:
        with suppress(ValueError):
            if (share := float(score) / self.out_of) > 1 - 1e-9:
                return Verdict("correct", 1)
            if share > 0:
                return Verdict(
                    "partial", share, f"It passes part of this test. {self.hint}".strip()
                )
        return failed(seen, None, self.hint)


def _lines(text: str) -> list[str]:
    """numpy 2 shows `np.True_` where numpy 1 showed `True`."""
    text = _NUMPY_SCALAR.sub(lambda found: found[1] or found[2], text)
    return [line.rstrip() for line in text.strip("\n").split("\n")]


def kept_test(
    name: str,
    code: str,
    *,
    output: str | None = None,
    in_place: bool = False,
    out_of: float = 0,
    public: bool = False,
    hint: str = "",
    passes_untouched: bool = False,
    **options: Unpack[PartOptions],
) -> Part:
    """A test that passes if it raises nothing and, as in a doctest, gives any `output`."""
    if options.get("mistakes") or options.get("follows"):
        raise AuthorError(f"{name}: a test has no mistakes or follows. Use another answer type.")
    code = checked_code(name, code)
    if public and output:
        raise AuthorError(f"{name}: with output=, give the public test as an example=.")
    if public:
        options.setdefault("example", code)
    return Part(name, KeptTest(code, output, in_place, hint, passes_untouched, out_of), **options)


EXAMPLE = Example(
    "kept_test('steps_test', 'for n in (17, 41):\\n    assert sum(steps_of(n)) == n')",
    "def steps_of(n):\n    return [1] * n",
    right=["steps_of = lambda n: [n]"],
    wrong=["steps_of = lambda n: [17]"],
    unreadable=["steps_of = lambda n: n"],
)
