"""`grader roster`"""

from pathlib import Path

import click

from grader.cli import options
from grader.cli.support import open_course, print_table, say


@click.command()
@click.argument("file", type=click.Path(path_type=Path), required=False)
@click.option("--add", is_flag=True, help="FILE is only part of the class: nobody leaves.")
@click.option("--dry-run", is_flag=True, help="Show who would join and leave, and change nothing.")
@click.option("--id-column", metavar="TITLE", help="Read a plain table, with its ids here.")
@options.encoding
def command(file: Path | None, add: bool, dry_run: bool, id_column: str | None) -> None:
    """Import or update the class. Without FILE, list it.

    FILE is a CSV or XLSX table with the columns id,name,email, or an export from Canvas, Moodle,
    Blackboard, Brightspace or Gradescope. Students who leave keep their work.
    """
    from grader.formats.tables import read_bytes
    from grader.gradebook.students import list_students
    from grader.lms.intake.roster import import_roster

    with open_course() as course:
        if file is None:
            rows = [
                (one.id, one.name, one.email, one.section) for one in list_students(course.book)
            ]
            print_table(["id", "name", "email", "section"], rows)
            return
        report = import_roster(
            course.book, read_bytes(file), file.name, add=add, dry_run=dry_run, id_column=id_column
        )
    for line in report.lines():
        say(line)
    if dry_run:
        say("This was a dry run: nothing was changed.")
