"""What every command needs: the course, the gradebook, and safe output."""

import re
import sys
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

import click

from grader.formats.progress import Progress
from grader.sandbox.platforms import has_sandbox

if TYPE_CHECKING:
    from grader.course.folder import Course
    from grader.tutor.facade import OpenAssignment, OpenCourse

WHO = "grader.who"
"""Where `--as` leaves its name, in click's `meta`."""
_LABELS = "grader.labels"
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
_LOG_EVERY_SECONDS = 5


def printable(text: str) -> str:
    """`text` without the characters that could steer a terminal."""
    return _CONTROL.sub("?", text)


def find_course() -> "Course":
    from grader.course.folder import DRAFT_NOTES, STATE, Course
    from grader.formats.files import tracking_drafts
    from grader.tutor.facade import course_warning

    course = Course.open(Path.cwd())
    state, build = course.root / STATE, course.root / "build"
    if context := click.get_current_context(silent=True):
        context.with_resource(tracking_drafts(course.root / DRAFT_NOTES, (state, build)))
    if warning := course_warning(course):
        note(warning)
    return course


def start_sandbox() -> None:
    """Have the sandbox for authors' code load on another core, while this process loads."""
    if has_sandbox():
        from grader.sandbox import task_home

        task_home.living()


def open_course(*, alone: bool = False) -> "OpenCourse":
    from grader.tutor.facade import OpenCourse

    who = click.get_current_context().meta.get(WHO)
    return OpenCourse.of(find_course(), who, alone=alone)


@contextmanager
def open_assignment(name: str) -> Iterator["OpenAssignment"]:
    with open_course() as course:
        assignment = course.assignment(name)
        click.get_current_context().meta[_LABELS] = assignment.anonymous_labels()
        yield assignment


def called(student: str) -> str:
    """Their id or, while the assignment that was opened is anonymous, their label."""
    return click.get_current_context().meta.get(_LABELS, {}).get(student, student)


def say(text: str = "") -> None:
    """A result, on standard output."""
    click.echo(printable(text))


def note(text: str) -> None:
    """A remark, on standard error."""
    click.echo(printable(text), err=True)


def shown_path(path: Path) -> str:
    """`path` as short as it can be written from the working directory."""
    return str(path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path)


def print_table(headers: Sequence[str], rows: Iterable[Sequence[object]], title: str = "") -> None:
    """Aligned columns on standard output. No cell is cut short or read as markup."""
    from rich.cells import cell_len

    lines = [
        [" ".join(printable("" if cell is None else str(cell)).split()) for cell in row]
        for row in (headers, *rows)
    ]
    widths = [max(map(cell_len, column)) for column in zip(*lines, strict=True)]
    lines.insert(1, ["-" * min(width, 60) for width in widths])
    if title:
        say(title)
    for line in lines:
        padded = (cell + " " * (w - cell_len(cell)) for cell, w in zip(line, widths, strict=True))
        click.echo("  ".join(padded).rstrip())


@contextmanager
def progress_bar(label: str) -> Iterator[Progress]:
    """A bar on a terminal; in a log, a line every few seconds and one at the end."""
    if not sys.stderr.isatty():
        yield _logged_progress(label)
        return
    from rich import progress
    from rich.console import Console

    with progress.Progress(
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(),
        progress.MofNCompleteColumn(),
        progress.TimeRemainingColumn(elapsed_when_finished=True),
        console=Console(stderr=True),
        redirect_stdout=False,
        refresh_per_second=4,
    ) as bar:
        task = bar.add_task(label, total=None)
        yield lambda done, total: bar.update(task, completed=done, total=total)


def _duration(seconds: float) -> str:
    return f"{max(round(seconds), 1)} s" if seconds < 90 else f"{round(seconds / 60)} min"


def _logged_progress(label: str) -> Progress:
    last = started = time.monotonic()
    first: list[int] = []  # work that was already done says nothing of the pace

    def log(done: int, total: int) -> None:
        nonlocal last
        first[:] = first or [done]
        if done == total > 0 or time.monotonic() - last > _LOG_EVERY_SECONDS:
            last = time.monotonic()
            left = (last - started) * (total - done) / max(done - first[0], 1)
            estimate = f", about {_duration(left)} left" if first[0] < done < total else ""
            note(f"{label}: {done}/{total}{estimate}")

    return log
