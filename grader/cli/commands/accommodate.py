"""`grader accommodate`."""

from pathlib import Path

import click

from grader.cli import options
from grader.cli.commands._decisions import for_one_or_sheet
from grader.cli.support import open_course, say

_COLUMN = ("extra", "extra time", "accommodation", "extension")


@click.command()
@click.argument("student", required=False)
@click.argument("extra", required=False)
@options.sheet("student, extra and reason")
@click.option("--remove", is_flag=True, help="Take the accommodation back.")
@options.who
def command(
    student: str | None, extra: str | None, sheet: Path | None, reason: str, remove: bool
) -> None:
    """Give a student EXTRA time, such as 2d, on every assignment."""
    from grader.gradebook.marks.changes import describe

    lines = []
    with open_course() as course:

        def act(student: str, extra: str, reason: str) -> None:
            moved = course.accommodate(student, extra or None, reason=reason)
            lines.append(f"{student} has {extra or 'no'} extra time on every assignment.")
            for name, changes in moved.items():
                lines.extend(f"  {name}, {c.student}: {describe(c)}" for c in changes)

        for_one_or_sheet(course.book, act, student, extra, reason, sheet, () if remove else _COLUMN)
    say("\n".join(lines))
