"""A class's marks for lists and counts, derived again only for those whose facts changed.

A large class takes about a second to derive, which a marker would wait for after every answer.
Nothing that is exported, saved or shown to a student comes from here.
"""

import threading
from dataclasses import dataclass, field
from typing import Any

from grader.course.assignment import Assignment
from grader.gradebook.book import Gradebook
from grader.gradebook.fingerprints import fact_stamps
from grader.gradebook.groups import owners_by_student
from grader.gradebook.marks.derive import each_mark
from grader.gradebook.marks.model import StudentMark
from grader.tutor.marking.shares import by_owner


@dataclass
class _Known:
    assignment: Assignment
    stamps: dict[str, Any] = field(default_factory=dict)
    marks: dict[str, StudentMark] = field(default_factory=dict)


class MarkCache:
    def __init__(self, book: Gradebook) -> None:
        self._book = book
        self._known: dict[str, _Known] = {}
        self._lock = threading.Lock()

    def of(self, assignment: Assignment) -> list[StudentMark]:
        """One mark for each enrolled student, by id."""
        book, name = self._book, assignment.name
        with self._lock, book.snapshot():
            stamps, owners = fact_stamps(book, name), owners_by_student(book, name)
            known = self._known.get(name)
            if not (known and known.assignment is assignment and known.stamps[""] == stamps[""]):
                known = _Known(assignment)
            stale = {each for each in owners.values() if known.stamps.get(each) != stamps[each]}
            fresh = {mark.student: mark for mark in each_mark(book, assignment, stale)}
            marks = {student: fresh.get(student) or known.marks[student] for student in owners}
            self._known[name] = _Known(assignment, stamps, marks)
        return list(marks.values())

    def to_mark(self, assignment: Assignment) -> dict[str, StudentMark]:
        return by_owner(self.of(assignment))
