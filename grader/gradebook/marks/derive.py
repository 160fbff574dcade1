"""From stored facts to a student's mark."""

from collections.abc import Collection, Iterator, Sequence
from functools import cache

from grader.course.assignment import Assignment
from grader.course.folder import Course
from grader.gradebook import groups
from grader.gradebook.attempts import Attempt, attempts_of
from grader.gradebook.book import Gradebook
from grader.gradebook.dealing import assignment_of, is_dealt
from grader.gradebook.decisions import last_acceptance
from grader.gradebook.findings import Finding
from grader.gradebook.marks.choice import attempt_lateness, contenders, is_waived
from grader.gradebook.marks.deadlines import ON_TIME, Deadline, Lateness, team_deadline
from grader.gradebook.marks.decided import Decided
from grader.gradebook.marks.model import Cause, MarkStatus, StudentMark
from grader.gradebook.marks.parts import AttemptScores
from grader.gradebook.marks.rubrics import current_rubric
from grader.gradebook.results import outline_of
from grader.gradebook.students import Student, get_student, list_students


def class_marks(course: Course, book: Gradebook, assignment: Assignment) -> list[StudentMark]:
    """One mark for each enrolled student, by id."""
    with book.snapshot():
        return list(each_mark(book, assignment))


def student_mark(
    course: Course, book: Gradebook, assignment: Assignment, student_id: str
) -> StudentMark:
    with book.snapshot():
        student = get_student(book, student_id)
        owner = groups.owner_of(book, assignment.name, student_id)
        return _Marks(book, assignment, [owner]).mark(student, owner)


def each_mark(
    book: Gradebook, assignment: Assignment, owners: Collection[str] | None = None
) -> Iterator[StudentMark]:
    """The marks of the class, or of some owners' members, one at a time."""
    marks = _Marks(book, assignment, owners)
    if owners is None:
        students = list_students(book)
    else:
        ids = {one for owner in owners for one in groups.members(book, assignment.name, owner)}
        students = [get_student(book, one) for one in sorted(ids)]
    for student in students:
        yield marks.mark(student, groups.owner_of(book, assignment.name, student.id))


def attempts_to_grade(
    course: Course, book: Gradebook, assignment: Assignment, owners: Collection[str] | None = None
) -> list[Attempt]:
    """Every attempt that can count, whether or not it is graded."""
    with book.snapshot():
        marks = _Marks(book, assignment, owners)
        wanted = groups.owners(book, assignment.name) if owners is None else owners
        return [
            attempt
            for owner in wanted
            for attempt in marks.contenders(owner, marks.attempts(owner))
        ]


class _Marks:
    def __init__(
        self,
        book: Gradebook,
        assignment: Assignment,
        owners: Collection[str] | None,
    ) -> None:
        self.book, self.assignment, self.policy = book, assignment, assignment.config.policy
        if owners is not None:
            owners = [groups.owner_of(book, assignment.name, owner) for owner in owners]
            owners += [one for owner in owners for one in self._team(owner)]
        self.decided = Decided.load(book, assignment.name, owners)
        self.rubrics = {
            name: current_rubric(part, self.decided, with_removed=True)
            for name, part in assignment.parts.items()
        }
        self.last_acceptance = last_acceptance(book, assignment.name)

    def _team(self, owner: str) -> list[str]:
        return groups.members(self.book, self.assignment.name, owner)

    def _deadline(self, owner: str) -> Deadline:
        return team_deadline(self.policy, self.decided, self._team(owner))

    def _waived(self, owner: str) -> bool:
        return is_waived(self.decided, self._team(owner))

    def _lateness(self, attempt: Attempt) -> Lateness:
        deadline = self._deadline(attempt.owner)
        return attempt_lateness(self.policy, deadline, attempt, self._waived(attempt.owner))

    def attempts(self, owner: str) -> list[Attempt]:
        return attempts_of(self.book, self.assignment.name, owner, self.policy.zone)

    def contenders(self, owner: str, attempts: Sequence[Attempt]) -> list[Attempt]:
        chosen, waived = self.decided.value(owner, "counts"), self._waived(owner)
        deadline = self._deadline(owner)
        return contenders(self.policy, deadline, attempts, chosen=chosen, waived=waived)

    def mark(self, student: Student, owner: str) -> StudentMark:
        attempts = self.attempts(owner)
        outlines = cache(lambda attempt: outline_of(self.book, attempt))
        given = assignment_of(self.book, self.assignment, owner)

        def scores(attempt: Attempt | None, whose: str) -> AttemptScores:
            facts = (given, self.decided, self.rubrics, outlines)
            found = AttemptScores(*facts, attempts, attempt, owner, whose)
            return found.derive(self.last_acceptance)

        running = self.contenders(owner, attempts)
        attempt = running[0] if running else None
        doubts: list[Cause] = []
        if len(running) > 1:
            attempt, doubts = self._best([(a, scores(a, owner)) for a in running])
        counted = scores(attempt, student.id)
        counted.causes += doubts
        if attempt:
            self._note_attempts(counted, attempt)
        return self._add_up(student, counted)

    def _best(self, rivals: list[tuple[Attempt, AttemptScores]]) -> tuple[Attempt, list[Cause]]:
        """The attempt with the best autograded mark after its penalty; the later of equals."""
        worth = {a: self._after_penalty(*_auto(s), self._lateness(a)) for a, s in rivals}
        best = max(reversed(worth), key=worth.__getitem__)
        doubts = []
        for attempt, scores in rivals:
            most = round(sum(p.possible for p in scores.parts.values() if not p.manual), 6)
            ceiling = self._after_penalty(most, _auto(scores)[1], self._lateness(attempt))
            open_causes = [cause.finding for cause in scores.causes if cause.holds_for_rivals]
            if attempt != best and open_causes and ceiling > worth[best]:
                doubts.append(
                    Cause(Finding("may-be-best", attempt=attempt.id, cause=open_causes[0]))
                )
        return best, doubts

    def _after_penalty(self, earned: float, possible: float, lateness: Lateness) -> float:
        if lateness.percent >= 100:
            return 0.0  # Bonus points go too.
        base = possible if self.policy.penalty_of == "possible" else earned
        return round(max(0.0, earned - base * lateness.percent / 100), 6)

    def _note_attempts(self, scores: AttemptScores, attempt: Attempt) -> None:
        if (lateness := self._lateness(attempt)).late:
            scores.flags.append(Finding("late", detail=lateness.text))
        if lateness.unknown:
            scores.causes.append(Cause(Finding("late-without-time", attempt=attempt.id)))
        if attempt.repairs:
            scores.flags.append(Finding("repaired", attempt=attempt.repairs))
        last = scores.attempts[-1]
        if (last.repairs or last.id) != (attempt.repairs or attempt.id):
            scores.flags.append(Finding("earlier-attempt", attempt=attempt.id, last=last.id))

    def _add_up(self, student: Student, scores: AttemptScores) -> StudentMark:
        attempt, parts = scores.attempt, scores.parts.values()
        missing = attempt is None and not any(part.source == "override" for part in parts)
        if attempt is None and not missing and any(part.score is None for part in parts):
            scores.causes.append(Cause(Finding("partly-overridden")))
        undealt = not is_dealt(self.book, self.assignment, scores.owner)
        if undealt:
            waiting = Finding("not-dealt", assignment=self.assignment.name)
            scores.causes.append(Cause(waiting, ours=True))
        if missing:
            scores.causes.clear()
        status: MarkStatus = "missing" if missing else "needs-review" if scores.causes else "graded"
        deadline = self._deadline(scores.owner)
        lateness = self._lateness(attempt) if attempt else ON_TIME
        excused = bool(self.decided.value(student.id, "excused"))
        if deadline.extended and deadline.due:
            scores.flags.append(Finding("extension", due=self.policy.show(deadline.due)))
        if excused:
            scores.flags.append(Finding("excused"))
        auto, auto_possible = _auto(scores)
        earned = round(sum(part.score or 0.0 for part in parts), 6)
        possible = self.assignment.points if undealt else round(sum(p.out_of for p in parts), 6)
        left = self._after_penalty(earned, possible, lateness)
        final = status == "graded" and not excused and all(p.score is not None for p in parts)
        return StudentMark(
            student=student.id,
            name=student.name,
            section=student.section,
            owner=scores.owner,
            status=status,
            notices=tuple(scores.flags),
            causes=tuple(scores.causes),
            parts=scores.parts,
            auto=None if missing else auto,
            auto_possible=auto_possible,
            auto_total=None if missing else self._after_penalty(auto, auto_possible, lateness),
            total=left if final else None,
            possible=possible,
            penalty=round(earned - left, 6),
            lateness=lateness,
            due=deadline.due,
            excused=excused,
            attempt=attempt,
        )


def _auto(scores: AttemptScores) -> tuple[float, float]:
    """The points earned and possible in the autograded parts."""
    parts = [part for part in scores.parts.values() if not part.manual]
    return round(sum(p.score or 0.0 for p in parts), 6), round(sum(p.out_of for p in parts), 6)
