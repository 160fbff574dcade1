"""`grader count`."""

import click

from grader.cli.commands._decisions import (
    assignment_argument,
    print_changes,
    reason_option,
    who_option,
)
from grader.cli.support import open_assignment, say


@click.command()
@assignment_argument
@click.argument("student")
@click.argument("attempt", type=int, required=False)
@reason_option
@click.option("--remove", is_flag=True, help="Let the policy choose again.")
@who_option
def command(
    name: str, student: str, attempt: int | None, reason: str, remove: bool, who: str | None
) -> None:
    """Choose which of a student's attempts counts."""

    if remove == (attempt is not None):
        raise click.UsageError(
            "Give either an ATTEMPT, as `grader explain` numbers it, or --remove."
        )
    with open_assignment(name, who) as assignment:
        print_changes(assignment.choose_attempt(student, attempt, reason=reason))
        for cause in assignment.student_mark(student).review:
            say(f"Needs review: {cause}")
