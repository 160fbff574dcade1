"""`grader demo`."""

import contextlib
import itertools
import tomllib
from pathlib import Path

import click

from grader.cli.support import note, open_course, progress_bar, say
from grader.errors import GraderError
from grader.sandbox.platforms import require_sandbox


@click.command()
@click.argument("folder", metavar="[DIR]", required=False, type=click.Path(path_type=Path))
@click.option("--assignment", "name", metavar="NAME", help="Another bundled assignment.")
@click.option("--unsafe", is_flag=True, help="Go on even if this machine's sandbox is open.")
@click.pass_context
def command(context: click.Context, folder: Path | None, name: str | None, unsafe: bool) -> None:
    """Do the whole job on a simulated class, in a new course folder."""
    require_sandbox()
    from grader.authoring.demo import classroom
    from grader.course.bundled import bundled_dir
    from grader.course.folder import Course
    from grader.formats.files import write_atomically

    def run(*arguments: str) -> None:
        note(f"\n$ grader {' '.join(arguments)}")
        group = context.find_root().command
        assert isinstance(group, click.Group)
        step = group.get_command(context, arguments[0])
        assert step is not None
        with step.make_context(arguments[0], list(arguments[1:]), parent=context) as inner:
            step.invoke(inner)

    settings = tomllib.loads((bundled_dir("templates") / "demo/demo.toml").read_text("utf-8"))
    name = name or settings["assignment"]
    Course(bundled_dir("assignments").parent).assignment(name)
    folder = folder or _unused_folder()
    if folder.is_dir() and any(folder.iterdir()):
        raise GraderError(f"{folder} is not empty. Name a new folder: grader demo DIR")
    ids = classroom.student_ids(settings["students"])
    note(f"A simulated class of {len(ids)} takes {name}, in the new course {folder}.")
    with contextlib.chdir(Course.create(folder).root):
        write_atomically(Path("roster.csv"), classroom.roster_text(ids))
        run("roster", "roster.csv")
        run("build", name)
        note("")
        with open_course() as course, progress_bar("Simulating their work") as progress:
            work = course.folder.root / "submissions"
            course.assignment(name).write_submissions(ids, work, progress)
        run("grade", name, "submissions", *["--unsafe"] * unsafe)
        run("feedback", name)
        run("report", name, "-o", "report.html")
        run("export", name, "--lms", "csv", "-o", "marks.csv", "--auto-only", "--partial")
    say("\nAmong the simulated students:")
    for student, story in classroom.STORIES.items():
        say(f"  {student} {story}")
    say("\nThe results:")
    for what, path in (
        ("Marks", "marks.csv"),
        ("What the class learned", "report.html"),
        ("A handout", f"build/{name}/students/s07/{name}.ipynb"),
        ("Its feedback", f"build/{name}/feedback/s07.html"),
    ):
        say(f"  {what + ':':<24}{folder / path}")
    say(f"\nIn {folder}, try `grader explain {name} s04` or `grader serve`.")


def _unused_folder() -> Path:
    names = itertools.chain(["grader-demo"], (f"grader-demo-{n}" for n in itertools.count(2)))
    return next(folder for folder in map(Path, names) if not folder.exists())
