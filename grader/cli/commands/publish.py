"""`grader publish`."""

import click

from grader.cli.support import open_assignment, say


@click.command()
@click.argument("name", metavar="ASSIGNMENT")
@click.option("--undo", is_flag=True, help="Take it off the server. Work that is in stays.")
def command(name: str, undo: bool) -> None:
    """Let students fetch an assignment from the server, and hand it in there."""

    with open_assignment(name) as assignment:
        assignment.set_published(not undo)
    if undo:
        say(f"{assignment.name} is no longer published.")
    else:
        say(f"{assignment.name} is published: students will find it on `grader serve`.")
