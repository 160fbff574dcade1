"""`grader export`"""

from pathlib import Path
from typing import Any

import click

from grader.cli import lms_options, options
from grader.cli.support import note, open_assignment, say
from grader.lms.registry import EXPORT_FORMATS


@click.command()
@click.argument("name", metavar="ASSIGNMENT")
@click.option("--lms", required=True, type=click.Choice(EXPORT_FORMATS, case_sensitive=False))
@click.option("-o", "--output", required=True, type=click.Path(path_type=Path), metavar="FILE")
@lms_options.into("The LMS's own export. [default: the one given to `grader roster`]")
@options.encoding
@click.option("--column", metavar="TITLE", help="The grade column. [default: as last time]")
@click.option("--new-column", is_flag=True, help="Have the LMS create the column.")
@click.option("--out-of", type=float, metavar="POINTS", help="Where the export gives no points.")
@lms_options.partial
@lms_options.auto_only
@lms_options.missing_as_zero
@click.option("--changed", is_flag=True, help="Only the marks changed since the last export.")
@click.option("--comments", is_flag=True, help="Add feedback as text (not Canvas, Brightspace).")
def command(name: str, lms: str, output: Path, into: Path | None, **choices: Any) -> None:
    """Write the marks as the file that an LMS imports.

    Marks are scaled to the points of the LMS's column. Missing work is left out. Nothing is
    written while anyone is unmarked or needs review.
    """
    from grader.formats.files import write_atomically
    from grader.formats.tables import read_bytes
    from grader.lms.delivery.export import ExportOptions

    lms_options.check_distinct(output, into)
    if into:
        choices |= {"into": read_bytes(into), "into_name": into.name}
    with open_assignment(name) as assignment:
        export = assignment.export_marks(lms, ExportOptions(**choices))
        write_atomically(output, export.data)
        export.record(assignment.book)
    say(f"Wrote {output}: {export.summary}.")
    for text in export.notes:
        note(text)
    if (output.suffix.lower() == ".xlsx") != (lms == "xlsx"):
        note(f"The file is {'XLSX' if lms == 'xlsx' else 'CSV'}, whatever its name says.")
