"""Comparing drawings by their data. Styling, labels and the division into axes are free."""

from collections.abc import Sequence
from datetime import datetime, timedelta
from typing import Any

import numpy as np

from grader.checks.answers.compare.pairing import TooHard, can_pair
from grader.checks.answers.compare.rules import UNDECIDED, Difference
from grader.checks.answers.compare.showing import show
from grader.checks.answers.compare.tolerance import Tolerance
from grader.checks.probes.figures import Kind, Mark, Plot

_WORDS: dict[Kind, str] = {
    "bars": "bars",
    "line": "lines",
    "points": "points",
    "image": "images",
    "slices": "slices",
    "box": "boxes",
    "rule": "reference lines",
    "shape": "shapes",
}
_POOLED = ("bars", "points", "slices")
"""Libraries split these into series in different ways, and their order does not show."""
_EXACT = Tolerance(1e-12, 1e-9)


def plots_difference(
    got: Sequence[Plot], want: Sequence[Plot], near: Tolerance
) -> Difference | None:
    """Marks of a kind that the solution does not draw, such as error bars, are decoration."""
    if bool(got) != bool(want):
        return Difference("draws nothing" if want else "draws something, and should not here")
    for kind, word in _WORDS.items():
        mine, right = (
            [mark for plot in plots for mark in plot.marks if mark.kind == kind]
            for plots in (got, want)
        )
        if not right:
            continue
        if not mine:
            return Difference("does not draw the kind of plot asked for")
        if kind in _POOLED:
            mine, right = [_pooled(mine)], [_pooled(right)]
        if len(mine) != len(right):
            return Difference(f"does not draw the right number of {word}")
        try:
            if not _can_pair(mine, right, near):
                return Difference(f"draws {word} that do not show the right data")
        except TooHard:
            return UNDECIDED
    return None


def show_plots(plots: Sequence[Plot]) -> str:
    marks = [mark for plot in plots for mark in plot.marks][:3]
    drawn = [f"{m.kind} of {show(m.y, 80)} at {show(list(m.names) or m.x, 80)}" for m in marks]
    return " and ".join(drawn) or "nothing"


def _can_pair(got: Sequence[Mark], want: Sequence[Mark], near: Tolerance) -> bool:
    def partners(at: int) -> list[int]:
        return [i for i, mark in enumerate(got) if _is_same(mark, want[at], near)]

    unpaired = [at for at in range(len(want)) if not _is_same(got[at], want[at], near)]
    return can_pair(len(want), unpaired, partners, max(4, 20_000 // len(want)))


def _pooled(marks: Sequence[Mark]) -> Mark:
    x, y = np.concatenate([m.x for m in marks]), np.concatenate([m.y for m in marks])
    names = [name for mark in marks for name in mark.names]
    shows = np.isfinite(x) & np.isfinite(y) & ((y != 0) | (marks[0].kind == "points"))
    kept = tuple(names[at] for at in np.flatnonzero(shows)) if len(names) == len(x) else ()
    return Mark(marks[0].kind, x[shows], y[shows], kept)


def _is_same(got: Mark, want: Mark, near: Tolerance) -> bool:
    if len(got.x) != len(want.x) or len(got.y) != len(want.y):
        return False
    if want.kind == "image":
        return np.array_equal(got.x, want.x) and bool(near.each_close(got.y, want.y).all())
    if got.names or want.names:
        codes: dict[str, int] = {}
        if _agree(got, _places(got, codes), want, _places(want, codes), near):
            return True
        # Bars without their categories say nothing, but ticks on a line or a scale are styling.
        are_categories = want.kind in ("bars", "slices") and want.names and want.x.min() < 0.5
        if are_categories or (got.names and want.names):
            return False
    return _agree(got, got.x, want, want.x, near)


def _places(mark: Mark, codes: dict[str, int]) -> Any:
    """Each category as the number or date that it spells, or else as a number of its own."""

    def place(name: str) -> float:
        try:
            return float(name)
        except ValueError:
            pass
        try:
            return (datetime.fromisoformat(name) - datetime(1970, 1, 1)) / timedelta(days=1)
        except (ValueError, TypeError):
            return -1e100 * 1.0001 ** codes.setdefault(name.strip().casefold(), len(codes))

    return np.array(list(map(place, mark.names))) if mark.names else mark.x


def _agree(got: Mark, got_x: Any, want: Mark, want_x: Any, near: Tolerance) -> bool:
    got_y, want_y = got.y, want.y
    if want.kind in _POOLED:
        (got_x, got_y), (want_x, want_y) = _in_order(got_x, got_y), _in_order(want_x, want_y)
    elif want.kind == "line" and len(got_x) and (got_x[0] > got_x[-1]) != (want_x[0] > want_x[-1]):
        got_x, got_y = got_x[::-1], got_y[::-1]
    with np.errstate(all="ignore"):
        finite = want_x[np.abs(want_x) < 1e99]
        # Measured against the span, since a year or a date is far from 0.
        span = float(np.ptp(finite)) if len(finite) else 0.0
        room = max(near.relative * span, near.absolute, got.period, want.period)
        in_place = (np.abs(got_x - want_x) < room) | _EXACT.each_close(got_x, want_x)
    return bool(in_place.all() and near.each_close(got_y, want_y).all())


def _in_order(x: Any, y: Any) -> tuple[Any, Any]:
    """Sorted so that rounding error in x does not part points that stand above one another."""
    with np.errstate(all="ignore"):
        by_x = np.argsort(x)
        x, y = x[by_x], y[by_x]
        column = np.cumsum(~_EXACT.each_close(x, np.roll(x, 1)))
    order = np.lexsort((y, column))
    return x[order], y[order]
