"""Running an author's own check on an untrusted value."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np

from grader.checks.answers.compare.reading import (
    as_items,
    as_number,
    hashable,
    is_frame,
    kind_of,
    scalar,
)
from grader.checks.probes.value_kinds import Record
from grader.checks.questions.answer_type import Verdict
from grader.errors import AuthorError

Ruling = bool | np.bool_ | str | tuple[float, str]
"""Right or wrong; the reason that it is wrong; or a partial credit with its reason."""


def declared_credits(name: str, credits: Sequence[float]) -> tuple[float, ...]:
    if not isinstance(credits, list | tuple) or not all(0 < each < 1 for each in credits):
        raise AuthorError(f"{name}: partial_credits is a list of shares between 0 and 1.")
    return tuple(sorted(set(credits)))


def run_check(
    name: str, check: Callable[[], Ruling], got: Any, want: Any, credits: Sequence[float]
) -> Verdict:
    """The verdict of `check`, which reads `got`; `want` is the solution's value for the same."""
    try:
        with np.errstate(all="ignore"):
            ruling = check()
    except Exception as error:
        return failed_check(error, got, want)
    match ruling:
        case bool() | np.bool_():
            credit, feedback = float(ruling), "" if ruling else "It does not do all that was asked."
        case str() if ruling:
            credit, feedback = 0.0, ruling
        case (int() | float() as credit, str() as feedback) if credit in (0, 1, *credits):
            pass
        case _:
            raise AuthorError(
                f"{name}: its check returned {ruling!r}. Return True, False, the feedback for a "
                "wrong answer, or (credit, feedback) with that credit listed in partial_credits."
            )
    status = "correct" if credit == 1 else "partial" if credit else "wrong"
    return Verdict(status, float(credit), feedback[:1000])  # type: ignore[arg-type]


def failed_check(error: Exception, got: Any, want: Any) -> Verdict:
    """An author's code raised. That counts against a student only if their value is malformed."""
    if not shaped_like(got, want):
        return Verdict("unreadable", feedback=f"It is {kind_of(got)}, not in the form asked for.")
    return Verdict.undecided(f"{type(error).__name__}: {error}")


def shaped_like(got: Any, want: Any) -> bool:
    if is_frame(want):
        return is_frame(got) and set(map(hashable, want)) <= set(map(hashable, got))
    if isinstance(want, Record):
        return isinstance(got, Record) and shaped_like(got.fields, want.fields)
    if isinstance(want, Mapping):
        if not isinstance(got, Mapping):
            return False
        named = [key for key in want if isinstance(key, str)]
        return all(key in got and shaped_like(got[key], want[key]) for key in named)
    if (wanted := as_items(want)) is not None:
        if (items := as_items(got)) is None:
            return False
        if isinstance(want, tuple):
            return len(items) == len(want) and all(map(shaped_like, items, want))
        models = wanted[:5]
        return not models or all(any(shaped_like(x, m) for m in models) for x in items[:1000])
    if as_number(want) is not None:
        return as_number(got) is not None
    return type(scalar(got)) is type(scalar(want))
