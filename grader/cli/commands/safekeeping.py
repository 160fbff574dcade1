"""Backups, next term, and a student's own data."""

from datetime import UTC, date, datetime
from pathlib import Path

import click

from grader.cli import options
from grader.cli.support import find_course, note, open_course, printable, say, shown_path
from grader.formats.files import write_atomically


@click.command()
@click.argument("file", type=options.FILE)
def backup(file: Path) -> None:
    """Save the whole course in one zip: marks, work, questions and the secret."""
    from grader.gradebook.sent import note_backup

    with open_course() as course:
        begun = datetime.now(UTC)
        for warning in course.back_up(file):
            note(warning)
        note_backup(course.book, begun)
    say(f"Wrote {file}. It holds the secret, the solutions and students' work: keep it private.")


@click.command()
@click.argument("file", type=options.FILE, required=False)
@click.argument("folder", metavar="[DIR]", type=options.FILE, required=False)
@click.option("--replace", is_flag=True, help="Restore over the course that is there.")
@click.option("--mend", is_flag=True, help="Bring back only a lost secret and lost stored files.")
@click.option("--afresh", is_flag=True, help="With no FILE: make a lost gradebook or secret anew.")
def restore(
    file: Path | None, folder: Path | None, replace: bool, mend: bool, afresh: bool
) -> None:
    """Bring back a backup, or an archived term, into DIR or the current folder."""
    from grader.tutor.safekeeping import restore

    if afresh == bool(file):
        raise click.UsageError("Give FILE, the backup. --afresh is for when there is none.")
    if (mend or afresh) and (folder or replace + mend + afresh > 1):
        raise click.UsageError("--mend and --afresh work in this course, with no other option.")
    if file is None:
        say("\n".join(restore.start_afresh(find_course())))
    elif mend:
        with open_course() as course:
            say("\n".join(course.mend(file)))
    else:
        root = folder or (find_course().root if replace else Path.cwd())
        done = restore.restore(file, root.resolve(), replace=replace)
        say(f"Restored the course in {root}.")
        if done.aside:
            kept = shown_path(done.aside)
            say(f"What it replaced is in {kept}. Run `grader build` for fresh handouts.")
        for warning in done.warnings:
            note(warning)


@click.command()
@click.option("--name", "term", help="What to call the term that ends. [default: today's date]")
@click.option(
    "--weeks",
    type=click.IntRange(0, 520),
    default=52,
    show_default=True,
    help="How far to shift due times. Weekdays and times of day stay.",
)
@click.option("--dry-run", is_flag=True, help="Show the new dates, and change nothing.")
def rollover(term: str | None, weeks: int, dry_run: bool) -> None:
    """Start the next term: archive this one, renew the secret, and shift the dates."""
    with open_course(alone=not dry_run) as course:
        plan = course.plan_rollover(term or date.today().isoformat(), 7 * weeks)
        archive = None if dry_run else course.roll_over(plan)
    for line in (*plan.dates, *plan.warnings):
        say(line)
    if plan.reminders:
        say(
            "\n  ".join(
                ["Mended this term only. To keep a mend, put it in its question:", *plan.reminders]
            )
        )
    if archive is None:
        say("Nothing was changed.")
        return
    say(f"The term is in {shown_path(archive)}; `grader restore FILE DIR` opens it.")
    say("The gradebook is empty and the secret is new. Next: `grader roster FILE`.")


@click.group()
def student() -> None:
    """Export or erase everything held about one student."""


@student.command()
@click.argument("student")
@click.option("-o", "--output", type=options.FILE, required=True, help="The zip to write.")
def export(student: str, output: Path) -> None:
    """Write a student's records, marks and submitted files into one zip."""
    with open_course() as course:
        write_atomically(output, course.export_student(student), private=True)
    say(f"Wrote {output}. It holds tutors' reasons and flags: read it before you send it.")


@student.command()
@click.argument("student")
@click.option("--yes", is_flag=True, help="Do not ask first.")
def erase(student: str, yes: bool) -> None:
    """Remove a student's records, marks, history and files for good."""
    from grader.gradebook.students import get_student

    with open_course(alone=True) as course:
        name = get_student(course.book, student).name
        if not yes:
            click.confirm(printable(f"Erase {student} {name} for good?"), abort=True, err=True)
        notes = course.erase_student(student)
    say("\n".join([f"Erased {student}. Backups made before now still hold them.", *notes]))
