"""A matplotlib Axes or Figure, judged by the data that it shows."""

import base64
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, Literal, Unpack

from grader.checks.answers.compare.compared import unfit
from grader.checks.answers.compare.plots import plots_difference, show_plots
from grader.checks.answers.compare.reading import folded
from grader.checks.answers.compare.rules import Difference
from grader.checks.answers.compare.showing import show
from grader.checks.answers.compare.tolerance import DEFAULT, Tolerance
from grader.checks.answers.compare.values import misshapen
from grader.checks.probes.drawn import MAX_PICTURE_BYTES, MAX_PICTURE_SIDE, Drawn
from grader.checks.probes.figures import Plot as Panel
from grader.checks.probes.figures import plot_from_data
from grader.checks.probes.observation import Observation
from grader.checks.probes.probe import Probe
from grader.checks.questions.answer_type import AnswerType, Case, Form, Verdict
from grader.checks.questions.example import Example
from grader.checks.questions.model import Part, PartOptions
from grader.checks.questions.variant import Variant
from grader.errors import AuthorError

if TYPE_CHECKING:
    from numpy.random import Generator

Wanted = bool | Literal["same"]
"""Whether a text must be there, or must also read as the solution's does."""

_LOOKS_LIKE = "a matplotlib Axes or Figure"
_PNG_START = b"\x89PNG\r\n\x1a\n\x00\x00\x00\rIHDR"
_TEXTS = {"title": "title", "x_label": "label on the x-axis", "y_label": "label on the y-axis"}
_EMPTY = Difference(
    "has nothing drawn on it. In a notebook, draw it and name it in one cell, before plt.show()"
)


@dataclass(frozen=True)
class Plot(AnswerType):
    name: str
    title: Wanted
    labels: Wanted
    legend: Wanted
    scales: bool
    panels: bool
    tolerance: Tolerance
    partial_credits: tuple[float, ...] = ()
    """What the right data earns without the rest that was asked for."""

    def probe(self, name: str, variant: Variant, rng: "Generator") -> Probe:
        return Drawn(name)

    def reference_probe(self, probe: Probe, is_mistake: bool) -> Probe:
        return Drawn(probe.name, with_picture=False)

    def form(self, variant: Variant) -> Form:
        # A figure, or what `plt.plot`, `plt.hist` and `DataFrame.hist` return.
        shown = "str(x) + str(type(x).__mro__)"
        drawn = (
            f"any(w in {shown} for w in ('matplotlib.', 'Axes', 'Container', 'seaborn.axisgrid'))"
        )
        return Form(_LOOKS_LIKE, f"{drawn} and not isinstance(x, (str, type(math)))")

    def verdict(self, seen: Observation, case: Case) -> Verdict:
        want, got = _plots_in(case.expected.value), _plots_in(seen.value)
        if want is None:
            raise unfit(case, _LOOKS_LIKE, case.expected.value)
        if not want and not case.is_mistake:
            raise AuthorError(f"The solution's {self.name} {_EMPTY.text}.")
        if got is None:
            told = misshapen(seen.value, _LOOKS_LIKE).sentence
            return Verdict("unreadable", 0.0, told, show(seen.value), self._shown(want))
        shown = Verdict("correct", 1.0, "", self._shown(got), self._shown(want))
        shown = replace(shown, detail=_picture_in(seen.value))
        if found := self._data_difference(got, want):
            return replace(shown, status=found.status, credit=0.0, feedback=found.sentence)
        if case.is_mistake:
            is_made = self._lacks_the_same(got, want, case)
            return shown if is_made else replace(shown, status="wrong", credit=0.0)
        if lacks := self._lacks(got, want):
            credit = max(self.partial_credits, default=0.0)
            told = f"The data is right, but {'; '.join(lacks)}."
            status: Any = "partial" if credit else "wrong"
            return replace(shown, status=status, credit=credit, feedback=told)
        return shown

    def _data_difference(self, got: list[Panel], want: list[Panel]) -> Difference | None:
        if want and not got:
            return _EMPTY
        if found := plots_difference(got, want, self.tolerance):
            return found
        if self.panels and len(got) != len(want):
            return Difference("does not have the number of panels asked for")
        pairs = zip(got, want, strict=True) if self.panels else ()
        for number, (mine, right) in enumerate(pairs, 1):
            if plots_difference([mine], [right], self.tolerance):
                return Difference(f"does not show the data asked for in panel {number}")
        return None

    def _lacks_the_same(self, got: list[Panel], mistake: list[Panel], case: Case) -> bool:
        """Wrong data is enough to tell a mistake by. One with the right data lacks something."""
        right = _plots_in((case.solution or case.expected).value) or []
        if self._data_difference(mistake, right):
            return True
        return self._lacks(got, right) == self._lacks(mistake, right)

    def _lacks(self, got: list[Panel], want: list[Panel]) -> list[str]:
        for option, has in (
            ("title", any(each.title for each in want)),
            ("labels", any(each.x_label or each.y_label for each in want)),
            ("legend", any(each.legend for each in want)),
        ):
            if getattr(self, option) and not has:
                raise AuthorError(f"{self.name} asks for {option}, and the solution draws none.")
        if not self.panels:
            return list(self._lacking(got, want))
        return [
            f"in panel {number} {text}"
            for number, (mine, right) in enumerate(zip(got, want, strict=True), 1)
            for text in self._lacking([mine], [right])
        ]

    def _lacking(self, got: list[Panel], want: list[Panel]) -> Iterator[str]:
        for field, word in _TEXTS.items():
            wanted = self.title if field == "title" else self.labels
            mine, right = (_texts([getattr(p, field) for p in plots]) for plots in (got, want))
            if wanted and right and not mine:
                yield f"it has no {word}"
            elif wanted == "same" and not right <= mine:
                yield f"the {word} is not the one asked for"
        if self.legend:
            yield from self._legend_lacking(got, want)
        for axis in "xy" if self.scales else "":
            mine, right = ({getattr(p, f"{axis}_scale") for p in plots} for plots in (got, want))
            if mine != right:
                yield f"the {axis}-axis does not have the scale asked for"

    def _legend_lacking(self, got: list[Panel], want: list[Panel]) -> Iterator[str]:
        mine, right = (_texts([t for p in plots for t in p.legend]) for plots in (got, want))
        if len(mine) < len(right):
            yield "the legend does not name every series" if mine else "it has no legend"
        elif self.legend == "same" and not right <= mine:
            yield "the legend does not have the names asked for"
        else:
            named = [(_named(got, text), _named(want, text)) for text in right & mine]
            if any(a and b and plots_difference(a, b, self.tolerance) for a, b in named):
                yield "the legend has its names on the wrong series"

    def _shown(self, plots: list[Panel]) -> str:
        lines = [show_plots(plots)]
        asked = {"title": self.title, "x_label": self.labels, "y_label": self.labels}
        asked |= {"legend": self.legend, "x_scale": self.scales, "y_scale": self.scales}
        for field in (field for field, wanted in asked.items() if wanted):
            texts = (show(getattr(plot, field), 80) for plot in plots[:3])
            lines.append(f"{field.replace('_', ' ')}: {', '.join(texts)}")
        return "\n".join(lines) if plots else lines[0]


def _texts(texts: Sequence[str]) -> set[str]:
    return set(map(folded, texts)) - {""}


def _named(plots: list[Panel], text: str) -> list[Panel]:
    marks = tuple(mark for plot in plots for mark in plot.marks if folded(mark.label) == text)
    return [Panel(marks)] if marks else []


def _plots_in(value: Any) -> list[Panel] | None:
    """The Axes on which something is drawn, or None for what is no figure."""
    if not isinstance(value, dict) or not isinstance(value.get("plots"), list):
        return None
    try:
        return [plot for plot in map(plot_from_data, value["plots"]) if plot.marks]
    except (ValueError, TypeError, LookupError, OverflowError):
        return None


def _picture_in(value: dict[str, Any]) -> dict[str, str]:
    """The bytes are the student's, so only a small PNG goes on to a page."""
    data = value.get("picture")
    if not isinstance(data, bytes) or not data.startswith(_PNG_START):
        return {}
    sides = int.from_bytes(data[16:20]), int.from_bytes(data[20:24])
    is_small = len(data) <= MAX_PICTURE_BYTES and max(sides) <= MAX_PICTURE_SIDE
    return {"figure": base64.b64encode(data).decode()} if is_small else {}


def plot(
    name: str,
    *,
    title: Wanted = False,
    labels: Wanted = False,
    legend: Wanted = False,
    scales: bool = False,
    panels: bool = False,
    data_credit: float = 0.5,
    tolerance: float = DEFAULT,
    absolute: float = 0.0,
    **options: Unpack[PartOptions],
) -> Part:
    """A figure that shows the solution's data. Its texts, scales and panels count on request."""
    if any(each not in (True, False, "same") for each in (title, labels, legend)):
        raise AuthorError(f'{name}: title, labels and legend are each True, False or "same".')
    if not (isinstance(data_credit, int | float) and 0 <= data_credit < 1):
        raise AuthorError(f"{name}: data_credit is a share from 0 up to 1, not {data_credit!r}.")
    credits = (data_credit,) if data_credit and (title or labels or legend or scales) else ()
    near = Tolerance(tolerance, absolute)
    kind = Plot(name, title, labels, legend, scales, panels, near, credits)
    return Part(name, kind, **options)


EXAMPLE = Example(
    "plot('rain_chart', labels=True)",
    "figure, rain_chart = plt.subplots()\n"
    "rain_chart.bar(towns, rain)\n"
    "rain_chart.set_ylabel('Rain (mm)')",
    right=[
        "plt.bar(towns[::-1], rain[::-1], color='red'); plt.ylabel('mm'); rain_chart = plt.gcf()",
        "import pandas as pd; rain_chart = pd.Series(rain, towns).plot.bar(ylabel='Rain')",
        "plt.plot(rain); plt.show(); rain_chart = plt.bar(range(3), rain, tick_label=towns)\n"
        "plt.ylabel('Rain'); plt.show()",
    ],
    partial=["rain_chart = plt.figure(); plt.bar(towns, rain)"],
    wrong=[
        "rain_chart = plt.figure(); plt.bar(towns, sorted(rain)); plt.ylabel('Rain')",
        "rain_chart = plt.figure(); plt.plot(towns, rain); plt.ylabel('Rain')",
        "rain_chart = plt.figure(); plt.bar(towns[:2], rain[:2]); plt.ylabel('Rain')",
        "plt.bar(towns, rain); plt.ylabel('Rain'); plt.show(); rain_chart = plt.gca()",
    ],
    unreadable=["rain_chart = rain"],
    given="import matplotlib.pyplot as plt\n\ntowns, rain = ['Ayr', 'Bray', 'Cork'], [41, 17, 29]",
    settings='libraries = ["matplotlib"]',
)
