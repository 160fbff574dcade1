"""`grader restore`."""

from pathlib import Path

import click

from grader.cli.commands._decisions import FILE
from grader.cli.support import open_course, say, shown_path


@click.command()
@click.argument("file", type=FILE)
@click.argument("folder", metavar="[DIR]", type=FILE, required=False)
@click.option("--replace", is_flag=True, help="Restore over the course that is there.")
def command(file: Path, folder: Path | None, replace: bool) -> None:
    """Bring back a backup, or an archived term, into DIR or the current folder."""
    from grader.term.backup import restore

    root = folder or (open_course().root if replace else Path.cwd())
    aside = restore(file, root.resolve(), replace=replace)
    say(f"Restored the course in {root}.")
    if aside:
        say(f"What it replaced is in {shown_path(aside)}. Run `grader build` for fresh handouts.")
