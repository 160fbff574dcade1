"""`grader canvas`"""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

import click

from grader.cli import lms_options
from grader.cli.support import note, open_assignment, open_course, print_table, progress_bar, say
from grader.errors import GraderError

if TYPE_CHECKING:
    from grader.gradebook.book import Gradebook
    from grader.lms.systems.canvas.client import CanvasClient
    from grader.lms.systems.canvas.push import Plan

_TOKEN = "CANVAS_TOKEN"
_assignment = click.argument("name", metavar="ASSIGNMENT")
_url = click.option("--url", help="Its address in your browser. Needed the first time only.")
_send = click.option("--send", is_flag=True, help="Do it. Without this, it is only previewed.")


@click.group()
def command() -> None:
    """Work with Canvas over its API.

    The token is read from CANVAS_TOKEN, or asked for. It is never stored.
    """


@command.command()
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


@command.command("hand-out")
@_assignment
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


@command.command()
@_assignment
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


@command.command()
@_assignment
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
