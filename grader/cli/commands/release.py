"""`grader release`."""

import sys
from typing import Literal

import click

from grader.cli import options
from grader.cli.support import note, open_assignment, printable, say


@click.command()
@options.assignment
@click.argument("what", type=click.Choice(["marks", "solutions"]), required=False)
@click.option("--force", is_flag=True, help="Release even while work can still be handed in.")
@click.option("--undo", is_flag=True, help="Take the release back.")
@options.who
def command(name: str, what: Literal["marks", "solutions"] | None, force: bool, undo: bool) -> None:
    """Let students see their marks, or the solutions. Alone, show what is released."""

    if what is None and (force or undo):
        raise click.UsageError("Say which: marks or solutions.")
    asked: list[str] = []

    def ask(warnings: list[str]) -> None:
        # A script has nobody to answer: it gets the warnings, and goes on.
        if sys.stdin and sys.stdin.isatty() and sys.stderr.isatty():
            question = printable(f"{' '.join(warnings)} Release the {what} now?")
            click.confirm(question, abort=True, err=True)
            asked.extend(warnings)

    with open_assignment(name) as assignment:
        warnings = []
        if what is None:
            warnings = assignment.release_warnings()
        elif undo:
            assignment.withdraw(what)
        else:
            warnings = assignment.release(what, force=force, confirm=ask)
        for each in ("marks", "solutions"):
            say(f"{each}: {'' if assignment.is_released(each) else 'not '}released")
    for warning in warnings:
        if warning not in asked:
            note(warning)
