"""`grader packs`."""

from collections import Counter
from typing import Literal

import click

from grader.cli import options
from grader.cli.support import note, open_assignment, print_table, progress_bar, say, shown_path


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
def command(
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
