"""`grader resolve`."""

import click

from grader.cli.commands._decisions import (
    assignment_argument,
    print_changes,
    reason_option,
    who_option,
)
from grader.cli.support import open_book


@click.command()
@assignment_argument
@click.argument("student")
@reason_option
@click.option("--zero", is_flag=True, help="Give 0 where the student's file left no score.")
@who_option
def command(name: str, student: str, reason: str, zero: bool, who: str) -> None:
    """Clear a review, and let the provisional mark stand."""
    from grader.tutor.corrections import resolve

    with open_book() as (course, book):
        assignment = course.assignment(name)
        print_changes(resolve(course, book, assignment, student, reason=reason, who=who, zero=zero))
