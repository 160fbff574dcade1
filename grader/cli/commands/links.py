"""`grader links`."""

from pathlib import Path

import click

from grader.cli.support import note, open_course, say
from grader.errors import GraderError
from grader.formats import wording


@click.group()
def command() -> None:
    """Students' personal sign-in links for the server."""


@command.command()
@click.option(
    "-o",
    "--output",
    required=True,
    type=click.Path(dir_okay=False, path_type=Path),
    help="A new .csv or .xlsx file.",
)
@click.option("--student", "students", multiple=True, metavar="ID", help="Only this student.")
@click.option("--renew", is_flag=True, help="Replace the links that exist, too.")
@click.option("--url", help="The server's address. [default: where it last ran]")
def export(output: Path, students: tuple[str, ...], renew: bool, url: str | None) -> None:
    """Make links for the students who have none, in a sheet for a mail merge."""
    from grader.formats.files import write_atomically
    from grader.formats.tables import csv_bytes
    from grader.formats.workbooks import xlsx_bytes
    from grader.tutor.links import HEADER, course_url, issue_links

    if output.exists():
        raise GraderError(
            f"{output} exists, and may hold the only copy of some links. Choose a new name."
        )
    encode = xlsx_bytes if output.suffix.lower() == ".xlsx" else csv_bytes
    # If the file cannot be written, no link is made or replaced.
    with open_course() as course, course.book.transaction():
        address = course_url(course.book, url)
        rows = issue_links(course.book, address, students, renew=renew)
        write_atomically(output, encode(HEADER, rows), private=True, durable=True)
    say(f"Wrote {wording.count(len(rows), 'link')} to {address} in {output}.")
    note("Each link is that student's password. Delete the file once they are sent.")


@command.command()
@click.argument("students", nargs=-1, metavar="[ID]...")
@click.option("--all", "everyone", is_flag=True, help="Every student's link.")
def revoke(students: tuple[str, ...], everyone: bool) -> None:
    """End students' links, and sign them out everywhere."""
    from grader.gradebook.accounts import revoke_student_link, student_links

    if bool(students) == everyone:
        raise click.UsageError("Give students' ids, or --all.")
    with open_course() as course, course.book.transaction():
        count = sum(
            revoke_student_link(course.book, each)
            for each in students or student_links(course.book)
        )
    say(f"Revoked {wording.count(count, 'link')}.")
