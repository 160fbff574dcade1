"""What to call students while an LMS keeps their assignment anonymous."""

from collections.abc import Iterable
from dataclasses import replace

from grader.gradebook.book import Gradebook
from grader.gradebook.marks.model import StudentMark
from grader.lms.intake.worksheets import own_worksheets
from grader.lms.model import Person


def label_of(person: Person) -> str:
    return f"participant-{person.key}"


def labels_of(book: Gradebook, assignment: str) -> dict[str, str]:
    """By student. Those whose row is unknown have no work to give away, and keep their ids."""
    return {
        student: label_of(person)
        for matched in own_worksheets(book, assignment)
        if matched.listing.anonymous
        for student, person in matched.people.items()
    }


def masked(marks: Iterable[StudentMark], labels: dict[str, str]) -> list[StudentMark]:
    """In the order of the labels, since the roster's order would give the names away."""
    shown = (
        replace(mark, student=labels[mark.student], name="", section="")
        if mark.student in labels
        else mark
        for mark in marks
    )
    hidden = set(labels.values())
    return sorted(
        shown, key=lambda m: (0, len(m.student), m.student) if m.student in hidden else (1,)
    )
