"""`grader explain`."""

from pathlib import Path

import click

from grader.cli import options
from grader.cli.support import open_assignment, say


@click.command()
@options.assignment
@click.argument("student")
@click.option(
    "--save", type=options.FILE, metavar="DIR", help="Also write the work's files into this folder."
)
@click.option("--attempt", type=int, help="With --save: this attempt, not the one that counts.")
def command(name: str, student: str, save: Path | None, attempt: int | None) -> None:
    """Show one student's variant, attempts, results and history."""

    if attempt is not None and save is None:
        raise click.UsageError("--attempt goes with --save.")
    with open_assignment(name) as assignment:
        assignment.catch_up([assignment.checked_owner(student)])
        say("\n".join(assignment.explain(student)))
        if save:
            from grader.tutor.repairs import save_copy

            chosen = assignment.attempt_in_question(student, attempt)
            save_copy(assignment.book, chosen, save)
            say(f"\nAttempt {chosen.id} is in {save}. To grade a mended copy, use `grader repair`.")
