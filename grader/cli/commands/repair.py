"""`grader repair`."""

from pathlib import Path
from typing import Any

import click

from grader.cli import options
from grader.cli.commands._decisions import print_regrade
from grader.cli.support import open_assignment, say


@click.command()
@options.assignment
@click.argument("student")
@click.argument("path", type=options.FILE)
@options.reason
@click.option("--attempt", type=int, help="The attempt repaired. [default: the one that counts]")
@options.run
@options.who
def command(
    name: str, student: str, path: Path, reason: str, attempt: int | None, **run: Any
) -> None:
    """Grade a mended copy of a student's work, and keep the original.

    `grader explain --save DIR` writes the files to mend. PATH is that folder, or one file of it.
    """
    from grader.tutor.repairs import read_copy

    with open_assignment(name) as assignment:
        original = assignment.attempt_in_question(student, attempt)
        files = read_copy(assignment.book, original, path)
        print_regrade(assignment.repair(original, files, reason=reason, **run))
    say(f"Attempt {original.id} is kept. `grader count` can make it count again.")
