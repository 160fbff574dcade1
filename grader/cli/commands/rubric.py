"""`grader rubric`."""

import click

from grader.cli import options
from grader.cli.commands._decisions import print_changes
from grader.cli.support import open_assignment, print_table
from grader.errors import GraderError


@click.command()
@options.assignment
@click.argument("part")
@click.argument("letter", required=False)
@click.option("--text", help="The item's wording. Without a LETTER, it adds an item.")
@click.option("--points", type=float, help="What the item earns; below 0, what it costs.")
@click.option("--remove", is_flag=True, help="Take the item out.")
@options.who
def command(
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
