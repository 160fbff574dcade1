"""What the commands that record a decision have in common."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

import click

from grader.cli.support import note, open_assignment, say

if TYPE_CHECKING:
    from grader.gradebook.book import Gradebook
    from grader.gradebook.history import Change
    from grader.tutor.regrading import Regrade

FILE = click.Path(path_type=Path)
Command = Callable[..., Any]

assignment_argument = click.argument("name", metavar="ASSIGNMENT")
reason_option = click.option("--reason", required=True, help="Why. It enters the history.")
who_option = click.option(
    "--as", "who", metavar="NAME", help="Who decides. [default: $GRADER_USER, or you]"
)


def run_options(command: Command) -> Command:
    jobs = click.option("--jobs", type=click.IntRange(min=1), help="Runs at once.")
    unsafe = click.option("--unsafe", is_flag=True, help="Go on even if the sandbox is open.")
    return jobs(unsafe(command))


def sheet_options(columns: str) -> Callable[[Command], Command]:
    """For a decision that is made for one student, or for each row of a sheet."""
    sheet = click.option("--sheet", type=FILE, help=f"A CSV or XLSX with the columns {columns}.")
    reason = click.option(
        "--reason", default="", help="Why. With --sheet, for rows that give none."
    )
    return lambda command: sheet(reason(command))


def for_one_or_sheet(
    book: "Gradebook",
    act: Callable[[str, str, str], object],
    student: str | None,
    value: str | None,
    reason: str,
    sheet: Path | None,
    column: Sequence[str] = (),
) -> list[str]:
    """Call `act(student, value, reason)` for each, and return the students. `column` has the
    spellings of the value's title in a sheet, and is empty where no value is needed."""
    from grader.tutor.student_sheets import apply_sheet, read_student_sheet

    if sheet is not None and student is None:
        read = read_student_sheet(book, sheet, column)
        for text in read.notes:
            note(text)
        fallback = reason or f"from {sheet.name}"
        apply_sheet(book, read, lambda row: act(row.student, row.value, row.reason or fallback))
        return [entry.student for entry in read.entries]
    if sheet is not None or student is None:
        raise click.UsageError("Give either a STUDENT or --sheet.")
    if bool(column) != bool(value):
        raise click.UsageError(
            f"Give the {column[0]}." if column else "Give no value with --remove."
        )
    if not reason:
        raise click.UsageError("Missing option '--reason'.")
    act(student, value or "", reason)
    return [student]


def allowance_command(verb: Literal["excuse", "waive"], summary: str) -> click.Command:
    """The command for something that a student either has or has not."""

    @click.command(verb, help=summary)
    @assignment_argument
    @click.argument("student", required=False)
    @sheet_options("student and reason")
    @click.option("--remove", is_flag=True, help="Take it back.")
    @who_option
    def command(
        name: str,
        student: str | None,
        sheet: Path | None,
        reason: str,
        remove: bool,
        who: str | None,
    ) -> None:
        changes: list[Change] = []
        with open_assignment(name, who) as assignment:
            allow = assignment.excuse if verb == "excuse" else assignment.waive

            def act(student: str, _: str, reason: str) -> None:
                changes.extend(allow(student, reason=reason, undo=remove))

            for_one_or_sheet(assignment.book, act, student, None, reason, sheet)
        print_changes(changes)

    return command


def print_changes(changes: Sequence["Change"]) -> None:
    from grader.gradebook.marks.changes import describe

    for change in changes:
        say(f"{change.student}: {describe(change)}")
    say(f"Marks moved: {len(changes)}.")


def print_regrade(report: "Regrade", preview: bool = False) -> None:
    from grader.gradebook.marks.changes import describe

    for move in report.moves:
        say(f"{move.change.student}: {describe(move.change)}")
        for reason in move.reasons:
            say(f"    {' '.join(reason.split())}")
    for line in report.held:
        say(line)
    if preview:
        say(f"Marks that would move: {len(report.moves)}. Nothing was changed.")
    else:
        say(f"Marks moved: {len(report.moves)}.")
