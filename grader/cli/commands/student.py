"""`grader student`."""

from pathlib import Path

import click

from grader.cli.commands._decisions import FILE
from grader.cli.support import open_book, open_course, printable, say


@click.group()
def command() -> None:
    """Export or erase everything held about one student."""


@command.command()
@click.argument("student")
@click.option("-o", "--output", type=FILE, required=True, help="The zip to write.")
def export(student: str, output: Path) -> None:
    """Write a student's records, marks and submitted files into one zip."""
    from grader.formats.files import write_atomically
    from grader.tutor.safekeeping.privacy import export_student

    with open_book() as (course, book):
        write_atomically(output, export_student(course, book, student), private=True)
    say(f"Wrote {output}. It holds tutors' reasons and flags: read it before you send it.")


@command.command()
@click.argument("student")
@click.option("--yes", is_flag=True, help="Do not ask first.")
def erase(student: str, yes: bool) -> None:
    """Remove a student's records, marks, history and files for good."""
    from grader.gradebook.book import Gradebook
    from grader.gradebook.students import get_student
    from grader.tutor.safekeeping.privacy import erase_student

    course = open_course()
    with Gradebook.open(course.state, alone=True) as book:
        name = get_student(book, student).name
        if not yes:
            click.confirm(printable(f"Erase {student} {name} for good?"), abort=True, err=True)
        notes = erase_student(course, book, student)
    say("\n".join([f"Erased {student}. Backups made before now still hold them.", *notes]))
