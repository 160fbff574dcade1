"""`grader grade`."""

from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING

import click

from grader.cli.support import chosen_students, note, open_book, print_table, progress_bar, say
from grader.sandbox.platforms import require_sandbox

if TYPE_CHECKING:
    from grader.gradebook.marks.model import StudentMark
    from grader.grading.differences import Comparison


@click.command()
@click.argument("name", metavar="ASSIGNMENT")
@click.argument("path", required=False, type=click.Path(path_type=Path))
@click.option("--jobs", type=click.IntRange(min=1), help="Runs at once. [default: all cores]")
@click.option(
    "--engine",
    type=click.Choice(["fast", "otter"]),
    default="fast",
    show_default=True,
    help="`otter` is stock otter with a real kernel, as a check: it lists differences "
    "from the results that stand, and replaces none.",
)
@click.option("--scheduler", metavar="ADDRESS", help="Run the work on this dask cluster.")
@click.option("--force", is_flag=True, help="Run work again even if it has a result.")
@click.option("--unsafe", is_flag=True, help="Go on even if this machine's sandbox is open.")
@click.option("--student", "students", multiple=True, metavar="ID", help="Grade only this student.")
@click.option("--undo", is_flag=True, help="Take back the last download taken in, or PATH.")
@click.option("--ignore-stamps", is_flag=True, help="Take in work stamped for another assignment.")
def command(
    name: str,
    path: Path | None,
    jobs: int | None,
    engine: str,
    scheduler: str | None,
    force: bool,
    unsafe: bool,
    students: tuple[str, ...],
    undo: bool,
    ignore_stamps: bool,
) -> None:
    """Take in a folder or zip of submissions, and grade it.

    Without PATH, grades the work that is already taken in. Work that has a result under today's
    tests is not run again, so after an interruption the same command goes on where it stopped.
    """
    if undo:
        if students:
            raise click.UsageError("--undo takes back a whole download. Leave out --student.")
        _undo(name, path)
        return
    from grader.gradebook.groups import owner_of
    from grader.gradebook.marks.changes import catch_up
    from grader.gradebook.marks.derive import each_mark
    from grader.grading.batch import grade_class
    from grader.grading.differences import compare
    from grader.grading.result_store import by_earlier_grader
    from grader.grading.runners import course_runner
    from grader.lms.intake import held
    from grader.lms.intake.take_in import take_in, unmatched_lines

    if engine == "otter" and scheduler:
        raise click.UsageError("--scheduler works with the fast engine only.")
    with open_book() as (course, book), ExitStack() as stack:
        assignment = course.assignment(name)
        reference = runner = None
        if engine == "otter":
            require_sandbox()
            from grader.grading.otter.engine import OtterEngine

            note("Under stock otter a submission can read its tests, and could forge its results.")
            reference = OtterEngine(course, jobs, unsafe)
        elif path is not None and not scheduler:
            # Started now, so that it loads its libraries while the work is taken in.
            runner = course_runner(course, assignment.config.libraries, jobs=jobs, unsafe=unsafe)
            stack.callback(runner.close)
        chosen = chosen_students(book, students)
        owners = sorted({owner_of(book, assignment.name, s) for s in chosen}) if students else None
        catch_up(course, book, assignment, owners)
        if path is None:
            lines = unmatched_lines(assignment.name, held.waiting(book, assignment.name))
        else:
            with progress_bar("Taking in") as progress:
                lines = take_in(
                    course, book, assignment, path, progress=progress, ignore_stamps=ignore_stamps
                ).lines()
        for line in lines:
            say(line)
        try:
            with progress_bar("Grading") as progress:
                batch = grade_class(
                    course,
                    book,
                    assignment,
                    owners=owners,
                    force=force,
                    jobs=jobs,
                    scheduler=scheduler,
                    unsafe=unsafe,
                    runner=runner,
                    engine=reference,
                    progress=progress,
                )
        except KeyboardInterrupt:
            note("\nStopped. Finished results are saved; the same command goes on from here.")
            raise
        say(f"Ran {batch.graded}; {batch.cached} already had a result.")
        if earlier := sum(map(by_earlier_grader, batch.digests.values())):
            say(
                f"Judged by another version of grader: {earlier}. These results stand; "
                f"`grader regrade {assignment.name} --preview` shows what this version would give."
            )
        say("")
        marks = list(each_mark(book, assignment, owners))
        _print_summary(marks, len(held.waiting(book, assignment.name)))
        if reference:
            _print_comparison(compare(book, assignment, batch.digests))


def _print_comparison(comparison: "Comparison") -> None:
    from grader.gradebook.marks.model import points

    if not comparison.attempts:
        return
    differences = comparison.differences
    say(
        f"\nResults checked against stock otter: {comparison.attempts}. Scores that differ: "
        f"{len(differences)}. The results that stood are kept."
    )
    if differences:
        print_table(
            ("student", "attempt", "part", "stands", "otter", "under otter"),
            (
                (
                    *(each.owner, each.attempt, each.part),
                    *(points(each.standing), points(each.checked.score)),
                    " ".join(f"{each.checked.status}. {each.checked.feedback}".split()),
                )
                for each in differences
            ),
        )
    if any(each.outdated for each in differences):
        say("The questions have changed since some of these were graded. See `grader regrade`.")


def _undo(name: str, path: Path | None) -> None:
    from grader.gradebook.marks.changes import current_user
    from grader.lms.intake.undo import undo_intake

    with open_book() as (course, book):
        say("\n".join(undo_intake(course, book, course.assignment(name), path, who=current_user())))


def _print_summary(marks: "Sequence[StudentMark]", unmatched: int) -> None:
    from grader.grading import summary

    print_table(("status", "count", ""), summary.status_rows(marks, unmatched))
    if causes := summary.review_rows(marks):
        say("\nNeeds review:")
        for students, cause in causes:
            say(f"  {students}: {' '.join(cause.split())}")
    if flags := summary.flag_counts(marks):
        say(f"\nFlags, which `grader marks` lists: {flags}")
    if spread := summary.spread_lines(marks):
        say("\n" + "\n".join(spread))
