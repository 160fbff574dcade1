"""`grader resolve`."""

import click

from grader.cli import options
from grader.cli.commands._decisions import print_changes
from grader.cli.support import open_assignment


@click.command()
@options.assignment
@click.argument("student")
@options.reason
@click.option("--zero", is_flag=True, help="Give 0 where the student's file left no score.")
@options.who
def command(name: str, student: str, reason: str, zero: bool) -> None:
    """Clear a review, and let the provisional mark stand."""

    with open_assignment(name) as assignment:
        print_changes(assignment.resolve(student, reason=reason, zero=zero))
