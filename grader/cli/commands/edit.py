"""`grader edit`."""

import click

from grader.cli.support import find_course, note, say, shown_path


@click.command()
@click.argument("question")
@click.option("--save", is_flag=True, help="Write the notebook's edits back into the template.")
@click.option(
    "--variant", default=0, type=click.IntRange(min=0), help="Whose numbers; 0 is the original."
)
@click.option("--force", is_flag=True, help="Go on although edits or placeholders would be lost.")
def command(question: str, save: bool, variant: int, force: bool) -> None:
    """Open a question as a runnable notebook, or save it back."""
    from grader.authoring.notebook_trip import open_as_notebook, save_from_notebook
    from grader.course.assignment import lone_assignment

    course = find_course()
    assignment = lone_assignment(question, course.solutions)
    if not save:
        say(f"Wrote {shown_path(open_as_notebook(course, assignment, variant, force))}")
        say(f"Edit it in Jupyter, then: grader edit {question} --save")
        return
    for span in save_from_notebook(course, assignment, force).frozen:
        note(
            f"New text has the same number as {span.template}, but will not vary with it. "
            "If it should, type the placeholder in its place."
        )
    say(f"Saved {shown_path(assignment.questions[-1].template.path)}")
