"""Tasks that make a file for the tutor to download, and the downloading of it."""

import json
import zipfile
from dataclasses import replace
from pathlib import Path

from grader.errors import GraderError
from grader.formats.digests import digest
from grader.formats.files import write_atomically, writing
from grader.formats.tables import read_bytes
from grader.formats.wording import some
from grader.gradebook import sent
from grader.gradebook.delivery import record_delivery
from grader.gradebook.tasks import Task
from grader.lms.delivery.feedback_zips import ZipForLms
from grader.lms.delivery.final_marks import Selection
from grader.tutor.facade import OpenAssignment, OpenCourse
from grader.tutor.tasks.run import Run


def hand_out(run: Run) -> None:
    assignment, how = run.assignment, run.task.options["how"]
    name, students = assignment.name, assignment.chosen_students(())
    assignment.spec.refuse_if_otter_zip()
    with run.stage("Drawing and checking each student's numbers") as progress:
        assignment.issue_to(students, progress, run.jobs)
    run.note(*assignment.dealing_notes(students))
    run.task.outcome["students"] = len(students)
    with run.stage("Packing") as progress:
        if how == "folders":
            assignment.build_handouts(students, progress=progress, jobs=run.jobs)
            folder = assignment.build_folder / "students"
            files = [file for each in students for file in sorted((folder / each).rglob("*"))]
            _zip_files(run.output(f"{name}-handouts.zip"), folder, files)
        elif how in ("page", "codes"):
            pages = assignment.class_pages(codes=how == "codes", progress=progress)
            for ending, page in pages.items():
                write_atomically(run.output(f"{name}-handouts{ending}.html"), page)
            if len(pages) > 1:
                run.note(f"One page would be too large for an LMS. Post all {len(pages)}.")
            if how == "codes":
                write_atomically(run.output("personal-codes.csv"), run.course.codes_table())
        else:
            file = run.given("worksheet")
            zipped = assignment.zip_handouts(
                how,
                into=(read_bytes(file), file.name) if file else None,
                everyone=not run.task.options["only_new"],
                progress=progress,
            )
            _keep_zip(run, zipped, f"{name}-{how}-handouts.zip")
            replace(zipped, served={}).record(assignment.book)  # whose worksheet it is


def hints(run: Run) -> None:
    with run.stage("Searching for hints") as progress:
        found = run.assignment.find_hints(jobs=run.jobs, unsafe=run.unsafe, progress=progress)
    run.task.outcome["summary"] = found.summary
    run.note(*found.notes)


def feedback(run: Run) -> None:
    assignment, options = run.assignment, run.task.options
    name, how = assignment.name, options["how"]
    assignment.catch_up()
    with run.stage("Shrinking failing inputs") as progress:
        run.note(*assignment.shrink_failures(jobs=run.jobs, progress=progress))
    # Taken first, so that a mark which moves meanwhile leaves the zip out of date.
    run.task.outcome["marks"] = _marks_digest(assignment)
    run.task.outcome["solutions"] = assignment.is_released("solutions")
    with run.stage("Writing feedback") as progress:
        if how == "pages":
            folder, marks = assignment.write_feedback((), progress)
            files = [folder / f"{mark.student}.html" for mark in marks]
            _zip_files(run.output(f"{name}-feedback.zip"), folder, files)
            if unfinished := [mark.student for mark in marks if mark.unfinished()]:
                run.note(f"Not fully marked or reviewed, as their pages say: {some(unfinished)}.")
            run.task.outcome["students"] = len(marks)
        else:
            selection = Selection(partial=options["partial"], auto_only=options["auto_only"])
            everyone = not options["only_new"]
            zipped = assignment.zip_feedback(how, selection, everyone=everyone, progress=progress)
            _keep_zip(run, zipped, f"{name}-{how}-feedback.zip")


def backup(run: Run) -> None:
    name = f"{run.course.folder.root.name}-backup-{run.task.made_at:%Y-%m-%d}.zip"
    target = run.output(name)
    target.unlink(missing_ok=True)
    with run.stage("Copying the course"):
        run.note(*run.course.back_up(target))


def task_file(self: OpenCourse, task: Task, number: int) -> Path:
    """One of a task's files, counted from 1."""
    names = task.outcome.get("files", []) if task.state == "done" else []
    path = task.folder / "out" / names[number - 1] if 0 < number <= len(names) else None
    if path is None or not path.is_file():
        raise GraderError("That file is no longer held. Make it again.")
    if is_outdated(self, task):
        raise GraderError("Marks have changed since this feedback was made. Make it again.")
    return path


def note_download(self: OpenCourse, task: Task) -> None:
    """Only once a tutor has fetched a file does what it holds count as sent."""
    if task.kind == "backup":
        sent.note_backup(self.book, task.made_at)
    elif "served" in task.outcome:
        record_delivery(self.book, task.assignment, task.outcome["channel"], task.outcome["served"])


def is_outdated(self: OpenCourse, task: Task) -> bool:
    """Whether it made feedback that no longer shows today's marks, or shows hidden solutions."""
    if task.kind != "feedback" or task.state != "done":
        return False
    assignment = self.assignment(task.assignment)
    hidden_again = task.outcome["solutions"] and not assignment.is_released("solutions")
    return bool(hidden_again or task.outcome["marks"] != _marks_digest(assignment))


def _marks_digest(assignment: OpenAssignment) -> str:
    return digest(json.dumps([mark.as_json() for mark in assignment.class_marks()]))


def _keep_zip(run: Run, zipped: ZipForLms, name: str) -> None:
    if zipped.served:
        write_atomically(run.output(name), zipped.data)
    run.note(*zipped.notes)
    run.task.outcome.update(
        students=len(zipped.served),
        already_served=zipped.already_served,
        channel=zipped.channel,
        served=zipped.served,
    )


def _zip_files(target: Path, folder: Path, files: list[Path]) -> None:
    with writing(target):
        target.parent.mkdir(parents=True, exist_ok=True)
        with zipfile.ZipFile(target, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False) as archive:
            for file in filter(Path.is_file, files):
                archive.write(file, file.relative_to(folder))
