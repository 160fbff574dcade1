"""`grader preview`."""

from pathlib import Path

import click

from grader.cli.support import find_course, say, shown_path


@click.command()
@click.argument("question")
@click.option("--variants", default=3, show_default=True, type=click.IntRange(1, 50))
@click.option("-o", "--output", type=click.Path(dir_okay=False, path_type=Path))
def command(question: str, variants: int, output: Path | None) -> None:
    """Show a question's stub, solution and tests on one page."""
    from grader.authoring.preview import preview_html
    from grader.course.assignment import lone_assignment
    from grader.formats.files import write_atomically

    course = find_course()
    assignment = lone_assignment(question, course.solutions)
    output = output or course.root / "build" / "_preview" / f"{assignment.name}.html"
    write_atomically(output, preview_html(course, assignment, variants))
    say(f"Wrote {shown_path(output)}")
