"""What the commands that send handouts, marks or feedback out have in common."""

import itertools
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import click

from grader.cli.support import note, say, shown_path
from grader.errors import GraderError
from grader.formats.files import write_atomically

if TYPE_CHECKING:
    from grader.gradebook.book import Gradebook
    from grader.lms.delivery.feedback_zips import ZipForLms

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


def save_zip(book: "Gradebook", zipped: "ZipForLms", output: Path | None, default: Path) -> None:
    """Write a zip for an LMS, unless everyone already has what it would hold."""
    earlier = f"{zipped.already_served} already served"
    if zipped.already_served:
        earlier += " (--all includes them)"
    if zipped.served:
        path = output or _unused(default)
        write_atomically(path, zipped.data)
        zipped.record(book)
        say(f"Wrote {shown_path(path)}: {len(zipped.served)} to serve, {earlier}.")
    else:
        say(f"Nothing to send: {earlier}.")
    for text in zipped.notes:
        note(text)


def _unused(path: Path) -> Path:
    """An earlier zip may not have been uploaded yet, and this one does not repeat it."""
    numbered = (path.with_stem(f"{path.stem}-{n}") for n in itertools.count(2))
    return next(one for one in itertools.chain([path], numbered) if not one.exists())
