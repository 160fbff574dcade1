"""`grader groups`."""

from pathlib import Path

import click

from grader.cli import options
from grader.cli.support import note, open_assignment, print_table, say

_COLUMN = ("group", "group name", "team", "pair")


@click.command()
@options.assignment
@click.argument("sheet", type=options.FILE, required=False)
@click.option("--numbers-of", metavar="STUDENT", help="Grade their group on their own handout.")
@click.option("--force", is_flag=True, help="Move students out of groups that have handed in.")
@options.encoding
@options.who
def command(name: str, sheet: Path | None, numbers_of: str | None, force: bool) -> None:
    """Form pairs or groups from a SHEET with the columns student and group. Alone, list them.

    A group has one variant, one submission and one mark. A student whose group is empty in the
    sheet works alone, and one who is not in it stays as they are.
    """
    from grader.formats.wording import some
    from grader.gradebook.groups import list_groups
    from grader.tutor.groups import Regrouping
    from grader.tutor.student_sheets import read_student_sheet

    with open_assignment(name) as assignment:
        done = Regrouping()
        if sheet:
            read = read_student_sheet(assignment.book, sheet, _COLUMN, keep_empty=True)
            for text in read.notes:
                note(text)
            labels = {entry.student: entry.value for entry in read.entries}
            done = assignment.form_groups(labels, force=force)
        if numbers_of:
            done.to_regrade.append(assignment.use_numbers_of(numbers_of))
        groups = list_groups(assignment.book, assignment.name)
    if groups:
        print_table(("group", "students"), ((k, ", ".join(v)) for k, v in groups.items()))
    else:
        say("Everyone works alone.")
    if done.to_rebuild:
        say(f"These hold numbers that are no longer theirs: {some(done.to_rebuild, 30)}.")
        say(f"Run `grader build {name}`, and hand theirs out again.")
    if done.to_regrade:
        whose = some(done.to_regrade, 8)
        say(f"Work of {whose} must be graded again. Run `grader regrade {name}`.")
