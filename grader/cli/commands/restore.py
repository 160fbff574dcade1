"""`grader restore`."""

from pathlib import Path

import click

from grader.cli import options
from grader.cli.support import find_course, note, open_course, say, shown_path


@click.command()
@click.argument("file", type=options.FILE, required=False)
@click.argument("folder", metavar="[DIR]", type=options.FILE, required=False)
@click.option("--replace", is_flag=True, help="Restore over the course that is there.")
@click.option("--mend", is_flag=True, help="Bring back only a lost secret and lost stored files.")
@click.option("--afresh", is_flag=True, help="With no FILE: make a lost gradebook or secret anew.")
def command(
    file: Path | None, folder: Path | None, replace: bool, mend: bool, afresh: bool
) -> None:
    """Bring back a backup, or an archived term, into DIR or the current folder."""
    from grader.tutor.safekeeping import restore

    if afresh == bool(file):
        raise click.UsageError("Give FILE, the backup. --afresh is for when there is none.")
    if (mend or afresh) and (folder or replace + mend + afresh > 1):
        raise click.UsageError("--mend and --afresh work in this course, with no other option.")
    if file is None:
        say("\n".join(restore.start_afresh(find_course())))
    elif mend:
        with open_course() as course:
            say("\n".join(course.mend(file)))
    else:
        root = folder or (find_course().root if replace else Path.cwd())
        done = restore.restore(file, root.resolve(), replace=replace)
        say(f"Restored the course in {root}.")
        if done.aside:
            kept = shown_path(done.aside)
            say(f"What it replaced is in {kept}. Run `grader build` for fresh handouts.")
        for warning in done.warnings:
            note(warning)
