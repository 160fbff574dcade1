"""`grader count`."""

import click

from grader.cli.commands._decisions import (
    assignment_argument,
    print_changes,
    reason_option,
    who_option,
)
from grader.cli.support import open_book, say


@click.command()
@assignment_argument
@click.argument("student")
@click.argument("attempt", type=int, required=False)
@reason_option
@click.option("--remove", is_flag=True, help="Let the policy choose again.")
@who_option
def command(
    name: str, student: str, attempt: int | None, reason: str, remove: bool, who: str
) -> None:
    """Choose which of a student's attempts counts."""
    from grader.gradebook.marks.derive import student_mark
    from grader.tutor.corrections import choose_attempt

    if remove == (attempt is not None):
        raise click.UsageError(
            "Give either an ATTEMPT, as `grader explain` numbers it, or --remove."
        )
    with open_book() as (course, book):
        assignment = course.assignment(name)
        print_changes(
            choose_attempt(course, book, assignment, student, attempt, reason=reason, who=who)
        )
        for cause in student_mark(course, book, assignment, student).review:
            say(f"Needs review: {cause}")
