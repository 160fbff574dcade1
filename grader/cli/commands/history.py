"""`grader history`."""

from pathlib import Path

import click

from grader.cli.commands._decisions import FILE, assignment_argument
from grader.cli.support import open_book, print_table, say


@click.command()
@assignment_argument
@click.argument("student", required=False)
@click.option("-o", "--output", type=FILE, help="Write it as CSV or XLSX instead.")
def command(name: str, student: str | None, output: Path | None) -> None:
    """List every decision and every change of a mark: who, when, what and why."""
    from grader.formats.tables import write_table
    from grader.gradebook.marks.changes import catch_up
    from grader.tutor.refusals import checked_owner
    from grader.tutor.timeline import timeline

    with open_book() as (course, book):
        assignment = course.assignment(name)
        owners = None if student is None else [checked_owner(book, assignment, student)]
        catch_up(course, book, assignment, owners)
        events = timeline(book, assignment, student)
    header = ("when", "who", "for", "what", "why")
    show = assignment.config.policy.show
    rows = [(show(e.at), e.who, e.whose or "everyone", e.what, e.why) for e in events]
    if output:
        write_table(output, header, rows)
        say(f"Wrote {len(rows)} entries to {output}.")
    else:
        print_table(header, rows)
