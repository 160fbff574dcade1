"""All the effects of one probe's calls."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

from grader.checks.probes.effects import CHANNELS, NO_EFFECTS, Effects
from grader.checks.probes.value_kinds import Opaque
from grader.checks.probes.values import Allowance
from grader.checks.probes.watching.arguments import is_unchanged
from grader.checks.probes.watching.drawing import Drawing, watched_drawing
from grader.checks.probes.watching.files import Folder
from grader.checks.probes.watching.output import Output

MAX_ARGUMENT_ITEMS = 200_000

Lent = tuple[int | str, Any, Any]
"""An argument's position or keyword, the copy that a call was given, and the original."""


class Watch:
    def __init__(self, output: Output, drawing: Drawing) -> None:
        self._output, self._drawing, self._folder = output, drawing, Folder()
        self._allowance = Allowance(MAX_ARGUMENT_ITEMS)

    def new_page(self) -> None:
        self._drawing.new_page()

    def take(self, lent: Sequence[Lent]) -> Effects:
        """What has happened since the last time. No effect, however large, makes this fail."""
        taken = self._output.take(), self._changed(lent), self._folder.take(), self._drawing.take()
        if not any(map(any, taken)):
            return NO_EFFECTS
        cut = tuple(channel for channel, each in zip(CHANNELS, taken, strict=True) if each[1])
        return Effects(taken[0][0], taken[1][0], taken[2][0], taken[3][0], cut)

    def _changed(self, lent: Sequence[Lent]) -> tuple[dict[int | str, Any], bool]:
        changed, is_cut = {}, False
        for key, now, was in lent:
            try:
                if not is_unchanged(now, was):
                    # In a list, as it will travel one level down.
                    changed[key] = self._allowance.copy([now])[0]
            except (Exception, SystemExit):
                changed[key], is_cut = Opaque("value too large to show"), True
        return changed, is_cut


@contextmanager
def watching(output: Output, namespace: Mapping[str, Any]) -> Iterator[Watch]:
    with watched_drawing(namespace) as drawing:
        yield Watch(output, drawing)
