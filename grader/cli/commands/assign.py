"""`grader assign`"""

from pathlib import Path

import click

from grader.cli.support import open_assignment, say


@click.command()
@click.argument("name", metavar="ASSIGNMENT")
@click.argument("label", required=False)
@click.argument("student", required=False)
@click.option("--ignore", is_flag=True, help="It is nobody's work: stop listing it.")
@click.option("--undo", is_flag=True, help="Take back a wrong assignment, or --ignore.")
@click.option("--save", type=click.Path(path_type=Path), metavar="ZIP", help="Copy it to look at.")
@click.option("--unsafe", is_flag=True, help="Grade even if this machine's sandbox is open.")
def command(
    name: str,
    label: str | None,
    student: str | None,
    ignore: bool,
    undo: bool,
    save: Path | None,
    unsafe: bool,
) -> None:
    """Give unmatched work to a student, and grade it. Without LABEL, list what is unmatched."""
    from grader.formats.files import write_atomically
    from grader.formats.zips import zip_bytes
    from grader.gradebook.marks.model import points
    from grader.lms.intake import held

    if bool(student) + ignore + undo + bool(save) != bool(label):
        raise click.UsageError("Give LABEL with one of STUDENT, --ignore, --undo and --save.")
    with open_assignment(name) as assignment:
        book, name = assignment.book, assignment.name
        if not label:
            say("\n".join(assignment.unmatched()) or "Nothing is unmatched.")
        elif save:
            write_atomically(save, zip_bytes(held.held_files(book, name, label)))
            say(f"Wrote {save}.")
        elif undo:
            assignment.unassign(label)
            say(f"Took back {label}. Run `grader grade {name}` to see what waits.")
        elif student:
            mark = assignment.assign(label, student, unsafe=unsafe, tell=say)
            say(f"{mark.status}: {points(mark.auto)} / {points(mark.auto_possible)} autograded.")
            for remark in (*mark.review, *mark.flags):
                say(f"  {remark}")
        else:
            held.ignore(book, name, label)
            say(f"Ignored {label}.")
