"""One upload that has been read, and how it becomes an attempt."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property, partial

from grader.course.assignment import Assignment
from grader.formats.archives import REFUSED_NOTE, read_entries
from grader.gradebook import uploads
from grader.gradebook.attempts import Attempt, add_attempt, get_attempt
from grader.gradebook.book import Gradebook
from grader.gradebook.intakes import recording
from grader.lms.model import Upload
from grader.lms.registry import SYSTEMS


@dataclass(frozen=True)
class Arrival:
    lms: str
    source: str
    upload: Upload
    files: Mapping[str, bytes]

    @cached_property
    def digest(self) -> str:
        """Of the content alone, because an LMS renames files from one download to the next."""
        parts = sorted(hashlib.sha256(content).digest() for content in self.files.values())
        return hashlib.sha256(b"".join(parts)).hexdigest()

    @property
    def stamp(self) -> str:
        return self.upload.submitted_at.isoformat() if self.upload.submitted_at else ""

    def origin(self, assignment: str) -> uploads.Origin:
        return assignment, self.lms, self.upload.key, self.digest


def read_upload(lms: str, source: str, upload: Upload) -> Arrival:
    files, problems = read_entries(upload.files)
    if problems:  # Kept with the attempt, so that its author needs review and is not "missing".
        files[REFUSED_NOTE] = "\n".join(problems).encode(errors="replace")
    return Arrival(lms, source, upload, files)


def store_arrival(
    book: Gradebook, assignment: Assignment, student: str, arrival: Arrival, intake: int | None
) -> Attempt:
    """Undoing `intake` takes it back."""
    store = partial(_store, book, assignment, student, arrival)
    return recording(book, intake, student, arrival.lms, store) if intake else store()


def _store(book: Gradebook, assignment: Assignment, student: str, arrival: Arrival) -> Attempt:
    upload = arrival.upload
    with book.transaction():
        attempt = add_attempt(
            book,
            assignment.name,
            student,
            arrival.files,
            upload.submitted_at,
            upload.late,
            arrival.source,
        )
        origin = arrival.origin(assignment.name)
        address = upload.return_address
        uploads.record_upload(book, attempt.id, student, origin, arrival.stamp, address)
    return attempt


def has_outdated_time(book: Gradebook, assignment: str, arrival: Arrival) -> bool:
    """Whether a class list gives these files the time that it already gave to other files."""
    if not (arrival.upload.time_is_from_list and arrival.stamp):
        return False
    stored = uploads.uploads_by(book, assignment, arrival.lms, arrival.upload.key)
    digests = {row["digest"] for row in stored if row["stamp"] == arrival.stamp}
    return bool(digests) and arrival.digest not in digests


def is_superseded(book: Gradebook, assignment: str, arrival: Arrival) -> bool:
    """Whether new files with no time were uploaded before others that are already stored."""
    if arrival.stamp:
        return False
    stored = uploads.uploads_by(book, assignment, arrival.lms, arrival.upload.key)
    lms, address = SYSTEMS[arrival.lms], arrival.upload.return_address
    is_new = all(row["digest"] != arrival.digest for row in stored)
    return is_new and any(lms.is_older(address, row["return_address"]) for row in stored)


def stored_stamps(book: Gradebook, assignment: str, lms: str) -> dict[tuple[str, str], Attempt]:
    """The attempts that came from this LMS, by their author's key there and their time."""
    rows = uploads.uploads_from(book, assignment, lms)
    return {(row["key"], row["stamp"]): get_attempt(book, row["attempt"]) for row in rows}


def return_addresses(book: Gradebook, assignment: str, lms: str) -> dict[str, str]:
    """By student, the name that their latest upload had in this LMS's download."""
    rows = uploads.uploads_from(book, assignment, lms)
    latest = {row["student"]: row["return_address"] for row in rows}
    return {student: address for student, address in latest.items() if address}
