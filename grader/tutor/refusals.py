"""Refusals that every decision shares."""

import difflib
from collections.abc import Sequence

from grader.checks.questions.model import Part
from grader.course.assignment import Assignment
from grader.errors import GraderError
from grader.gradebook.groups import owner_of
from grader.gradebook.marks.model import points
from grader.gradebook.students import get_student, list_students
from grader.tutor.facade import OpenAssignment


def checked_owner(self: OpenAssignment, student_id: str) -> str:
    return owner_of(self.book, self.name, get_student(self.book, student_id).id)


def chosen_students(self: OpenAssignment, named: Sequence[str]) -> list[str]:
    """The ids named, or else the whole class."""
    students = [get_student(self.book, each) for each in named] or list_students(self.book)
    if not students:
        raise GraderError("The class is empty. Import it with `grader roster FILE`.")
    return list(dict.fromkeys(student.id for student in students))


def checked_part(assignment: Assignment, name: str, *, written: bool = False) -> Part:
    if name not in assignment.parts:
        near = difflib.get_close_matches(name, assignment.parts, 1)
        hint = f"Did you mean {near[0]}?" if near else f"It has {', '.join(assignment.parts)}."
        raise GraderError(f"{assignment.name} has no part {name!r}. {hint}")
    part = assignment.parts[name]
    if written and not part.type.marked_by_hand:
        raise GraderError(f"{name} is autograded. Change its score with `grader override`.")
    return part


def check_given(self: OpenAssignment, student: str, part: str) -> None:
    if part not in self.given_to(student).parts:
        raise GraderError(f"{part} is in none of the questions that {student} was given.")


def checked_score(part: Part, score: float) -> float:
    if not 0 <= score <= part.points:
        raise GraderError(
            f"A score for {part.name} is from 0 to {points(part.points)}, not {score:g}."
        )
    return round(score, 6) + 0.0


def checked_reason(reason: str) -> str:
    if not reason.strip():
        raise GraderError("Give a reason. It enters the history, where an appeal will look for it.")
    return reason.strip()
