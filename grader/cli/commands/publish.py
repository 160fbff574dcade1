"""`grader publish`."""

import click

from grader.cli.support import open_book, say


@click.command()
@click.argument("name", metavar="ASSIGNMENT")
@click.option("--undo", is_flag=True, help="Take it off the server. Work that is in stays.")
def command(name: str, undo: bool) -> None:
    """Let students fetch an assignment from the server, and hand it in there."""
    from grader.gradebook.marks.changes import current_user
    from grader.tutor.availability import set_published

    with open_book() as (course, book):
        assignment = course.assignment(name)
        set_published(book, assignment, not undo, who=current_user())
    if undo:
        say(f"{assignment.name} is no longer published.")
    else:
        say(f"{assignment.name} is published: students will find it on `grader serve`.")
