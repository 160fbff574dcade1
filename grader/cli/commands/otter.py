"""`grader otter`."""

import json
from pathlib import Path

import click

from grader.cli.support import note, print_table, progress_bar
from grader.sandbox.platforms import require_sandbox


@click.command()
@click.argument("tests", metavar="AUTOGRADER.zip", type=click.Path(path_type=Path))
@click.argument("path", type=click.Path(path_type=Path))
@click.option("--jobs", type=click.IntRange(min=1), help="Runs at once. [default: all cores]")
@click.option("--json", "as_json", is_flag=True, help="Print the scores as JSON.")
@click.option(
    "-o",
    "--output-dir",
    type=click.Path(file_okay=False, path_type=Path),
    default=".",
    help="Where final_grades.csv goes. [default: here]",
)
@click.option(
    "--timeout",
    type=click.FloatRange(min=1),
    default=120,
    show_default=True,
    help="Seconds for one submission.",
)
@click.option("--memory-mb", type=click.IntRange(min=64), default=2048, show_default=True)
@click.option("--kernel", is_flag=True, help="Run cells in a real Jupyter kernel. Slower.")
@click.option("--unsafe", is_flag=True, help="Go on even if this machine's sandbox is open.")
def command(
    tests: Path,
    path: Path,
    jobs: int | None,
    as_json: bool,
    output_dir: Path,
    timeout: float,
    memory_mb: int,
    kernel: bool,
    unsafe: bool,
) -> None:
    """Grade an existing otter assignment, without Docker or a course folder."""
    require_sandbox()
    from grader.formats.parallel import available_cores
    from grader.gradebook.marks.model import points
    from grader.grading.otter.existing_batch import GRADES_FILE, grade_all
    from grader.grading.otter.existing_zip import read_autograder
    from grader.grading.otter.final_grades import write_final_grades
    from grader.sandbox.job import Limits
    from grader.sandbox.program import ProgramRunner

    autograder = read_autograder(tests)
    for line in autograder.notes:
        note(line)
    inside = tests.resolve().is_relative_to(path.resolve())
    with (
        ProgramRunner(hidden=[tests, path], allow_open=unsafe, loopback=kernel) as runner,
        progress_bar("Grading") as progress,
    ):
        grades = grade_all(
            autograder,
            path,
            runner,
            limits=Limits(total_seconds=timeout, memory_mb=memory_mb),
            jobs=jobs or available_cores(),
            kernel=kernel,
            skip=[tests.resolve().relative_to(path.resolve()).as_posix()] if inside else [],
            progress=progress,
        )
    write_final_grades(output_dir / GRADES_FILE, grades)
    if as_json:
        click.echo(json.dumps([grade.as_json() for grade in grades], indent=1))
    else:
        rows = [(g.file, g.status, points(g.score), points(g.possible), g.problem) for g in grades]
        print_table(("file", "status", "score", "possible", ""), rows)
    note(f"Wrote {output_dir / GRADES_FILE}")
