"""Grading a class's work, and seeing how it did."""

import json
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from grader.cli import options
from grader.cli.support import (
    note,
    open_assignment,
    print_table,
    progress_bar,
    say,
    shown_path,
    start_sandbox,
)
from grader.formats.files import write_atomically
from grader.formats.zips import zip_bytes

if TYPE_CHECKING:
    from grader.course.assignment import Assignment
    from grader.gradebook.marks.model import StudentMark
    from grader.grading.differences import Comparison
    from grader.tutor.facade import OpenAssignment


@click.command()
@options.assignment
@click.argument("path", required=False, type=options.FILE)
@options.jobs
@click.option(
    "--engine",
    type=click.Choice(["fast", "otter"]),
    default="fast",
    show_default=True,
    help="`otter` is stock otter with a real kernel, as a check: it lists differences "
    "from the results that stand, and replaces none.",
)
@click.option("--scheduler", metavar="ADDRESS", help="Run the work on this dask cluster.")
@click.option("--force", is_flag=True, help="Run work again even if it has a result.")
@options.unsafe
@click.option("--student", "students", multiple=True, metavar="ID", help="Grade only this student.")
@click.option("--undo", is_flag=True, help="Take back the last download taken in, or PATH.")
@click.option("--ignore-stamps", is_flag=True, help="Take in work stamped for another assignment.")
def grade(
    name: str,
    path: Path | None,
    engine: str,
    scheduler: str | None,
    students: tuple[str, ...],
    undo: bool,
    **options: Any,
) -> None:
    """Take in a folder or zip of submissions, and grade it.

    Without PATH, grades the work that is already taken in. Work that has a result under today's
    tests is not run again, so after an interruption the same command goes on where it stopped.
    """
    if undo:
        if students:
            raise click.UsageError("--undo takes back a whole download. Leave out --student.")
        with open_assignment(name) as assignment:
            say("\n".join(assignment.undo_intake(path, who=assignment.who)))
        return
    start_sandbox()
    from grader.grading.result_store import by_earlier_grader

    if engine == "otter" and scheduler:
        raise click.UsageError("--scheduler works with the fast engine only.")
    with open_assignment(name) as assignment:
        done = assignment.grade(
            path,
            stock_otter=engine == "otter",
            students=students,
            scheduler=scheduler,
            stage=progress_bar,
            tell=say,
            warn=note,
            **options,
        )
        shown = _masked(assignment, done.marks)
    say(f"Ran {done.batch.graded}; {done.batch.cached} already had a result.")
    if earlier := sum(map(by_earlier_grader, done.batch.digests.values())):
        say(
            f"Judged by another version of grader: {earlier}. These results stand; "
            f"`grader regrade {assignment.name} --preview` shows what this version would give."
        )
    say("")
    _print_summary(shown, done.unmatched)
    if done.comparison:
        _print_comparison(done.comparison)


def _masked(assignment: "OpenAssignment", marks: "list[StudentMark]") -> "list[StudentMark]":
    if not (labels := assignment.anonymous_labels()):
        return marks
    from grader.lms.anonymity import masked

    return masked(marks, labels)


def _print_comparison(comparison: "Comparison") -> None:
    from grader.gradebook.marks.model import points

    if not comparison.attempts:
        return
    differences = comparison.differences
    say(
        f"\nResults checked against stock otter: {comparison.attempts}. Scores that differ: "
        f"{len(differences)}. The results that stood are kept."
    )
    if differences:
        print_table(
            ("student", "attempt", "part", "stands", "otter", "under otter"),
            (
                (
                    *(each.owner, each.attempt, each.part),
                    *(points(each.standing), points(each.checked.score)),
                    " ".join(f"{each.checked.status}. {each.checked.feedback}".split()),
                )
                for each in differences
            ),
        )
    if any(each.outdated for each in differences):
        say("The questions have changed since some of these were graded. See `grader regrade`.")


def _print_summary(marks: "Sequence[StudentMark]", unmatched: int) -> None:
    from grader.grading import summary

    print_table(("status", "count", ""), summary.status_rows(marks, unmatched))
    if causes := summary.review_rows(marks):
        say("\nNeeds review:")
        for students, cause in causes:
            say(f"  {students}: {' '.join(cause.split())}")
    if flags := summary.flag_counts(marks):
        say(f"\nFlags, which `grader marks` lists: {flags}")
    if spread := summary.spread_lines(marks):
        say("\n" + "\n".join(spread))


@click.command()
@options.assignment
@click.argument("label", required=False)
@click.argument("student", required=False)
@click.option("--ignore", is_flag=True, help="It is nobody's work: stop listing it.")
@click.option("--undo", is_flag=True, help="Take back a wrong assignment, or --ignore.")
@click.option("--save", type=options.FILE, metavar="ZIP", help="Copy it to look at.")
@options.unsafe
def assign(
    name: str,
    label: str | None,
    student: str | None,
    ignore: bool,
    undo: bool,
    save: Path | None,
    unsafe: bool,
) -> None:
    """Give unmatched work to a student, and grade it. Without LABEL, list what is unmatched."""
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


@click.command()
@options.assignment
@click.option("--json", "as_json", is_flag=True, help="One object for each student, for scripts.")
@click.option(
    "--status",
    type=click.Choice(["graded", "needs-review", "missing"]),
    help="Only the students with this status.",
)
@click.option("--section", help="Only the students of this section.")
@click.option("--names", is_flag=True, help="Show who is who, even under anonymous marking.")
def marks(name: str, as_json: bool, status: str | None, section: str | None, names: bool) -> None:
    """Show each student's mark, and what still needs a tutor."""
    with open_assignment(name) as assignment:
        assignment.catch_up()
        everyone = assignment.class_marks()
        marks = [m for m in everyone if status in (None, m.status) and section in (None, m.section)]
        marks = marks if names else _masked(assignment, marks)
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

    # With pools or sections, what a mark is out of may differ, and then stands in each row.
    alike = len({(mark.auto_possible, mark.possible) for mark in marks}) == 1
    print_table(
        [
            *("student", "name", "status", "auto" + f"/{points(marks[0].auto_possible)}" * alike),
            *("unmarked", "penalty", "total" + f"/{points(marks[0].possible)}" * alike, "flags"),
        ],
        (
            [
                *(mark.student, mark.name, mark.status),
                _auto(mark) + f"/{points(mark.auto_possible)}" * (not alike),
                *(len(mark.unmarked) or "", points(mark.penalty) if mark.penalty else ""),
                points(mark.total) + f"/{points(mark.possible)}" * (not alike),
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


@click.command()
@options.assignment
@options.output("The page to write.  [default: build/ASSIGNMENT/report.html]")
@click.option("--no-names", is_flag=True, help="Leave out borrowed answers, and so every name.")
def report(name: str, output: Path | None, no_names: bool) -> None:
    """Write a page on what to reteach, fairness and borrowed answers."""
    start_sandbox()
    with open_assignment(name) as assignment:
        output = output or assignment.build_folder / "report.html"
        assignment.write_report(output, progress_bar, leads=not no_names)
    say(f"Wrote {shown_path(output)}")
    note("It is for staff only: it shows right answers" + ("." if no_names else " and names."))
