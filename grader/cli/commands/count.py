"""`grader count`."""

import click

from grader.cli import options
from grader.cli.commands._decisions import print_changes
from grader.cli.support import open_assignment, say


@click.command()
@options.assignment
@click.argument("student")
@click.argument("attempt", type=int, required=False)
@options.reason
@click.option("--remove", is_flag=True, help="Let the policy choose again.")
@options.who
def command(name: str, student: str, attempt: int | None, reason: str, remove: bool) -> None:
    """Choose which of a student's attempts counts."""

    if remove == (attempt is not None):
        raise click.UsageError(
            "Give either an ATTEMPT, as `grader explain` numbers it, or --remove."
        )
    with open_assignment(name) as assignment:
        print_changes(assignment.choose_attempt(student, attempt, reason=reason))
        for cause in assignment.student_mark(student).review:
            say(f"Needs review: {cause}")
