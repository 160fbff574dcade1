"""pyplot's open figures, kept as a notebook keeps them.

With no screen nothing ever closes one, so each plot would be drawn over the one before.
This file is also copied to where otter runs, so it imports nothing of grader's.
"""

import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any


def _open() -> dict[int, Any]:
    helpers = sys.modules.get("matplotlib._pylab_helpers")
    return getattr(getattr(helpers, "Gcf", None), "figs", {})


def close_figures() -> None:
    """pyplot forgets them. A figure that has a name keeps all that is drawn on it."""
    _open().clear()


def end_cell() -> None:
    """An empty figure stays open, since a script may draw on it in its next cell."""
    with suppress(Exception):
        for number, manager in list(_open().items()):
            if any(axes.has_data() for axes in manager.canvas.figure.axes):
                del _open()[number]


def let_show_close() -> None:
    if pyplot := sys.modules.get("matplotlib.pyplot"):
        vars(pyplot)["show"] = show


def show(*args: Any, block: bool | None = None, **options: Any) -> None:
    if block is not False:
        close_figures()


def follow_cells(shell: Any) -> None:
    """For an IPython shell that runs the cells itself."""
    shell.events.register("pre_execute", end_cell)
    shell.events.register("pre_execute", let_show_close)


@contextmanager
def own_figures() -> Iterator[None]:
    """For a run that shares its process with others."""
    set_aside = dict(_open())
    close_figures()
    try:
        yield
    finally:
        close_figures()
        _open().update(set_aside)
