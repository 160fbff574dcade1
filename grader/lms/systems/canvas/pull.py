"""From Canvas: the class, every attempt with its time, and each student's due time."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from functools import partial

from grader.course.assignment import Assignment
from grader.course.folder import Course
from grader.errors import GraderError
from grader.formats.archives import MAX_FILE_BYTES, MB, Entry
from grader.formats.progress import Progress, silent
from grader.formats.wording import count, some
from grader.gradebook.book import Gradebook
from grader.gradebook.marks.changes import catch_up
from grader.lms.intake.arrivals import Arrival, read_upload, stored_stamps
from grader.lms.intake.class_lists import load_lookup
from grader.lms.intake.due_times import set_lms_due_times
from grader.lms.intake.roster import RosterReport, apply_class_list
from grader.lms.intake.take_in import IntakeReport, admit
from grader.lms.lookup import StudentLookup
from grader.lms.model import ClassList, Upload
from grader.lms.systems.canvas.client import CanvasClient, RemoteAttempt, RemoteSubmission
from grader.lms.systems.canvas.files import Canvas, restore_names

SOURCE = "Canvas API"
_MAX_FAILURES_IN_A_ROW = 5


def pull_roster(
    book: Gradebook, client: CanvasClient, *, add: bool = False, dry_run: bool = False
) -> RosterReport:
    if not (people := client.people()):
        raise GraderError(f"{client.link} has no students. Check the address.")
    return apply_class_list(book, ClassList(Canvas.name, SOURCE, people), add=add, dry_run=dry_run)


def students_by_user(lookup: StudentLookup, remote: Sequence[RemoteSubmission]) -> dict[str, str]:
    """Our id for each Canvas user who is in the class."""
    found = {one.user: lookup.find(Canvas.name, one.user) for one in remote}
    known = {user: students[0] for user, students in found.items() if len(students) == 1}
    if not known:
        raise GraderError(
            "Nobody in this Canvas assignment is in the class. Check that it is published and "
            "assigned to them, and run `grader canvas roster`."
        )
    return known


def pull_work(
    course: Course,
    book: Gradebook,
    assignment: Assignment,
    client: CanvasClient,
    *,
    who: str,
    progress: Progress = silent,
) -> IntakeReport:
    """Only the attempts that are not yet stored are downloaded."""
    lookup = load_lookup(book, assignment.name)
    remote = client.submissions()
    students = students_by_user(lookup, remote)
    catch_up(course, book, assignment)
    dues = {students[one.user]: one.due for one in remote if one.user in students}
    set_lms_due_times(course, book, assignment, dues, who=who)
    stored = stored_stamps(book, assignment.name, Canvas.name)
    report = IntakeReport(assignment.name, SOURCE, Canvas.name)
    uploads = []
    for one in remote:
        for attempt in one.attempts if one.user in students or one.name != "Test Student" else ():
            if known := stored.get((one.user, attempt.submitted_at.isoformat())):
                report.unchanged.append(known)
            else:
                uploads.append(_upload(client, lookup, one, attempt))
    arrivals = _download(uploads, report.failures)
    admit(book, assignment, arrivals, report, lambda done: progress(done, len(uploads)))
    if timed := [due for due in dues.values() if due]:
        report.note(
            f"Canvas gives {count(len(set(timed)), 'due time')}. For each student, the later of "
            "theirs and the one in assignment.toml holds."
        )
    if excused := [students[one.user] for one in remote if one.excused and one.user in students]:
        report.note(f"Excused in Canvas, where a push leaves them so: {some(excused)}.")
    return report


def _download(uploads: Sequence[Upload], failures: list[str]) -> Iterator[Arrival]:
    """A file that Canvas fails to send is left for the next pull, and stops nobody else."""
    in_a_row = 0
    for upload in uploads:
        try:
            arrival = read_upload(Canvas.name, SOURCE, upload)
        except GraderError as error:
            if (in_a_row := in_a_row + 1) == _MAX_FAILURES_IN_A_ROW:
                raise
            failures.append(f"{' '.join(upload.students) or upload.shown_as}: {error}")
        else:
            in_a_row = 0
            yield arrival


def _upload(
    client: CanvasClient, lookup: StudentLookup, author: RemoteSubmission, attempt: RemoteAttempt
) -> Upload:
    files = [
        Entry(
            unicodedata.normalize("NFC", re.sub(r"[/\\\0]", "_", file.name)),
            file.size,
            None,
            f"is over the limit of {MAX_FILE_BYTES // MB} MB" if file.size > MAX_FILE_BYTES else "",
            partial(client.download, file),
        )
        for file in attempt.files
    ] or [Entry("text.html", len(attempt.typed), None, "", lambda: attempt.typed.encode())]
    upload = Upload(author.user, author.name, restore_names(files, lookup.expected_files))
    upload.key_lasts, upload.submitted_at, upload.late = True, attempt.submitted_at, attempt.late
    upload.identify(
        lookup.find(Canvas.name, author.user),
        "is not in the class. Run `grader canvas roster` and pull again",
    )
    return upload
