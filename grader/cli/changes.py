"""Showing which marks a command moved."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from grader.cli.support import called, say

if TYPE_CHECKING:
    from grader.gradebook.history import Change
    from grader.tutor.regrading import Regrade


def print_changes(changes: Sequence["Change"]) -> None:
    from grader.gradebook.marks.changes import describe

    for change in sorted(changes, key=lambda change: called(change.student)):
        say(f"{called(change.student)}: {describe(change)}")
    say(f"Marks moved: {len(changes)}.")


def print_regrade(report: "Regrade", preview: bool = False) -> None:
    from grader.gradebook.marks.changes import describe

    for move in sorted(report.moves, key=lambda move: called(move.change.student)):
        say(f"{called(move.change.student)}: {describe(move.change)}")
        for reason in move.reasons:
            say(f"    {' '.join(reason.split())}")
    for line in report.held:
        say(line)
    if preview:
        say(f"Marks that would move: {len(report.moves)}. Nothing was changed.")
    else:
        say(f"Marks moved: {len(report.moves)}.")
