"""`grader explain`."""

from pathlib import Path

import click

from grader.cli.commands._decisions import FILE, assignment_argument
from grader.cli.support import open_book, say


@click.command()
@assignment_argument
@click.argument("student")
@click.option(
    "--save", type=FILE, metavar="DIR", help="Also write the work's files into this folder."
)
@click.option("--attempt", type=int, help="With --save: this attempt, not the one that counts.")
def command(name: str, student: str, save: Path | None, attempt: int | None) -> None:
    """Show one student's variant, attempts, results and history."""
    from grader.gradebook.marks.changes import catch_up
    from grader.tutor.explaining import explain
    from grader.tutor.refusals import checked_owner

    if attempt is not None and save is None:
        raise click.UsageError("--attempt goes with --save.")
    with open_book() as (course, book):
        assignment = course.assignment(name)
        catch_up(course, book, assignment, [checked_owner(book, assignment, student)])
        say("\n".join(explain(course, book, assignment, student)))
        if save:
            from grader.tutor.repairs import attempt_in_question, save_copy

            chosen = attempt_in_question(course, book, assignment, student, attempt)
            save_copy(book, chosen, save)
            say(f"\nAttempt {chosen.id} is in {save}. To grade a mended copy, use `grader repair`.")
