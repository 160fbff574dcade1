"""What a matplotlib Axes shows, as data. pandas and seaborn draw with matplotlib too.

Only objects that exist are read, so matplotlib is never loaded from here.
"""

import sys
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Literal, get_args

import numpy as np

from grader.checks.probes.box_plots import boxes_among

Kind = Literal["line", "points", "bars", "image", "slices", "box", "rule", "shape"]
_DAY = np.timedelta64(1, "D")


@dataclass(frozen=True, eq=False)
class Mark:
    """One series. Dates are days since 1970, as in matplotlib.

    | kind   | x                      | y                |
    | line   | each point's, in order | each point's     |
    | points | each point's           | each point's     |
    | bars   | each bar's centre      | its length       |
    | image  | the array's shape      | its values, flat |
    | slices | 0, 1, 2...             | each one's share |
    | box    | 0, 1, 2, 3, 4          | its five numbers |
    | rule   | the ends of a line that spans the axes, such as `axhline` draws |
    | shape  | the corners of anything else, such as a filled area             |

    A histogram is bars.
    """

    kind: Kind
    x: Any
    y: Any
    names: tuple[str, ...] = ()
    """The category at each x, where the axis has one for each."""
    label: str = ""
    """Its name for a legend."""
    horizontal: bool = False
    """Whether x runs up the page."""
    widths: Any = field(default_factory=lambda: np.empty(0))
    bases: Any = field(default_factory=lambda: np.empty(0))
    """Where each bar starts, which for stacked ones is not 0."""
    period: float = 0.0
    """Where pandas drew dates as periods, x is each one's start and this is their length."""


@dataclass(frozen=True, eq=False)
class Plot:
    """One Axes."""

    marks: tuple[Mark, ...]
    title: str = ""
    x_label: str = ""
    y_label: str = ""
    x_scale: str = "linear"
    y_scale: str = "linear"
    legend: tuple[str, ...] = ()


def axes_of(figure: Any) -> list[Any]:
    return [axes for axes in figure.axes if not hasattr(axes, "_colorbar")]


def artists_of(axes: Any) -> list[Any]:
    """What was drawn, without the frame, the ticks and the titles."""
    return list(axes._children)


def read_axes(axes: Any, artists: Sequence[Any] | None = None) -> Plot:
    """`axes` with all that is drawn on it, or with only `artists`."""
    shown = [a for a in (artists_of(axes) if artists is None else artists) if a.get_visible()]
    marks = (_on_axis(mark, axes) for mark in _marks(axes, shown) if np.isfinite(mark.y).any())
    legends = [each for each in (axes.get_legend(), *axes.figure.legends) if each]
    return Plot(
        tuple(marks),
        next(filter(None, map(axes.get_title, ("center", "left", "right"))), ""),
        axes.get_xlabel(),
        axes.get_ylabel(),
        axes.get_xscale(),
        axes.get_yscale(),
        tuple(text.get_text() for legend in legends for text in legend.get_texts()),
    )


def plot_to_data(plot: Plot) -> dict[str, Any]:
    """`plot` as a value that `values.encode` carries."""
    return {**vars(plot), "marks": [vars(mark) for mark in plot.marks]}


def plot_from_data(data: Mapping[str, Any]) -> Plot:
    """The data is untrusted. Raises `ValueError`, `TypeError` or `LookupError` if malformed."""
    texts = {k: str(data[k])[:500] for k in ("title", "x_label", "y_label", "x_scale", "y_scale")}
    marks = tuple(map(_mark_from_data, data["marks"]))
    return Plot(marks, legend=tuple(map(str, data["legend"])), **texts)


def _mark_from_data(data: Mapping[str, Any]) -> Mark:
    x, y, widths, bases = (_floats(data[key]) for key in ("x", "y", "widths", "bases"))
    kind, names = data["kind"], tuple(map(str, data["names"]))
    is_whole = (kind == "image" or len(x) == len(y)) and len(names) in (0, len(x))
    if kind not in get_args(Kind) or not is_whole:
        raise ValueError("not a mark of a plot")
    label, horizontal = str(data["label"]), data["horizontal"] is True
    return Mark(kind, x, y, names, label, horizontal, widths, bases, float(data["period"]))


def _floats(values: Any) -> Any:
    return np.ma.filled(np.ma.asarray(values, dtype=float), np.nan).ravel()


def is_a(thing: Any, *class_names: str) -> bool:
    return any(base.__name__ in class_names for base in type(thing).__mro__)


def _label(artist: Any) -> str:
    label = str(artist.get_label() or "")
    return "" if label.startswith("_") else label


def _through(kind: Kind, points: Any, artist: Any) -> Mark:
    x, y = _floats(points).reshape(-1, 2).T
    return Mark(kind, x, y, label=_label(artist))


def _marks(axes: Any, artists: Sequence[Any]) -> Iterator[Mark]:
    loose = dict.fromkeys(artists)
    for group in axes.containers:
        if is_a(group, "BarContainer") and (bars := [bar for bar in group if bar in loose]):
            yield _bars(group, bars)
            for bar in bars:
                del loose[bar]
    for five, pieces in boxes_among(list(loose)):
        yield Mark("box", _floats(range(5)), _floats(five))
        for piece in pieces:
            loose.pop(piece, None)
    if wedges := [each for each in loose if is_a(each, "Wedge")]:
        shares = _floats([(each.theta2 - each.theta1) / 360 for each in wedges])
        names = tuple(map(_label, wedges))
        yield Mark("slices", _floats(range(len(wedges))), shares, names if all(names) else ())
    for artist in loose:
        if not is_a(artist, "Wedge", "Shadow") and (mark := _mark(artist, axes)):
            yield mark


def _bars(group: Any, bars: Sequence[Any]) -> Mark:
    boxes = _floats([(b.get_x(), b.get_width(), b.get_y(), b.get_height()) for b in bars])
    horizontal = group.orientation == "horizontal"
    start, widths, bases, lengths = np.roll(boxes.reshape(-1, 4).T, 2 * horizontal, axis=0)
    label = _label(group) or _label(bars[0])
    return Mark("bars", start + widths / 2, lengths, (), label, horizontal, widths, bases)


def _mark(artist: Any, axes: Any) -> Mark | None:
    if is_a(artist, "Line2D"):
        spanning = axes.get_xaxis_transform(), axes.get_yaxis_transform()
        if any(artist.get_transform() is each for each in spanning):
            return _through("rule", artist.get_xydata(), artist)
        is_joined = artist.get_linestyle() != "None" and len(artist.get_xydata()) > 1
        return _through("line" if is_joined else "points", artist.get_xydata(), artist)
    if is_a(artist, "PathCollection"):
        return _through("points", artist.get_offsets(), artist)
    if is_a(artist, "AxesImage", "QuadMesh") and (values := artist.get_array()) is not None:
        return Mark("image", _floats(values.shape), _floats(values), label=_label(artist))
    if is_a(artist, "StepPatch"):
        return _histogram(artist.get_data().edges, artist.get_data().values, artist)
    if is_a(artist, "Patch"):
        corners = artist.get_patch_transform().transform(artist.get_path().vertices)
        if not np.ptp(corners, axis=0).any():
            return None  # seaborn's stand-in for a legend
        outline = _outlined_histogram(corners, artist) if is_a(artist, "Polygon") else None
        return outline or _through("shape", corners, artist)
    if is_a(artist, "Collection") and (paths := artist.get_paths()):
        if hasattr(artist, "U"):  # arrows get their outlines only when they are rendered
            ends = [artist.get_offsets(), np.column_stack([artist.U, artist.V])]
            return _through("shape", np.concatenate(ends), artist)
        if len(paths) == 1 and (filled := _filled_histogram(paths[0].vertices, artist)):
            return filled
        return _through("shape", np.concatenate([path.vertices for path in paths]), artist)
    return None


def _histogram(edges: Any, heights: Any, artist: Any) -> Mark:
    edges, heights = _floats(edges), _floats(heights)
    centres, widths = (edges[1:] + edges[:-1]) / 2, np.diff(edges)
    return Mark("bars", centres, heights, label=_label(artist), widths=widths, bases=0 * heights)


def _outlined_histogram(corners: Any, artist: Any) -> Mark | None:
    """`hist(histtype="step")` draws one outline: up, along, up or down, along, and so on."""
    x, y = corners[: np.argmax(corners[:, 0]) + 2].T
    if len(x) < 6 or len(x) % 2 or (x[::2] != x[1::2]).any() or (y[1:-1:2] != y[2::2]).any():
        return None
    return _histogram(x[::2], y[1:-1:2], artist)


def _filled_histogram(corners: Any, artist: Any) -> Mark | None:
    """seaborn's `element="step"` fills the area between 0 and an outline of level tops."""
    x, y = corners.T
    is_level = np.diff(x) != 0
    starts, heights = np.minimum(x[:-1], x[1:])[is_level], y[1:][is_level]
    edges = np.unique(x)
    if len(edges) < 3 or len(starts) != 2 * (len(edges) - 1) or np.diff(y)[is_level].any():
        return None
    floors, tops = heights[np.lexsort((heights, starts))].reshape(-1, 2).T
    return None if floors.any() else _histogram(edges, tops, artist)


def _on_axis(mark: Mark, axes: Any) -> Mark:
    """`mark` with the categories or the dates that its positions stand for."""
    if mark.kind not in ("line", "points", "bars"):
        return mark
    axis = axes.yaxis if mark.horizontal else axes.xaxis
    if (frequency := getattr(axes, "freq", None)) and mark.kind == "line":
        return _dated(mark, frequency)
    if mark.kind == "line" and not np.ptp(mark.x):
        return mark  # a whisker or an error bar
    locator = axis.get_major_locator()
    if not is_a(locator, "FixedLocator", "StrCategoryLocator"):
        return mark
    formatter, ticks = axis.get_major_formatter(), _floats(locator())
    if not len(ticks) or not is_a(
        formatter, "FixedFormatter", "FuncFormatter", "StrCategoryFormatter"
    ):
        return mark
    texts, order = formatter.format_ticks(locator()), np.argsort(ticks)
    nearest = order[np.searchsorted((ticks[order][1:] + ticks[order][:-1]) / 2, mark.x)]
    names = tuple(str(texts[at]) for at in nearest)
    reach = 0.5 if mark.kind == "bars" else 1e-9  # grouped bars stand beside their tick
    is_named = all(names) and (np.abs(ticks[nearest] - mark.x) < reach).all()
    return replace(mark, names=names) if is_named else mark


def _dated(mark: Mark, frequency: Any) -> Mark:
    """pandas draws evenly spaced dates by counting periods since 1970."""
    pd = sys.modules["pandas"]
    if np.array_equal(mark.x, mark.x.round()):
        periods = pd.PeriodIndex.from_ordinals(mark.x.astype(int), freq=frequency)
        start, end = (
            (each.to_timestamp(how="start").to_numpy() - np.datetime64("1970-01-01")) / _DAY
            for each in (periods, periods + 1)
        )
        length = float((end - start).max())
        return replace(mark, x=start, period=length if length > 3 else 0.0)
    return mark
