"""`grader marks`."""

import json
from collections import Counter
from collections.abc import Sequence
from typing import TYPE_CHECKING

import click

from grader.cli.support import open_assignment, print_table, say

if TYPE_CHECKING:
    from grader.course.assignment import Assignment
    from grader.gradebook.marks.model import StudentMark


@click.command()
@click.argument("name", metavar="ASSIGNMENT")
@click.option("--json", "as_json", is_flag=True, help="One object for each student, for scripts.")
@click.option(
    "--status",
    type=click.Choice(["graded", "needs-review", "missing"]),
    help="Only the students with this status.",
)
@click.option("--section", help="Only the students of this section.")
def command(name: str, as_json: bool, status: str | None, section: str | None) -> None:
    """Show each student's mark, and what still needs a tutor."""

    with open_assignment(name) as assignment:
        assignment.catch_up()
        everyone = assignment.class_marks()
    marks = [m for m in everyone if status in (None, m.status) and section in (None, m.section)]
    if as_json:
        click.echo("[")
        for count, mark in enumerate(marks, 1):
            click.echo(json.dumps(mark.as_json()) + "," * (count < len(marks)))
        click.echo("]")
    elif marks:
        _print(assignment.spec, marks)
    else:
        say("No student matches." if everyone else "No students yet. Run `grader roster FILE`.")


def _auto(mark: "StudentMark") -> str:
    from grader.gradebook.marks.model import points

    if mark.status != "needs-review":
        return points(mark.auto)
    scored = any(part.score is not None for part in mark.parts.values())
    return f"{points(mark.auto)}?" if scored else "?"


def _print(assignment: "Assignment", marks: Sequence["StudentMark"]) -> None:
    from grader.gradebook.marks.model import points

    print_table(
        [
            *("student", "name", "status", f"auto/{points(marks[0].auto_possible)}"),
            *("unmarked", "penalty", f"total/{points(marks[0].possible)}", "flags"),
        ],
        (
            [
                *(mark.student, mark.name, mark.status, _auto(mark)),
                *(len(mark.unmarked) or "", points(mark.penalty) if mark.penalty else ""),
                points(mark.total),
                ", ".join(dict.fromkeys(flag.label for flag in mark.notices)),
            ]
            for mark in marks
        ),
    )
    if waiting := [mark for mark in marks if mark.review and not mark.excused]:
        say("\nNeeds review:")
        for mark in waiting:
            for cause in mark.review:
                say(f"  {mark.student}: {cause}")
    counts = Counter(mark.status for mark in marks)
    say("\n" + ", ".join(f"{count} {status}" for status, count in sorted(counts.items())) + ".")
    if unmarked := sum(len(mark.unmarked) for mark in marks if not mark.excused):
        say(f"Written answers to mark: {unmarked}. Run `grader packs {assignment.name}`.")
    if any(mark.flagged("outdated") for mark in marks):
        say(f"The questions have changed. See `grader regrade {assignment.name} --preview`.")
    untimed = sum(1 for m in marks if m.attempt and not (m.attempt.submitted_at or m.attempt.late))
    if untimed and any(mark.due for mark in marks):
        say(
            f"Taken as on time, with no time and no late mark: {untimed}. See `grader times --all`."
        )
