"""`grader reissue`."""

import click

from grader.cli.commands._decisions import assignment_argument
from grader.cli.support import open_book, print_table, progress_bar, say, shown_path


@click.command()
@assignment_argument
@click.option("--list", "only_list", is_flag=True, help="Show who holds which revision, and stop.")
def command(name: str, only_list: bool) -> None:
    """Rebuild the handouts whose text is out of date, with unchanged numbers."""
    from grader.documents.handouts.build import build_folder
    from grader.tutor.revisions import holdings, reissue

    with open_book() as (course, book):
        assignment = course.assignment(name)
        if only_list:
            show, held = assignment.config.policy.show, holdings(book, assignment)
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
            say(f"\nThe text is at revision {assignment.revision}. Out of date: {outdated}.")
            return
        with progress_bar("Writing") as progress:
            students = reissue(course, book, assignment, progress)
        folder = shown_path(build_folder(course, assignment) / "students")
    if students:
        say(f"Rebuilt {len(students)} in {folder}/, with the same numbers.")
        say("Hand them out as you did before. Work done on the earlier text is still graded.")
    else:
        say(f"Every handout that was made is at revision {assignment.revision}.")
