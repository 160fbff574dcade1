"""`grader assign`"""

from pathlib import Path

import click

from grader.cli.support import open_book, say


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
    from grader.formats.wording import count
    from grader.formats.zips import zip_bytes
    from grader.gradebook.groups import owner_of
    from grader.gradebook.marks.changes import catch_up, changing, current_user
    from grader.gradebook.marks.derive import student_mark
    from grader.gradebook.marks.model import points
    from grader.gradebook.students import get_student
    from grader.grading.batch import grade_class
    from grader.lms.intake import held
    from grader.lms.intake.take_in import unmatched_lines

    if bool(student) + ignore + undo + bool(save) != bool(label):
        raise click.UsageError("Give LABEL with one of STUDENT, --ignore, --undo and --save.")
    with open_book() as (course, book):
        assignment = course.assignment(name)
        if not label:
            lines = unmatched_lines(assignment.name, held.waiting(book, assignment.name))
            say("\n".join(lines) or "Nothing is unmatched.")
        elif save:
            write_atomically(save, zip_bytes(held.held_files(book, assignment.name, label)))
            say(f"Wrote {save}.")
        elif undo:
            why = f"the assignment of unmatched work ({label}) was taken back"
            with changing(course, book, assignment, current_user(), why):
                held.undo(book, assignment.name, label)
            say(f"Took back {label}. Run `grader grade {assignment.name}` to see what waits.")
        elif student:
            who = get_student(book, student)
            owners = [owner_of(book, assignment.name, student)]
            catch_up(course, book, assignment, owners)
            attempts = held.assign(book, assignment, label, student)
            say(f"Gave {count(len(attempts), 'attempt')} to {who.id} {who.name}".rstrip() + ".")
            why = f"unmatched work ({label}) was assigned"
            grade_class(course, book, assignment, owners=owners, jobs=1, unsafe=unsafe, why=why)
            mark = student_mark(course, book, assignment, student)
            say(f"{mark.status}: {points(mark.auto)} / {points(mark.auto_possible)} autograded.")
            for remark in (*mark.review, *mark.flags):
                say(f"  {remark}")
        else:
            held.ignore(book, assignment.name, label)
            say(f"Ignored {label}.")
