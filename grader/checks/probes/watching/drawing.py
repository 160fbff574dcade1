"""Noticing what a call draws, even on a figure that it goes on to show, clear or close."""

import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from typing import Any

from grader.checks.probes.figures import (
    Plot,
    artists_of,
    axes_of,
    plot_from_data,
    plot_to_data,
    read_axes,
)
from grader.checks.probes.values import Allowance

MAX_NUMBERS = 500_000
MAX_FIGURES = 30
"""For one call. Each is held in memory until the call ends."""


def _loaded(module: str, name: str) -> Any:
    return getattr(sys.modules.get(f"matplotlib.{module}"), name, None)


class Drawing:
    def __init__(self, namespace: Mapping[str, Any]) -> None:
        self._namespace, self._allowance = namespace, Allowance(MAX_NUMBERS)
        self._figure_class: Any = None
        self._clear: Any = None
        self._named: list[Any] = []
        self._made: dict[Any, None] = {}
        self._known: dict[Any, list[Any]] = {}
        self._plots: list[Plot] = []
        self._is_cut = False

    def find_spec(self, *_: Any) -> None:
        """As an import hook that finds nothing, this notices a call loading matplotlib."""
        self.start()

    def start(self) -> None:
        if self._figure_class or not (figure_class := _loaded("figure", "Figure")):
            return
        self._figure_class, self._clear = figure_class, figure_class.clear

        def clear(figure: Any, *args: Any, **kwargs: Any) -> Any:
            # A new figure clears itself too, so every one passes through here.
            if figure in self._made or figure in self._named:
                self._read(figure)
            elif len(self._made) < MAX_FIGURES:
                self._made[figure] = None
            else:
                self._is_cut = True
            return self._clear(figure, *args, **kwargs)

        figure_class.clear = clear
        kinds = figure_class, _loaded("axes", "Axes")
        named = (v for v in list(self._namespace.values()) if issubclass(type(v), kinds))
        self._named = list({each.figure: None for each in named if each.figure})
        self._known = {axes: artists_of(axes) for f in self._named for axes in axes_of(f)}

    def stop(self) -> None:
        if self._figure_class:
            self._figure_class.clear = self._clear

    def take(self) -> tuple[tuple[Plot, ...], bool]:
        """What was drawn since the last time, and whether some of it could not be kept."""
        for figure in (*self._named, *self._made):
            self._read(figure)
        taken = tuple(self._plots), self._is_cut
        self._plots, self._is_cut = [], False
        return taken

    def new_page(self) -> None:
        """Close the figures of the calls so far, so that the next does not draw over them."""
        if self._made:
            self._known = {k: v for k, v in self._known.items() if k.figure in self._named}
            self._made = {}
            with suppress(Exception):
                _loaded("_pylab_helpers", "Gcf").destroy_all()

    def _read(self, figure: Any) -> None:
        try:
            for axes in axes_of(figure):
                known, artists = self._known.get(axes, []), artists_of(axes)
                if artists == known:
                    continue
                self._known[axes], old = artists, set(known)
                self._allowance.spend(len(artists))
                plot = read_axes(axes, [each for each in artists if each not in old])
                if plot.marks:
                    self._plots.append(plot_from_data(self._allowance.copy(plot_to_data(plot))))
        except Exception:
            self._is_cut = True


@contextmanager
def watched_drawing(namespace: Mapping[str, Any]) -> Iterator[Drawing]:
    """pyplot's open figures are set aside meanwhile, as a notebook closes them after each cell."""
    drawing: Any = Drawing(namespace)
    open_figures = getattr(_loaded("_pylab_helpers", "Gcf"), "figs", {})
    set_aside = dict(open_figures)
    try:
        open_figures.clear()
        with suppress(Exception):
            drawing.start()
        if not _loaded("figure", "Figure"):
            sys.meta_path.insert(0, drawing)
        yield drawing
    finally:
        with suppress(ValueError):
            sys.meta_path.remove(drawing)
        drawing.stop()
        drawing.new_page()
        open_figures.update(set_aside)
