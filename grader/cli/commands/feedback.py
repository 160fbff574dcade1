"""`grader feedback`."""

import click

from grader.cli.support import note, open_assignment, progress_bar, say, shown_path
from grader.formats import wording


@click.command()
@click.argument("name", metavar="ASSIGNMENT")
@click.option("--student", "students", multiple=True, metavar="ID", help="Only this student.")
def command(name: str, students: tuple[str, ...]) -> None:
    """Write one feedback page for each student."""
    from grader.gradebook.attempts import intact_files
    from grader.gradebook.blobs import MEND

    with open_assignment(name) as assignment:
        with progress_bar("Writing feedback") as progress:
            folder, marks = assignment.write_feedback(students, progress)
        released = assignment.is_released("solutions")
        attempts = {mark.attempt.id: mark.attempt for mark in marks if mark.attempt}
        lost = [
            each
            for attempt in attempts.values()
            for each in intact_files(assignment.book, attempt)[1]
        ]
    say(f"Wrote {wording.count(len(marks), 'page')} in {shown_path(folder)}/")
    if unfinished := sum(bool(mark.unfinished()) for mark in marks):
        note(f"{unfinished} of them are not fully marked or reviewed yet, and say so.")
    if lost:
        note("\n".join([*lost, f"Those pages have the marks, but not the code. {MEND}"]))
    if released:
        note("Solutions are released, so the pages show them.")
    else:
        note("The pages show no expected value or solution until `grader release` allows it.")
