"""`grader times`."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

import click

from grader.cli import options
from grader.cli.commands._decisions import for_one_or_sheet, print_changes
from grader.cli.support import note, open_assignment, print_table, printable, say
from grader.errors import GraderError

_COLUMN = ("time", "submitted", "submitted at", "submission time", "date submitted", "handed in")


@click.command()
@options.assignment
@click.argument("student", required=False)
@click.argument("when", required=False)
@options.sheet("student and time")
@click.option("--attempt", type=int, help="The attempt that WHEN is for. [default: the last]")
@click.option("--all", "every", is_flag=True, help="Include untimed work that is not marked late.")
@click.option("--ask", is_flag=True, help="Ask for each time that a penalty waits on.")
@click.option("-o", "--output", type=options.FILE, help="Write those students as a sheet to fill.")
@options.who
def command(
    name: str,
    student: str | None,
    when: str | None,
    sheet: Path | None,
    reason: str,
    attempt: int | None,
    every: bool,
    ask: bool,
    output: Path | None,
) -> None:
    """Say when work was handed in, where the download did not.

    Alone, it lists the work that the LMS called late without a time.
    """
    from grader.formats.tables import write_table
    from grader.gradebook.history import Change

    if attempt is not None and student is None:
        raise click.UsageError("--attempt goes with a STUDENT.")
    with open_assignment(name) as assignment:
        changes: list[Change] = []

        def act(student: str, when: str, reason: str) -> None:
            changes.extend(assignment.set_time(student, when, reason=reason, attempt=attempt))

        reason = reason or ("" if sheet else "given by a tutor")
        if student or sheet:
            for_one_or_sheet(assignment.book, act, student, when, reason, sheet, _COLUMN)
            print_changes(changes)
            return
        marks = assignment.class_marks()
        untimed = [m for m in marks if m.attempt and not (m.attempt.submitted_at or m.excused)]
        waiting = {m.owner: (m.student, m.name) for m in untimed if every or m.lateness.unknown}
        if not waiting:
            say("No penalty is waiting for a time.")
        elif ask:
            for each, called in waiting.values():
                _ask(f"{each} {called}", partial(act, each, reason=reason))
            print_changes(changes)
        elif output:
            write_table(
                output, ("student", "name", "time"), [(*row, "") for row in waiting.values()]
            )
            say(f"Fill in {output}, then run `grader times {name} --sheet {output}`.")
        else:
            print_table(
                ("student", "name"), waiting.values(), title="Handed in at an unknown time:"
            )
            say("\nGive the times with --ask, or in a sheet: -o FILE, then --sheet FILE.")


def _ask(whom: str, act: Callable[[str], None]) -> None:
    question = printable(f"When did {whom} hand in? (2026-03-07 09:30, or nothing to skip)")
    while when := click.prompt(question, default="", show_default=False, err=True):
        try:
            return act(when)
        except GraderError as error:
            note(str(error))
    return None
