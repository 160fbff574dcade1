"""A student's random draws against the law that they should follow, as inline SVG."""

from collections.abc import Mapping
from typing import Any

from markupsafe import Markup

from grader.course.folder import Course

_LEFT, _RIGHT, _TOP, _BOTTOM = 20.0, 520.0, 30.0, 170.0


def draws_plot(course: Course, plot: Mapping[str, Any], numbered: bool) -> Markup:
    """The axis carries numbers only when `numbered`, since they would give the answer away."""
    edges, observed, expected = plot["edges"], plot["observed"], plot["expected"]
    # A function with no noise is one spike, which would flatten the law out of sight.
    tallest = min(max(*observed, *expected), 3 * max(expected) or max(observed)) or 1.0

    def x(value: float) -> float:
        return round(_LEFT + (_RIGHT - _LEFT) * (value - edges[0]) / (edges[-1] - edges[0]), 1)

    def y(height: float) -> float:
        return round(_BOTTOM - (_BOTTOM - _TOP) * min(height / tallest, 1), 1)

    bins = [(x(low), x(high)) for low, high in zip(edges, edges[1:], strict=False)]
    heights = list(zip(bins, map(y, expected), strict=True))
    if labels := plot.get("labels"):
        law = " ".join(f"M{left + 2} {top}H{right - 2}" for (left, right), top in heights)
        every = len(labels) // 12 + 1
        ticks = [(sum(bins[i]) / 2, labels[i][:14]) for i in range(0, len(labels), every)]
    else:
        law = "M" + "L".join(f"{(left + right) / 2:.1f} {top}" for (left, right), top in heights)
        values = [edges[0] + (edges[-1] - edges[0]) * step / 10 for step in (1, 3, 5, 7, 9)]
        ticks = [(x(value), f"{value:.3g}") for value in values] if numbered else []
    gap = 4 if labels and len(labels) < 12 else 0.5
    bars = [
        (left + gap, y(height), round(right - left - 2 * gap, 1), round(_BOTTOM - y(height), 1))
        for (left, right), height in zip(bins, observed, strict=True)
        if height
    ]
    return Markup(course.render("pages/draws.svg.j2", plot=plot, bars=bars, law=law, ticks=ticks))
