"""`grader resolve`."""

import click

from grader.cli.commands._decisions import (
    assignment_argument,
    print_changes,
    reason_option,
    who_option,
)
from grader.cli.support import open_assignment


@click.command()
@assignment_argument
@click.argument("student")
@reason_option
@click.option("--zero", is_flag=True, help="Give 0 where the student's file left no score.")
@who_option
def command(name: str, student: str, reason: str, zero: bool, who: str | None) -> None:
    """Clear a review, and let the provisional mark stand."""

    with open_assignment(name, who) as assignment:
        print_changes(assignment.resolve(student, reason=reason, zero=zero))
