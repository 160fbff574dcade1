"""`grader history`."""

from pathlib import Path

import click

from grader.cli import options
from grader.cli.support import open_assignment, print_table, say


@click.command()
@options.assignment
@click.argument("student", required=False)
@click.option("-o", "--output", type=options.FILE, help="Write it as CSV or XLSX instead.")
def command(name: str, student: str | None, output: Path | None) -> None:
    """List every decision and every change of a mark: who, when, what and why."""
    from grader.formats.tables import write_table

    with open_assignment(name) as assignment:
        owners = None if student is None else [assignment.checked_owner(student)]
        assignment.catch_up(owners)
        events = assignment.timeline(student)
    header = ("when", "who", "for", "what", "why")
    show = assignment.policy.show
    rows = [(show(e.at), e.who, e.whose or "everyone", e.what, e.why) for e in events]
    if output:
        write_table(output, header, rows)
        say(f"Wrote {len(rows)} entries to {output}.")
    else:
        print_table(header, rows)
