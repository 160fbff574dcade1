"""`grader build`."""

import click

from grader.cli.support import open_assignment, progress_bar, say, shown_path
from grader.formats import wording


@click.command()
@click.argument("name", metavar="ASSIGNMENT")
@click.option("--student", "students", multiple=True, metavar="ID", help="Only this student.")
@click.option("--staff", is_flag=True, help="Add solutions, keys and autograder zips.")
@click.option("--original", is_flag=True, help="The printed numbers, under the id `original`.")
@click.option("--keep", is_flag=True, help="With --original: copy it to assignments/*/original/.")
@click.option("--redraw", is_flag=True, help="Discard stored numbers. Only before handing out.")
@click.option("--jobs", type=click.IntRange(min=1), help="Processes to use. [default: all cores]")
def command(
    name: str,
    students: tuple[str, ...],
    staff: bool,
    original: bool,
    keep: bool,
    redraw: bool,
    jobs: int | None,
) -> None:
    """Make each student's own handout, as a notebook and as a script."""
    from grader.documents.handouts import build

    if original and (students or redraw):
        raise click.UsageError("--original goes with neither --student nor --redraw.")
    if keep and not original:
        raise click.UsageError("--keep goes with --original.")
    with open_assignment(name) as assignment:
        if original:
            ids = ["original"]
            assignment.build_original(staff, keep)
        else:
            ids = assignment.chosen_students(students)
            if redraw:
                build.discard_variants(assignment.book, assignment.spec, ids)
            with progress_bar("Drawing and checking") as progress:
                assignment.issue_to(ids, progress, jobs)
            with progress_bar("Writing") as progress:
                assignment.build_handouts(ids, staff, progress)
        folder = shown_path(assignment.build_folder)
    say(f"Built {wording.count(len(ids), 'handout')} in {folder}/students/")
    if staff:
        say(f"Solutions, keys and autograder zips are in {folder}/staff/. Keep them from students.")
