"""`grader gradescope`."""

from pathlib import Path

import click

from grader.cli.support import open_assignment, say, shown_path


@click.command()
@click.argument("name", metavar="ASSIGNMENT")
@click.option(
    "-o",
    "--output",
    type=click.Path(dir_okay=False, path_type=Path),
    help="[default: build/ASSIGNMENT/staff/gradescope.zip]",
)
def command(name: str, output: Path | None) -> None:
    """Make one Gradescope autograder for the whole class."""
    from grader.formats.files import write_atomically

    with open_assignment(name) as assignment:
        output = output or assignment.build_folder / "staff" / "gradescope.zip"
        write_atomically(output, assignment.class_autograder())
    automatic = sum(p.out_of for p in assignment.parts.values() if not p.type.marked_by_hand)
    say(f"Wrote {shown_path(output)}. It holds the solutions: keep it from students.")
    say(f"Upload it under Configure Autograder, and set the autograder's points to {automatic:g}.")
