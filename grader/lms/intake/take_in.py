"""Taking in a download: every upload becomes an attempt, or waits for a tutor."""

import shlex
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from functools import partial
from pathlib import Path

from grader.course.assignment import Assignment
from grader.course.folder import Course
from grader.errors import GraderError
from grader.formats.archives import open_download
from grader.formats.parallel import map_in_order
from grader.formats.progress import Progress, silent
from grader.formats.wording import count, some
from grader.gradebook import intakes
from grader.gradebook.attempts import Attempt, attempts_by_owner
from grader.gradebook.blobs import store_blob
from grader.gradebook.book import Gradebook
from grader.gradebook.groups import owner_of, owners_by_student
from grader.gradebook.uploads import release, settled_on
from grader.lms.intake import held
from grader.lms.intake.arrivals import (
    Arrival,
    has_outdated_time,
    is_superseded,
    read_upload,
    store_arrival,
)
from grader.lms.intake.stated_times import heed_worksheets
from grader.lms.intake.worksheets import lookup_for_download, tie
from grader.lms.intake.wrong_assignment import of_this_assignment
from grader.lms.model import Upload
from grader.lms.recognise import read_download
from grader.lms.registry import SYSTEMS
from grader.lms.systems.plain import Plain

_WAITING_FOR_DISK = 3
MAX_STRAYS_ALONE = 20
"""With more than this and no match at all, the path or the roster must be the wrong one."""


@dataclass
class IntakeReport:
    assignment: str
    source: str
    lms: str
    added: list[Attempt] = field(default_factory=list)
    unchanged: list[Attempt] = field(default_factory=list)
    unmatched: list[held.Unmatched] = field(default_factory=list)
    """All that waits for a tutor, from this download or an earlier one."""
    notes: list[str] = field(default_factory=list)
    failures: list[str] = field(default_factory=list)
    """Work that an LMS listed and then failed to send."""

    def note(self, text: str) -> None:
        if text and text not in self.notes:
            self.notes.append(text)

    def lines(self) -> list[str]:
        summary = (
            f"{self.source} ({SYSTEMS[self.lms].title} layout): "
            f"{count(len(self.added), 'new attempt')}, {len(self.unchanged)} already taken in, "
            f"{len(self.unmatched)} unmatched."
        )
        return [summary, *self.notes, *unmatched_lines(self.assignment, self.unmatched)]


def unmatched_lines(assignment: str, unmatched: Iterable[held.Unmatched]) -> list[str]:
    by_label: dict[str, list[str]] = {}
    for upload in unmatched:
        by_label.setdefault(upload.label, []).append(f"  {upload.describe()}")
    lines = ["Unmatched, and not graded until you say whose it is (or add --ignore):"]
    for label, descriptions in by_label.items():
        words = [assignment, *["--"] * label.startswith("-"), label]
        lines += [*descriptions, f"    grader assign {shlex.join(words)} STUDENT"]
    return lines if by_label else []


def take_in(
    course: Course,
    book: Gradebook,
    assignment: Assignment,
    path: Path,
    *,
    source: str | None = None,
    progress: Progress = silent,
    ignore_stamps: bool = False,
) -> IntakeReport:
    """Store the work in a folder, zip or file. `source` names it, if its path does not."""
    lookup = lookup_for_download(book, assignment.name)
    if not lookup.names:
        raise GraderError("The class is empty. Import it first with `grader roster FILE`.")
    if course.root.resolve().is_relative_to(path.resolve()):
        raise GraderError(
            f"{path} holds the course itself. Give the folder or zip of the submissions."
        )
    name = source or path.resolve().name
    with open_download(path) as entries:
        if not entries:
            raise GraderError(f"{path} holds no files. Give the folder or zip of the submissions.")
        container = name if path.is_dir() else name.rpartition(".")[0]
        lms, uploads = read_download(entries, lookup, container)
        if lms.name == Plain.name and not any(upload.students for upload in uploads):
            inner = path / entries[0].name
            if len(entries) == 1 and inner.suffix.lower() == ".zip" and inner.is_file():
                return take_in(
                    course, book, assignment, inner, progress=progress, ignore_stamps=ignore_stamps
                )
            _check_is_a_download(name, uploads, next(iter(lookup.names)))
        report = IntakeReport(assignment.name, name, lms.name)
        uploads.sort(key=_wall_clock)
        arrivals = (read_upload(lms.name, name, upload) for upload in uploads)
        admit(
            book,
            assignment,
            arrivals,
            report,
            lambda done: progress(done, len(uploads)),
            ignore_stamps=ignore_stamps,
        )
    if worksheet := next((upload.worksheet for upload in uploads if upload.worksheet), None):
        tie(book, assignment.name, lms.name, worksheet)
    report.notes += heed_worksheets(course, book, assignment).lines()
    return report


def _check_is_a_download(source: str, strays: Sequence[Upload], student: str) -> None:
    if len(strays) > MAX_STRAYS_ALONE:
        raise GraderError(
            f"Nothing in {source} is named after anyone in the class, or as an LMS names its "
            f"downloads: {some([upload.key for upload in strays], 5)}. Check the path and the "
            f"roster, or name the work like {student}.ipynb or {student}/."
        )


def _wall_clock(upload: Upload) -> datetime:
    return (upload.submitted_at or datetime.min).replace(tzinfo=None)


def admit(
    book: Gradebook,
    assignment: Assignment,
    arrivals: Iterable[Arrival],
    report: IntakeReport,
    advance: Callable[[int], None] = lambda done: None,
    *,
    ignore_stamps: bool = False,
) -> None:
    """Store arrivals one at a time, so that a stop half-way loses none that came before it."""
    if not ignore_stamps:
        arrivals = of_this_assignment(book, assignment.name, arrivals, len(report.unchanged))
    intake = None
    on_disk = map_in_order(partial(_with_files_stored, book), arrivals, _WAITING_FOR_DISK)
    for done, arrival in enumerate(on_disk, start=1):
        with book.light_transaction():  # `finish` waits for the disk, once for all
            intake = intakes.begin(book, assignment.name, report.source, intake)
            _admit_one(book, assignment, arrival, report, intake)
        advance(done)
    if intake:
        intakes.finish(book, intake)
    report.unmatched = held.waiting(book, assignment.name)
    _note_surprises(book, assignment, report)


def _with_files_stored(book: Gradebook, arrival: Arrival) -> Arrival:
    """Ahead of its turn, since a disk serves several waits at once."""
    for content in () if arrival.upload.problem else arrival.files.values():
        store_blob(book, content)
    return arrival


def _admit_one(
    book: Gradebook, assignment: Assignment, arrival: Arrival, report: IntakeReport, intake: int
) -> None:
    upload, name = arrival.upload, assignment.name
    report.note(upload.note)
    problem = upload.problem
    if len({owner_of(book, name, student) for student in upload.students}) > 1:
        problem = f"is from {' and '.join(upload.students)}, who are not one group here"
        if upload.worksheet:
            problem += f". Give the worksheet to `grader groups {name} FILE` and grade again"
    if not problem and is_superseded(book, name, arrival):
        problem = (
            f"was uploaded before the work of {upload.students[0]} that is already stored. "
            "Assigning it makes it their latest attempt"
        )
    origin = arrival.origin(name)
    student = settled_on(book, origin) if problem else upload.students[0]
    if student is None:
        # A decision is remembered for later uploads only if the doubt was about the author.
        doubted = replace(
            upload, problem=problem, key_lasts=upload.key_lasts and not upload.students
        )
        held.hold(book, name, replace(arrival, upload=doubted), intake)
    elif student:
        if has_outdated_time(book, name, arrival):
            arrival = replace(arrival, upload=replace(upload, submitted_at=None))
            report.note(
                f"The files of {student} changed after the worksheet was downloaded, so their "
                "time is unknown. Run `grader roster` on a new worksheet and grade again."
            )
        release(book, origin)
        attempt = store_arrival(book, assignment, student, arrival, intake)
        (report.added if attempt.new else report.unchanged).append(attempt)
        if upload.submitted_at and not upload.submitted_at.tzinfo:
            report.note(_zone_note(assignment))


def _zone_note(assignment: Assignment) -> str:
    if zone := assignment.config.policy.stated_zone:
        return f"The LMS gives its times without a zone. They are read as {zone}."
    return (
        "The LMS gives its times without a zone. Before you set a due time, put the zone that "
        "the LMS shows you in assignment.toml, as `timezone` under [policy]."
    )


def _note_surprises(book: Gradebook, assignment: Assignment, report: IntakeReport) -> None:
    seen = [*report.added, *report.unchanged]
    enrolled = owners_by_student(book, assignment.name)
    if gone := sorted({attempt.student for attempt in seen} - set(enrolled)):
        report.note(f"Kept, but not marked, because they have left the class: {some(gone)}.")
    latest = {
        owner: [attempt.id for attempt in attempts if attempt.repairs is None][-1]
        for owner, attempts in attempts_by_owner(book, assignment.name).items()
    }
    current = {attempt.owner for attempt in seen if attempt.id == latest[attempt.owner]}
    if older := sorted({attempt.owner for attempt in seen} - current):
        report.note(
            f"These files are an earlier attempt, and a later one is already stored: {some(older)}."
        )
