"""`grader merge`."""

from pathlib import Path

import click

from grader.cli import options
from grader.cli.support import note, open_assignment, say


@click.command()
@options.assignment
@click.argument("sheets", nargs=-1, required=True, type=options.FILE)
@click.option("--prefer", metavar="MARKER", help="Settle conflicts with this marker's marks.")
@options.encoding
def command(name: str, sheets: tuple[Path, ...], prefer: str | None) -> None:
    """Take in markers' filled SHEETS, or folders of them, and list any conflicts."""

    with open_assignment(name) as assignment:
        merged = assignment.merge_sheets(sheets, prefer=prefer)
        marks = assignment.class_marks()
    left = {(mark.owner, part) for mark in marks if not mark.excused for part in mark.unmarked}
    for text in merged.notes:
        note(text)
    say(f"Saved {merged.saved}, already there {merged.unchanged}, not filled in {merged.empty}.")
    say(f"Left to mark: {len(left)}.")
    if merged.problems:
        say("\n  ".join(["\nNot merged. Mend these rows, and merge again:", *merged.problems]))
    if merged.conflicts:
        say("\n  ".join(["\nConflicts, which stay unmarked:", *merged.conflicts]))
        say("Settle them with --prefer MARKER, with `grader override`, or in a new round of packs.")
    if merged.problems or merged.conflicts:
        raise click.exceptions.Exit(1)
