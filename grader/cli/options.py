"""Arguments and options that many commands share."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from grader.cli.support import WHO

FILE = click.Path(path_type=Path)
Command = Callable[..., Any]

assignment = click.argument("name", metavar="ASSIGNMENT")
reason = click.option("--reason", required=True, help="Why. It enters the history.")
who = click.option(
    "--as",
    metavar="NAME",
    help="Who decides. [default: $GRADER_USER, or you]",
    expose_value=False,
    callback=lambda context, _, name: context.meta.update({WHO: name}),
)


def run(command: Command) -> Command:
    jobs = click.option("--jobs", type=click.IntRange(min=1), help="Runs at once.")
    unsafe = click.option("--unsafe", is_flag=True, help="Go on even if the sandbox is open.")
    return jobs(unsafe(command))


def sheet(columns: str) -> Callable[[Command], Command]:
    """For a decision that is made for one student, or for each row of a sheet."""
    file = click.option("--sheet", type=FILE, help=f"A CSV or XLSX with the columns {columns}.")
    why = click.option("--reason", default="", help="Why. With --sheet, for rows that give none.")
    return lambda command: file(encoding(why(command)))


def _use_encoding(context: click.Context, _: click.Parameter, encoding: str | None) -> None:
    from grader.formats.tables import tables_in

    context.with_resource(tables_in(encoding))


encoding = click.option(
    "--encoding",
    metavar="NAME",
    callback=_use_encoding,
    expose_value=False,
    help="The encoding of a CSV file whose names are read wrongly, such as cp1250.",
)
