"""`grader waive`."""

from pathlib import Path

import click

from grader.cli.commands._decisions import (
    assignment_argument,
    for_one_or_sheet,
    print_changes,
    sheet_options,
    who_option,
)
from grader.cli.support import open_book


@click.command()
@assignment_argument
@click.argument("student", required=False)
@sheet_options("student and reason")
@click.option("--remove", is_flag=True, help="Take the waiver back.")
@who_option
def command(
    name: str, student: str | None, sheet: Path | None, reason: str, remove: bool, who: str
) -> None:
    """Let a student's lateness cost nothing, even after the cut-off."""
    from grader.gradebook.history import Change
    from grader.term.extensions import waive

    with open_book() as (course, book):
        assignment = course.assignment(name)
        changes: list[Change] = []

        def act(student: str, _: str, reason: str) -> None:
            changes.extend(
                waive(course, book, assignment, student, reason=reason, who=who, undo=remove)
            )

        for_one_or_sheet(book, act, student, None, reason, sheet)
    print_changes(changes)
