"""A pandas DataFrame."""

from dataclasses import dataclass
from typing import Any, Unpack

from grader.checks.answers.compare.checks import shaped_like
from grader.checks.answers.compare.compared import unfit, verdict_of
from grader.checks.answers.compare.reading import is_frame
from grader.checks.answers.compare.rules import Rules
from grader.checks.answers.compare.shown_tables import with_tables
from grader.checks.answers.compare.tolerance import DEFAULT, Tolerance
from grader.checks.answers.compare.values import difference
from grader.checks.probes.observation import Observation
from grader.checks.questions.answer_type import AnswerType, Case, Form, Verdict
from grader.checks.questions.example import Example
from grader.checks.questions.model import Part, PartOptions
from grader.checks.questions.variant import Variant


@dataclass(frozen=True)
class Frame(AnswerType):
    name: str
    rules: Rules

    def form(self, variant: Variant) -> Form:
        return Form("a DataFrame", "hasattr(x, 'columns')")

    def in_range(self, value: Any, variant: Variant) -> Any:
        right = variant[self.name]
        usable = shaped_like(value, right) and len(value) and value.columns.is_unique
        return value[list(right.columns)] if usable else None

    def verdict(self, seen: Observation, case: Case) -> Verdict:
        if not is_frame(case.expected.value):
            raise unfit(case, "a DataFrame", case.expected.value)
        verdict = verdict_of(difference(seen.value, case.expected.value, self.rules), seen, case)
        return with_tables(verdict, seen.value, case.expected.value, self.rules, case)


def frame(
    name: str,
    *,
    any_row_order: bool = False,
    any_column_order: bool = False,
    any_dtype: bool = False,
    index: bool = False,
    tolerance: float = DEFAULT,
    absolute: float = 0.0,
    **options: Unpack[PartOptions],
) -> Part:
    """A table like the solution's in all that is not left free. Its index counts on request."""
    rules = Rules(
        Tolerance(tolerance, absolute),
        any_order=any_row_order,
        any_column_order=any_column_order,
        any_dtype=any_dtype,
        index=index,
    )
    return Part(name, Frame(name, rules), **options)


EXAMPLE = Example(
    "Question(parts=[frame('sales')], files=lambda v: {'sales.csv': 'units\\n17\\n41'})",
    "sales = pd.read_csv('sales.csv')",
    right=["sales = pd.DataFrame({'units': [17, 41]})"],
    wrong=["sales = pd.DataFrame({'units': [17, 40]})"],
    unreadable=["sales = [17, 41]"],
    given="import pandas as pd",
)
