"""`grader amend`."""

from typing import Any

import click

from grader.cli import options
from grader.cli.commands._decisions import print_changes, print_regrade
from grader.cli.support import open_assignment, progress_bar


@click.command()
@options.assignment
@click.argument("part")
@click.option("--accept", "expression", metavar="PYTHON", help="Also accept this answer.")
@click.option("--drop", is_flag=True, help="Count the part for nobody.")
@click.option("--credit", is_flag=True, help="Give full points to all who handed work in.")
@click.option("--undo", is_flag=True, help="Take back every amendment of the part.")
@options.reason
@options.run
@options.who
def command(
    name: str,
    part: str,
    expression: str | None,
    drop: bool,
    credit: bool,
    undo: bool,
    reason: str,
    **run: Any,
) -> None:
    """Mend a faulty part for everyone: accept another answer, drop it, or credit it.

    An accepted answer is an expression over each student's own parameters and solution, such as
    "width + height", or "lambda values: max(values)" for a function.
    """
    from grader.gradebook.decisions import accepted_answers

    if [expression is not None, drop, credit, undo].count(True) != 1:
        raise click.UsageError("Give one of --accept, --drop, --credit and --undo.")
    with open_assignment(name) as assignment:
        if drop or credit:
            print_changes(
                assignment.drop_or_credit(part, "dropped" if drop else "credited", reason=reason)
            )
            return
        accepted = part in accepted_answers(assignment.book, assignment.name)
        if undo:
            changes = assignment.drop_or_credit(part, None, reason=reason)
            if changes or not accepted:
                print_changes(changes)
        if accepted or not undo:
            with progress_bar("Grading") as progress:
                report = assignment.accept(
                    part, expression, reason=reason, progress=progress, **run
                )
            print_regrade(report)
