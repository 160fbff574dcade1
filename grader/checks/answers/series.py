"""A pandas Series: values under their labels."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from datetime import date, datetime, time
from typing import Any, Unpack

from grader.checks.answers.compare.compared import unfit, verdict_of
from grader.checks.answers.compare.reading import as_items, hashable, is_frame, is_series
from grader.checks.answers.compare.rules import Difference, Rules
from grader.checks.answers.compare.showing import show
from grader.checks.answers.compare.shown_tables import with_tables
from grader.checks.answers.compare.tolerance import DEFAULT, Tolerance
from grader.checks.answers.compare.values import difference, has_labels, misshapen
from grader.checks.probes.observation import Observation
from grader.checks.questions.answer_type import AnswerType, Case, Form, Verdict
from grader.checks.questions.example import Example
from grader.checks.questions.model import Part, PartOptions
from grader.checks.questions.variant import Variant

_SHOWN_ROWS = 13


@dataclass(frozen=True)
class Series(AnswerType):
    name: str
    rules: Rules
    index: bool | None
    ordered: bool | None

    def form(self, variant: Variant) -> Form:
        one_column = "len(getattr(x, 'columns', [0])) == 1"
        if self._has_labels(variant[self.name]):
            return Form("a Series", f"hasattr(x, 'keys') and {one_column}")
        several = "hasattr(x, '__len__') and not isinstance(x, (str, bytes, set))"
        return Form("a Series", f"{several} and {one_column}")

    def in_range(self, value: Any, variant: Variant) -> Any:
        right = variant[self.name]
        if not is_series(value) or not len(value):
            return None
        kinds = {value.dtype.kind, right.dtype.kind}
        return value.rename(right.name) if len(kinds) == 1 or kinds <= set("iuf") else None

    def verdict(self, seen: Observation, case: Case) -> Verdict:
        want = case.expected.value
        if not is_series(want):
            raise unfit(case, "a Series", want)
        # A named mistake is compared by the solution's rule, whatever its own index.
        labelled = self._has_labels((case.solution or case.expected).value)
        verdict = verdict_of(self._difference(seen.value, want, labelled), seen, case)
        if not labelled:
            return verdict
        verdict = replace(verdict, answer=_shown(seen.value), expected=_shown(want))
        return with_tables(verdict, seen.value, want, self.rules, case)

    def _has_labels(self, solution: Any) -> bool:
        return has_labels(solution) if self.index is None else self.index

    def _difference(self, got: Any, want: Any, labelled: bool) -> Difference | None:
        if is_frame(got):
            if got.shape[1] != 1:
                return misshapen(got, "a Series")
            got = got.iloc[:, 0]
        is_list = not isinstance(got, set | frozenset) and as_items(got) is not None
        if not (is_series(got) or isinstance(got, Mapping) or (is_list and not labelled)):
            return misshapen(got, "a Series")
        if not labelled:
            rules = replace(self.rules, any_order=self.ordered is False)
            return difference(_values(got), _values(want), rules)
        mine, right = (
            list(zip(map(_label, each.keys()), _values(each), strict=True)) for each in (got, want)
        )
        if {hashable(label) for label, _ in mine} != {hashable(label) for label, _ in right}:
            return Difference("does not have the right labels in its index")
        if len(dict(right)) < len(right):
            return difference(mine, right, replace(self.rules, any_order=not self.ordered))
        if len(mine) > len(right):
            return Difference("repeats a label, and each should be there once")
        return difference(dict(mine), dict(right), replace(self.rules, ordered=bool(self.ordered)))


def _values(series: Any) -> list[Any]:
    """With one spelling for a gap."""
    import pandas as pd

    items = series.values() if isinstance(series, Mapping) else as_items(series) or ()
    return [float("nan") if x is None or x is pd.NA or x is pd.NaT else x for x in items]


def _label(label: Any) -> Any:
    import pandas as pd

    if isinstance(label, tuple | list):
        return tuple(map(_label, label))
    if label is pd.NA or label is pd.NaT or (isinstance(label, float) and label != label):
        return None
    if isinstance(label, datetime) and label.time() == time() and not label.tzinfo:
        label = label.date()
    if type(label) is date:
        return label.isoformat()
    return label if isinstance(label, bool) else hashable(label)


def _shown(value: Any) -> str:
    if not is_series(value):
        return show(value)
    head = value.iloc[:_SHOWN_ROWS]
    return f"Series({show(dict(zip(map(_label, head.index), _values(head), strict=True)))})"


def series(
    name: str,
    *,
    index: bool | None = None,
    ordered: bool | None = None,
    tolerance: float = DEFAULT,
    absolute: float = 0.0,
    **options: Unpack[PartOptions],
) -> Part:
    """The solution's values under its labels or, where it has only row numbers, in its order."""
    return Part(
        name, Series(name, Rules(Tolerance(tolerance, absolute)), index, ordered), **options
    )


EXAMPLE = Example(
    "series('takings')",
    "takings = till.groupby('shop').paid.sum()",
    right=[
        "takings = pd.Series([41.0, 40.0], index=['Bray', 'Ayr'])",
        "takings = till.pivot_table(index='shop', values='paid', aggfunc='sum')",
        "takings = {shop: till.paid[till.shop == shop].sum() for shop in set(till.shop)}",
    ],
    wrong=[
        "takings = till.groupby('shop').paid.mean()",
        "takings = till.groupby('shop').paid.sum().reset_index(drop=True)",
        "takings = till.set_index('shop').paid",
    ],
    unreadable=["takings = till.paid.sum()", "takings = till"],
    given="import pandas as pd\n\n"
    "till = pd.DataFrame({'shop': ['Ayr', 'Bray', 'Ayr'], 'paid': [17, 41, 23]})",
)
