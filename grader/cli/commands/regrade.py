"""`grader regrade`."""

from typing import Any

import click

from grader.cli import options
from grader.cli.commands._decisions import print_regrade
from grader.cli.support import open_assignment, progress_bar


@click.command()
@options.assignment
@click.option("--preview", is_flag=True, help="Show whose marks would move, and change none.")
@click.option("--raise-only", is_flag=True, help="Let no part's score fall.")
@click.option("--reason", default="", help="Why. It enters the history.")
@click.option("--student", "students", multiple=True, metavar="ID", help="Only this student.")
@click.option("--scheduler", metavar="ADDRESS", help="Run the work on this dask cluster.")
@options.run
@options.who
def command(name: str, preview: bool, reason: str, students: tuple[str, ...], **run: Any) -> None:
    """Grade again under today's tests. Overrides and written marks stay."""

    with open_assignment(name) as assignment, progress_bar("Grading") as progress:
        owners = sorted({assignment.checked_owner(student) for student in students})
        report = assignment.regrade(
            why=f"regrade: {reason}" if reason else "regrade",
            preview=preview,
            owners=owners or None,
            progress=progress,
            **run,
        )
    print_regrade(report, preview)
