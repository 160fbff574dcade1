"""Grading a tutor's repaired copy of a student's work. The original stays as it came."""

from collections.abc import Mapping
from pathlib import Path
from typing import Unpack

from grader.course.assignment import Assignment
from grader.course.folder import Course
from grader.errors import GraderError
from grader.formats.archives import open_download, read_entries
from grader.formats.files import write_atomically
from grader.gradebook.attempts import Attempt, add_attempt, attempt_files, attempts_of
from grader.gradebook.book import Gradebook
from grader.gradebook.decisions import decide
from grader.gradebook.marks.changes import catch_up
from grader.gradebook.marks.decided import Decided
from grader.gradebook.marks.derive import student_mark
from grader.tutor.refusals import checked_reason
from grader.tutor.regrading import Regrade, RunOptions, grade_and_adopt
from grader.tutor.safekeeping.privacy import safely_named


def attempt_in_question(
    course: Course, book: Gradebook, assignment: Assignment, student: str, wanted: int | None = None
) -> Attempt:
    """One of the student's attempts: by default, the one that counts."""
    mark = student_mark(course, book, assignment, student)
    if mark.attempt is None:
        raise GraderError(f"{student} has handed nothing in. Take work in with `grader grade`.")
    for attempt in attempts_of(book, assignment.name, mark.owner):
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
    course: Course,
    book: Gradebook,
    assignment: Assignment,
    original: Attempt,
    files: Mapping[str, bytes],
    *,
    reason: str,
    who: str,
    **run: Unpack[RunOptions],
) -> Regrade:
    """The copy takes the original's place and time. `choose_attempt` brings the original back."""
    name, owner, reason = assignment.name, original.owner, checked_reason(reason)
    first = original.repairs or original.id
    if files == attempt_files(book, original):
        raise GraderError(f"These are the files of attempt {original.id}, unchanged.")
    with book.transaction():
        catch_up(course, book, assignment, [owner])
        source = f"repaired by {who}"
        copy = add_attempt(book, name, original.student, files, source=source, repairs=first)
        decide(book, name, "repair", first, owner=owner, attempt=copy.id, who=who, why=reason)
        # Either an earlier choice or a newer copy would otherwise stand in this one's way.
        if Decided.load(book, name, [owner]).value(owner, "counts") or not copy.new:
            decide(book, name, "counts", copy.id, owner=owner, who=who, why=reason)
    why = f"repaired copy: {reason}"
    return grade_and_adopt(course, book, assignment, who, why, [owner], **run)
