"""Canvas's API, Gradescope, and assignments written for otter alone."""

import json
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

import click

from grader.cli import lms_options, options
from grader.cli.support import (
    note,
    open_assignment,
    open_course,
    print_table,
    progress_bar,
    say,
    shown_path,
)
from grader.errors import GraderError
from grader.formats.files import write_atomically
from grader.sandbox.platforms import require_sandbox

if TYPE_CHECKING:
    from grader.gradebook.book import Gradebook
    from grader.lms.systems.canvas.client import CanvasClient
    from grader.lms.systems.canvas.push import Plan


_TOKEN = "CANVAS_TOKEN"
_url = click.option("--url", help="Its address in your browser. Needed the first time only.")
_send = click.option("--send", is_flag=True, help="Do it. Without this, it is only previewed.")


@click.group()
def canvas() -> None:
    """Work with Canvas over its API.

    The token is read from CANVAS_TOKEN, or asked for. It is never stored.
    """


@canvas.command()
@_url
@click.option("--add", is_flag=True, help="This course is only part of the class: nobody leaves.")
@click.option("--dry-run", is_flag=True, help="Show who would join and leave, and change nothing.")
def roster(url: str | None, add: bool, dry_run: bool) -> None:
    """Import or update the class from a Canvas course."""
    from grader.lms.systems.canvas.pull import pull_roster

    with open_course() as course, _connect(course.book, "", url) as client:
        say("\n".join(pull_roster(course.book, client, add=add, dry_run=dry_run).lines()))
    if dry_run:
        say("This was a dry run: the class was not changed.")


@canvas.command("hand-out")
@options.assignment
@_url
@_send
def hand_out(name: str, url: str | None, send: bool) -> None:
    """Send their own handout, as a comment, to each student who lacks it."""
    with (
        open_assignment(name) as assignment,
        _connect(assignment.book, assignment.name, url) as client,
    ):
        with progress_bar("Preparing") as progress:
            plan = assignment.plan_handouts(client, progress)
        _preview_and_send(assignment.book, plan, client, send)


@canvas.command()
@options.assignment
@_url
def pull(name: str, url: str | None) -> None:
    """Take in new attempts, with their times and each student's due time."""
    with (
        open_assignment(name) as assignment,
        _connect(assignment.book, assignment.name, url) as client,
        progress_bar("Pulling") as progress,
    ):
        report = assignment.pull_work(client, who=assignment.who, progress=progress)
    say("\n".join(report.lines()))
    if report.failures:
        raise GraderError("\n  ".join(["Some work was not taken in:", *report.failures]))
    if report.added:
        note(f"Now run `grader grade {assignment.name}`.")


@canvas.command()
@options.assignment
@_url
@_send
@click.option("--no-feedback", is_flag=True, help="Send the marks alone.")
@lms_options.partial
@lms_options.auto_only
@lms_options.missing_as_zero
def push(name: str, url: str | None, send: bool, no_feedback: bool, **selection: bool) -> None:
    """Send the marks and feedback that Canvas does not have yet."""
    from grader.lms.delivery.final_marks import Selection

    with (
        open_assignment(name) as assignment,
        _connect(assignment.book, assignment.name, url) as client,
    ):
        plan = assignment.plan_marks(client, Selection(**selection), feedback=not no_feedback)
        _preview_and_send(assignment.book, plan, client, send)


@contextmanager
def _connect(book: "Gradebook", assignment: str, url: str | None) -> Iterator["CanvasClient"]:
    from grader.lms.systems.canvas.client import CanvasClient
    from grader.lms.systems.canvas.link import find_link, remember_link

    link = find_link(book, assignment, url)
    token = os.environ.get(_TOKEN)
    if not token and not sys.stdin.isatty():
        raise GraderError(f"Set {_TOKEN} to your Canvas access token, or run this in a terminal.")
    with CanvasClient(
        link, token or click.prompt("Canvas token", hide_input=True, err=True)
    ) as client:
        yield client
    remember_link(book, assignment, link)


def _preview_and_send(book: "Gradebook", plan: "Plan", client: "CanvasClient", send: bool) -> None:
    from grader.lms.systems.canvas.push import carry_out

    say(
        f"{plan.remote.name!r} in Canvas, out of {plan.remote.points:g}: {len(plan.steps)} to "
        f"send, {len(plan.unchanged)} up to date."
    )
    if plan.steps:
        rows = [(s.student, s.before, s.after, ", ".join(s.files)) for s in plan.steps]
        print_table(["student", "in Canvas", "new mark", "files"], rows)
    for text in plan.notes:
        note(text)
    if plan.steps and send:
        with progress_bar("Sending") as progress:
            carry_out(book, plan, client, progress)
        say("Sent.")
    elif plan.steps:
        say("This was a preview. Add --send to do it.")


@click.command()
@options.assignment
@options.output("[default: build/ASSIGNMENT/staff/gradescope.zip]")
def gradescope(name: str, output: Path | None) -> None:
    """Make one Gradescope autograder for the whole class."""
    with open_assignment(name) as assignment:
        output = output or assignment.build_folder / "staff" / "gradescope.zip"
        write_atomically(output, assignment.class_autograder())
    automatic = assignment.spec.auto_points
    say(f"Wrote {shown_path(output)}. It holds the solutions: keep it from students.")
    say(f"Upload it under Configure Autograder, and set the autograder's points to {automatic:g}.")


@click.command()
@click.argument("tests", metavar="AUTOGRADER.zip", type=options.FILE)
@click.argument("path", type=options.FILE)
@options.jobs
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
@options.unsafe
def otter(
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
