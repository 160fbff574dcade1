"""`grader print`."""

import click

from grader.cli.support import chosen_students, open_book, progress_bar, say, shown_path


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
    from grader.course.variants.drawing import ORIGINAL, original_paper
    from grader.documents.handouts.build import build_folder, hand_out, issue_to
    from grader.documents.pages.printing import print_paper

    if original and students:
        raise click.UsageError("Give --original or --student, not both.")
    formats = [only] if only else ["html", "pdf"]
    with open_book() as (course, book):
        assignment = course.assignment(name)
        ids = [ORIGINAL] if original else chosen_students(book, students)
        if original:
            print_paper(course, original_paper(assignment), ORIGINAL, formats, staff)
        else:
            with progress_bar("Drawing and checking") as progress:
                issue_to(course, book, assignment, ids, progress)
            with progress_bar("Printing") as progress:
                for done, student in enumerate(ids, 1):
                    paper = hand_out(course, book, assignment, student)
                    print_paper(course, paper, student, formats, staff)
                    progress(done, len(ids))
        folder = shown_path(build_folder(course, assignment))
    say(f"Printed {len(ids)} worksheet{'' if len(ids) == 1 else 's'} in {folder}/students/")
    if staff:
        say(f"The worked solutions are in {folder}/staff/. Keep them from students.")
