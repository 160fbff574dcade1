"""`grader extend`."""

from pathlib import Path

import click

from grader.cli import options
from grader.cli.commands._decisions import for_one_or_sheet, print_changes
from grader.cli.support import note, open_assignment, say

_COLUMN = ("extension", "until", "new due", "due", "due date", "extra")


@click.command()
@options.assignment
@click.argument("student", required=False)
@click.argument("when", required=False)
@options.sheet("student, extension and reason")
@click.option("--remove", is_flag=True, help="Take the extension back.")
@options.who
def command(
    name: str, student: str | None, when: str | None, sheet: Path | None, reason: str, remove: bool
) -> None:
    """Give a student a later due time. Any penalty is worked out again.

    WHEN is a time, such as "2026-03-09 17:00", or a length, such as 2d or 36h.
    """
    from grader.gradebook.history import Change
    from grader.gradebook.marks.deadlines import deadline_of

    with open_assignment(name) as assignment:
        changes: list[Change] = []

        def act(student: str, when: str, reason: str) -> None:
            changes.extend(assignment.extend(student, when or None, reason=reason))

        for each in for_one_or_sheet(
            assignment.book, act, student, when, reason, sheet, () if remove else _COLUMN
        ):
            if due := deadline_of(assignment.book, assignment.spec, each).due:
                say(f"{each} is due {assignment.policy.show(due)}.")
        if assignment.is_released("solutions") and not remove:
            note("The solutions of this assignment are already released.")
    print_changes(changes)
