"""Which marks may leave for an LMS. Every route out goes through here."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import UTC, datetime
from decimal import ROUND_HALF_UP, Decimal

from grader.course.assignment import Assignment
from grader.course.folder import Course
from grader.errors import GraderError
from grader.formats.tables import number_text
from grader.formats.wording import count, some
from grader.gradebook.book import Gradebook
from grader.gradebook.dealing import check_sections
from grader.gradebook.hint_words import hint_text
from grader.gradebook.marks.changes import catch_up
from grader.gradebook.marks.derive import class_marks
from grader.gradebook.marks.model import StudentMark
from grader.lms.anonymity import labels_of
from grader.lms.intake.class_lists import MatchedList
from grader.lms.intake.held import waiting
from grader.lms.intake.stated_times import heed_worksheets


@dataclass(frozen=True)
class Selection:
    partial: bool = False
    """Leave out those who are unfinished, where the default is to refuse."""
    auto_only: bool = False
    missing_as_zero: bool = False


@dataclass(frozen=True)
class FinalMark:
    mark: StudentMark
    earned: float | None
    """None when excused."""
    possible: float

    def scaled(self, points: float) -> float | None:
        """To the two decimals that every LMS shows, with halves rounded up."""
        if self.earned is None:
            return None
        exact = Decimal(str(self.earned)) * Decimal(str(points)) / Decimal(str(self.possible))
        return min(float(exact.quantize(Decimal("0.01"), ROUND_HALF_UP)), max(points, float(exact)))


@dataclass
class FinalMarks:
    marks: dict[str, FinalMark] = field(default_factory=dict)
    """By student id."""
    possible: float = 0.0
    notes: list[str] = field(default_factory=list)
    missing: list[str] = field(default_factory=list)
    """Those who handed in nothing, whether or not they are given 0."""


def final_marks(
    course: Course,
    book: Gradebook,
    assignment: Assignment,
    selection: Selection,
    given: MatchedList | None = None,
) -> FinalMarks:
    """Refuses, saying who and why, while anyone is unfinished. `given` is the list that they
    are to go into, if the tutor has just given it."""
    check_sections(book, assignment)
    catch_up(course, book, assignment)
    heeded = heed_worksheets(course, book, assignment, given)
    marks = class_marks(course, book, assignment)
    if not marks:
        raise GraderError("The class is empty. Import it first with `grader roster FILE`.")
    auto_only = selection.auto_only
    final = FinalMarks(possible=max(m.auto_possible if auto_only else m.possible for m in marks))
    if not final.possible:
        raise GraderError(f"{assignment.name} has no {'autograded ' * auto_only}points to send.")
    unfinished, missing = {}, final.missing
    for mark in marks:
        earned = mark.auto_total if auto_only else mark.total
        # Their own, since a section's questions or a dropped part may set it apart.
        possible = mark.auto_possible if auto_only else mark.possible
        if mark.excused:
            earned = None
        elif mark.status == "missing":
            missing.append(mark.student)
            if not selection.missing_as_zero:
                continue
            earned = 0.0
        elif (reasons := mark.unfinished(auto_only)) or earned is None:
            unfinished[mark.student] = _in_one_line(reasons) or "not graded yet"
            continue
        elif not possible:
            unfinished[mark.student] = f"their questions have no {'autograded ' * auto_only}points"
            continue
        elif mark.student in heeded.doubts:
            unfinished[mark.student] = heeded.doubts[mark.student]
            continue
        final.marks[mark.student] = FinalMark(mark, earned, possible or final.possible)
    if labels := labels_of(book, assignment.name):
        unfinished = dict(sorted((labels.get(s, s), why) for s, why in unfinished.items()))
    if unfinished and not selection.partial:
        raise GraderError(_refusal(unfinished, auto_only))
    final.notes += heeded.lines()
    if unfinished:
        final.notes.append(f"Left out as unfinished: {some(list(unfinished))}.")
    if missing:
        fate = "Given 0" if selection.missing_as_zero else "Left out"
        final.notes.append(f"{fate}, with no work handed in: {some(missing)}.")
    if selection.missing_as_zero:
        final.notes += early_zeros(assignment, marks)
    _check_unmatched(book, assignment, final, zeros=selection.missing_as_zero and bool(missing))
    return final


def early_zeros(assignment: Assignment, marks: Iterable[StudentMark]) -> list[str]:
    """A warning if a 0 for missing work would go to anyone whose time has not run out."""
    policy, now = assignment.config.policy, datetime.now(UTC)
    dues = {
        mark.student: mark.due
        for mark in marks
        if mark.status == "missing" and not mark.excused
        if mark.due and now <= policy.grace.after(mark.due, policy.zone)
    }
    if not dues:
        return []
    return [
        f"The 0 for missing work comes before the due time of {count(len(dues), 'student')}: "
        f"{some(list(dues))}. The last of them has until {policy.show(max(dues.values()))}."
    ]


def _refusal(unfinished: dict[str, str], auto_only: bool) -> str:
    by_reason: dict[str, list[str]] = {}
    for student, reason in unfinished.items():
        by_reason.setdefault(reason, []).append(student)
    lines = [f"  {', '.join(students)}: {reason}" for reason, students in by_reason.items()]
    hint = "" if auto_only else ", or --auto-only to count the autograded parts alone"
    return "\n".join(
        [
            f"No marks were sent, with {count(len(unfinished), 'student')} unfinished:",
            *lines,
            f"Finish these, or add --partial to leave them out{hint}.",
        ]
    )


def _check_unmatched(
    book: Gradebook, assignment: Assignment, final: FinalMarks, *, zeros: bool
) -> None:
    if labels := sorted({upload.label for upload in waiting(book, assignment.name)}):
        text = (
            f"Unmatched work is waiting ({some(labels)}), and may belong to someone in the class. "
            f"See `grader assign {assignment.name}`."
        )
        if zeros:
            raise GraderError(f"No zeros are given yet. {text}")
        final.notes.append(text)


def feedback_text(assignment: Assignment, final: FinalMark, *, auto_only: bool = False) -> str:
    """A student's feedback, for the places in an LMS that take only text."""
    mark = final.mark
    if final.earned is None or mark.status == "missing":
        return f"{assignment.title}: {'excused' if mark.excused else 'nothing was handed in'}."
    lines = [f"{assignment.title}: {number_text(final.earned)} / {number_text(final.possible)}"]
    if mark.lateness.percent:
        lines.append(f"Handed in {mark.lateness.text}.")
    for part in mark.parts.values():
        if part.score is not None and not (auto_only and part.manual):
            score = f"{number_text(part.score)} / {number_text(part.possible)}"
            score += " bonus" * part.bonus
            lines.append(f"{part.name}: {score}  {part.feedback}".rstrip())
            lines += [hint_text(part.hint)] if part.hint else []
    return "\n".join(lines)


def _in_one_line(reasons: list[str]) -> str:
    """Some reasons are whole sentences, and others are not."""
    return " ".join([*(r if r.endswith(".") else f"{r};" for r in reasons[:-1]), *reasons[-1:]])
