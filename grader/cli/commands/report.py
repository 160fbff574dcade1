"""`grader report`."""

from pathlib import Path

import click

from grader.cli.support import note, open_assignment, progress_bar, say, shown_path


@click.command()
@click.argument("name", metavar="ASSIGNMENT")
@click.option(
    "-o",
    "--output",
    metavar="FILE",
    type=click.Path(dir_okay=False, path_type=Path),
    help="The page to write.  [default: build/ASSIGNMENT/report.html]",
)
@click.option("--no-names", is_flag=True, help="Leave out borrowed answers, and so every name.")
def command(name: str, output: Path | None, no_names: bool) -> None:
    """Write a page on what to reteach, fairness and borrowed answers."""
    from grader.formats.files import write_atomically

    with open_assignment(name) as assignment, progress_bar("Reading the class") as progress:
        page = assignment.report_html(progress, leads=not no_names)
    output = output or assignment.course.root / "build" / assignment.name / "report.html"
    write_atomically(output, page.encode("utf-8", "replace"), private=not no_names)
    say(f"Wrote {shown_path(output)}")
    note("It is for staff only: it shows right answers" + ("." if no_names else " and names."))
