"""`grader override`."""

import click

from grader.cli import options
from grader.cli.commands._decisions import print_changes
from grader.cli.support import open_assignment, say


# A negative score must reach the check on its range, and not read as an option.
@click.command(context_settings={"ignore_unknown_options": True})
@options.assignment
@click.argument("student")
@click.argument("part")
@click.argument("score", type=float, required=False)
@options.reason
@click.option("--remove", is_flag=True, help="Take the override back.")
@click.option("--alone", is_flag=True, help="For this student only, not for their group.")
@options.who
def command(
    name: str, student: str, part: str, score: float | None, reason: str, remove: bool, alone: bool
) -> None:
    """Set one part's score for a student. It survives every regrade."""

    if remove == (score is not None):
        raise click.UsageError("Give either a SCORE or --remove.")
    with open_assignment(name) as assignment:
        print_changes(assignment.override(student, part, score, reason=reason, alone=alone))
        for cause in assignment.student_mark(student).review:
            say(f"Still needs review: {cause}")
