"""Work in a download that matched nobody: looking at it, and saying whose it is."""

from dataclasses import dataclass

from grader.errors import GraderError
from grader.formats.zips import zip_bytes
from grader.gradebook import jobs, uploads
from grader.gradebook.attempts import attempts_of
from grader.gradebook.groups import members
from grader.gradebook.students import Student, find_student, get_student, list_students
from grader.lms.intake import held
from grader.lms.stamps import stamped_owners
from grader.tutor.facade import OpenAssignment


@dataclass(frozen=True)
class Stray:
    label: str
    uploads: list[held.Unmatched]
    stamped_for: list[Student]
    """Whose handout it began as. That is a clue, and no proof of who handed it in."""


def strays(self: OpenAssignment, most: int) -> tuple[list[Stray], int]:
    """The first so many, whose files are read for a clue, and how many there are."""
    by_label: dict[str, list[held.Unmatched]] = {}
    for upload in held.waiting(self.book, self.name):
        by_label.setdefault(upload.label, []).append(upload)
    first = list(by_label)[:most]
    return [Stray(each, by_label[each], _stamped_for(self, each)) for each in first], len(by_label)


def _stamped_for(self: OpenAssignment, label: str) -> list[Student]:
    owners = stamped_owners(held.held_files(self.book, self.name, label).values())
    ids = (each for owner in owners for each in members(self.book, self.name, owner))
    return [student for each in ids if (student := find_student(self.book, each))]


def settled_strays(self: OpenAssignment) -> list[tuple[str, str, Student | None]]:
    """The label that takes each back, what it was called, and who got it. None if nobody did."""
    return [
        (f"{row['key']}:{row['id']}", row["key"], find_student(self.book, row["student"] or ""))
        for row in uploads.settled(self.book, self.name)
    ]


def stray_zip(self: OpenAssignment, label: str) -> bytes:
    return zip_bytes(held.held_files(self.book, self.name, label))


def ignore_stray(self: OpenAssignment, label: str) -> None:
    held.ignore(self.book, self.name, label)


def student_called(self: OpenAssignment, text: str) -> Student:
    """By id, or by an email or a whole name that only one student has."""
    students, wanted = list_students(self.book), " ".join(text.casefold().split())
    found = [each for each in students if each.id == text] or [
        each
        for each in students
        if wanted and wanted in (each.id.casefold(), each.email.casefold(), each.name.casefold())
    ]
    if len(found) > 1:
        ids = " or ".join(each.id for each in found)
        raise GraderError(f"Several students are called {text}. Give the id: {ids}.")
    if not found:
        raise GraderError(f"Nobody in the class has the id, name or email {text[:80]!r}.")
    return found[0]


def stray_warnings(self: OpenAssignment, label: str, student: str) -> list[str]:
    """Why giving it to this student may be a slip."""
    name, warnings = get_student(self.book, student).name or student, []
    if attempts_of(self.book, self.name, self.checked_owner(student)):
        warnings.append(f"{name} has handed in other work, and this may count in its place.")
    stamped = _stamped_for(self, label)
    if stamped and student not in (each.id for each in stamped):
        whose = " and ".join(each.name or each.id for each in stamped)
        warnings.append(f"It was done on the handout of {whose}, so it will be held for review.")
    return warnings


def give_stray(self: OpenAssignment, label: str, student: str) -> None:
    """The server's queue grades it."""
    with self.changing(f"unmatched work ({label}) was assigned", [self.checked_owner(student)]):
        held.assign(self.book, self.spec, label, student)
        jobs.enqueue(self.book, "grade", self.name, student)
