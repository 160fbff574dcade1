"""Trying grader, and starting a course."""

import contextlib
import itertools
import sys
import tomllib
from pathlib import Path
from typing import TYPE_CHECKING

import click

from grader.cli import options
from grader.cli.support import (
    find_course,
    note,
    open_course,
    print_table,
    progress_bar,
    say,
    start_sandbox,
)
from grader.errors import GraderError
from grader.formats.files import write_atomically
from grader.formats.tables import read_bytes
from grader.lms.registry import TITLES
from grader.sandbox.platforms import NO_SANDBOX, has_sandbox, require_sandbox

if TYPE_CHECKING:
    from grader.course.folder import Course


@click.command()
@click.argument("folder", metavar="[DIR]", required=False, type=options.FILE)
@click.option("--assignment", "name", metavar="NAME", help="Another bundled assignment.")
@options.unsafe
@click.pass_context
def demo(context: click.Context, folder: Path | None, name: str | None, unsafe: bool) -> None:
    """Do the whole job on a simulated class, in a new course folder."""
    require_sandbox()
    start_sandbox()
    from grader.authoring.demo import classroom
    from grader.course.bundled import bundled_dir
    from grader.course.folder import Course
    from grader.grading.runners import runner_kept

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
    made = Course.create(folder)
    if name == settings["assignment"]:
        classroom.shorten_waits(made.assignment(name), settings["part_seconds"])
    libraries = made.assignment(name).config.libraries
    with contextlib.chdir(made.root), runner_kept(made, libraries, unsafe):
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
    handout = f"build/{name}/students/s07/{name}.ipynb"  # a project has none
    for what, path in (
        ("Marks", "marks.csv"),
        ("What the class learned", "report.html"),
        ("A handout", handout if (folder / handout).exists() else f"build/{name}/students/s07"),
        ("Its feedback", f"build/{name}/feedback/s07.html"),
    ):
        say(f"  {what + ':':<24}{folder / path}")
    say(f"\nIn {folder}, try `grader status {name}` or `grader explain {name} s04`.")
    say("There, `grader serve` opens this course in the browser, with answers to mark.")
    if _is_agreed("Start it now?"):
        with contextlib.chdir(folder):
            run("serve", "--port", "0", *["--unsafe"] * unsafe)


def _is_agreed(question: str) -> bool:
    """A script has nobody to answer, and declines."""
    with contextlib.suppress(click.Abort):
        is_watched = sys.stdin and sys.stdin.isatty() and sys.stdout.isatty()
        return bool(is_watched and click.confirm(question, default=True))
    return False


def _unused_folder() -> Path:
    names = itertools.chain(["grader-demo"], (f"grader-demo-{n}" for n in itertools.count(2)))
    return next(folder for folder in map(Path, names) if not folder.exists())


@click.command()
@click.argument("folder", metavar="DIR", type=options.FILE)
@click.option("--empty", is_flag=True, help="Leave the bundled assignments out.")
def init(folder: Path, empty: bool) -> None:
    """Make a course folder, with copies of the bundled assignments."""
    from grader.course.folder import Course

    names = ", ".join(Course.create(folder, empty=empty).assignment_names())
    say(f"Made the course {folder}, with{f': {names}' if names else ' no assignments'}.")
    say("Its secret and gradebook are in .grader/, which git ignores: see `grader backup`.")
    first = "new NAME" if empty else "serve for the browser, or grader roster FILE"
    say(f"Next, in {folder}: grader {first}")


@click.command()
def doctor() -> None:
    """Check the course's data, the sandbox, and the libraries that assignments need.

    Each guard is tried for real, on files and a loopback server made for the purpose. The exit
    status is 1 if a guard does not hold, or if a library cannot be imported and used
    in the sandbox.
    """
    try:
        course = find_course()
    except GraderError:
        course = None
    lost = report_data(course) if course else []
    if not has_sandbox():
        raise GraderError(f"Not ready to grade: {'; '.join([*lost, 'no sandbox'])}. {NO_SANDBOX}")
    from grader.sandbox.diagnosis import diagnose

    note("Trying each guard. This takes a few seconds.")
    found = diagnose([course.root] if course else [])
    say(f"{found.platform}; guards in use: {', '.join(found.layers) or 'none'}\n")
    rows = [(each.name, "holds" if each.holds else "OPEN", each.trial) for each in found.guards]
    print_table(("Guard", "Result", "A trial job tried to"), rows)
    for advice in found.advice:
        say(f"\n{advice}")
    problems = [f"the {each.name} guard is open" for each in found.guards if not each.holds]
    if course:
        problems += _check_libraries(course)
    if problems := lost + problems:
        raise GraderError(f"Not ready to grade: {'; '.join(problems)}.")
    say("\nReady to grade.")


def _check_libraries(course: "Course") -> list[str]:
    from grader.sandbox.diagnosis import try_libraries

    needs, rows, problems = {}, [], []
    for name in course.assignment_names():
        try:
            needs[name] = course.assignment(name).config.libraries
        except GraderError as error:
            rows.append((name, "", f"does not load: {error}"))
            problems.append(f"{name} does not load")
    failures = try_libraries({each for names in needs.values() for each in names}, [course.root])
    for name, libraries in needs.items():
        causes = [f"{each}: {failures[each].why}" for each in libraries if each in failures]
        rows.append((name, ", ".join(libraries) or "none", "; ".join(causes) or "ok"))
    if absent := [name for name, trouble in failures.items() if not trouble.loads]:
        problems.append(f"install {', '.join(absent)} for {sys.executable}")
    if refused := [name for name, trouble in failures.items() if trouble.loads]:
        problems.append(
            f"{', '.join(refused)} cannot be used in the sandbox (a library may read its own "
            f"folder and {sys.prefix}/share, but not your home or the course)"
        )
    if rows:
        say()
        print_table(("Assignment", "Libraries", "Result"), sorted(rows))
    return problems


def report_data(course: "Course") -> list[str]:
    """Print each check, and return a few words for each one that failed."""
    from grader.tutor.safekeeping.health import check_data

    if checks := check_data(course):
        rows = [(each.subject, "FAILED" if each.problems else "ok") for each in checks]
        print_table(("Course data", "Result"), rows)
        say("\n".join(["", *(f"{problem}\n" for each in checks for problem in each.problems)])[:-1])
    return [f"mend the {each.subject}, as said above" for each in checks if each.problems]


_ROSTER_HELP = f"""Import or update the class. Without FILE, list it.

FILE is a CSV or XLSX table with the columns id,name,email, or an export from
{", ".join(TITLES[:-1])} or {TITLES[-1]}. Students who leave keep their work.
"""


@click.command(help=_ROSTER_HELP)
@click.argument("file", type=options.FILE, required=False)
@click.option("--add", is_flag=True, help="FILE is only part of the class: nobody leaves.")
@click.option("--dry-run", is_flag=True, help="Show who would join and leave, and change nothing.")
@click.option("--id-column", metavar="TITLE", help="Read a plain table, with its ids here.")
@click.option("--for", "name", metavar="ASSIGNMENT", help="FILE is its Moodle grading worksheet.")
@options.encoding
def roster(
    file: Path | None, add: bool, dry_run: bool, id_column: str | None, name: str | None
) -> None:
    from grader.gradebook.students import list_students

    with open_course() as course:
        if file is None:
            rows = [
                (one.id, one.name, one.email, one.section) for one in list_students(course.book)
            ]
            print_table(["id", "name", "email", "section"], rows)
            return
        report = course.import_roster(
            read_bytes(file),
            file.name,
            add=add,
            dry_run=dry_run,
            id_column=id_column,
            assignment=name,
        )
    for line in report.lines():
        say(line)
    if dry_run:
        say("This was a dry run: nothing was changed.")
