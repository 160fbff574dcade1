"""`grader build`."""

import click

from grader.cli.support import open_book, progress_bar, say, shown_path
from grader.errors import GraderError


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
    from grader.files import write_atomically
    from grader.gradebook.groups import owner_of
    from grader.gradebook.students import get_student, list_students
    from grader.handouts import build
    from grader.variants.issue import issue_papers

    if original and (students or redraw):
        raise click.UsageError("--original goes with neither --student nor --redraw.")
    if keep and not original:
        raise click.UsageError("--keep goes with --original.")
    with open_book() as (course, book):
        assignment = course.assignment(name)
        if original:
            ids = ["original"]
            build.build_original(course, assignment, staff)
            for file, content in build.original_stub(course, assignment).items() if keep else ():
                write_atomically(assignment.folder / "original" / file, content)
        else:
            chosen = [get_student(book, each) for each in students] or list_students(book)
            if not (ids := list(dict.fromkeys(student.id for student in chosen))):
                raise GraderError(
                    "The class is empty. Import it with `grader roster FILE`, or use --original."
                )
            owners = list(dict.fromkeys(owner_of(book, assignment.name, each) for each in ids))
            if redraw:
                build.discard_variants(book, assignment, owners)
            with progress_bar("Drawing and checking") as progress:
                issue_papers(course, book, assignment, owners, progress, jobs)
            with progress_bar("Writing") as progress:
                build.build_handouts(course, book, assignment, ids, staff, progress)
        folder = shown_path(build.build_folder(course, assignment))
    say(f"Built {len(ids)} handout{'' if len(ids) == 1 else 's'} in {folder}/students/")
    if staff:
        say(f"Solutions, keys and autograder zips are in {folder}/staff/. Keep them from students.")
