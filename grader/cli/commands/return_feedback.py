"""`grader return-feedback`"""

from pathlib import Path

import click

from grader.cli import lms_options
from grader.cli.support import open_assignment, progress_bar
from grader.lms.registry import TAKE_FEEDBACK


@click.command()
@click.argument("name", metavar="ASSIGNMENT")
@click.option("--lms", required=True, type=click.Choice(TAKE_FEEDBACK))
@click.option("-o", "--output", type=click.Path(path_type=Path), metavar="FILE")
@lms_options.partial
@lms_options.auto_only
@lms_options.everyone
def command(
    name: str, lms: str, output: Path | None, partial: bool, auto_only: bool, everyone: bool
) -> None:
    """Pack each student's feedback in the zip that an LMS takes back.

    It holds those whose feedback is new or has changed. Blackboard takes no such zip: use
    `grader export --lms blackboard --comments`.
    """
    from grader.lms.delivery.final_marks import Selection

    selection = Selection(partial=partial, auto_only=auto_only)
    with open_assignment(name) as assignment:
        with progress_bar("Packing") as progress:
            zipped = assignment.zip_feedback(lms, selection, everyone=everyone, progress=progress)
        default = assignment.build_folder / f"{lms}-feedback.zip"
        lms_options.save_zip(assignment.book, zipped, output, default)
