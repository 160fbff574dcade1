"""The probe that reads a figure: its data to be judged, and a small picture to be shown."""

import io
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from grader.checks.probes.figures import Plot, axes_of, is_a, plot_to_data, read_axes
from grader.checks.probes.observation import Observation
from grader.checks.probes.open_figures import close_figures
from grader.checks.probes.probe import Probe
from grader.checks.probes.value_kinds import Opaque, TooLarge
from grader.checks.probes.values import plain

MAX_NUMBERS = 1_000_000
MAX_AXES = 64
MAX_PICTURE_BYTES = 120_000
MAX_PICTURE_SIDE = 720
_MOST_DRAWN = 100_000
"""Numbers in lines and points, above which a picture could take much of the part's time."""
_MOST_ARTISTS = 3_000
_MOST_PIXELS = 16_000_000


@dataclass(frozen=True)
class Drawn(Probe):
    """The value is `{"plots": [...], "picture": PNG or None}`, or else says what was there."""

    with_picture: bool = True

    runs_code = False

    def look(self, target: Any, namespace: Mapping[str, Any]) -> Observation:
        close_figures()  # or the next named mistake would be drawn over this one
        found = _axes_in(target)
        if found is None:
            return Observation("ok", Opaque(type(target).__name__[:100]))
        if len(found) > MAX_AXES:
            raise TooLarge(f"it has more than {MAX_AXES} Axes")
        plots = list(map(_read, found))
        marks = [mark for plot in plots for mark in plot.marks]
        if sum(len(mark.x) + len(mark.y) for mark in marks) > MAX_NUMBERS:
            raise TooLarge(f"it shows more than {MAX_NUMBERS:,} numbers")
        value: dict[str, Any] = {"plots": plain(list(map(plot_to_data, plots))), "picture": None}
        is_light = sum(len(mark.x) for mark in marks) <= _MOST_DRAWN
        if self.with_picture and found and is_light:
            with suppress(Exception):  # A picture never costs a mark.
                value["picture"] = _picture(_whole(found[0].figure))
        return Observation("ok", value)

    def preview(self, expected: Observation) -> list[str]:
        plots = expected.value["plots"] if isinstance(expected.value, dict) else []
        return [
            f"{self.name} shows {mark['kind']} of {np.array2string(mark['y'], threshold=12)}"
            for plot in plots
            for mark in plot["marks"]
        ][:12]


def _axes_in(thing: Any, depth: int = 0) -> list[Any] | None:
    """Also from what plotting functions return: artists, arrays of Axes and seaborn's grids."""
    if is_a(thing, "_AxesBase"):
        return [thing]
    if is_a(thing, "FigureBase"):
        return axes_of(thing)
    if is_a(thing, "Artist"):
        return [thing.axes] if thing.axes else []
    if is_a(thing, "_BaseGrid"):
        return axes_of(thing.figure)
    if is_a(thing, "PieContainer"):
        thing = thing.wedges
    if type(thing) is dict:
        thing = list(thing.values())
    if isinstance(thing, np.ndarray) and thing.dtype == object:
        thing = list(thing.flat)
    if isinstance(thing, list | tuple) and depth < 3:
        each = (_axes_in(item, depth + 1) or () for item in thing[:1000])
        return list(dict.fromkeys(axes for found in each for axes in found)) or None
    return None


def _whole(figure: Any) -> Any:
    return figure if is_a(figure, "Figure") else _whole(figure._parent)


def _read(axes: Any) -> Plot:
    """A title or a label on the whole figure serves each of its Axes."""
    plot, figure = read_axes(axes), axes.figure
    return replace(
        plot,
        title=plot.title or figure.get_suptitle(),
        x_label=plot.x_label or figure.get_supxlabel(),
        y_label=plot.y_label or figure.get_supylabel(),
    )


def _picture(figure: Any) -> bytes | None:
    is_crowded = sum(len(axes.get_children()) for axes in figure.axes) > _MOST_ARTISTS
    if is_crowded or len(figure.axes) > 16 or np.prod(figure.bbox.size) > _MOST_PIXELS:
        return None
    box = figure.get_tightbbox().padded(0.1)
    sharpest = min(90.0, (MAX_PICTURE_SIDE - 1) / max(box.size))
    for dpi in (sharpest, sharpest / 2):
        file = io.BytesIO()
        figure.savefig(file, format="png", dpi=dpi, bbox_inches=box, metadata={"Software": None})
        if file.tell() <= MAX_PICTURE_BYTES:
            return file.getvalue()
    return None
