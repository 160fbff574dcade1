"""What the LMS's gradebook should hold: each student's finished mark, once they can see it here."""

from dataclasses import dataclass, field

from grader.gradebook import delivery
from grader.gradebook.lti import courses, people, scores
from grader.gradebook.students import list_students
from grader.lms.delivery.final_marks import Selection, final_marks
from grader.tutor.facade import OpenAssignment, OpenCourse

_ZEROS = "lti-missing-as-zero"


@dataclass
class Outgoing:
    """By student id. Whoever is in none of these has an empty cell."""

    marks: dict[str, tuple[float, float]] = field(default_factory=dict)
    unfinished: set[str] = field(default_factory=set)
    """The LMS keeps whatever it has of theirs."""
    working: set[str] = field(default_factory=set)
    """Their own time is still running, so their cell is empty for now."""
    missing: set[str] = field(default_factory=set)
    excused: set[str] = field(default_factory=set)


def sends_zeros(self: OpenAssignment) -> bool:
    return delivery.setting(self.book, self.name, _ZEROS) == "yes"


def set_lms_zeros(self: OpenAssignment, zeros: bool) -> None:
    """Whether missing work goes to the LMS as 0, or as an empty cell."""
    with self.book.transaction():
        delivery.save_setting(self.book, self.name, _ZEROS, "yes" if zeros else "no")


def outgoing(self: OpenAssignment) -> Outgoing:
    found = Outgoing()
    if not self.is_released("marks"):
        return found
    selection = Selection(partial=True, missing_as_zero=sends_zeros(self))
    final = final_marks(self.course, self.book, self.spec, selection)
    for student in (each.id for each in list_students(self.book)):
        if not self.availability(student).marks:
            found.working.add(student)
        elif not (mark := final.marks.get(student)):
            (found.missing if student in final.missing else found.unfinished).add(student)
        elif mark.earned is None:
            found.excused.add(student)
        else:
            found.marks[student] = (mark.earned, mark.possible)
    return found


def queue_marks(self: OpenAssignment, going: Outgoing) -> None:
    """Queue whatever differs from what was last queued, so that a correction needs no step."""
    book = self.book
    with book.transaction():
        enrolled, active = people.enrolments(book), {each.id for each in list_students(book)}
        for column in scores.columns_of(book, self.name):
            queued = {score.learner: score for score in scores.scores_in(book, column.id)}
            for course, learner, student in enrolled:
                if course == column.course and student in active:
                    _queue(self, column, learner, student, queued.pop(learner, None), going)
            for score in queued.values():
                _hold(self, score)


def _queue(
    self: OpenAssignment,
    column: scores.Column,
    learner: int,
    student: str,
    before: scores.Score | None,
    going: Outgoing,
) -> None:
    theirs = before if before and before.student == student else None
    if mark := going.marks.get(student):
        if not theirs or theirs.state == "held" or (theirs.earned, theirs.possible) != mark:
            scores.want(self.book, column.id, learner, student, *mark)
    elif theirs and student in going.unfinished:
        _hold(self, theirs)
    elif before and not before.tried_at:
        scores.delete_score(self.book, before)  # A cell that we never wrote is not ours to empty.
    elif before and (before.earned is not None or before.state == "held" or not theirs):
        scores.want(self.book, column.id, learner, student, None, before.possible)


def _hold(self: OpenAssignment, score: scores.Score) -> None:
    if score.state == "waiting":
        scores.set_state(self.book, score, "held")


def retry_lms(self: OpenCourse) -> None:
    """Have the server read the class and send what waits or differs, without its usual pause."""
    with self.book.transaction():
        courses.read_soon(self.book, and_send=True)
        scores.send_again(self.book, ("waiting", "differs"))
