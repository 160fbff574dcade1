"""Looking into a mark, and changing it."""

from contextlib import nullcontext
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from grader.cli import options
from grader.cli.changes import print_changes, print_regrade
from grader.cli.support import open_assignment, print_table, progress_bar, say
from grader.formats.progress import silent
from grader.formats.tables import write_table

if TYPE_CHECKING:
    from grader.tutor.amending import How


@click.command()
@options.assignment
@options.student()
@click.option(
    "--save", type=options.FILE, metavar="DIR", help="Also write the work's files into this folder."
)
@click.option("--attempt", type=int, help="With --save: this attempt, not the one that counts.")
def explain(name: str, student: str, save: Path | None, attempt: int | None) -> None:
    """Show one student's variant, attempts, results and history."""
    if attempt is not None and save is None:
        raise click.UsageError("--attempt goes with --save.")
    with open_assignment(name) as assignment:
        assignment.catch_up([assignment.checked_owner(student)])
        say("\n".join(assignment.explain(student)))
        if save:
            from grader.tutor.repairs import save_copy

            chosen = assignment.attempt_in_question(student, attempt)
            save_copy(assignment.book, chosen, save)
            say(f"\nAttempt {chosen.id} is in {save}. To grade a mended copy, use `grader repair`.")


@click.command()
@options.assignment
@options.student()
@options.reason
@click.option("--zero", is_flag=True, help="Give 0 where the student's file left no score.")
@click.option("--zero-all", is_flag=True, help="Give 0 for every part, as for a copied file.")
@click.option("--undo", is_flag=True, help="Reopen the review, and take back its zeros.")
@options.who
def resolve(name: str, student: str, reason: str, zero: bool, zero_all: bool, undo: bool) -> None:
    """Clear a review, and let the provisional mark stand."""
    if zero + zero_all + undo > 1:
        raise click.UsageError("Give only one of --zero, --zero-all and --undo.")
    with open_assignment(name) as assignment:
        if undo:
            print_changes(assignment.reopen(student, reason=reason))
        elif zero_all:
            print_changes(assignment.give_zero(student, reason=reason))
        else:
            print_changes(assignment.resolve(student, reason=reason, zero=zero))


# A negative score must reach the check on its range, and not read as an option.
@click.command(context_settings={"ignore_unknown_options": True})
@options.assignment
@options.student()
@click.argument("part")
@click.argument("score", type=float, required=False)
@options.reason
@click.option("--remove", is_flag=True, help="Take the override back.")
@click.option("--alone", is_flag=True, help="For this student only, not for their group.")
@options.who
def override(
    name: str, student: str, part: str, score: float | None, reason: str, remove: bool, alone: bool
) -> None:
    """Set one part's score for a student. It survives every regrade."""
    if remove == (score is not None):
        raise click.UsageError("Give either a SCORE or --remove.")
    with open_assignment(name) as assignment:
        print_changes(assignment.override(student, part, score, reason=reason, alone=alone))
        for cause in assignment.student_mark(student).review:
            say(f"Still needs review: {cause}")


@click.command()
@options.assignment
@click.option("--preview", is_flag=True, help="Show whose marks would move, and change none.")
@click.option("--raise-only", is_flag=True, help="Let no part's score fall.")
@click.option("--reason", default="", help="Why. It enters the history.")
@options.students
@click.option("--scheduler", metavar="ADDRESS", help="Run the work on this dask cluster.")
@options.run
@options.who
def regrade(name: str, preview: bool, reason: str, students: tuple[str, ...], **run: Any) -> None:
    """Grade again under today's tests. Overrides and written marks stay."""
    with open_assignment(name) as assignment, progress_bar("Grading") as progress:
        owners = sorted({assignment.checked_owner(student) for student in students})
        report = assignment.regrade(
            why=f"regrade: {reason}" if reason else "regrade",
            preview=preview,
            owners=owners or None,
            progress=progress,
            **run,
        )
    print_regrade(report, preview)


@click.command()
@options.assignment
@click.argument("part")
@click.option("--accept", "expression", metavar="PYTHON", help="Also accept this answer.")
@click.option("--drop", is_flag=True, help="Count the part for nobody.")
@click.option("--credit", is_flag=True, help="Give full points to all who handed work in.")
@click.option("--undo", is_flag=True, help="Take back every amendment of the part.")
@click.option("--preview", is_flag=True, help="Show whose marks would move, and change none.")
@options.reason
@options.run
@options.who
def amend(
    name: str,
    part: str,
    expression: str | None,
    drop: bool,
    credit: bool,
    undo: bool,
    preview: bool,
    reason: str,
    **run: Any,
) -> None:
    """Mend a faulty part for everyone: accept another answer, drop it, or credit it.

    An accepted answer is an expression over each student's own parameters and solution, such as
    "width + height", or "lambda values: max(values)" for a function.
    """
    given: dict[How, bool] = {
        "accept": expression is not None,
        "drop": drop,
        "credit": credit,
        "undo": undo,
    }
    if sum(given.values()) != 1:
        raise click.UsageError("Give one of --accept, --drop, --credit and --undo.")
    how = next(each for each in given if given[each])
    with open_assignment(name) as assignment:
        grades = how == "accept" or (undo and assignment.amendments().get(part, (None, ()))[1])
        with progress_bar("Grading") if grades else nullcontext(silent) as progress:
            report = assignment.amend(
                part,
                how,
                expression or "",
                reason=reason,
                preview=preview,
                progress=progress,
                **run,
            )
    print_regrade(report, preview)


@click.command()
@options.assignment
@options.student()
@click.argument("path", type=options.FILE, required=False)
@options.reason
@click.option("--attempt", type=int, help="The attempt repaired. [default: the one that counts]")
@click.option("--undo", is_flag=True, help="Take the newest repaired copy back.")
@options.run
@options.who
def repair(
    name: str,
    student: str,
    path: Path | None,
    reason: str,
    attempt: int | None,
    undo: bool,
    **run: Any,
) -> None:
    """Grade a mended copy of a student's work, and keep the original.

    `grader explain --save DIR` writes the files to mend. PATH is that folder, or one file of it.
    """
    from grader.tutor.repairs import read_copy

    if undo == (path is not None):
        raise click.UsageError("Give either a PATH or --undo.")
    with open_assignment(name) as assignment:
        if path is None:
            print_changes(assignment.undo_repair(student, reason=reason, attempt=attempt))
            return
        original = assignment.attempt_in_question(student, attempt)
        files = read_copy(assignment.book, original, path)
        print_regrade(assignment.repair(original, files, reason=reason, **run))
    say(f"Attempt {original.id} is kept. `grader repair --undo` makes it count again.")


@click.command()
@options.assignment
@options.student(required=False)
@click.option("-o", "--output", type=options.FILE, help="Write it as CSV or XLSX instead.")
def history(name: str, student: str | None, output: Path | None) -> None:
    """List every decision and every change of a mark: who, when, what and why."""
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
