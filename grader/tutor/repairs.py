"""Grading a tutor's repaired copy of a student's work. The original stays as it came."""

from collections.abc import Mapping
from pathlib import Path
from typing import Unpack

from grader.errors import GraderError
from grader.formats.archives import open_download, read_entries
from grader.formats.files import write_atomically
from grader.gradebook.attempts import (
    Attempt,
    add_attempt,
    attempt_files,
    attempts_of,
    withdraw_copy,
)
from grader.gradebook.book import Gradebook
from grader.gradebook.decisions import decision_log
from grader.gradebook.history import Change
from grader.gradebook.marks.decided import Decided
from grader.tutor.facade import OpenAssignment
from grader.tutor.refusals import checked_reason
from grader.tutor.regrading import Regrade, RunOptions
from grader.tutor.safekeeping.privacy import safely_named


def attempt_in_question(self: OpenAssignment, student: str, wanted: int | None = None) -> Attempt:
    """One of the student's attempts: by default, the one that counts."""
    mark = self.student_mark(student)
    if mark.attempt is None:
        raise GraderError(f"{student} has handed nothing in. Take work in with `grader grade`.")
    for attempt in attempts_of(self.book, self.name, mark.owner):
        if attempt.id == (mark.attempt.id if wanted is None else wanted):
            return attempt
    raise GraderError(f"{student} has no attempt {wanted}. `grader explain` lists theirs.")


def save_copy(book: Gradebook, attempt: Attempt, folder: Path) -> list[Path]:
    """Write an attempt's files into a folder that is new or empty."""
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise GraderError(f"{folder} is not an empty folder. Choose a new one.")
    files = safely_named(attempt_files(book, attempt))
    for name, content in files.items():
        write_atomically(folder / name, content)
    return [folder / name for name in files]


def read_copy(book: Gradebook, original: Attempt, path: Path) -> dict[str, bytes]:
    """A folder or zip is the whole copy. One file replaces its namesake among the original's."""
    with open_download(path) as entries:
        files, problems = read_entries(entries)
    if problems or not files:
        raise GraderError(f"Cannot use {path}: {'; '.join(problems) or 'it is empty'}.")
    if path.is_file() and list(files) == [path.name]:
        before = attempt_files(book, original)
        namesakes = [name for name in before if name.rpartition("/")[2] == path.name]
        if len(namesakes) == 1:
            return {**before, namesakes[0]: files[path.name]}
    return files


def repair(
    self: OpenAssignment,
    original: Attempt,
    files: Mapping[str, bytes],
    *,
    reason: str,
    **run: Unpack[RunOptions],
) -> Regrade:
    """The copy takes the original's place and time. `undo_repair` takes it back."""
    name, owner, reason = self.name, original.owner, checked_reason(reason)
    first = original.repairs or original.id
    if files == attempt_files(self.book, original):
        raise GraderError(f"These are the files of attempt {original.id}, unchanged.")
    with self.book.transaction():
        self.catch_up([owner])
        source = f"repaired by {self.who}"
        copy = add_attempt(self.book, name, original.student, files, source=source, repairs=first)
        self.decide("repair", first, owner=owner, attempt=copy.id, why=reason)
        # Either an earlier choice or a newer copy would otherwise stand in this one's way.
        newer = any(
            a.repairs == first and a.id > copy.id for a in attempts_of(self.book, name, owner)
        )
        if newer or Decided.load(self.book, name, [owner]).value(owner, "counts"):
            self.decide("counts", copy.id, owner=owner, why=reason)
    why = f"repaired copy: {reason}"
    return self.grade_and_adopt(why, [owner], **run)


def undo_repair(
    self: OpenAssignment, student: str, *, reason: str, attempt: int | None = None
) -> list[Change]:
    """Withdraw a repaired copy, by default the newest, and any choice of it. All is then as it
    was before, and a later upload can still come to count."""
    owner, reason = self.checked_owner(student), checked_reason(reason)
    with self.changing(f"repair taken back: {reason}", [owner]) as moved:
        attempts = attempts_of(self.book, self.name, owner)
        copies = [a for a in attempts if a.repairs and attempt in (None, a.id, a.repairs)]
        if not copies:
            raise GraderError(f"{student} has no such repaired copy to take back.")
        copy = max(copies, key=lambda each: each.id)
        withdraw_copy(self.book, copy)
        self.decide("repair", None, owner=owner, attempt=copy.id, why=reason)
        choices = [
            d.value for d in decision_log(self.book, self.name, [owner]) if d.kind == "counts"
        ]
        if choices[-1:] == [copy.id]:
            left = {None, *(each.id for each in attempts)} - {copy.id}
            before = next((each for each in reversed(choices) if each in left), None)
            self.decide("counts", before, owner=owner, why=reason)
    return moved
