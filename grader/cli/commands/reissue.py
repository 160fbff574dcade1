"""`grader reissue`."""

import click

from grader.cli import options
from grader.cli.support import open_assignment, print_table, progress_bar, say, shown_path


@click.command()
@options.assignment
@click.option("--list", "only_list", is_flag=True, help="Show who holds which revision, and stop.")
def command(name: str, only_list: bool) -> None:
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
            say(f"\nThe text is at revision {assignment.spec.revision}. Out of date: {outdated}.")
            return
        with progress_bar("Writing") as progress:
            students = assignment.reissue(progress)
        folder = shown_path(assignment.build_folder / "students")
    if students:
        say(f"Rebuilt {len(students)} in {folder}/, with the same numbers.")
        say("Hand them out as you did before. Work done on the earlier text is still graded.")
    else:
        say(f"Every handout that was made is at revision {assignment.spec.revision}.")
