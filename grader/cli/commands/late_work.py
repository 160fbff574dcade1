"""Extensions, excusals, and the times of late work."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Literal

import click

from grader.cli import options
from grader.cli.changes import print_changes
from grader.cli.support import note, open_assignment, open_course, print_table, printable, say
from grader.errors import GraderError
from grader.formats.tables import write_table

if TYPE_CHECKING:
    from grader.gradebook.book import Gradebook
    from grader.gradebook.history import Change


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
    @options.assignment
    @options.student(required=False)
    @options.sheet("student and reason")
    @click.option("--remove", is_flag=True, help="Take it back.")
    @options.who
    def command(
        name: str, student: str | None, sheet: Path | None, reason: str, remove: bool
    ) -> None:
        changes: list[Change] = []
        with open_assignment(name) as assignment:
            allow = assignment.excuse if verb == "excuse" else assignment.waive

            def act(student: str, _: str, reason: str) -> None:
                changes.extend(allow(student, reason=reason, undo=remove))

            for_one_or_sheet(assignment.book, act, student, None, reason, sheet)
        print_changes(changes)

    return command


_EXTENSION_COLUMN = ("extension", "until", "new due", "due", "due date", "extra")


@click.command()
@options.assignment
@options.student(required=False)
@click.argument("when", required=False)
@options.sheet("student, extension and reason")
@click.option("--remove", is_flag=True, help="Take the extension back.")
@options.who
def extend(
    name: str, student: str | None, when: str | None, sheet: Path | None, reason: str, remove: bool
) -> None:
    """Give a student a later due time. Any penalty is worked out again.

    WHEN is a time, such as "2026-03-09 17:00", or a length, such as 2d or 36h.
    """
    from grader.gradebook.marks.deadlines import deadline_of

    with open_assignment(name) as assignment:
        changes: list[Change] = []

        def act(student: str, when: str, reason: str) -> None:
            effects = assignment.extension_effects(student, when, reason) if when else []
            changes.extend(assignment.extend(student, when or None, reason=reason))
            for effect in effects:
                note(f"{student}: {effect}")

        for each in for_one_or_sheet(
            assignment.book, act, student, when, reason, sheet, () if remove else _EXTENSION_COLUMN
        ):
            if due := deadline_of(assignment.book, assignment.spec, each).due:
                say(f"{each} is due {assignment.policy.show(due)}.")
        if assignment.is_released("solutions") and not remove:
            note("The solutions of this assignment are already released.")
    print_changes(changes)


_EXTRA_COLUMN = ("extra", "extra time", "accommodation", "extension")


@click.command()
@click.argument("student", required=False)
@click.argument("extra", required=False)
@options.sheet("student, extra and reason")
@click.option("--remove", is_flag=True, help="Take the accommodation back.")
@options.who
def accommodate(
    student: str | None, extra: str | None, sheet: Path | None, reason: str, remove: bool
) -> None:
    """Give a student EXTRA time, such as 2d, on every assignment."""
    from grader.gradebook.marks.changes import describe

    lines = []
    with open_course() as course:

        def act(student: str, extra: str, reason: str) -> None:
            moved = course.accommodate(student, extra or None, reason=reason)
            lines.append(f"{student} has {extra or 'no'} extra time on every assignment.")
            for name, changes in moved.items():
                lines.extend(f"  {name}, {c.student}: {describe(c)}" for c in changes)

        for_one_or_sheet(
            course.book, act, student, extra, reason, sheet, () if remove else _EXTRA_COLUMN
        )
    say("\n".join(lines))


waive = allowance_command("waive", "Let a student's lateness cost nothing, even after the cut-off.")


excuse = allowance_command(
    "excuse", "Excuse a student: they get no total, and exports leave them out."
)


_TIME_COLUMN = (
    "time",
    "submitted",
    "submitted at",
    "submission time",
    "date submitted",
    "handed in",
)


@click.command()
@options.assignment
@options.student(required=False)
@click.argument("when", required=False)
@options.sheet("student and time")
@click.option("--attempt", type=int, help="The attempt that WHEN is for. [default: the last]")
@click.option("--all", "every", is_flag=True, help="Include untimed work that is not marked late.")
@click.option("--ask", is_flag=True, help="Ask for each time that a penalty waits on.")
@click.option("-o", "--output", type=options.FILE, help="Write those students as a sheet to fill.")
@options.who
def times(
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
    if attempt is not None and student is None:
        raise click.UsageError("--attempt goes with a STUDENT.")
    with open_assignment(name) as assignment:
        changes: list[Change] = []

        def act(student: str, when: str, reason: str) -> None:
            changes.extend(assignment.set_time(student, when, reason=reason, attempt=attempt))

        reason = reason or ("" if sheet else "given by a tutor")
        if student or sheet:
            for_one_or_sheet(assignment.book, act, student, when, reason, sheet, _TIME_COLUMN)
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


@click.command()
@options.assignment
@options.student()
@click.argument("attempt", type=int, required=False)
@options.reason
@click.option("--remove", is_flag=True, help="Let the policy choose again.")
@options.who
def count(name: str, student: str, attempt: int | None, reason: str, remove: bool) -> None:
    """Choose which of a student's attempts counts."""
    if remove == (attempt is not None):
        raise click.UsageError(
            "Give either an ATTEMPT, as `grader explain` numbers it, or --remove."
        )
    with open_assignment(name) as assignment:
        print_changes(assignment.choose_attempt(student, attempt, reason=reason))
        for cause in assignment.student_mark(student).review:
            say(f"Needs review: {cause}")
