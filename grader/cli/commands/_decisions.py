"""What the commands that record a decision have in common."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Literal

import click

from grader.cli import options
from grader.cli.support import note, open_assignment, say

if TYPE_CHECKING:
    from grader.gradebook.book import Gradebook
    from grader.gradebook.history import Change
    from grader.tutor.regrading import Regrade


def for_one_or_sheet(
    book: "Gradebook",
    act: Callable[[str, str, str], object],
    student: str | None,
    value: str | None,
    reason: str,
    sheet: Path | None,
    column: Sequence[str] = (),
) -> list[str]:
    """Call `act(student, value, reason)` for each, and return the students. `column` has the
    spellings of the value's title in a sheet, and is empty where no value is needed."""
    from grader.tutor.student_sheets import apply_sheet, read_student_sheet

    if sheet is not None and student is None:
        read = read_student_sheet(book, sheet, column)
        for text in read.notes:
            note(text)
        fallback = reason or f"from {sheet.name}"
        apply_sheet(book, read, lambda row: act(row.student, row.value, row.reason or fallback))
        return [entry.student for entry in read.entries]
    if sheet is not None or student is None:
        raise click.UsageError("Give either a STUDENT or --sheet.")
    if bool(column) != bool(value):
        raise click.UsageError(
            f"Give the {column[0]}." if column else "Give no value with --remove."
        )
    if not reason:
        raise click.UsageError("Missing option '--reason'.")
    act(student, value or "", reason)
    return [student]


def allowance_command(verb: Literal["excuse", "waive"], summary: str) -> click.Command:
    """The command for something that a student either has or has not."""

    @click.command(verb, help=summary)
    @options.assignment
    @click.argument("student", required=False)
    @options.sheet("student and reason")
    @click.option("--remove", is_flag=True, help="Take it back.")
    @options.who
    def command(
        name: str, student: str | None, sheet: Path | None, reason: str, remove: bool
    ) -> None:
        changes: list[Change] = []
        with open_assignment(name) as assignment:
            allow = assignment.excuse if verb == "excuse" else assignment.waive

            def act(student: str, _: str, reason: str) -> None:
                changes.extend(allow(student, reason=reason, undo=remove))

            for_one_or_sheet(assignment.book, act, student, None, reason, sheet)
        print_changes(changes)

    return command


def print_changes(changes: Sequence["Change"]) -> None:
    from grader.gradebook.marks.changes import describe

    for change in changes:
        say(f"{change.student}: {describe(change)}")
    say(f"Marks moved: {len(changes)}.")


def print_regrade(report: "Regrade", preview: bool = False) -> None:
    from grader.gradebook.marks.changes import describe

    for move in report.moves:
        say(f"{move.change.student}: {describe(move.change)}")
        for reason in move.reasons:
            say(f"    {' '.join(reason.split())}")
    for line in report.held:
        say(line)
    if preview:
        say(f"Marks that would move: {len(report.moves)}. Nothing was changed.")
    else:
        say(f"Marks moved: {len(report.moves)}.")
