"""`grader backup`."""

from pathlib import Path

import click

from grader.cli import options
from grader.cli.support import note, open_course, say


@click.command()
@click.argument("file", type=options.FILE)
def command(file: Path) -> None:
    """Save the whole course in one zip: marks, work, questions and the secret."""

    with open_course() as course:
        for warning in course.back_up(file):
            note(warning)
    say(f"Wrote {file}. It holds the secret, the solutions and students' work: keep it private.")
