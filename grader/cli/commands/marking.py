"""Marking written answers without the server."""

from collections import Counter
from pathlib import Path
from typing import Literal

import click

from grader.cli import options
from grader.cli.changes import print_changes
from grader.cli.support import note, open_assignment, print_table, progress_bar, say, shown_path
from grader.errors import GraderError


@click.command()
@options.assignment
@click.argument("markers", nargs=-1, metavar="[MARKER[=SECTION,...]]...")
@click.option(
    "--by",
    type=click.Choice(["evenly", "section", "question"]),
    default="evenly",
    show_default=True,
)
@click.option("--anonymous", is_flag=True, help="Show attempts' numbers in place of students.")
@click.option("--afresh", is_flag=True, help="Forget who was dealt what in earlier rounds.")
@click.option(
    "--sheet", "kind", type=click.Choice(["xlsx", "csv"]), default="xlsx", show_default=True
)
def packs(
    name: str,
    markers: tuple[str, ...],
    by: Literal["evenly", "section", "question"],
    anonymous: bool,
    afresh: bool,
    kind: str,
) -> None:
    """Deal the unmarked written answers, and write each marker's pages and sheet.

    With --by section or --by question, `ann=A,B` gives ann those; the rest are shared out.
    With no MARKER, it deals among the last round's markers, or else to you.
    """
    from grader.gradebook.blobs import MEND
    from grader.gradebook.shares import shares

    wishes: dict[str, list[str]] = {}
    for marker, _, lots in (each.partition("=") for each in markers):
        wishes.setdefault(marker.strip(), []).extend(
            x.strip() for x in lots.split(",") if x.strip()
        )
    lost: dict[str, tuple[str, ...]] = {}
    with open_assignment(name) as assignment:
        usual = sorted(set(shares(assignment.book, assignment.name).values())) or [assignment.who]
        wishes = wishes or {marker: [] for marker in usual}
        allotted = assignment.share_out(wishes, by, afresh=afresh)
        if not allotted:
            say("No written answer is waiting for a marker.")
            return
        with progress_bar("Writing packs") as progress:
            folder = assignment.write_packs(
                allotted,
                anonymous=anonymous,
                sheet_format=kind,
                progress=progress,
                left_out=lost.__setitem__,
            )
    packed = Counter(marker for (owner, _), marker in allotted.items() if owner not in lost)
    print_table(("marker", "answers"), sorted(packed.items()))
    say(f"\nSend each marker their folder of {shown_path(folder)}/.")
    say(f"When the sheets come back, run `grader merge {name} SHEET...`.")
    for owner, losses in lost.items():
        note(f"{' '.join(losses)} The answers of {owner} are in no pack.")
    if lost:
        note(f"{MEND} Then make packs again.")


@click.command()
@options.assignment
@click.argument("sheets", nargs=-1, required=True, type=options.FILE)
@click.option("--prefer", metavar="MARKER", help="Settle conflicts with this marker's marks.")
@options.encoding
def merge(name: str, sheets: tuple[Path, ...], prefer: str | None) -> None:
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


@click.command()
@options.assignment
@click.argument("part")
@click.argument("letter", required=False)
@click.option("--text", help="The item's wording. Without a LETTER, it adds an item.")
@click.option("--points", type=float, help="What the item earns; below 0, what it costs.")
@click.option("--remove", is_flag=True, help="Take the item out.")
@options.who
def rubric(
    name: str, part: str, letter: str | None, text: str | None, points: float | None, remove: bool
) -> None:
    """Show a written part's rubric, or change an item and re-mark everyone who got it."""
    from grader.gradebook.marks.decided import Decided
    from grader.gradebook.marks.rubrics import RubricItem, current_rubric
    from grader.tutor.marking.sheet import lettered
    from grader.tutor.refusals import checked_part

    with open_assignment(name) as assignment:
        spec = checked_part(assignment.spec, part, written=True)

        def items() -> dict[str, RubricItem]:
            decided = Decided.load(assignment.book, assignment.name, ())
            return lettered(current_rubric(spec, decided, with_removed=True))

        if (letter or remove) and letter not in items():
            raise GraderError(
                f"Give the letter of an item: {', '.join(items()) or 'there are none'}."
            )
        if text is not None or points is not None or remove:
            key = items()[letter].key if letter else None
            print_changes(
                assignment.set_rubric_item(part, key, text=text, points=points, remove=remove)
            )
        rows = [(k, f"{v.points:+g}", v.text) for k, v in items().items() if not v.removed]
    print_table(("item", "points", "text"), rows)
