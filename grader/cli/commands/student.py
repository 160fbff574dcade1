"""`grader student`."""

from pathlib import Path

import click

from grader.cli import options
from grader.cli.support import open_course, printable, say


@click.group()
def command() -> None:
    """Export or erase everything held about one student."""


@command.command()
@click.argument("student")
@click.option("-o", "--output", type=options.FILE, required=True, help="The zip to write.")
def export(student: str, output: Path) -> None:
    """Write a student's records, marks and submitted files into one zip."""
    from grader.formats.files import write_atomically

    with open_course() as course:
        write_atomically(output, course.export_student(student), private=True)
    say(f"Wrote {output}. It holds tutors' reasons and flags: read it before you send it.")


@command.command()
@click.argument("student")
@click.option("--yes", is_flag=True, help="Do not ask first.")
def erase(student: str, yes: bool) -> None:
    """Remove a student's records, marks, history and files for good."""
    from grader.gradebook.students import get_student

    with open_course(alone=True) as course:
        name = get_student(course.book, student).name
        if not yes:
            click.confirm(printable(f"Erase {student} {name} for good?"), abort=True, err=True)
        notes = course.erase_student(student)
    say("\n".join([f"Erased {student}. Backups made before now still hold them.", *notes]))
