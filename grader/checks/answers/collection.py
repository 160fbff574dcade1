"""A list, a set or a dictionary of values."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any, Unpack

from grader.checks.answers.compare.checks import shaped_like
from grader.checks.answers.compare.compared import unfit, verdict_of
from grader.checks.answers.compare.reading import as_items, as_mapping, as_number
from grader.checks.answers.compare.rules import Rules
from grader.checks.answers.compare.tolerance import DEFAULT, Tolerance
from grader.checks.answers.compare.values import difference
from grader.checks.answers.meanings import reworded
from grader.checks.probes.observation import Observation
from grader.checks.questions.answer_type import AnswerType, Case, Form, Verdict
from grader.checks.questions.example import Example
from grader.checks.questions.model import Part, PartOptions
from grader.checks.questions.variant import Variant
from grader.errors import AuthorError


@dataclass(frozen=True)
class Collection(AnswerType):
    name: str
    rules: Rules

    def form(self, variant: Variant) -> Form:
        right = variant[self.name]
        if isinstance(right, Mapping):
            of, test = _kind_of_items(right.values(), "dict(x).values()")
            return Form(f"a dictionary{of}", f"hasattr(x, 'keys'){test}")
        several = "hasattr(x, '__len__') and not isinstance(x, (str, bytes))"
        of, test = "", ""
        if isinstance(right, list | tuple | set | frozenset):
            of, test = _kind_of_items(right, "(x.values.tolist() if hasattr(x, 'columns') else x)")
            test = f" and not (isinstance(x, dict) and x){test}"
        if self.rules.any_order:
            return Form(f"a list or a set{of}", several + test)
        return Form(f"a list{of}", f"{several} and not isinstance(x, (set, frozenset)){test}")

    def _meant(self, value: Any, right: Any) -> Any:
        return value if self.rules.strict else reworded(value, right, self.rules.ignore_case)

    def in_range(self, value: Any, variant: Variant) -> Any:
        """The student's items, in the container that the solution's own code goes on to use."""
        right = variant[self.name]
        value = self._meant(value, right)
        given = as_mapping(value) if isinstance(right, Mapping) else as_items(value)
        if not given or not shaped_like(given, right):
            return None
        if isinstance(given, Mapping):
            return dict(given)
        if any(isinstance(item, tuple) for item in right):
            given = [tuple(as_items(item) or ()) for item in given]
        try:
            return type(right)(given) if type(right) in (tuple, set, frozenset) else given
        except TypeError:
            return None

    def verdict(self, seen: Observation, case: Case) -> Verdict:
        want = case.expected.value
        if as_items(want) is None and as_mapping(want) is None:
            raise unfit(case, "a list, a set or a dictionary", want)
        if isinstance(want, set | frozenset) and not self.rules.any_order:
            raise AuthorError(f"{self.name} is ordered, so its solution cannot be a set.")
        found = difference(seen.value, want, self.rules)
        if found and not self.rules.strict:
            found = difference(self._meant(seen.value, want), want, self.rules)
        return verdict_of(found, seen, case)


def _kind_of_items(items: Iterable[Any], students: str) -> tuple[str, str]:
    """For a self-check, the one kind that all of the solution's items are, and a test of it."""
    items = list(items)
    kinds: dict[str, tuple[Callable[[Any], bool], str]] = {
        "numbers": (lambda each: as_number(each) is not None, "hasattr(i, '__float__')"),
        "texts": (lambda each: isinstance(each, str), "isinstance(i, str)"),
        "tuples": (
            lambda each: isinstance(each, tuple),
            "hasattr(i, '__len__') and not isinstance(i, str)",
        ),
    }
    for name, (is_one, test) in kinds.items():
        if items and all(map(is_one, items)):
            return f" of {name}", f" and all({test} for i in {students})"
    return "", ""


def collection(
    name: str,
    *,
    ordered: bool = False,
    ignore_case: bool = False,
    tolerance: float = DEFAULT,
    absolute: float = 0.0,
    strict: bool = False,
    **options: Unpack[PartOptions],
) -> Part:
    """The solution's items in any container, and in any order unless `ordered`.

    With `strict`, types, keys and text must be as the solution writes them.
    """
    near = Tolerance(tolerance, absolute)
    rules = Rules(
        near, any_order=not ordered, ignore_case=ignore_case, ordered=ordered, strict=strict
    )
    return Part(name, Collection(name, rules), **options)


EXAMPLE = Example(
    "collection('corners')",
    "corners = {(17, 41), (41, 17)}",
    right=["corners = [[41, 17], [17, 41]]"],
    wrong=["corners = [(17, 40), (40, 17)]"],
    unreadable=["corners = 'top left'"],
)
