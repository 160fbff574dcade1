"""`grader init`."""

from pathlib import Path

import click

from grader.cli.support import say


@click.command()
@click.argument("folder", metavar="DIR", type=click.Path(path_type=Path))
def command(folder: Path) -> None:
    """Make a course folder, with copies of the bundled assignments."""
    from grader.course.folder import Course

    course = Course.create(folder)
    say(f"Made the course {folder}, with: {', '.join(course.assignment_names())}.")
    say("Its secret and gradebook are in .grader/, which git ignores: see `grader backup`.")
    say(f"Next, in {folder}: grader roster FILE")
