"""Giving back marks and feedback."""

import sys
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

import click

from grader.cli import lms_options, options
from grader.cli.support import (
    note,
    open_assignment,
    printable,
    progress_bar,
    say,
    shown_path,
    start_sandbox,
)
from grader.formats import wording
from grader.formats.files import write_atomically
from grader.formats.tables import read_bytes
from grader.lms.registry import EXPORT_FORMATS, TAKE_COMMENTS, TAKE_FEEDBACK

if TYPE_CHECKING:
    from grader.tutor.facade import OpenAssignment

no_shrink = click.option(
    "--no-shrink", is_flag=True, help="Do not seek the smallest failing input of wrong functions."
)


@click.command()
@options.assignment
@click.option("--lms", required=True, type=click.Choice(EXPORT_FORMATS, case_sensitive=False))
@click.option("-o", "--output", required=True, type=options.FILE, metavar="FILE")
@lms_options.into("The LMS's own export. [default: the one given to `grader roster`]")
@options.encoding
@click.option("--column", metavar="TITLE", help="The grade column. [default: as last time]")
@click.option("--new-column", is_flag=True, help="Have the LMS create the column.")
@click.option("--out-of", type=float, metavar="POINTS", help="Where the export gives no points.")
@lms_options.partial
@lms_options.auto_only
@lms_options.missing_as_zero
@click.option("--changed", is_flag=True, help="Only the marks changed since the last export.")
@click.option(
    "--comments", is_flag=True, help=f"Add feedback as text ({', '.join(TAKE_COMMENTS)}, tables)."
)
def export(name: str, lms: str, output: Path, into: Path | None, **choices: Any) -> None:
    """Write the marks as the file that an LMS imports.

    Marks are scaled to the points of the LMS's column. Missing work is left out. Nothing is
    written while anyone is unmarked or needs review.
    """
    from grader.lms.delivery.export import ExportOptions

    lms_options.check_distinct(output, into)
    if into:
        choices |= {"into": read_bytes(into), "into_name": into.name}
    with open_assignment(name) as assignment:
        export = assignment.export_marks(lms, ExportOptions(**choices))
        write_atomically(output, export.data)
        export.record(assignment.book)
    say(f"Wrote {output}: {export.summary}.")
    for text in export.notes:
        note(text)
    if (output.suffix.lower() == ".xlsx") != (lms == "xlsx"):
        note(f"The file is {'XLSX' if lms == 'xlsx' else 'CSV'}, whatever its name says.")


@click.command()
@options.assignment
@options.students
@click.option("--hints", is_flag=True, help="First search for changes that mend wrong functions.")
@no_shrink
@options.run
def feedback(
    name: str, students: tuple[str, ...], hints: bool, no_shrink: bool, **run: Any
) -> None:
    """Write one feedback page for each student.

    A hint names the lines to change, and is proven: with that change, the student's own function
    passes every test. Hints are stored, and later pages have them too.
    """
    start_sandbox()
    from grader.gradebook.attempts import intact_files
    from grader.gradebook.blobs import MEND

    with open_assignment(name) as assignment:
        if not no_shrink:
            _shrink(assignment, students, run)
        if hints:
            _find_hints(assignment, students, run)
        with progress_bar("Writing feedback") as progress:
            folder, marks = assignment.write_feedback(students, progress)
        released = assignment.is_released("solutions")
        attempts = {mark.attempt.id: mark.attempt for mark in marks if mark.attempt}
        lost = [
            each
            for attempt in attempts.values()
            for each in intact_files(assignment.book, attempt)[1]
        ]
    say(f"Wrote {wording.count(len(marks), 'page')} in {shown_path(folder)}/")
    if unfinished := sum(bool(mark.unfinished()) for mark in marks):
        note(f"{unfinished} of them are not fully marked or reviewed yet, and say so.")
    if lost:
        note("\n".join([*lost, f"Those pages have the marks, but not the code. {MEND}"]))
    if released:
        note("Solutions are released, so the pages show them.")
    else:
        note("The pages show no expected value or solution until `grader release` allows it.")


def _shrink(assignment: "OpenAssignment", students: Sequence[str], run: dict[str, Any]) -> None:
    with progress_bar("Shrinking failing inputs") as progress:
        notes = assignment.shrink_failures(students, progress=progress, **run)
    for text in notes:
        note(text)


def _find_hints(assignment: "OpenAssignment", students: Sequence[str], run: dict[str, Any]) -> None:
    owners = [assignment.student_mark(each).owner for each in students] or None
    with progress_bar("Searching for hints") as progress:
        found = assignment.find_hints(owners, progress=progress, **run)
    say(found.summary)
    for text in found.notes:
        note(text)


@click.command()
@options.assignment
@click.option("--lms", required=True, type=click.Choice(TAKE_FEEDBACK))
@click.option("-o", "--output", type=options.FILE, metavar="FILE")
@lms_options.partial
@lms_options.auto_only
@lms_options.everyone
@no_shrink
def return_feedback(
    name: str,
    lms: str,
    output: Path | None,
    partial: bool,
    auto_only: bool,
    everyone: bool,
    no_shrink: bool,
) -> None:
    """Pack each student's feedback in the zip that an LMS takes back.

    It holds those whose feedback is new or has changed. Blackboard takes no such zip: use
    `grader export --lms blackboard --comments`.
    """
    from grader.lms.delivery.final_marks import Selection

    selection = Selection(partial=partial, auto_only=auto_only)
    with open_assignment(name) as assignment:
        if not no_shrink:
            _shrink(assignment, (), {})
        with progress_bar("Packing") as progress:
            zipped = assignment.zip_feedback(lms, selection, everyone=everyone, progress=progress)
        default = assignment.build_folder / f"{lms}-feedback.zip"
        lms_options.save_zip(assignment.book, zipped, output, default)


@click.command()
@options.assignment
@click.argument("what", type=click.Choice(["marks", "solutions"]), required=False)
@click.option("--force", is_flag=True, help="Release even while work can still be handed in.")
@click.option("--undo", is_flag=True, help="Take the release back.")
@options.who
def release(name: str, what: Literal["marks", "solutions"] | None, force: bool, undo: bool) -> None:
    """Let students see their marks, or the solutions. Alone, show what is released."""
    if what is None and (force or undo):
        raise click.UsageError("Say which: marks or solutions.")
    asked: list[str] = []

    def ask(warnings: list[str]) -> None:
        # A script has nobody to answer: it gets the warnings, and goes on.
        if sys.stdin and sys.stdin.isatty() and sys.stderr.isatty():
            question = printable(f"{' '.join(warnings)} Release the {what} now?")
            click.confirm(question, abort=True, err=True)
            asked.extend(warnings)

    with open_assignment(name) as assignment:
        warnings = []
        if what is None:
            warnings = assignment.release_warnings()
        elif undo:
            assignment.withdraw(what)
        else:
            warnings = assignment.release(what, force=force, confirm=ask)
        for each in ("marks", "solutions"):
            say(f"{each}: {'' if assignment.is_released(each) else 'not '}released")
    for warning in warnings:
        if warning not in asked:
            note(warning)
