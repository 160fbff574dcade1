"""The `grader` command."""

import atexit
import gc
import os
import sys
from importlib import import_module
from typing import Any

import click

from grader.cli.support import printable
from grader.errors import GraderError
from grader.formats.files import DISK_FULL, is_disk_full

# Each section of the help, with its module in commands/ and its commands.
_SECTIONS = {
    "Start": ("start", "demo init doctor roster"),
    "What next": ("status", "status"),
    "Write questions": ("questions", "new import preview edit verify"),
    "Hand out": ("handouts", "build print hand-out reissue groups"),
    "Grade": ("grading", "grade assign marks report"),
    "Mark written answers": ("marking", "packs merge rubric"),
    "Return": ("returning", "export feedback return-feedback release"),
    "Late work": ("late_work", "extend accommodate waive excuse times count"),
    "Correct": ("corrections", "explain resolve override regrade amend repair history"),
    "The server": ("server", "serve publish links tutors"),
    "The server in an LMS": ("lti", "lti"),
    "Other systems": ("other_systems", "canvas gradescope otter"),
    "Keep": ("safekeeping", "backup restore rollover student"),
}
_MODULES = {name: module for module, names in _SECTIONS.values() for name in names.split()}


class _Commands(click.Group):
    """Imports a command only when it is run, and turns our errors into messages."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return sorted(_MODULES)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _MODULES:
            return None
        found = vars(import_module(f"grader.cli.commands.{_MODULES[cmd_name]}")).values()
        return next(c for c in found if isinstance(c, click.Command) and c.name == cmd_name)

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        for title, (_, names) in _SECTIONS.items():
            found = [(name, self.get_command(ctx, name)) for name in names.split()]
            with formatter.section(title):
                formatter.write_dl([(f"{n:<15}", c.get_short_help_str(100)) for n, c in found if c])

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except GraderError as error:
            raise click.ClickException(printable(str(error))) from error
        except BrokenPipeError:
            raise
        except OSError as error:
            place = f"{error.filename}: " if error.filename else ""
            cause = f"{error.strerror or error}. Check the path and its permissions"
            cause = f"Nothing more can be written: {DISK_FULL}" if is_disk_full(error) else cause
            raise click.ClickException(printable(f"{place}{cause}.")) from error


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="grader")
def cli() -> None:
    """A different worksheet for every student, graded without Docker.

    Start with `grader demo`, or with `grader init DIR` for a course of your own.
    """


def main() -> None:
    # Authors' files are loaded here: they must open no window, and workers must not share cores.
    os.environ["MPLBACKEND"] = "Agg"
    for variable in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"):
        os.environ.setdefault(variable, "1")
    for stream in (sys.stdout, sys.stderr):
        if hasattr(stream, "reconfigure"):
            stream.reconfigure(errors="backslashreplace")
    # Collecting otter's and pandas' objects on the way out takes long, and frees nothing needed.
    atexit.register(gc.freeze)
    gc.set_threshold(50_000)  # Importing and parsing make many small objects, and few cycles.
    cli(prog_name="grader")
