"""`grader regrade`."""

import click

from grader.cli.commands._decisions import (
    assignment_argument,
    print_regrade,
    run_options,
    who_option,
)
from grader.cli.support import open_assignment, progress_bar


@click.command()
@assignment_argument
@click.option("--preview", is_flag=True, help="Show whose marks would move, and change none.")
@click.option("--raise-only", is_flag=True, help="Let no part's score fall.")
@click.option("--reason", default="", help="Why. It enters the history.")
@click.option("--student", "students", multiple=True, metavar="ID", help="Only this student.")
@click.option("--scheduler", metavar="ADDRESS", help="Run the work on this dask cluster.")
@run_options
@who_option
def command(
    name: str,
    preview: bool,
    raise_only: bool,
    reason: str,
    students: tuple[str, ...],
    scheduler: str | None,
    jobs: int | None,
    unsafe: bool,
    who: str | None,
) -> None:
    """Grade again under today's tests. Overrides and written marks stay."""

    with open_assignment(name, who) as assignment, progress_bar("Grading") as progress:
        owners = sorted({assignment.checked_owner(student) for student in students})
        report = assignment.regrade(
            why=f"regrade: {reason}" if reason else "regrade",
            preview=preview,
            raise_only=raise_only,
            owners=owners or None,
            jobs=jobs,
            scheduler=scheduler,
            unsafe=unsafe,
            progress=progress,
        )
    print_regrade(report, preview)
