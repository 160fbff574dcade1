"""Making each student's handout, and getting it to them."""

from pathlib import Path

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
    start_sandbox,
)
from grader.formats import wording
from grader.formats.files import write_atomically
from grader.formats.tables import read_bytes
from grader.formats.wording import some
from grader.lms.registry import TAKE_HANDOUTS


@click.command()
@options.assignment
@options.students
@click.option("--staff", is_flag=True, help="Add solutions, keys and autograder zips.")
@click.option("--original", is_flag=True, help="The printed numbers, under the id `original`.")
@click.option("--keep", is_flag=True, help="With --original: copy it to assignments/*/original/.")
@click.option("--redraw", is_flag=True, help="Discard stored numbers. Only before handing out.")
@options.jobs
def build(
    name: str,
    students: tuple[str, ...],
    staff: bool,
    original: bool,
    keep: bool,
    redraw: bool,
    jobs: int | None,
) -> None:
    """Make each student's own handout, as a notebook and as a script."""
    start_sandbox()
    from grader.documents.handouts import build

    if original and (students or redraw):
        raise click.UsageError("--original goes with neither --student nor --redraw.")
    if keep and not original:
        raise click.UsageError("--keep goes with --original.")
    with open_assignment(name) as assignment:
        if original:
            ids = ["original"]
            assignment.build_original(staff, keep)
        else:
            ids = assignment.chosen_students(students)
            if redraw:
                build.discard_variants(assignment.book, assignment.spec, ids)
            with progress_bar("Drawing and checking") as progress:
                assignment.issue_to(ids, progress, jobs)
            with progress_bar("Writing") as progress:
                assignment.build_handouts(ids, staff, progress, jobs)
            for text in assignment.dealing_notes(ids):
                note(text)
        folder = shown_path(assignment.build_folder)
    say(f"Built {wording.count(len(ids), 'handout')} in {folder}/students/")
    if staff:
        say(f"Solutions, keys and autograder zips are in {folder}/staff/. Keep them from students.")


@click.command("print")
@options.assignment
@options.students
@click.option("--staff", is_flag=True, help="Add a tutor's copy with worked solutions.")
@click.option("--original", is_flag=True, help="The printed numbers, under the id `original`.")
@click.option(
    "--format", "only", type=click.Choice(["html", "pdf"]), help="Just one. [default: both]"
)
def print_(
    name: str, students: tuple[str, ...], staff: bool, original: bool, only: str | None
) -> None:
    """Make printable worksheets, as HTML and PDF."""
    from grader.course.variants.drawing import ORIGINAL

    if original and students:
        raise click.UsageError("Give --original or --student, not both.")
    formats = [only] if only else ["html", "pdf"]
    with open_assignment(name) as assignment:
        ids = [ORIGINAL] if original else assignment.chosen_students(students)
        if original:
            assignment.print_worksheets(None, formats, staff)
        else:
            with progress_bar("Drawing and checking") as progress:
                assignment.issue_to(ids, progress)
            with progress_bar("Printing") as progress:
                assignment.print_worksheets(ids, formats, staff, progress)
        folder = shown_path(assignment.build_folder)
    say(f"Printed {wording.count(len(ids), 'worksheet')} in {folder}/students/")
    if staff:
        say(f"The worked solutions are in {folder}/staff/. Keep them from students.")


@click.command()
@options.assignment
@click.option(
    "--lms", type=click.Choice(TAKE_HANDOUTS), help="Make a zip of feedback files instead."
)
@click.option("-o", "--output", type=options.FILE, metavar="FILE")
@click.option("--codes", is_flag=True, help="Students open the page with a code, not their id.")
@click.option(
    "--max-mb",
    type=click.FloatRange(0.01, 300),
    default=20,
    show_default=True,
    metavar="MB",
    help="Split a larger page, by section or into parts.",
)
@lms_options.into("With --lms: the assignment's grading worksheet.")
@options.encoding
@lms_options.everyone
def hand_out(
    name: str,
    lms: str | None,
    output: Path | None,
    codes: bool,
    max_mb: float,
    into: Path | None,
    everyone: bool,
) -> None:
    """Make one HTML page that gives each student their own handout.

    Post it once in any LMS. A student opens it offline, types their id and saves their files.
    To send handouts through Canvas, see `grader canvas hand-out`.
    """
    if (lms and codes) or (not lms and (into or everyone)):
        raise click.UsageError("--codes goes with the page; --into and --all with --lms.")
    lms_options.check_distinct(output, into)
    with open_course() as course:
        assignment = course.assignment(name)
        folder = assignment.build_folder
        if lms:
            worksheet = (read_bytes(into), into.name) if into else None
            with progress_bar("Packing") as progress:
                zipped = assignment.zip_handouts(
                    lms, into=worksheet, everyone=everyone, progress=progress
                )
            lms_options.save_zip(assignment.book, zipped, output, folder / f"{lms}-handouts.zip")
            return
        with progress_bar("Packing") as progress:
            pages = assignment.class_pages(codes=codes, limit=int(max_mb * 1e6), progress=progress)
        _save_pages(pages, output or folder / f"{assignment.name}-handouts.html", max_mb)
        if codes:
            table = folder / "personal-codes.csv"
            write_atomically(table, course.codes_table(), private=True)
            say(f"Wrote {shown_path(table)}. Send each student their own code, and never the list.")
        else:
            note("Anyone who knows a classmate's id can open that handout. --codes prevents it.")


def _save_pages(pages: dict[str, str], path: Path, max_mb: float) -> None:
    advice = " Post it in your LMS as a file." * (len(pages) == 1)
    for ending, page in pages.items():
        file, megabytes = path.with_stem(path.stem + ending), len(page.encode()) / 1e6
        write_atomically(file, page)
        say(f"Wrote {shown_path(file)} ({megabytes:.2f} MB).{advice}")
        if megabytes > max_mb:
            note(f"Its data keeps it over {max_mb:g} MB, even if split. Check your LMS's limit.")
    if len(pages) > 1:
        say(
            f"One page would be over {max_mb:g} MB. Post all {len(pages)} in your LMS as files. A "
            "student who opens another's is told which is theirs."
        )


@click.command()
@options.assignment
@click.option("--list", "only_list", is_flag=True, help="Show who holds which revision, and stop.")
def reissue(name: str, only_list: bool) -> None:
    """Rebuild the handouts whose text is out of date, with unchanged numbers."""
    with open_assignment(name) as assignment:
        if only_list:
            show, held = assignment.policy.show, assignment.holdings()
            rows = [
                (
                    each.student,
                    "out of date" if each.outdated else "current" if each.revisions else "none",
                    ", ".join(f"{revision} ({show(at)})" for revision, at in each.revisions),
                )
                for each in held
            ]
            print_table(("student", "handout", "revisions made"), rows)
            outdated = sum(each.outdated for each in held)
            revision = f"The text is at revision {assignment.spec.revision}. "
            say(f"\n{'' if assignment.spec.pools else revision}Out of date: {outdated}.")
            return
        with progress_bar("Writing") as progress:
            students = assignment.reissue(progress)
        folder = shown_path(assignment.build_folder / "students")
    if students:
        say(f"Rebuilt {len(students)} in {folder}/, with the same numbers.")
        say("Hand them out as you did before. Work done on the earlier text is still graded.")
    else:
        state = "current" if assignment.spec.pools else f"at revision {assignment.spec.revision}"
        say(f"Every handout that was made is {state}.")


@click.command()
@options.assignment
@click.argument("sheet", type=options.FILE, required=False)
@click.option("--numbers-of", metavar="STUDENT", help="Grade their group on their own handout.")
@click.option("--force", is_flag=True, help="Move students out of groups that have handed in.")
@options.encoding
@options.who
def groups(name: str, sheet: Path | None, numbers_of: str | None, force: bool) -> None:
    """Form pairs or groups from a SHEET with the columns student and group. Alone, list them.

    A group has one variant, one submission and one mark. A student whose group is empty in the
    sheet works alone, and one who is not in it stays as they are.
    """
    from grader.gradebook.groups import list_groups
    from grader.tutor.groups import GROUP_COLUMN, Regrouping
    from grader.tutor.student_sheets import read_student_sheet

    with open_assignment(name) as assignment:
        done = Regrouping()
        if sheet:
            read = read_student_sheet(assignment.book, sheet, GROUP_COLUMN, keep_empty=True)
            for text in read.notes:
                note(text)
            labels = {entry.student: entry.value for entry in read.entries}
            done = assignment.form_groups(labels, force=force)
        if numbers_of:
            done.to_regrade.append(assignment.use_numbers_of(numbers_of))
        groups = list_groups(assignment.book, assignment.name)
    if groups:
        print_table(("group", "students"), ((k, ", ".join(v)) for k, v in groups.items()))
    else:
        say("Everyone works alone.")
    if done.to_rebuild:
        say(f"These hold numbers that are no longer theirs: {some(done.to_rebuild, 30)}.")
        say(f"Run `grader build {name}`, and hand theirs out again.")
    if done.to_regrade:
        whose = some(done.to_regrade, 8)
        say(f"Work of {whose} must be graded again. Run `grader regrade {name}`.")
