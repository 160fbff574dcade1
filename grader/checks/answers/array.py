"""An array of numbers."""

from dataclasses import dataclass, replace
from typing import Any, Unpack

import numpy as np

from grader.checks.answers.compare.compared import unfit, verdict_of
from grader.checks.answers.compare.reading import as_floats
from grader.checks.answers.compare.rules import Rules
from grader.checks.answers.compare.tolerance import DEFAULT, Tolerance
from grader.checks.answers.compare.values import array_difference, difference, has_labels
from grader.checks.probes.observation import Observation
from grader.checks.questions.answer_type import AnswerType, Case, Form, Verdict
from grader.checks.questions.example import Example
from grader.checks.questions.model import Part, PartOptions
from grader.checks.questions.variant import Variant


@dataclass(frozen=True)
class Array(AnswerType):
    name: str
    rules: Rules

    def form(self, variant: Variant) -> Form:
        return Form("an array of numbers", "hasattr(x, 'shape') or isinstance(x, (list, tuple))")

    def in_range(self, value: Any, variant: Variant) -> Any:
        got, right = as_floats(value), np.asarray(variant[self.name])
        if got is None or got.squeeze().shape != right.squeeze().shape:
            return None
        if not (np.abs(got) < 1e300).all():
            return None
        whole = right.dtype.kind != "f" and (got == np.round(got.clip(-1e15, 1e15))).all()
        return got.reshape(right.shape).astype(right.dtype if whole else float)

    def verdict(self, seen: Observation, case: Case) -> Verdict:
        want = as_floats(case.expected.value)
        if want is None or (want.size and np.isnan(want).all()):
            raise unfit(case, "an array of numbers", case.expected.value)
        if has_labels(case.expected.value) and has_labels(seen.value):
            in_order = replace(self.rules, ordered=True)
            return verdict_of(difference(seen.value, case.expected.value, in_order), seen, case)
        exact = np.asarray(case.expected.value)
        want = exact if exact.dtype.kind in "biu" else want
        return verdict_of(array_difference(seen.value, want, self.rules), seen, case)


def array(
    name: str, *, tolerance: float = DEFAULT, absolute: float = 0.0, **options: Unpack[PartOptions]
) -> Part:
    """An array, or nested lists, with every number within the tolerance."""
    return Part(name, Array(name, Rules(Tolerance(tolerance, absolute))), **options)


EXAMPLE = Example(
    "array('weights', absolute=0.005)",
    "weights = [17 / 58, 41 / 58]",
    right=["weights = (0.29, 0.71)"],
    wrong=["weights = [0.71, 0.29]", "weights = [0.29]"],
    unreadable=["weights = [[0.29], [0.71, 0]]"],
)
