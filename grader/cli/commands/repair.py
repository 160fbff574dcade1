"""`grader repair`."""

from pathlib import Path

import click

from grader.cli.commands._decisions import (
    FILE,
    assignment_argument,
    print_regrade,
    reason_option,
    run_options,
    who_option,
)
from grader.cli.support import open_assignment, say


@click.command()
@assignment_argument
@click.argument("student")
@click.argument("path", type=FILE)
@reason_option
@click.option("--attempt", type=int, help="The attempt repaired. [default: the one that counts]")
@run_options
@who_option
def command(
    name: str,
    student: str,
    path: Path,
    reason: str,
    attempt: int | None,
    jobs: int | None,
    unsafe: bool,
    who: str | None,
) -> None:
    """Grade a mended copy of a student's work, and keep the original.

    `grader explain --save DIR` writes the files to mend. PATH is that folder, or one file of it.
    """
    from grader.tutor.repairs import read_copy

    with open_assignment(name, who) as assignment:
        original = assignment.attempt_in_question(student, attempt)
        files = read_copy(assignment.book, original, path)
        print_regrade(assignment.repair(original, files, reason=reason, jobs=jobs, unsafe=unsafe))
    say(f"Attempt {original.id} is kept. `grader count` can make it count again.")
