"""The `grader` command."""

import atexit
import gc
import os
import pkgutil
import sys
from importlib import import_module
from typing import Any

import click

from grader.cli import commands
from grader.cli.support import printable
from grader.errors import GraderError
from grader.formats.files import DISK_FULL, is_disk_full

_SECTIONS = {
    "Start": "demo init doctor roster",
    "Write questions": "new preview edit verify",
    "Hand out": "build print hand-out reissue groups",
    "Grade": "grade assign marks resolve packs merge rubric report",
    "Return": "export feedback return-feedback release",
    "Late work": "extend accommodate waive excuse times count",
    "Correct": "explain override regrade amend repair history",
    "The server": "serve publish links tutors",
    "Other systems": "canvas gradescope otter",
    "Keep": "backup restore rollover student",
}


class _Commands(click.Group):
    """Imports a command only when it is run, and turns our errors into messages."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        names = (module.name for module in pkgutil.iter_modules(commands.__path__))
        return sorted(name.replace("_", "-") for name in names if not name.startswith("_"))

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in self.list_commands(ctx):
            return None
        return import_module(f"{commands.__name__}.{cmd_name.replace('-', '_')}").command

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        sections = {title: names.split() for title, names in _SECTIONS.items()}
        placed = {name for names in sections.values() for name in names}
        sections["More"] = [name for name in self.list_commands(ctx) if name not in placed]
        for title, names in sections.items():
            found = [(name, self.get_command(ctx, name)) for name in names]
            if rows := [(f"{n:<15}", c.get_short_help_str(100)) for n, c in found if c]:
                with formatter.section(title):
                    formatter.write_dl(rows)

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
    # Solutions run in this process: they must open no window, and workers must not share cores.
    os.environ["MPLBACKEND"] = "Agg"
    for variable in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"):
        os.environ.setdefault(variable, "1")
    for stream in (sys.stdout, sys.stderr):
        if hasattr(stream, "reconfigure"):
            stream.reconfigure(errors="backslashreplace")
    # Collecting otter's and pandas' objects on the way out takes long, and frees nothing needed.
    atexit.register(gc.freeze)
    cli(prog_name="grader")
