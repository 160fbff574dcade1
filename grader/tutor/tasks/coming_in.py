"""Tasks that bring in a class list, groups or a download, and grade it."""

from dataclasses import asdict
from functools import partial
from typing import Any

from grader.errors import GraderError
from grader.formats.tables import read_bytes, tables_in
from grader.formats.wording import some
from grader.gradebook import tasks
from grader.gradebook.groups import list_groups
from grader.lms.intake.roster import RosterReport, import_roster
from grader.lms.intake.wrong_assignment import WrongAssignment
from grader.lms.registry import SYSTEMS
from grader.tutor.groups import GROUP_COLUMN
from grader.tutor.regrading import one_step
from grader.tutor.student_sheets import read_student_sheet
from grader.tutor.tasks.run import Run

_MOVES = ("joined", "left", "changed")


def roster(run: Run) -> None:
    task, book, file = run.task, run.course.book, run.given("list")
    assert file is not None

    def read(add: bool, dry_run: bool) -> RosterReport:
        with tables_in(task.options.get("encoding") or None):
            column = task.options.get("id_column") or None
            return run.course.import_roster(
                read_bytes(file), file.name, add=add, dry_run=dry_run, id_column=column
            )

    with book.transaction():
        report = read(add=False, dry_run=True)
        if preview := tasks.find_task(book, task.applies or 0):
            if any(_roster_facts(report)[move] != preview.outcome[move] for move in _MOVES):
                raise GraderError(
                    "The class has changed since this preview, so nothing was imported. Upload the "
                    "list again, to see what it would do now."
                )
            report = read(add=task.options["add"], dry_run=False)
        task.outcome.update(_roster_facts(report))
        run.note(*report.notes)
        tasks.save(book, task, "done")  # With the import, which a second run would not find to do.


def _roster_facts(report: RosterReport) -> dict[str, Any]:
    return {
        **{move: [asdict(student) for student in getattr(report, move)] for move in _MOVES},
        "lms": SYSTEMS[report.lms].title,
        "enrolled": report.enrolled,
        "anonymous": report.anonymous,
    }


def groups(run: Run) -> None:
    task, assignment, file = run.task, run.assignment, run.given("sheet")
    assert file is not None
    sheet = read_student_sheet(assignment.book, file, GROUP_COLUMN, keep_empty=True)
    run.note(*sheet.notes)
    with one_step(assignment.book, task.is_preview):
        done = assignment.form_groups({entry.student: entry.value for entry in sheet.entries})
        task.outcome.update(asdict(done), groups=list_groups(assignment.book, assignment.name))
        tasks.save(assignment.book, task, "done")


def take_in(run: Run) -> None:
    task, assignment = run.task, run.assignment
    if "added" not in task.outcome:
        assignment.catch_up()
        _take_worksheet(run)
        if download := run.given("download"):
            try:
                with run.stage("Taking in") as progress:
                    ignore = task.options.get("ignore_stamps", False)
                    report = assignment.take_in(download, progress=progress, ignore_stamps=ignore)
            except WrongAssignment:
                task.outcome["wrong_assignment"] = True
                raise
            run.note(*report.notes)
            task.outcome.update(
                lms=SYSTEMS[report.lms].title,
                added=len(report.added),
                unchanged=len(report.unchanged),
                strays=len({each.label for each in report.unmatched}),
                students=sorted({attempt.student for attempt in report.added}),
            )
        tasks.save(assignment.book, task, "running")
    grade(run)


def _take_worksheet(run: Run) -> None:
    """Nobody leaves by it: a worksheet may show only one group of the class."""
    if (file := run.given("worksheet")) is None:
        return
    # Taking a download in compares it with the worksheet. Before that, they would seem to differ.
    has_download = "download" in run.task.options
    read = partial(import_roster, run.course.book) if has_download else run.course.import_roster
    report = read(read_bytes(file), file.name, add=True, assignment=run.task.assignment)
    if joined := [student.name or student.id for student in report.joined]:
        run.note(f"New in {file.name}, and added to the class: {some(joined)}.")
    run.note(*report.notes)


def grade(run: Run) -> None:
    """Only what waits for a result. Marks that stand move by a regrade, which has a preview."""
    assignment, new = run.assignment, set(run.task.outcome.get("students", ()))
    students = [
        mark.student
        for mark in assignment.class_marks()
        if mark.student in new or any(cause.ours for cause in mark.causes)
    ]
    if students:
        done = assignment.grade(
            students=students, jobs=run.jobs, unsafe=run.unsafe, stage=run.stage, tell=_unheard
        )
        run.task.outcome["faults"] = done.batch.faults
    run.task.outcome["graded"] = len(students)


def _unheard(line: str) -> None:
    """The page lists unmatched work itself."""
