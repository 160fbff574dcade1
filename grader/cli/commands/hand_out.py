"""`grader hand-out`"""

from pathlib import Path

import click

from grader.cli import lms_options, options
from grader.cli.support import note, open_course, progress_bar, say, shown_path
from grader.lms.registry import TAKE_HANDOUTS

_LARGE_BYTES = 20_000_000


@click.command()
@click.argument("name", metavar="ASSIGNMENT")
@click.option(
    "--lms", type=click.Choice(TAKE_HANDOUTS), help="Make a zip of feedback files instead."
)
@click.option("-o", "--output", type=click.Path(path_type=Path), metavar="FILE")
@click.option("--codes", is_flag=True, help="Students open the page with a code, not their id.")
@lms_options.into("With --lms: the assignment's grading worksheet.")
@options.encoding
@lms_options.everyone
def command(
    name: str, lms: str | None, output: Path | None, codes: bool, into: Path | None, everyone: bool
) -> None:
    """Make one HTML page that gives each student their own handout.

    Post it once in any LMS. A student opens it offline, types their id and saves their files.
    To send handouts through Canvas, see `grader canvas hand-out`.
    """
    from grader.formats.files import write_atomically
    from grader.formats.tables import read_bytes

    if (lms and codes) or (not lms and (into or everyone)):
        raise click.UsageError("--codes goes with the page; --into and --all with --lms.")
    lms_options.check_distinct(output, into)
    with open_course() as course:
        assignment = course.assignment(name)
        folder = assignment.build_folder
        if lms:
            worksheet = (read_bytes(into), into.name) if into else None
            with progress_bar("Packing") as progress:
                zipped = assignment.zip_handouts(
                    lms, into=worksheet, everyone=everyone, progress=progress
                )
            lms_options.save_zip(assignment.book, zipped, output, folder / f"{lms}-handouts.zip")
            return
        with progress_bar("Packing") as progress:
            page = assignment.class_page(codes=codes, progress=progress)
        path = output or folder / f"{assignment.name}-handouts.html"
        write_atomically(path, page)
        say(f"Wrote {shown_path(path)} ({len(page) / 1e6:.2f} MB). Post it in your LMS as a file.")
        if len(page) > _LARGE_BYTES:
            note("It is large because it holds each student's own data. Check your LMS's limit.")
        if codes:
            table = folder / "personal-codes.csv"
            write_atomically(table, course.codes_table(), private=True)
            say(f"Wrote {shown_path(table)}. Send each student their own code, and never the list.")
        else:
            note("Anyone who knows a classmate's id can open that handout. --codes prevents it.")
