"""`grader print`."""

import click

from grader.cli.support import open_assignment, progress_bar, say, shown_path
from grader.formats import wording


@click.command()
@click.argument("name", metavar="ASSIGNMENT")
@click.option("--student", "students", multiple=True, metavar="ID", help="Only this student.")
@click.option("--staff", is_flag=True, help="Add a tutor's copy with worked solutions.")
@click.option("--original", is_flag=True, help="The printed numbers, under the id `original`.")
@click.option(
    "--format", "only", type=click.Choice(["html", "pdf"]), help="Just one. [default: both]"
)
def command(
    name: str, students: tuple[str, ...], staff: bool, original: bool, only: str | None
) -> None:
    """Make printable worksheets, as HTML and PDF."""
    from grader.course.variants.drawing import ORIGINAL

    if original and students:
        raise click.UsageError("Give --original or --student, not both.")
    formats = [only] if only else ["html", "pdf"]
    with open_assignment(name) as assignment:
        ids = [ORIGINAL] if original else assignment.chosen_students(students)
        if original:
            assignment.print_worksheets(None, formats, staff)
        else:
            with progress_bar("Drawing and checking") as progress:
                assignment.issue_to(ids, progress)
            with progress_bar("Printing") as progress:
                assignment.print_worksheets(ids, formats, staff, progress)
        folder = shown_path(assignment.build_folder)
    say(f"Printed {wording.count(len(ids), 'worksheet')} in {folder}/students/")
    if staff:
        say(f"The worked solutions are in {folder}/staff/. Keep them from students.")
