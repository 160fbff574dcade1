"""The options shared by the commands that send marks or feedback out."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import click

from grader.errors import GraderError

_Command = TypeVar("_Command", bound=Callable[..., Any])

partial = click.option("--partial", is_flag=True, help="Leave out students who are unfinished.")
auto_only = click.option("--auto-only", is_flag=True, help="Count the autograded parts alone.")
missing_as_zero = click.option(
    "--missing-as-zero", is_flag=True, help="Give 0 for missing work, which is otherwise left out."
)
everyone = click.option("--all", "everyone", is_flag=True, help="Include those already served.")


def into(help_text: str) -> Callable[[_Command], _Command]:
    return click.option("--into", type=click.Path(path_type=Path), metavar="FILE", help=help_text)


def check_distinct(output: Path | None, source: Path | None) -> None:
    if output and source and output.resolve() == source.resolve():
        raise GraderError(f"-o would overwrite {source}, the LMS's own export. Name another file.")
