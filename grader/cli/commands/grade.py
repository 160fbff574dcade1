"""`grader grade`."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from grader.cli.support import (
    note,
    open_assignment,
    print_table,
    progress_bar,
    say,
)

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
    engine: str,
    scheduler: str | None,
    students: tuple[str, ...],
    undo: bool,
    **options: Any,
) -> None:
    """Take in a folder or zip of submissions, and grade it.

    Without PATH, grades the work that is already taken in. Work that has a result under today's
    tests is not run again, so after an interruption the same command goes on where it stopped.
    """
    if undo:
        if students:
            raise click.UsageError("--undo takes back a whole download. Leave out --student.")
        with open_assignment(name) as assignment:
            say("\n".join(assignment.undo_intake(path, who=assignment.who)))
        return
    from grader.grading.result_store import by_earlier_grader

    if engine == "otter" and scheduler:
        raise click.UsageError("--scheduler works with the fast engine only.")
    with open_assignment(name) as assignment:
        done = assignment.grade(
            path,
            stock_otter=engine == "otter",
            students=students,
            scheduler=scheduler,
            stage=progress_bar,
            tell=say,
            warn=note,
            **options,
        )
    say(f"Ran {done.batch.graded}; {done.batch.cached} already had a result.")
    if earlier := sum(map(by_earlier_grader, done.batch.digests.values())):
        say(
            f"Judged by another version of grader: {earlier}. These results stand; "
            f"`grader regrade {assignment.name} --preview` shows what this version would give."
        )
    say("")
    _print_summary(done.marks, done.unmatched)
    if done.comparison:
        _print_comparison(done.comparison)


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
