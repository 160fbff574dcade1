"""`grader new`."""

import click

from grader.cli.support import find_course, say, shown_path


@click.command()
@click.argument("question")
def command(question: str) -> None:
    """Start a working question, named NAME or TOPIC/NAME."""
    from grader.authoring.scaffold import new_question

    written = new_question(find_course(), question)
    for path in written:
        say(f"Wrote {shown_path(path)}")
    folder = written[0].parent
    say(f"See it with: grader preview {folder.parent.name}/{folder.name}")
    say(
        f'To set it, add "{folder.parent.name}/{folder.name}" to `questions` in an assignment.toml.'
    )
