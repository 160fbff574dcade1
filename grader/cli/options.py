"""Arguments and options that many commands share."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from grader.cli.support import WHO, open_assignment
from grader.formats.tables import tables_in

FILE = click.Path(path_type=Path)
Command = Callable[..., Any]

assignment = click.argument("name", metavar="ASSIGNMENT")
students = click.option(
    "--student", "students", multiple=True, metavar="ID", help="Only this student."
)
reason = click.option("--reason", required=True, help="Why. It enters the history.")
jobs = click.option("--jobs", type=click.IntRange(min=1), help="Runs at once. [default: all cores]")
unsafe = click.option("--unsafe", is_flag=True, help="Go on even if the sandbox is open.")
who = click.option(
    "--as",
    metavar="NAME",
    help="Who decides. [default: $GRADER_USER, or you]",
    expose_value=False,
    callback=lambda context, _, name: context.meta.update({WHO: name}),
)


def student(required: bool = True) -> Callable[[Command], Command]:
    """An id or, under anonymous marking, a label. It follows the assignment's name."""
    return click.argument("student", required=required, callback=_student_behind)


def _student_behind(context: click.Context, _: click.Parameter, given: str | None) -> str | None:
    if not (given and given.startswith("participant-")):
        return given
    with open_assignment(context.params["name"]) as assignment:
        labels = assignment.anonymous_labels()
    return next((student for student, label in labels.items() if label == given), given)


def run(command: Command) -> Command:
    return jobs(unsafe(command))


def output(help_text: str, *, required: bool = False) -> Callable[[Command], Command]:
    file = click.Path(dir_okay=False, path_type=Path)
    return click.option("-o", "--output", type=file, required=required, help=help_text)


def sheet(columns: str) -> Callable[[Command], Command]:
    """For a decision that is made for one student, or for each row of a sheet."""
    file = click.option("--sheet", type=FILE, help=f"A CSV or XLSX with the columns {columns}.")
    why = click.option("--reason", default="", help="Why. With --sheet, for rows that give none.")
    return lambda command: file(encoding(why(command)))


def _use_encoding(context: click.Context, _: click.Parameter, encoding: str | None) -> None:
    context.with_resource(tables_in(encoding))


encoding = click.option(
    "--encoding",
    metavar="NAME",
    callback=_use_encoding,
    expose_value=False,
    help="The encoding of a CSV file whose names are read wrongly, such as cp1250.",
)
